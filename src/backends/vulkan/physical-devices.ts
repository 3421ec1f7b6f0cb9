import { VulkanError } from './api/bind.js';
import { readExtension } from './api/codecs.js';
import * as VK from './api/generated/constants.js';
import { VkPhysicalDeviceDriverProperties, VkPhysicalDeviceProperties2 } from './api/generated/structs.js';
import { type InstanceApi, noDriver, systemLibrary } from './api/library.js';
import type { Pointer } from './api/scratch.js';
import type { VulkanDeviceInfo } from './device-choice.js';
import { createInstance, type Instance, VULKAN_1_2, VULKAN_1_3 } from './instance.js';
import { planQueues } from './queue-plan.js';

export interface PhysicalDevice extends VulkanDeviceInfo {
  readonly handle: Pointer;
  readonly extensions: readonly string[];
}

export const DYNAMIC_RENDERING = 'VK_KHR_dynamic_rendering';

const typeNames: Record<number, VulkanDeviceInfo['type']> = {
  [VK.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU]: 'discrete',
  [VK.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU]: 'integrated',
  [VK.VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU]: 'virtual',
  [VK.VK_PHYSICAL_DEVICE_TYPE_CPU]: 'software',
};

export function describeDevices(): VulkanDeviceInfo[] {
  const instance = createInstance(systemLibrary, false);
  try {
    return findDevices(instance).map(({ handle: _handle, extensions: _extensions, ...info }) => info);
  } finally {
    instance.api.vkDestroyInstance(instance.handle);
  }
}

export function findDevices({ api, handle }: Instance): PhysicalDevice[] {
  let handles: Pointer[] = [];
  try {
    handles = api.vkEnumeratePhysicalDevices(handle);
  } catch (error) {
    // This is how the loader says that no installed driver found its hardware.
    if (!(error instanceof VulkanError && error.result === VK.VK_ERROR_INITIALIZATION_FAILED)) throw error;
  }
  if (handles.length === 0) throw noDriver('no installed Vulkan driver has a device');
  return handles.map((physical, index) => describe(api, physical, index));
}

function describe(api: InstanceApi, handle: Pointer, index: number): PhysicalDevice {
  const { deviceName, deviceType, apiVersion } = api.vkGetPhysicalDeviceProperties(handle);
  const extensions = api.vkEnumerateDeviceExtensionProperties(handle, null).map((item) => item.extensionName);
  const queueFamilies = api.vkGetPhysicalDeviceQueueFamilyProperties(handle).map((family) => ({
    graphics: (family.queueFlags & VK.VK_QUEUE_GRAPHICS_BIT) !== 0,
    compute: (family.queueFlags & VK.VK_QUEUE_COMPUTE_BIT) !== 0,
    transfer: (family.queueFlags & VK.VK_QUEUE_TRANSFER_BIT) !== 0,
    video: (family.queueFlags & (VK.VK_QUEUE_VIDEO_DECODE_BIT_KHR | VK.VK_QUEUE_VIDEO_ENCODE_BIT_KHR)) !== 0,
    count: family.queueCount,
  }));
  const { memoryHeaps, memoryHeapCount } = api.vkGetPhysicalDeviceMemoryProperties(handle);
  const localHeaps = memoryHeaps
    .slice(0, memoryHeapCount)
    .filter(({ flags }) => flags & VK.VK_MEMORY_HEAP_DEVICE_LOCAL_BIT);
  const queuePlan = planQueues(queueFamilies);
  const type = typeNames[deviceType] ?? 'other';
  return {
    index,
    name: deviceName,
    type,
    software: type === 'software',
    apiVersion: [apiVersion >>> 22, (apiVersion >>> 12) & 0x3ff, apiVersion & 0xfff].join('.'),
    driver: apiVersion >= VULKAN_1_2 ? driverOf(api, handle) : 'unknown',
    problem: queuePlan ? versionProblem(apiVersion, extensions) : 'it has no queue that can draw',
    memoryBytes: Math.max(...localHeaps.map(({ size }) => size)),
    queueFamilies,
    queuePlan,
    handle,
    extensions,
  };
}

export function versionProblem(version: number, extensions: readonly string[]): string | null {
  if (version >= VULKAN_1_3 || (version >= VULKAN_1_2 && extensions.includes(DYNAMIC_RENDERING))) return null;
  return `it needs a driver with Vulkan 1.3, or 1.2 and ${DYNAMIC_RENDERING}`;
}

function driverOf(api: InstanceApi, physical: Pointer): string {
  const { driverName, driverInfo } = readExtension(
    VkPhysicalDeviceProperties2,
    VkPhysicalDeviceDriverProperties,
    (properties) => api.vkGetPhysicalDeviceProperties2(physical, properties),
  );
  return `${driverName} ${driverInfo}`.trim();
}
