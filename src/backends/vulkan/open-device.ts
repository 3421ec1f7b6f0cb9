import { readExtension } from './api/codecs.js';
import * as VK from './api/generated/constants.js';
import {
  VkPhysicalDeviceMaintenance3Properties,
  VkPhysicalDeviceProperties2,
} from './api/generated/structs.js';
import type { InstanceApi, Library } from './api/library.js';
import type { Pointer } from './api/scratch.js';
import { chooseDevice } from './device-choice.js';
import { chooseFeatures } from './features.js';
import type { DeviceProperties } from './gpu.js';
import { createInstance, DEBUG_UTILS, type Instance, SURFACE } from './instance.js';
import { DYNAMIC_RENDERING, findDevices, type PhysicalDevice } from './physical-devices.js';
import type { QueuePlan } from './queue-plan.js';
import { gathersUniforms } from './shaders/uniform-lanes.js';

const SWAPCHAIN = 'VK_KHR_swapchain';

/** Creates the instance and the one device that all threads share. */
export function openDevice(library: Library, choice: string, validate: boolean): DeviceProperties {
  const instance = createInstance(library, validate);
  try {
    return createDevice(instance, chooseDevice(findDevices(instance), choice));
  } catch (error) {
    instance.api.vkDestroyInstance(instance.handle);
    throw error;
  }
}

function createDevice(instance: Instance, physical: PhysicalDevice): DeviceProperties {
  const { api } = instance;
  const plan = physical.queuePlan as QueuePlan;
  const queueLocations = [plan.graphics, plan.compute, plan.transfer];
  const families = [...new Set(queueLocations.map(({ family }) => family))];
  const queuesOf = (family: number) =>
    new Set(queueLocations.filter((location) => location.family === family).map(({ index }) => index));
  const { features, extensions: featureExtensions, pEnabledFeatures, pNext } = chooseFeatures(api, physical);
  const extensions = [DYNAMIC_RENDERING, ...featureExtensions]
    .concat(instance.extensions.includes(SURFACE) ? SWAPCHAIN : [])
    .filter((name) => physical.extensions.includes(name));

  const device = api.vkCreateDevice(physical.handle, {
    pNext,
    pQueueCreateInfos: families.map((family) => ({
      queueFamilyIndex: family,
      pQueuePriorities: Array.from(queuesOf(family), () => 1),
    })),
    ppEnabledExtensionNames: extensions,
    pEnabledFeatures,
  });

  const { limits } = api.vkGetPhysicalDeviceProperties(physical.handle);
  const graphicsFamily = api.vkGetPhysicalDeviceQueueFamilyProperties(physical.handle)[plan.graphics.family];
  const { maxMemoryAllocationSize } = readExtension(
    VkPhysicalDeviceProperties2,
    VkPhysicalDeviceMaintenance3Properties,
    (properties) => api.vkGetPhysicalDeviceProperties2(physical.handle, properties),
  );
  const depthFormat = (...formats: number[]) => firstDepthFormat(api, physical.handle, formats);
  return {
    instance: instance.handle,
    physical: physical.handle,
    device,
    info: {
      backend: 'vulkan',
      name: physical.name,
      type: physical.type === 'virtual' ? 'other' : physical.type,
      timestampPeriod: graphicsFamily.timestampValidBits > 0 ? limits.timestampPeriod : 0,
    },
    queueLocations,
    families,
    features,
    limits,
    largestAllocation: maxMemoryAllocationSize,
    depthFormat: depthFormat(VK.VK_FORMAT_D32_SFLOAT, VK.VK_FORMAT_X8_D24_UNORM_PACK32),
    depthStencilFormat: depthFormat(VK.VK_FORMAT_D24_UNORM_S8_UINT, VK.VK_FORMAT_D32_SFLOAT_S8_UINT),
    hasLabels: instance.extensions.includes(DEBUG_UTILS),
    canPresent: extensions.includes(SWAPCHAIN),
    gathersUniforms: gathersUniforms(physical.name, physical.driver),
  };
}

/** Vulkan promises one of each pair, but not which. */
function firstDepthFormat(api: InstanceApi, physical: Pointer, [first, second]: number[]): number {
  const { optimalTilingFeatures } = api.vkGetPhysicalDeviceFormatProperties(physical, first);
  return optimalTilingFeatures & VK.VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT ? first : second;
}
