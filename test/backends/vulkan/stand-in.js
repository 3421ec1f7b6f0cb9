// Plays GPUs that this machine lacks. The back end sees the queue families of another device and every call that it
// makes is noted; underneath, all families are folded onto the real device's first queue, so the work really runs.
import { start } from 'renderpipe';
import { onTestFinished } from 'vitest';
import { systemLibrary } from '../../../dist/backends/vulkan/api/library.js';
import { VulkanDriver } from '../../../dist/backends/vulkan/driver.js';
import { defineBackend } from '../../../dist/rhi/driver/index.js';

const QUEUE_FLAGS = { graphics: 1, compute: 2, transfer: 4, video: 32 };

function playFamilies(api, families) {
  return {
    vkGetPhysicalDeviceQueueFamilyProperties: () =>
      families.map(([abilities, queueCount]) => ({
        queueCount,
        queueFlags: abilities.split(' ').reduce((flags, name) => flags | QUEUE_FLAGS[name], 0),
        timestampValidBits: 64,
      })),
    vkCreateDevice: (physical, info) =>
      api.vkCreateDevice(physical, { ...info, pQueueCreateInfos: [{ pQueuePriorities: [1] }] }),
  };
}

/** A queue's handle becomes its place, as in '2.0'. */
function foldQueues(vk, device) {
  const queue = vk.vkGetDeviceQueue(device, 0, 0);
  const unshared = (info) => ({ ...info, sharingMode: 0, pQueueFamilyIndices: [] });
  return {
    vkGetDeviceQueue: (_, family, index) => `${family}.${index}`,
    vkQueueSubmit: (_, ...rest) => vk.vkQueueSubmit(queue, ...rest),
    vkCreateCommandPool: (_, info) => vk.vkCreateCommandPool(device, { ...info, queueFamilyIndex: 0 }),
    vkCreateBuffer: (_, info) => vk.vkCreateBuffer(device, unshared(info)),
    vkCreateImage: (_, info) => vk.vkCreateImage(device, unshared(info)),
  };
}

/**
 * Starts a runtime on this thread alone. `calls(name)` gives the arguments and result of each such call so far, and
 * a function put in `faults` under a command's name runs before it.
 */
export async function startStandIn({ families, apiVersion, settings, onError } = {}) {
  const log = [];
  const faults = {};
  const noted = (table) =>
    Object.fromEntries(
      Object.entries(table).map(([name, command]) => [
        name,
        (...args) => {
          faults[name]?.(...args);
          const result = command(...args);
          log.push({ name, args, result });
          return result;
        },
      ]),
    );
  const library = {
    globalApi() {
      const loader = systemLibrary.globalApi();
      const vkCreateInstance = (info) =>
        loader.vkCreateInstance({ ...info, pApplicationInfo: { apiVersion } });
      return noted({ ...loader, ...(apiVersion && { vkCreateInstance }) });
    },
    instanceApi(instance) {
      const api = systemLibrary.instanceApi(instance);
      return noted({ ...api, ...(families && playFamilies(api, families)) });
    },
    deviceApi(api, device) {
      // Some drivers hand out newer commands than were asked for.
      const isHidden = (name) => apiVersion && /Rendering$/.test(name);
      const vkGetDeviceProcAddr = (_, name) =>
        isHidden(name) ? null : api.vkGetDeviceProcAddr(device, name);
      const vk = systemLibrary.deviceApi({ vkGetDeviceProcAddr }, device);
      return noted({ ...vk, ...(families && foldQueues(vk, device)) });
    },
  };
  const backend = defineBackend('vulkan', async () => new VulkanDriver(library));
  // The accelerator's calls would go past the log.
  const alone = { threads: 'none', workers: 0, 'vulkan.accelerator': false };
  const runtime = await start({ backend, settings: { ...alone, ...settings }, onError });
  onTestFinished(() => runtime.close().catch(() => {}));
  const calls = (name) => log.filter((call) => call.name === name);
  const live = (kind) => calls(`vkCreate${kind}`).length - calls(`vkDestroy${kind}`).length;
  const allocations = () => calls('vkAllocateMemory').length - calls('vkFreeMemory').length;
  return { runtime, log, faults, calls, live, allocations };
}
