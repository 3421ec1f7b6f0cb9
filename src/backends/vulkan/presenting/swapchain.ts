import { RenderpipeError } from '../../../base/errors.js';
import { VulkanError } from '../api/bind.js';
import * as VK from '../api/generated/constants.js';
import { NULL, type Pointer } from '../api/scratch.js';
import type { Gpu, VulkanObject } from '../gpu.js';

export interface Extent {
  readonly width: number;
  readonly height: number;
}

export interface SwapchainConfig extends Extent {
  /** Whether the texture to show decodes sRGB when read, so that the swapchain must encode it again. */
  readonly srgb: boolean;
  readonly vsync: boolean;
}

export interface AcquiredImage {
  readonly index: number;
  readonly image: Pointer;
  readonly extent: Extent;
  /** Signalled when the image may be written. */
  readonly acquired: Pointer;
  /** To signal when it has been. */
  readonly written: Pointer;
}

const SRGB_FORMATS = [VK.VK_FORMAT_B8G8R8A8_SRGB, VK.VK_FORMAT_R8G8B8A8_SRGB];
const PLAIN_FORMATS = [VK.VK_FORMAT_B8G8R8A8_UNORM, VK.VK_FORMAT_R8G8B8A8_UNORM];
/** The window system leaves the size to the swapchain. */
const ANY_SIZE = 0xffffffff;
/** A window that cannot be seen may never give an image back. Its frames are dropped. */
const ACQUIRE_NANOSECONDS = 1e9;

/** A swapchain of one size. When that no longer fits, it is replaced. */
export class Swapchain {
  isOutOfDate = false;
  private readonly extent: Extent;
  private readonly gpu: Gpu;
  private readonly config: SwapchainConfig;
  private readonly objects: VulkanObject[] = [];
  private readonly handle: Pointer;
  private readonly images: { image: Pointer; written: Pointer }[];
  /** Each with the graphics timeline value after which it can be used again. */
  private readonly acquireSemaphores: { semaphore: Pointer; busyUntil: number }[] = [];
  private readonly index = new Uint32Array(1);

  /** Null while the window has no area. */
  static create(gpu: Gpu, surface: Pointer, config: SwapchainConfig): Swapchain | null {
    const { api, properties } = gpu;
    const formats = api.vkGetPhysicalDeviceSurfaceFormatsKHR(properties.physical, surface);
    const modes = api.vkGetPhysicalDeviceSurfacePresentModesKHR(properties.physical, surface);
    const capabilities = api.vkGetPhysicalDeviceSurfaceCapabilitiesKHR(properties.physical, surface);
    const { currentExtent, minImageExtent: least, maxImageExtent: most } = capabilities;
    const clamp = (side: keyof Extent) => Math.max(least[side], Math.min(config[side], most[side]));
    const extent =
      currentExtent.width === ANY_SIZE ? { width: clamp('width'), height: clamp('height') } : currentExtent;
    if (extent.width === 0 || extent.height === 0) return null;

    const wanted = config.srgb ? SRGB_FORMATS : PLAIN_FORMATS;
    const format = formats.find((item) => wanted.includes(item.format));
    if (!format || !(capabilities.supportedUsageFlags & VK.VK_IMAGE_USAGE_TRANSFER_DST_BIT)) {
      throw new RenderpipeError(
        'RP_NO_WINDOW',
        'the device cannot copy 8-bit colour to this window. Choose another with rhi.device.',
      );
    }
    const unlimited = [VK.VK_PRESENT_MODE_MAILBOX_KHR, VK.VK_PRESENT_MODE_IMMEDIATE_KHR];
    const alphaModes = capabilities.supportedCompositeAlpha;
    const handle = gpu.vk.vkCreateSwapchainKHR(gpu.device, {
      surface,
      minImageCount: Math.min(capabilities.minImageCount + 1, capabilities.maxImageCount || Infinity),
      imageFormat: format.format,
      imageColorSpace: format.colorSpace,
      imageExtent: extent,
      imageArrayLayers: 1,
      imageUsage: VK.VK_IMAGE_USAGE_TRANSFER_DST_BIT,
      preTransform: capabilities.currentTransform,
      // The lowest bit, which is "opaque" wherever that is offered.
      compositeAlpha: alphaModes & -alphaModes,
      presentMode:
        unlimited.find((mode) => !config.vsync && modes.includes(mode)) ?? VK.VK_PRESENT_MODE_FIFO_KHR,
      clipped: true,
    });
    // The one failure that the bindings do not throw.
    if (!handle) throw new VulkanError('vkCreateSwapchainKHR', VK.VK_ERROR_OUT_OF_DATE_KHR);
    return new Swapchain(gpu, handle, config, extent);
  }

  private constructor(gpu: Gpu, handle: Pointer, config: SwapchainConfig, extent: Extent) {
    this.gpu = gpu;
    this.handle = handle;
    this.config = config;
    this.extent = extent;
    this.objects.push(gpu.own('swapchain', handle));
    try {
      // One for each image: getting the image again is the only sign that its last present has finished waiting.
      this.images = gpu.vk
        .vkGetSwapchainImagesKHR(gpu.device, handle)
        .map((image) => ({ image, written: this.createSemaphore() }));
    } catch (error) {
      // A window cannot have a second swapchain while this one exists.
      this.destroy();
      throw error;
    }
  }

  fits({ width, height, srgb, vsync }: SwapchainConfig): boolean {
    const { config } = this;
    return (
      !this.isOutOfDate &&
      width === config.width &&
      height === config.height &&
      srgb === config.srgb &&
      vsync === config.vsync
    );
  }

  /** `completed` is the graphics timeline now, and `signal` its value once the image has been written. */
  acquire(completed: number, signal: number): AcquiredImage | null {
    let entry = this.acquireSemaphores.find(({ busyUntil }) => busyUntil <= completed);
    if (!entry) {
      entry = { semaphore: this.createSemaphore(), busyUntil: 0 };
      this.acquireSemaphores.push(entry);
    }
    const { vk, device } = this.gpu;
    const result = vk.vkAcquireNextImageKHR(
      device,
      this.handle,
      ACQUIRE_NANOSECONDS,
      entry.semaphore,
      NULL,
      this.index,
    );
    this.note(result);
    if (result !== VK.VK_SUCCESS && result !== VK.VK_SUBOPTIMAL_KHR) return null;
    entry.busyUntil = signal;
    const [index] = this.index;
    return { index, ...this.images[index], extent: this.extent, acquired: entry.semaphore };
  }

  /** Says whether the image will be shown. */
  present(queue: Pointer, { index, written }: AcquiredImage): boolean {
    const info = { pWaitSemaphores: [written], pSwapchains: [this.handle], pImageIndices: [index] };
    const result = this.gpu.vk.vkQueuePresentKHR(queue, info);
    this.note(result);
    return result !== VK.VK_ERROR_OUT_OF_DATE_KHR;
  }

  /** The queue that presents must be idle. */
  destroy(): void {
    this.gpu.destroyAll(this.objects);
  }

  private note(result: number): void {
    this.isOutOfDate ||= result === VK.VK_SUBOPTIMAL_KHR || result === VK.VK_ERROR_OUT_OF_DATE_KHR;
  }

  private createSemaphore(): Pointer {
    const semaphore = this.gpu.own('semaphore', this.gpu.vk.vkCreateSemaphore(this.gpu.device, {}));
    this.objects.push(semaphore);
    return semaphore.handle;
  }
}
