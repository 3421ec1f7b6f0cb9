import { RenderpipeError } from '../../../base/errors.js';
import type { Output } from '../api/codecs.js';
import type { VkMemoryRequirements } from '../api/generated/structs.js';
import type { Gpu, VulkanObject } from '../gpu.js';
import { alignUp, Ranges } from './ranges.js';
import { type MemoryProperties, type Purpose, rankMemoryTypes } from './types.js';

type Requirements = Output<typeof VkMemoryRequirements>;
type Kind = 'linear' | 'tiled';

interface Block {
  readonly memory: VulkanObject;
  readonly size: number;
  readonly heap: number;
  /** Whether the CPU can write it, with no flush. */
  readonly isMappable: boolean;
  readonly ranges: Ranges;
  /** All the blocks of its memory type and kind of resource, itself included. */
  readonly peers: Block[];
}

export interface Allocation {
  readonly block: Block;
  readonly offset: number;
  readonly size: number;
}

const MiB = 1024 * 1024;
const FIRST_BLOCK_BYTES = 8 * MiB;
const LARGEST_BLOCK_BYTES = 128 * MiB;

/**
 * Carves resources out of a few large blocks, since a driver may allow only 4,096 allocations. Tiled images never
 * share a block with buffers or linear images, which keeps them the distance apart that some devices need. One thread
 * uses it.
 */
export class Allocator {
  private readonly gpu: Gpu;
  private readonly properties: MemoryProperties;
  /** For each kind of resource, the blocks of each memory type. */
  private readonly blocks: Record<Kind, Block[][]>;
  /** The memory types for a resource, best first, by the bits of those that it allows. */
  private readonly rankings = new Map<number, number[]>();
  private readonly heapUse: number[];

  constructor(gpu: Gpu) {
    this.gpu = gpu;
    this.properties = gpu.api.vkGetPhysicalDeviceMemoryProperties(gpu.properties.physical);
    this.heapUse = this.properties.memoryHeaps.map(() => 0);
    const noBlocks = () => this.properties.memoryTypes.map(() => []);
    this.blocks = { linear: noBlocks(), tiled: noBlocks() };
  }

  allocate(needs: Requirements, kind: Kind): Allocation {
    const { alignment } = needs;
    // Whole units leave no slivers between neighbours, which would all have to be kept track of.
    const size = alignUp(needs.size, alignment);
    for (const type of this.rankingFor(needs.memoryTypeBits)) {
      const peers = this.blocks[kind][type];
      for (const block of peers) {
        const offset = block.ranges.allocate(size, alignment);
        if (offset >= 0) return { block, offset, size };
      }
      const usual = Math.min(FIRST_BLOCK_BYTES * 2 ** peers.length, LARGEST_BLOCK_BYTES);
      const block = (size < usual && this.addBlock(type, usual, peers)) || this.addBlock(type, size, peers);
      if (block) return { block, offset: block.ranges.allocate(size, alignment), size };
    }
    throw outOfMemory(
      size,
      this.heapUse.reduce((sum, bytes) => sum + bytes),
    );
  }

  free({ block, offset, size }: Allocation): void {
    block.ranges.free(offset, size);
    if (block.ranges.usedBytes > 0) return;
    // One empty block of a usual size stays, so that a resource made and released each frame costs no allocation.
    const hasSpare = block.peers.some((peer) => peer !== block && peer.ranges.usedBytes === 0);
    if (hasSpare || block.size > LARGEST_BLOCK_BYTES) this.removeBlock(block);
  }

  /** Memory of its own for a staging buffer, which the caller maps. */
  allocateWhole(needs: Requirements, purpose: Purpose): VulkanObject {
    for (const type of rankMemoryTypes(this.properties, needs.memoryTypeBits, purpose)) {
      const memory = this.tryAllocate(type, needs.size);
      if (memory) return memory;
    }
    throw outOfMemory(needs.size);
  }

  private rankingFor(allowedBits: number): number[] {
    const types = this.rankings.get(allowedBits) ?? rankMemoryTypes(this.properties, allowedBits, 'resource');
    this.rankings.set(allowedBits, types);
    return types;
  }

  private addBlock(type: number, size: number, peers: Block[]): Block | undefined {
    const memory = this.tryAllocate(type, size) ?? (this.removeEmptyBlocks() && this.tryAllocate(type, size));
    if (!memory) return undefined;
    const heap = this.properties.memoryTypes[type].heapIndex;
    const isMappable = rankMemoryTypes(this.properties, 1 << type, 'upload').length > 0;
    const block = { memory, size, heap, isMappable, ranges: new Ranges(size), peers };
    this.heapUse[heap] += size;
    peers.push(block);
    return block;
  }

  private removeBlock(block: Block): void {
    block.peers.splice(block.peers.indexOf(block), 1);
    this.heapUse[block.heap] -= block.size;
    this.gpu.destroy(block.memory);
  }

  private removeEmptyBlocks(): boolean {
    const empty = Object.values(this.blocks)
      .flat(2)
      .filter((block) => block.ranges.usedBytes === 0);
    for (const block of empty) this.removeBlock(block);
    return empty.length > 0;
  }

  private tryAllocate(type: number, size: number): VulkanObject | undefined {
    const { gpu } = this;
    const heap = this.properties.memoryTypes[type].heapIndex;
    // Software drivers never refuse, and the system would end the process instead.
    const room = this.properties.memoryHeaps[heap].size - this.heapUse[heap];
    if (size > Math.min(room, gpu.properties.largestAllocation)) return undefined;
    try {
      return gpu.own(
        'memory',
        gpu.vk.vkAllocateMemory(gpu.device, { allocationSize: size, memoryTypeIndex: type }),
      );
    } catch (error) {
      if (error instanceof RenderpipeError && error.code === 'RP_OUT_OF_MEMORY') return undefined;
      throw error;
    }
  }
}

function outOfMemory(bytes: number, usedBytes?: number): RenderpipeError {
  const inMiB = (value: number) => `${Math.ceil(value / MiB)} MiB`;
  const use = usedBytes === undefined ? 'for an upload or readback' : `beside the ${inMiB(usedBytes)} in use`;
  return new RenderpipeError(
    'RP_OUT_OF_MEMORY',
    `the device has no room for ${inMiB(bytes)} ${use}. Release resources, or make them smaller.`,
  );
}
