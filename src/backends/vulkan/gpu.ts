import type { DeviceInfo } from '../../rhi/driver/index.js';
import type { Output } from './api/codecs.js';
import * as VK from './api/generated/constants.js';
import type { VkPhysicalDeviceLimits } from './api/generated/structs.js';
import type { DeviceApi, InstanceApi, Library } from './api/library.js';
import type { Pointer } from './api/scratch.js';
import type { Feature } from './features.js';
import type { QueueLocation } from './queue-plan.js';

/** What never changes about the open device. Every thread has a copy. */
export interface DeviceProperties {
  readonly instance: Pointer;
  readonly physical: Pointer;
  readonly device: Pointer;
  readonly info: DeviceInfo;
  /** The family and index of each `Queue`. */
  readonly queueLocations: readonly QueueLocation[];
  /** The distinct families among those. */
  readonly families: readonly number[];
  readonly features: readonly Feature[];
  readonly limits: Output<typeof VkPhysicalDeviceLimits>;
  readonly largestAllocation: number;
  readonly depthFormat: number;
  readonly depthStencilFormat: number;
  readonly hasLabels: boolean;
  readonly canPresent: boolean;
  /** Whether it needs the workaround in shaders/uniform-lanes.ts. */
  readonly gathersUniforms: boolean;
}

/** The kinds of object that need destroying, each before those that it may depend on. */
const destroyers = {
  commandPool: 'vkDestroyCommandPool',
  pipeline: 'vkDestroyPipeline',
  pipelineLayout: 'vkDestroyPipelineLayout',
  descriptorPool: 'vkDestroyDescriptorPool',
  descriptorSetLayout: 'vkDestroyDescriptorSetLayout',
  shaderModule: 'vkDestroyShaderModule',
  sampler: 'vkDestroySampler',
  queryPool: 'vkDestroyQueryPool',
  imageView: 'vkDestroyImageView',
  image: 'vkDestroyImage',
  buffer: 'vkDestroyBuffer',
  memory: 'vkFreeMemory',
  swapchain: 'vkDestroySwapchainKHR',
  semaphore: 'vkDestroySemaphore',
  surface: 'vkDestroySurfaceKHR',
} as const;

export type ObjectKind = keyof typeof destroyers;

export interface VulkanObject {
  readonly kind: ObjectKind;
  readonly handle: Pointer;
}

/** One thread's view of the device, and the objects that this thread has made on it. */
export class Gpu {
  readonly properties: DeviceProperties;
  readonly device: Pointer;
  readonly api: InstanceApi;
  readonly vk: DeviceApi;
  readonly objects = new Set<VulkanObject>();

  constructor(library: Library, properties: DeviceProperties) {
    this.properties = properties;
    this.device = properties.device;
    this.api = library.instanceApi(properties.instance);
    this.vk = library.deviceApi(this.api, properties.device);
  }

  /** Tracks a new object, so that it is destroyed with the device at the latest. */
  own(kind: ObjectKind, handle: Pointer): VulkanObject {
    const object = { kind, handle };
    this.objects.add(object);
    return object;
  }

  destroy(object: VulkanObject): void {
    this.objects.delete(object);
    const destroyer = destroyers[object.kind];
    if (destroyer === 'vkDestroySurfaceKHR') this.api[destroyer](this.properties.instance, object.handle);
    else this.vk[destroyer](this.device, object.handle);
  }

  destroyAll(objects: readonly VulkanObject[]): void {
    const order = Object.keys(destroyers);
    const sorted = objects.toSorted((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
    for (const object of sorted) this.destroy(object);
  }

  /** For a buffer or image that every queue may use, with no transfer of ownership. */
  sharing(): { sharingMode?: number; pQueueFamilyIndices?: readonly number[] } {
    const { families } = this.properties;
    return families.length > 1
      ? { sharingMode: VK.VK_SHARING_MODE_CONCURRENT, pQueueFamilyIndices: families }
      : {};
  }
}
