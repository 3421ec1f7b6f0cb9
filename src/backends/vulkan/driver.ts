// The Vulkan back end's `Driver`. Every thread has one, and all use the same VkDevice.
//
// Threads detach in any order, perhaps while the GPU still runs their command buffers, so a thread destroys nothing
// then. It stores its objects' handles in its own word of `Shared.leftovers`. The last thread waits for the GPU and
// destroys them all.
import { context, GAME_THREAD, MAX_THREADS } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { setting } from '../../base/settings/values.js';
import { allocateZeroed } from '../../memory/heap.js';
import { type Address, i32, layout } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { requestFineTimers } from '../../platform/timer-resolution.js';
import { readTopology, usableCores } from '../../platform/topology.js';
import {
  type CommandBuffer,
  type Description,
  type Driver,
  type OpenedDevice,
  Queue,
} from '../../rhi/driver/index.js';
import { failRuntime } from '../../threads/table.js';
import { Accelerator } from './accelerator/accelerator.js';
import { type Library, systemLibrary } from './api/library.js';
import { Gpu, type VulkanObject } from './gpu.js';
import { limitsOf } from './limits.js';
import { Allocator } from './memory/allocator.js';
import { StagingRing } from './memory/staging.js';
import { openDevice } from './open-device.js';
import { Presenter } from './presenting/presenter.js';
import { Surfaces } from './presenting/surfaces.js';
import { releaseWindow } from './presenting/target.js';
import { Queues } from './queues.js';
import { CommandPools, retire } from './recording/command-pools.js';
import { VulkanEncoder } from './recording/encoder.js';
import { ResourceFactory } from './resources/factory.js';
import { loadValue, storeValue } from './shared-words.js';
import { webGpuFeaturesOf } from './webgpu-features.js';

/** The render and RHI threads fill two cores, so only a long pass gains from a split (benchmark: rhi.minDrawsPerChunk). */
const CHUNK_ON_TWO_CORES = 4096;

const Shared = layout('properties', 'acceleratorFile', 'leftovers');

interface Leftovers {
  readonly objects: VulkanObject[];
  readonly windows: Address[];
}

export class VulkanDriver implements Driver {
  encoder!: VulkanEncoder;
  /** Only on the game thread, which has the windows. */
  surfaceOwner: Surfaces | undefined;
  private readonly library: Library;
  private shared: Address = 0;
  private gpu!: Gpu;
  private factory!: ResourceFactory;
  private pools!: CommandPools;
  /** Only on the executor. */
  private queues!: Queues;
  private presenter: Presenter | undefined;
  private releaseTimers: (() => void) | undefined;
  private isExecutor = false;

  constructor(library: Library = systemLibrary) {
    this.library = library;
  }

  async open(): Promise<OpenedDevice> {
    const acceleratorFile = setting('vulkan.accelerator')
      ? (await import('./accelerator/build.js')).buildAccelerator().file
      : null;
    const properties = openDevice(this.library, setting('rhi.device'), setting('vulkan.validate'));
    const shared = allocateZeroed((Shared.leftovers + MAX_THREADS) * 4);
    i32[shared + Shared.properties] = storeValue(properties);
    i32[shared + Shared.acceleratorFile] = storeValue(acceleratorFile);
    this.isExecutor = true;
    const [graphics, compute, transfer] = properties.queueLocations;
    return {
      shared,
      info: properties.info,
      features: webGpuFeaturesOf(this.library.instanceApi(properties.instance), properties),
      limits: limitsOf(properties),
      computeQueue: compute !== graphics,
      transferQueue: transfer !== graphics,
      threaded: true,
      minDrawsPerChunk: usableCores(readTopology()) > 2 ? undefined : CHUNK_ON_TWO_CORES,
    };
  }

  async attach(shared: Address): Promise<void> {
    const gpu = new Gpu(this.library, loadValue(i32[shared + Shared.properties]));
    const allocator = new Allocator(gpu);
    this.shared = shared;
    this.gpu = gpu;
    this.factory = new ResourceFactory(gpu, allocator);
    this.pools = new CommandPools(gpu, new StagingRing(gpu, allocator));
    const file = loadValue<string | null>(i32[shared + Shared.acceleratorFile]);
    const find = (name: string) => gpu.api.vkGetDeviceProcAddr(gpu.device, name);
    this.encoder = new VulkanEncoder(gpu, this.pools, file === null ? null : new Accelerator(file, find));
    if (context.thread === GAME_THREAD) this.surfaceOwner = new Surfaces(gpu);
    if (!this.isExecutor) return;
    this.releaseTimers = requestFineTimers();
    this.queues = new Queues(gpu);
    this.presenter = new Presenter(gpu, this.queues, this.encoder);
  }

  detach(): void {
    if (this.shared === 0) return;
    this.releaseTimers?.();
    const leftovers: Leftovers = { objects: [...this.gpu.objects], windows: this.presenter?.windows ?? [] };
    atomics.store(i32, this.shared + Shared.leftovers + context.thread, storeValue(leftovers));
  }

  close(): void {
    if (this.shared === 0) return;
    const { gpu } = this;
    const all: Leftovers[] = [];
    for (let thread = 0; thread < MAX_THREADS; thread++) {
      const stored = atomics.load(i32, this.shared + Shared.leftovers + thread);
      if (stored !== 0) all.push(loadValue(stored));
    }
    try {
      gpu.vk.vkDeviceWaitIdle(gpu.device);
    } catch (error) {
      // A lost device is idle for good, and its objects still have to be destroyed.
      if (!isDeviceLost(error)) throw error;
    }
    gpu.destroyAll(all.flatMap(({ objects }) => objects));
    gpu.vk.vkDestroyDevice(gpu.device);
    gpu.api.vkDestroyInstance(gpu.properties.instance);
    for (const window of all.flatMap(({ windows }) => windows)) releaseWindow(window);
  }

  create(resource: number, description: Description): void {
    try {
      this.factory.create(resource, description);
    } catch (error) {
      if (isDeviceLost(error)) failRuntime(error);
      throw error;
    }
  }

  fillInPlace(texture: number, contents: Address): boolean {
    if (!this.factory.writeInPlace(texture, contents)) return false;
    this.encoder.takeWritten(texture);
    return true;
  }

  destroy(resource: number): void {
    this.factory.destroy(resource);
  }

  /** Only for a creator on a thread of its own. The executor's staging ring is used every frame, and trims itself. */
  trim(): void {
    if (!this.isExecutor) this.pools.trim();
  }

  submit(queue: Queue, primaries: readonly CommandBuffer[], waits: readonly number[], signal: number): void {
    this.queues.submit(queue, primaries, waits, signal);
  }

  present(texture: number, surface: number, signal: number): void {
    this.presenter?.present(texture, surface, signal);
  }

  completed(queue: Queue): number {
    const value = this.queues.completed(queue);
    if (queue === Queue.graphics) this.presenter?.releaseFinished(value);
    return value;
  }

  retire(commandBuffer: CommandBuffer): undefined {
    retire(commandBuffer);
  }
}

function isDeviceLost(error: unknown): error is RenderpipeError {
  return error instanceof RenderpipeError && error.code === 'RP_DEVICE_LOST';
}
