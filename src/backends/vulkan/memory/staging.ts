import { view } from 'koffi';
import { RenderpipeError } from '../../../base/errors.js';
import * as VK from '../api/generated/constants.js';
import type { Pointer } from '../api/scratch.js';
import type { Gpu, VulkanObject } from '../gpu.js';
import type { Allocator } from './allocator.js';
import { alignUp } from './ranges.js';

export type Direction = 'upload' | 'readback';

/** A buffer that stays mapped. */
export interface StagingBuffer {
  readonly direction: Direction;
  readonly buffer: VulkanObject;
  readonly memory: VulkanObject;
  readonly pointer: Pointer;
  readonly bytes: Uint8Array;
  used: number;
  /** The turn of the ring at which it last came back. */
  returned: number;
}

const SMALLEST_BYTES = 1024 * 1024;
const LARGEST_USUAL_BYTES = 32 * 1024 * 1024;
/** A multiple of every texel size. */
const ALIGNMENT = 16;
/** A chunk that nobody took for this many turns was for a one-off, such as loading a model. */
const TURNS_TO_KEEP = 32;

/**
 * One thread's staging memory. Chunks go round: from here to a command pool, which fills them in order, and back
 * when the GPU has finished with that pool.
 */
export class StagingRing {
  private readonly gpu: Gpu;
  private readonly allocator: Allocator;
  private idle: StagingBuffer[] = [];
  private turn = 0;

  constructor(gpu: Gpu, allocator: Allocator) {
    this.gpu = gpu;
    this.allocator = allocator;
  }

  /** Finds room in `inUse`, or adds a chunk to it. */
  reserve(
    inUse: StagingBuffer[],
    direction: Direction,
    size: number,
  ): { staging: StagingBuffer; offset: number } {
    const fits = (staging: StagingBuffer) =>
      staging.direction === direction && staging.used + size <= staging.bytes.length;
    let staging = inUse.findLast(fits);
    if (!staging) {
      const index = this.idle.findIndex(fits);
      // Each chunk is twice the last, so a heavy frame needs few allocations.
      const usual = Math.min(SMALLEST_BYTES * 2 ** inUse.length, LARGEST_USUAL_BYTES);
      staging = index >= 0 ? this.idle.splice(index, 1)[0] : this.obtain(direction, size, usual);
      inUse.push(staging);
    }
    const offset = staging.used;
    staging.used = alignUp(offset + size, ALIGNMENT);
    return { staging, offset };
  }

  /** Empties `inUse`. */
  takeBack(inUse: StagingBuffer[]): void {
    this.turn++;
    for (const staging of inUse.splice(0)) {
      staging.used = 0;
      staging.returned = this.turn;
      this.idle.push(staging);
    }
    this.idle.sort((a, b) => a.bytes.length - b.bytes.length);
    this.keepOnly((staging) => this.turn - staging.returned <= TURNS_TO_KEEP);
  }

  /** For a thread whose next turn may be a long way off. */
  trim(): void {
    let bytes = 0;
    this.keepOnly((staging) => {
      bytes += staging.bytes.length;
      return bytes <= LARGEST_USUAL_BYTES;
    });
  }

  private keepOnly(isKept: (staging: StagingBuffer) => boolean): void {
    this.idle = this.idle.filter((staging) => {
      if (isKept(staging)) return true;
      this.gpu.destroyAll([staging.buffer, staging.memory]);
      return false;
    });
  }

  /** When memory is short, the idle chunks go, and one that is just large enough will do. */
  private obtain(direction: Direction, size: number, usual: number): StagingBuffer {
    try {
      return this.create(direction, Math.max(size, usual));
    } catch (error) {
      if (!(error instanceof RenderpipeError && error.code === 'RP_OUT_OF_MEMORY')) throw error;
      this.keepOnly(() => false);
      return this.create(direction, size);
    }
  }

  private create(direction: Direction, size: number): StagingBuffer {
    const { gpu } = this;
    const { vk, device } = gpu;
    const usage =
      direction === 'upload' ? VK.VK_BUFFER_USAGE_TRANSFER_SRC_BIT : VK.VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    const buffer = gpu.own('buffer', vk.vkCreateBuffer(device, { size, usage, ...gpu.sharing() }));
    let memory: VulkanObject | undefined;
    try {
      memory = this.allocator.allocateWhole(
        vk.vkGetBufferMemoryRequirements(device, buffer.handle),
        direction,
      );
      vk.vkBindBufferMemory(device, buffer.handle, memory.handle, 0);
      const pointer = vk.vkMapMemory(device, memory.handle, 0, VK.VK_WHOLE_SIZE, 0);
      const bytes = new Uint8Array(view(pointer, size));
      return { direction, buffer, memory, pointer, bytes, used: 0, returned: 0 };
    } catch (error) {
      gpu.destroyAll(memory === undefined ? [buffer] : [buffer, memory]);
      throw error;
    }
  }
}
