import { view } from 'koffi';
import { RenderpipeError } from '../../../base/errors.js';
import * as VK from '../api/generated/constants.js';
import type { Pointer } from '../api/scratch.js';
import type { Gpu, VulkanObject } from '../gpu.js';
import type { Allocator } from './allocator.js';
import { alignUp } from './ranges.js';

export type Direction = 'upload' | 'readback';

/** A host-visible buffer that stays mapped. */
export interface StagingBuffer {
  readonly direction: Direction;
  readonly buffer: VulkanObject;
  readonly memory: VulkanObject;
  readonly pointer: Pointer;
  readonly bytes: Uint8Array;
  used: number;
  /** The ring's `turn` when it last came back from a command pool. */
  returned: number;
}

const SMALLEST_BYTES = 1024 * 1024;
const LARGEST_USUAL_BYTES = 32 * 1024 * 1024;
/** A multiple of every texel size. */
const ALIGNMENT = 16;
/** A buffer that stays idle for this many turns was for a one-off, such as loading a model, and is destroyed. */
const TURNS_TO_KEEP = 32;

/**
 * One thread's staging buffers. Each goes from here to a command pool, which fills it in order, and comes back when the
 * GPU has finished with that pool. Each such return is one turn.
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

  /** Finds room in a pool's `inUse` buffers, or adds a buffer to them. */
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
      // Each buffer is twice the last, so a heavy frame needs few allocations.
      const usual = Math.min(SMALLEST_BYTES * 2 ** inUse.length, LARGEST_USUAL_BYTES);
      staging = index >= 0 ? this.idle.splice(index, 1)[0] : this.obtain(direction, size, usual);
      inUse.push(staging);
    }
    const offset = staging.used;
    staging.used = alignUp(offset + size, ALIGNMENT);
    return { staging, offset };
  }

  /** Takes back all of a pool's buffers, and empties `inUse`. */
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

  /** Destroys idle buffers past a small total, for a thread that may not upload again for long. */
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

  /** Creates a buffer. When memory is short, it destroys the idle ones and settles for exactly `size`. */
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
    // Some copies between textures pass through a readback's buffer.
    const usage =
      VK.VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
      (direction === 'upload' ? 0 : VK.VK_BUFFER_USAGE_TRANSFER_DST_BIT);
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
