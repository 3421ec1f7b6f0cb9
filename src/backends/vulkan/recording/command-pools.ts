// Command pools. A VkCommandPool may be used by one thread at a time, so each thread has its own: one for each queue
// and frame in flight.
//
// The owner adds one to a pool's `unretired` word for each command buffer that it begins. The executor subtracts one
// when it retires that buffer, and never touches the buffer afterwards. So when the owner reads zero, it can reset the
// pool.
import { view } from 'koffi';
import { free } from '../../../memory/heap.js';
import { type Address, i32, layout, u8, u32 } from '../../../memory/views.js';
import { atomics } from '../../../platform/atomics.js';
import type { CommandBuffer, Queue } from '../../../rhi/driver/index.js';
import { allocateReserved } from '../../../threads/reserved.js';
import * as VK from '../api/generated/constants.js';
import type { Pointer } from '../api/scratch.js';
import type { Gpu } from '../gpu.js';
import type { Direction, StagingBuffer, StagingRing } from '../memory/staging.js';
import { loadHandle, storeHandle } from '../shared-words.js';

/** A `CommandBuffer` is the address of these words. */
const Record = layout('handle', 'handleHigh', 'unretired', 'readbacks', 'submitted');
const PendingReadback = layout('source', 'sourceHigh', 'size', 'target', 'next');

/** A program without frames would otherwise fill one pool for ever. */
const BUFFERS_FOR_EACH_POOL = 128;

export type Level = 'primary' | 'secondary';

export class CommandPool {
  readonly queue: Queue;
  frame = 0;
  private readonly gpu: Gpu;
  private readonly ring: StagingRing;
  private readonly handle: Pointer;
  private readonly unretired = allocateReserved(4);
  private readonly buffers = { primary: [] as CommandBuffer[], secondary: [] as CommandBuffer[] };
  private readonly taken = { primary: 0, secondary: 0 };
  private readonly staging: StagingBuffer[] = [];

  constructor(gpu: Gpu, ring: StagingRing, queue: Queue) {
    const info = {
      flags: VK.VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
      queueFamilyIndex: gpu.properties.queueLocations[queue].family,
    };
    this.gpu = gpu;
    this.ring = ring;
    this.queue = queue;
    this.handle = gpu.own('commandPool', gpu.vk.vkCreateCommandPool(gpu.device, info)).handle;
  }

  get bufferCount(): number {
    return this.taken.primary + this.taken.secondary;
  }

  take(level: Level): CommandBuffer {
    const buffers = this.buffers[level];
    if (this.taken[level] === buffers.length) buffers.push(this.allocate(level));
    atomics.add(i32, this.unretired, 1);
    return buffers[this.taken[level]++];
  }

  /** Staging memory that lasts until the pool is reset. */
  reserveStaging(direction: Direction, size: number): { staging: StagingBuffer; offset: number } {
    return this.ring.reserve(this.staging, direction, size);
  }

  resetIfRetired(): void {
    if (this.bufferCount === 0 || atomics.load(i32, this.unretired) > 0) return;
    this.gpu.vk.vkResetCommandPool(this.gpu.device, this.handle, 0);
    this.ring.takeBack(this.staging);
    this.taken.primary = 0;
    this.taken.secondary = 0;
  }

  private allocate(level: Level): CommandBuffer {
    const handle = this.gpu.vk.vkAllocateCommandBuffers(this.gpu.device, {
      commandPool: this.handle,
      level: level === 'primary' ? VK.VK_COMMAND_BUFFER_LEVEL_PRIMARY : VK.VK_COMMAND_BUFFER_LEVEL_SECONDARY,
      commandBufferCount: 1,
    });
    const buffer = allocateReserved(Record.words * 4);
    storeHandle(buffer + Record.handle, handle);
    i32[buffer + Record.unretired] = this.unretired;
    return buffer;
  }
}

/** One thread's pools. */
export class CommandPools {
  private readonly gpu: Gpu;
  private readonly ring: StagingRing;
  private readonly pools: CommandPool[] = [];

  constructor(gpu: Gpu, ring: StagingRing) {
    this.gpu = gpu;
    this.ring = ring;
  }

  poolFor(queue: Queue, frame: number): CommandPool {
    let empty: CommandPool | undefined;
    for (const pool of this.pools) pool.resetIfRetired();
    for (const pool of this.pools) {
      if (pool.queue !== queue) continue;
      if (pool.bufferCount === 0) empty ??= pool;
      else if (pool.frame === frame && pool.bufferCount < BUFFERS_FOR_EACH_POOL) return pool;
    }
    if (!empty) {
      empty = new CommandPool(this.gpu, this.ring, queue);
      this.pools.push(empty);
    }
    empty.frame = frame;
    return empty;
  }

  trim(): void {
    for (const pool of this.pools) pool.resetIfRetired();
    this.ring.trim();
  }
}

export function handleOf(buffer: CommandBuffer): Pointer {
  return loadHandle(buffer + Record.handle);
}

/** Has `size` bytes copied from mapped memory to the heap when the buffer is retired. */
export function deliverOnRetire(buffer: CommandBuffer, source: Pointer, size: number, target: Address): void {
  const readback = allocateReserved(PendingReadback.words * 4);
  storeHandle(readback + PendingReadback.source, source);
  u32[readback + PendingReadback.size] = size;
  i32[readback + PendingReadback.target] = target;
  i32[readback + PendingReadback.next] = i32[buffer + Record.readbacks];
  i32[buffer + Record.readbacks] = readback;
}

export function markSubmitted(buffer: CommandBuffer): void {
  i32[buffer + Record.submitted] = 1;
}

export function retire(buffer: CommandBuffer): void {
  for (let readback = i32[buffer + Record.readbacks]; readback !== 0; ) {
    if (i32[buffer + Record.submitted]) {
      const bytes = new Uint8Array(
        view(loadHandle(readback + PendingReadback.source), u32[readback + PendingReadback.size]),
      );
      u8.set(bytes, i32[readback + PendingReadback.target] * 4);
    }
    const next = i32[readback + PendingReadback.next];
    free(readback);
    readback = next;
  }
  i32[buffer + Record.readbacks] = 0;
  i32[buffer + Record.submitted] = 0;
  atomics.add(i32, i32[buffer + Record.unretired], -1);
}
