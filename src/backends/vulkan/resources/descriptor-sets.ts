import {
  Access,
  type DescriptionOf,
  describe,
  type GroupEntry,
  type LayoutEntry,
  ShaderStage,
} from '../../../rhi/driver/index.js';
import * as VK from '../api/generated/constants.js';
import { NULL, type Pointer } from '../api/scratch.js';
import { translateFlags } from '../enums.js';
import { layoutFor } from '../recording/barriers.js';
import { objectOf } from '../shared-words.js';
import type { ResourceObjects } from './resource-objects.js';
import { createView } from './textures.js';

const FIRST_POOL_SETS = 8;
const LARGEST_POOL_SETS = 1024;

const stages = [
  [ShaderStage.VERTEX, VK.VK_SHADER_STAGE_VERTEX_BIT],
  [ShaderStage.FRAGMENT, VK.VK_SHADER_STAGE_FRAGMENT_BIT],
  [ShaderStage.COMPUTE, VK.VK_SHADER_STAGE_COMPUTE_BIT],
] as const;

function typeOf({ buffer, sampler, texture }: LayoutEntry): number {
  if (buffer?.type === 'uniform') {
    return buffer.hasDynamicOffset
      ? VK.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC
      : VK.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  }
  if (buffer) {
    return buffer.hasDynamicOffset
      ? VK.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC
      : VK.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  }
  if (sampler) return VK.VK_DESCRIPTOR_TYPE_SAMPLER;
  return texture ? VK.VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE : VK.VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
}

/**
 * A bind group layout and its descriptor sets. All of them have one shape, so pools never fragment, and the set of a
 * destroyed group is simply written again for the next.
 */
export class DescriptorSets {
  readonly layout: Pointer;
  private readonly owner: ResourceObjects;
  private readonly entries: readonly LayoutEntry[];
  private readonly idle: Pointer[] = [];
  private pool = NULL;
  private poolSets = FIRST_POOL_SETS / 2;
  private setsLeft = 0;

  constructor(owner: ResourceObjects, { entries }: DescriptionOf<'bindGroupLayout'>) {
    const { vk, device } = owner.gpu;
    const pBindings = entries.map((entry) => ({
      binding: entry.binding,
      descriptorType: typeOf(entry),
      descriptorCount: 1,
      stageFlags: translateFlags(entry.visibility, stages),
    }));
    this.owner = owner;
    this.entries = entries;
    this.layout = owner.own('descriptorSetLayout', vk.vkCreateDescriptorSetLayout(device, { pBindings }));
  }

  write(group: ResourceObjects, { entries }: DescriptionOf<'bindGroup'>): Pointer {
    const set = this.idle.pop() ?? this.allocate();
    group.onDestroy(() => this.idle.push(set));
    const writes = entries.map((entry, index) => ({
      dstSet: set,
      dstBinding: entry.binding,
      descriptorType: typeOf(this.entries[index]),
      ...contentsOf(group, entry),
    }));
    group.gpu.vk.vkUpdateDescriptorSets(group.gpu.device, writes, []);
    return set;
  }

  private allocate(): Pointer {
    const { vk, device } = this.owner.gpu;
    if (this.setsLeft === 0) {
      const maxSets = Math.min(this.poolSets * 2, LARGEST_POOL_SETS);
      const types = this.entries.length > 0 ? this.entries.map(typeOf) : [VK.VK_DESCRIPTOR_TYPE_SAMPLER];
      const pPoolSizes = types.map((type) => ({ type, descriptorCount: maxSets }));
      this.pool = this.owner.own(
        'descriptorPool',
        vk.vkCreateDescriptorPool(device, { maxSets, pPoolSizes }),
      );
      this.poolSets = maxSets;
      this.setsLeft = maxSets;
    }
    this.setsLeft--;
    return vk.vkAllocateDescriptorSets(device, { descriptorPool: this.pool, pSetLayouts: [this.layout] });
  }
}

function contentsOf(group: ResourceObjects, { buffer, sampler, texture }: GroupEntry) {
  if (buffer)
    return { pBufferInfo: [{ buffer: objectOf(buffer.buffer), offset: buffer.offset, range: buffer.size }] };
  if (!texture) return { pImageInfo: [{ sampler: objectOf(sampler as number) }] };
  const description = describe(texture.texture, 'texture');
  const imageView = createView(group, objectOf(texture.texture), description, texture);
  return { pImageInfo: [{ imageView, imageLayout: layoutFor(Access.sampled, description) }] };
}
