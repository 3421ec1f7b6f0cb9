// Loaded into a studio's process, through NODE_OPTIONS. It makes the real driver fail for a picture of a certain width.
// A file beside the log has the next process die as it starts.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import './watch-loads.js';
import { VulkanError } from '../../dist/backends/vulkan/api/bind.js';
import { systemLibrary } from '../../dist/backends/vulkan/api/library.js';
import { WIDTH } from './widths.js';

const DEVICE_LOST = -4;
const log = process.env.STUDIO_LOG;

if (existsSync(`${log}.kill`)) {
  rmSync(`${log}.kill`);
  process.kill(process.pid, 'SIGKILL');
}

// The process then runs the modules that are changed here, and not its bundle.
Object.defineProperty(process, 'sourceMapsEnabled', { value: true });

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
