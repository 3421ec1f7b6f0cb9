// Loaded into a studio's process, through NODE_OPTIONS. It notes each model that is parsed, and makes the thread or the
// real driver fail for a model with a certain generator, or a picture of a certain width.
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { VulkanError } from '../../dist/backends/vulkan/api/bind.js';
import { systemLibrary } from '../../dist/backends/vulkan/api/library.js';
import { WIDTH } from './widths.js';

const DEVICE_LOST = -4;
const log = process.env.STUDIO_LOG;

const { parse } = JSON;
JSON.parse = (...args) => {
  const parsed = parse(...args);
  const generator = parsed?.asset?.generator;
  if (generator) appendFileSync(log, `${process.pid} ${generator}\n`);
  if (generator === 'crash') process.kill(process.pid, 'SIGKILL');
  while (generator === 'hang');
  return parsed;
};

const { deviceApi } = systemLibrary;
systemLibrary.deviceApi = (...args) => {
  const vk = deviceApi(...args);
  let fault;
  return {
    ...vk,
    vkCreateImage(device, info) {
      const { width } = info.extent;
      if (width === WIDTH.losesDeviceOnce && !existsSync(`${log}.lost`)) {
        writeFileSync(`${log}.lost`, '');
        fault = WIDTH.losesDevice;
      }
      if (width === WIDTH.losesDevice || width === WIDTH.hangsDevice) fault = width;
      return vk.vkCreateImage(device, info);
    },
    vkQueueSubmit(...rest) {
      if (fault === WIDTH.losesDevice) throw new VulkanError('vkQueueSubmit', DEVICE_LOST);
      return fault === WIDTH.hangsDevice ? 0 : vk.vkQueueSubmit(...rest);
    },
  };
};
