import { GAME_THREAD } from '../../../base/context.js';
import { RenderpipeError } from '../../../base/errors.js';
import { setting } from '../../../base/settings/values.js';
import { type Address, f64, i32 } from '../../../memory/views.js';
import { atomics } from '../../../platform/atomics.js';
import { now } from '../../../platform/clock.js';
import { SURFACE_TAG, Surface, SurfaceState } from '../../../rhi/surface.js';
import { intern } from '../../../threads/names.js';
import { ring } from '../../../threads/table.js';
import { VulkanError } from '../api/bind.js';
import * as VK from '../api/generated/constants.js';
import type { Pointer } from '../api/scratch.js';
import type { Gpu } from '../gpu.js';
import { loadHandle } from '../shared-words.js';
import { type AcquiredImage, type Extent, Swapchain } from './swapchain.js';

/** The window may change again while its swapchain is replaced. A second miss drops the frame. */
const TRIES_PER_FRAME = 2;
/** A resize outdates a swapchain or two. This many in a row at one size is a failure. */
const MAX_OUTDATED = 10;

function cannotPresent(problem: string): RenderpipeError {
  return new RenderpipeError('RP_NO_WINDOW', `cannot present: ${problem}`);
}

/** Tells the window that the executor has nothing left that refers to it. */
export function releaseWindow(window: Address): void {
  atomics.and(i32, window + Surface.state, ~SurfaceState.inUse);
}

/**
 * A window as the executor sees it: a swapchain that follows its size. When a Vulkan call fails, the swapchain is
 * replaced and at most one frame is lost. Such failures are only counted here, and the window's thread reports those
 * that persist. rhi/surface.ts has the protocol between the two threads.
 */
export class Target {
  private readonly gpu: Gpu;
  private readonly queue: Pointer;
  private readonly window: Address;
  private swapchain: Swapchain | null = null;
  private size: Extent = { width: 0, height: 0 };
  private outdated = 0;

  /** Null when the window has been closed. */
  static claim(gpu: Gpu, queue: Pointer, window: number): Target | null {
    if (i32[window + Surface.tag] !== SURFACE_TAG) {
      throw cannotPresent(
        `${window} is not a surface of this runtime. Pass the surface property of a window.`,
      );
    }
    if (!(atomics.or(i32, window + Surface.state, SurfaceState.inUse) & SurfaceState.closed))
      return new Target(gpu, queue, window);
    releaseWindow(window);
    return null;
  }

  private constructor(gpu: Gpu, queue: Pointer, window: Address) {
    this.gpu = gpu;
    this.queue = queue;
    this.window = window;
  }

  get isClosed(): boolean {
    return this.has(SurfaceState.closed);
  }

  /** Runs `calls` while the window's thread pumps its messages, unless the process is ending. */
  whilePumped(calls: () => void): void {
    const count = this.window + Surface.calls;
    atomics.add(i32, count, 1);
    // That thread waits on the count while in its event loop, but needs a wake-up while in a blocking wait.
    atomics.notify(i32, count, 1);
    ring(GAME_THREAD);
    try {
      if (!this.has(SurfaceState.exiting)) calls();
    } finally {
      atomics.add(i32, count, 1);
    }
  }

  /** Null drops the frame. `completed` and `signal` are as for `Swapchain.acquire`. */
  acquire(srgb: boolean, completed: number, signal: number): AcquiredImage | null {
    const width = atomics.load(i32, this.window + Surface.width);
    const height = atomics.load(i32, this.window + Surface.height);
    if (width !== this.size.width || height !== this.size.height) {
      this.size = { width, height };
      this.outdated = 0;
    }
    for (let tries = 0; tries < TRIES_PER_FRAME; tries++) {
      if (this.has(SurfaceState.needsHandle)) break;
      try {
        const swapchain = this.currentSwapchain(srgb);
        const image = swapchain?.acquire(completed, signal);
        if (image) return image;
        if (!swapchain?.isOutOfDate) {
          // The window is minimised or cannot be seen, so nobody misses the picture.
          this.forgetFailures();
          break;
        }
        this.noteOutdated();
      } catch (error) {
        this.recover(error);
      }
    }
    return null;
  }

  present(image: AcquiredImage): void {
    try {
      if (this.swapchain?.present(this.queue, image)) this.forgetFailures();
      else this.noteOutdated();
    } catch (error) {
      this.recover(error);
    }
  }

  destroy(): void {
    this.whilePumped(() => {
      this.destroySwapchain();
      releaseWindow(this.window);
    });
  }

  private has(state: number): boolean {
    return (atomics.load(i32, this.window + Surface.state) & state) !== 0;
  }

  /** The swapchain for the window as it is now, or null while it is minimised. */
  private currentSwapchain(srgb: boolean): Swapchain | null {
    if (this.size.width === 0 || this.size.height === 0) return null;
    const config = { ...this.size, srgb, vsync: setting('vulkan.vsync') };
    if (this.swapchain?.fits(config)) return this.swapchain;
    // Not passed as oldSwapchain, which a creation retires even when it fails.
    this.destroySwapchain();
    this.swapchain = Swapchain.create(this.gpu, this.usableSurface(), config);
    return this.swapchain;
  }

  private destroySwapchain(): void {
    if (!this.swapchain) return;
    this.gpu.vk.vkQueueWaitIdle(this.queue);
    this.swapchain.destroy();
    this.swapchain = null;
  }

  private usableSurface(): Pointer {
    const { api, properties } = this.gpu;
    const advice = 'Choose another device with rhi.device.';
    if (!properties.canPresent) throw cannotPresent(`the device has no swapchains. ${advice}`);
    const result = i32[this.window + Surface.result];
    if (result < 0) throw new VulkanError('glfwCreateWindowSurface', result);
    const surface = loadHandle(this.window + Surface.handle);
    if (
      api.vkGetPhysicalDeviceSurfaceSupportKHR(
        properties.physical,
        properties.queueLocations[0].family,
        surface,
      )
    )
      return surface;
    throw cannotPresent(`the device is not connected to the window's display. ${advice}`);
  }

  private recover(error: unknown): void {
    if (!(error instanceof VulkanError) || error.result === VK.VK_ERROR_DEVICE_LOST) throw error;
    this.noteFailure(error.message.slice(`${error.code}: `.length));
    // A failed call may leave an image acquired or a semaphore signalled for good.
    this.destroySwapchain();
    if (error.result === VK.VK_ERROR_SURFACE_LOST_KHR || i32[this.window + Surface.result] < 0)
      atomics.or(i32, this.window + Surface.state, SurfaceState.needsHandle);
  }

  private noteOutdated(): void {
    if (++this.outdated < MAX_OUTDATED) return;
    this.noteFailure("Each new swapchain is out of date at once. Update the GPU's driver.");
  }

  private noteFailure(problem: string): void {
    const { window } = this;
    if (i32[window + Surface.failures] === 0) f64[(window + Surface.failingSince) >> 1] = now();
    i32[window + Surface.problem] = intern('label', problem);
    atomics.add(i32, window + Surface.failures, 1);
  }

  private forgetFailures(): void {
    this.outdated = 0;
    atomics.store(i32, this.window + Surface.failures, 0);
  }
}
