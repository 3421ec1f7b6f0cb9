// Turns the RHI's barriers into Vulkan's stages, access flags and image layouts.
import {
  Access,
  type Barrier,
  type DescriptionOf,
  describe,
  isDepthOrStencil,
  Queue,
  TextureUsage,
  WRITES,
} from '../../../rhi/driver/index.js';
import * as VK from '../api/generated/constants.js';
import type { DeviceApi } from '../api/library.js';
import type { Pointer } from '../api/scratch.js';
import { aspectMaskOf } from '../formats.js';
import { subresourceRange } from '../resources/textures.js';
import { objectOf } from '../shared-words.js';

const TRANSFER = VK.VK_PIPELINE_STAGE_TRANSFER_BIT;
const INDIRECT = VK.VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
const COMPUTE = VK.VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
const SHADERS = VK.VK_PIPELINE_STAGE_VERTEX_SHADER_BIT | VK.VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT | COMPUTE;
const DEPTH_TESTS =
  VK.VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT | VK.VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT;
const DEPTH_READ = VK.VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT;

const uses = [
  [Access.indirect, INDIRECT, VK.VK_ACCESS_INDIRECT_COMMAND_READ_BIT],
  [Access.index, VK.VK_PIPELINE_STAGE_VERTEX_INPUT_BIT, VK.VK_ACCESS_INDEX_READ_BIT],
  [Access.vertex, VK.VK_PIPELINE_STAGE_VERTEX_INPUT_BIT, VK.VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT],
  [Access.uniform, SHADERS, VK.VK_ACCESS_UNIFORM_READ_BIT],
  [Access.sampled | Access.storageRead, SHADERS, VK.VK_ACCESS_SHADER_READ_BIT],
  [Access.storageWrite, SHADERS, VK.VK_ACCESS_SHADER_READ_BIT | VK.VK_ACCESS_SHADER_WRITE_BIT],
  [Access.depthRead | Access.stencilRead, DEPTH_TESTS, DEPTH_READ],
  [
    Access.depthWrite | Access.stencilWrite,
    DEPTH_TESTS,
    DEPTH_READ | VK.VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT,
  ],
  [
    Access.colorAttachment,
    VK.VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
    VK.VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK.VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
  ],
  [Access.copySource, TRANSFER, VK.VK_ACCESS_TRANSFER_READ_BIT],
  [Access.copyTarget, TRANSFER, VK.VK_ACCESS_TRANSFER_WRITE_BIT],
].map(([access, stages, flags]) => ({ access, stages, flags }));

/** A barrier may name only what its queue can do. The rest happened on another queue, behind a semaphore. */
const stagesOfQueue = {
  [Queue.graphics]: ~0,
  [Queue.compute]: INDIRECT | COMPUTE | TRANSFER,
  [Queue.transfer]: TRANSFER,
};

function combined(access: number, queue: Queue, part: 'stages' | 'flags'): number {
  let result = 0;
  for (const use of uses) {
    if (use.access & access && use.stages & stagesOfQueue[queue]) result |= use[part];
  }
  return result;
}

/**
 * With no stage left, a barrier still has to follow the semaphore that stands for the other queue's work, and what
 * follows on that queue has to wait for it.
 */
function stagesFor(access: number, queue: Queue): number {
  if (access === Access.none) return VK.VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT;
  return combined(access, queue, 'stages') & stagesOfQueue[queue] || VK.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
}

/**
 * A bind group is written once, so a texture has one layout for all the ways in which shaders read it. For a view of one
 * aspect, Vulkan takes that to match any layout in which the aspect is read-only.
 */
export function layoutFor(access: number, texture: DescriptionOf<'texture'>): number {
  switch (access) {
    case Access.none:
      return VK.VK_IMAGE_LAYOUT_UNDEFINED;
    case Access.copySource:
      return VK.VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    case Access.copyTarget:
      return VK.VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    case Access.colorAttachment:
      return VK.VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
  }
  if (access & (Access.depthWrite | Access.stencilWrite)) {
    if (access & Access.depthRead) return VK.VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL;
    if (access & Access.stencilRead) return VK.VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL;
    return VK.VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
  }
  if (texture.usage & TextureUsage.STORAGE_BINDING) return VK.VK_IMAGE_LAYOUT_GENERAL;
  return isDepthOrStencil(texture.format)
    ? VK.VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL
    : VK.VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
}

export const SAME_OWNER = {
  srcQueueFamilyIndex: VK.VK_QUEUE_FAMILY_IGNORED,
  dstQueueFamilyIndex: VK.VK_QUEUE_FAMILY_IGNORED,
};

/** One call for all. GPUs flush whole caches, so one memory barrier stands for every buffer's. */
export function recordBarriers(
  vk: DeviceApi,
  commands: Pointer,
  queue: Queue,
  barriers: readonly Barrier[],
): void {
  if (barriers.length === 0) return;
  const flagsBetween = (before: number, after: number) => ({
    srcAccessMask: combined(before & WRITES, queue, 'flags'),
    dstAccessMask: combined(after, queue, 'flags'),
  });
  let [buffersBefore, buffersAfter, sourceStages, targetStages] = [0, 0, 0, 0];
  const images = [];
  for (const barrier of barriers) {
    const { resource, before, after } = barrier;
    if (!barrier.isTexture) {
      buffersBefore |= before;
      buffersAfter |= after;
      continue;
    }
    const texture = describe(resource, 'texture');
    sourceStages |= stagesFor(before, queue);
    targetStages |= stagesFor(after, queue);
    const range = subresourceRange(aspectMaskOf(texture.format), barrier);
    // Under VK_KHR_maintenance9, a count of 1 would mean one slice.
    if (texture.dimension === '3d') range.layerCount = VK.VK_REMAINING_ARRAY_LAYERS;
    images.push({
      ...flagsBetween(before, after),
      ...SAME_OWNER,
      oldLayout: layoutFor(before, texture),
      newLayout: layoutFor(after, texture),
      image: objectOf(resource),
      subresourceRange: range,
    });
  }
  if (buffersAfter !== 0) {
    sourceStages |= stagesFor(buffersBefore, queue);
    targetStages |= stagesFor(buffersAfter, queue);
  }
  const memory = buffersAfter !== 0 ? [flagsBetween(buffersBefore, buffersAfter)] : [];
  vk.vkCmdPipelineBarrier(commands, sourceStages, targetStages, 0, memory, [], images);
}
