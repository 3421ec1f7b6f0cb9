import { decode, proto } from 'koffi';
import { RenderpipeError } from '../../../base/errors.js';
import { setting } from '../../../base/settings/values.js';
import { type Address, i32 } from '../../../memory/views.js';
import { atomics } from '../../../platform/atomics.js';
import { SURFACE_TAG, Surface, SurfaceState } from '../../../rhi/surface.js';
import { resultNames } from '../api/generated/constants.js';
import { NULL, type Pointer } from '../api/scratch.js';
import type { Gpu, VulkanObject } from '../gpu.js';
import { loadHandle } from '../shared-words.js';
import { Swapchain } from './swapchain.js';

const createSurfaceType = proto('int32_t', ['void *', 'void *', 'void *', 'void *']);

function cannotPresent(problem: string): RenderpipeError {
  return new RenderpipeError('RP_NO_WINDOW', `cannot present: ${problem}`);
}

/** Tells the window that nothing of Vulkan's refers to it any more. */
export function letGoOfWindow(window: Address): void {
  atomics.and(i32, window + Surface.state, ~SurfaceState.inUse);
}

/** A window as the executor sees it: a Vulkan surface, and a swapchain that follows its size. */
export class Target {
  private readonly gpu: Gpu;
  private readonly queue: Pointer;
  private readonly window: Address;
  private surface: VulkanObject | null = null;
  private swapchain: Swapchain | null = null;

  /** Null when the window has been closed. */
  static claim(gpu: Gpu, queue: Pointer, window: number): Target | null {
    if (i32[window + Surface.tag] !== SURFACE_TAG) {
      throw cannotPresent(
        `${window} is not a surface of this runtime. Pass the surface property of a window.`,
      );
    }
    const state = atomics.compareExchange(i32, window + Surface.state, SurfaceState.open, SurfaceState.inUse);
    return state === SurfaceState.open ? new Target(gpu, queue, window) : null;
  }

  private constructor(gpu: Gpu, queue: Pointer, window: Address) {
    this.gpu = gpu;
    this.queue = queue;
    this.window = window;
  }

  get isClosed(): boolean {
    return (atomics.load(i32, this.window + Surface.state) & SurfaceState.closed) !== 0;
  }

  /** The swapchain for the window as it is now, or null while it is minimised. */
  currentSwapchain(srgb: boolean): Swapchain | null {
    const width = atomics.load(i32, this.window + Surface.width);
    const height = atomics.load(i32, this.window + Surface.height);
    if (width === 0 || height === 0) return null;
    const wish = { width, height, srgb, vsync: setting('vulkan.vsync') };
    if (this.swapchain?.fits(wish)) return this.swapchain;
    this.destroySwapchain();
    this.swapchain = Swapchain.create(this.gpu, this.surface?.handle ?? this.createSurface(), wish);
    return this.swapchain;
  }

  destroy(): void {
    this.destroySwapchain();
    if (this.surface) this.gpu.destroy(this.surface);
    letGoOfWindow(this.window);
  }

  private destroySwapchain(): void {
    if (!this.swapchain) return;
    this.gpu.vk.vkQueueWaitIdle(this.queue);
    this.swapchain.destroy();
    this.swapchain = null;
  }

  private createSurface(): Pointer {
    const { api, facts } = this.gpu;
    const advice = 'Choose another device with rhi.device.';
    if (!facts.canPresent) throw cannotPresent(`the device has no swapchains. ${advice}`);
    const create = decode(loadHandle(this.window + Surface.createSurface), createSurfaceType);
    const created = new BigUint64Array(1);
    const result = create(facts.instance, loadHandle(this.window + Surface.window), NULL, created);
    if (result < 0)
      throw cannotPresent(`making a surface for the window failed with ${resultNames[result]}. ${advice}`);
    const surface = this.gpu.own('surface', created[0]);
    if (!api.vkGetPhysicalDeviceSurfaceSupportKHR(facts.physical, facts.places[0].family, surface.handle)) {
      this.gpu.destroy(surface);
      throw cannotPresent(`the device is not connected to the window's display. ${advice}`);
    }
    this.surface = surface;
    return surface.handle;
  }
}
