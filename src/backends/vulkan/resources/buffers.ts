import { BufferUsage, type DescriptionOf } from '../../../rhi/driver/index.js';
import * as VK from '../api/generated/constants.js';
import type { Pointer } from '../api/scratch.js';
import { translateFlags } from '../enums.js';
import type { Allocator } from '../memory/allocator.js';
import type { ResourceObjects } from './resource-objects.js';

const usages = [
  [BufferUsage.COPY_SRC, VK.VK_BUFFER_USAGE_TRANSFER_SRC_BIT],
  [BufferUsage.INDEX, VK.VK_BUFFER_USAGE_INDEX_BUFFER_BIT],
  [BufferUsage.VERTEX, VK.VK_BUFFER_USAGE_VERTEX_BUFFER_BIT],
  [BufferUsage.UNIFORM, VK.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT],
  [BufferUsage.STORAGE, VK.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT],
  [BufferUsage.INDIRECT, VK.VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT],
] as const;

export function createBuffer(
  objects: ResourceObjects,
  allocator: Allocator,
  { size, usage }: DescriptionOf<'buffer'>,
): Pointer {
  const { vk, device } = objects.gpu;
  const buffer = vk.vkCreateBuffer(device, {
    size,
    usage: translateFlags(usage, usages) | VK.VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    ...objects.gpu.sharing(),
  });
  objects.own('buffer', buffer);
  const allocation = allocator.allocate(vk.vkGetBufferMemoryRequirements(device, buffer), 'linear');
  objects.onDestroy(() => allocator.free(allocation));
  vk.vkBindBufferMemory(device, buffer, allocation.block.memory.handle, allocation.offset);
  return buffer;
}
