// The RHI's commands outside passes, as Vulkan calls. draw-encoder.ts has those inside passes.
import { loadText } from '../../../memory/text.js';
import { type Address, u8 } from '../../../memory/views.js';
import {
  type Barrier,
  type BufferTexelFields,
  type CommandBuffer,
  describe,
  type Encoder,
  isCompressed,
  isDepthOrStencil,
  levelSize,
  type PassDescription,
  Queue,
  type RegionFields,
  replay,
} from '../../../rhi/driver/index.js';
import { type Accelerator, MAX_INLINE_BYTES } from '../accelerator/accelerator.js';
import * as VK from '../api/generated/constants.js';
import type { Pointer } from '../api/scratch.js';
import { aspectMaskOf, filterFor } from '../formats.js';
import type { Gpu } from '../gpu.js';
import { objectOf } from '../shared-words.js';
import { recordBarriers, SAME_OWNER } from './barriers.js';
import {
  type CommandPool,
  type CommandPools,
  deliverOnRetire,
  handleOf,
  type Level,
} from './command-pools.js';
import { VulkanDrawEncoder } from './draw-encoder.js';
import { hasLateResolves, recordLateResolves, withoutLateResolves } from './late-resolves.js';
import { cornersOf, layersOf, Region } from './regions.js';
import { inheritanceInfo, renderingInfo } from './render-passes.js';

const ONE_TIME = VK.VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
const SOURCE = VK.VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
const TARGET = VK.VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
const QUERY_BYTES = 8;

/** Records one command buffer at a time from this thread's pools. */
export class VulkanEncoder extends VulkanDrawEncoder implements Encoder {
  private readonly gpu: Gpu;
  private readonly pools: CommandPools;
  private readonly accelerator: Accelerator | null;
  private pool!: CommandPool;
  private buffer: CommandBuffer = 0;
  private readsBack = false;
  private openLabels = 0;
  /** The open pass, if it has late resolves. */
  private toResolve: PassDescription | null = null;

  constructor(gpu: Gpu, pools: CommandPools, accelerator: Accelerator | null) {
    super(gpu.vk);
    this.gpu = gpu;
    this.pools = pools;
    this.accelerator = accelerator;
  }

  beginPrimary(queue: Queue, frame: number): Pointer {
    this.vk.vkBeginCommandBuffer(this.take(queue, frame, 'primary'), { flags: ONE_TIME });
    return this.commands;
  }

  beginSecondary(pass: PassDescription, frame: number): void {
    this.vk.vkBeginCommandBuffer(this.take(Queue.graphics, frame, 'secondary'), {
      flags: ONE_TIME | VK.VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
      pInheritanceInfo: inheritanceInfo(pass, this.gpu.properties),
    });
  }

  end(): CommandBuffer {
    while (this.openLabels > 0) this.popDebugGroup();
    if (this.readsBack) this.afterTransferWrites(VK.VK_PIPELINE_STAGE_HOST_BIT, VK.VK_ACCESS_HOST_READ_BIT);
    this.vk.vkEndCommandBuffer(this.commands);
    return this.buffer;
  }

  translate(stream: Address): void {
    if (this.accelerator) this.accelerator.translate(stream, this.commands, this);
    else replay(stream, this);
  }

  barriers(barriers: readonly Barrier[]): void {
    recordBarriers(this.vk, this.commands, this.pool.queue, barriers);
  }

  beginRenderPass(pass: PassDescription, secondaries: boolean): void {
    this.beginLabel(pass.label || 'render pass');
    this.resetQueries(pass);
    this.toResolve = hasLateResolves(pass, this.gpu.properties) ? pass : null;
    const info = renderingInfo(this.toResolve ? withoutLateResolves(pass) : pass, secondaries);
    this.vk.vkCmdBeginRendering(this.commands, info);
  }

  executeSecondaries(secondaries: readonly CommandBuffer[]): void {
    if (secondaries.length === 0) return;
    this.vk.vkCmdExecuteCommands(
      this.commands,
      secondaries.length,
      BigUint64Array.from(secondaries, handleOf),
    );
  }

  executeBundle(bundle: number): void {
    this.translate(describe(bundle, 'renderBundle').stream);
  }

  beginOcclusionQuery(querySet: number, index: number): void {
    this.vk.vkCmdBeginQuery(this.commands, objectOf(querySet), index, 0);
  }

  endOcclusionQuery(querySet: number, index: number): void {
    this.vk.vkCmdEndQuery(this.commands, objectOf(querySet), index);
  }

  endRenderPass(): void {
    this.vk.vkCmdEndRendering(this.commands);
    if (this.toResolve) recordLateResolves(this.vk, this.commands, this.toResolve);
    this.popDebugGroup();
  }

  writeBuffer(buffer: number, dstOffset: number, size: number, data: Address): void {
    if (size === 0) return;
    if (size <= MAX_INLINE_BYTES) {
      this.vk.vkCmdUpdateBuffer(this.commands, objectOf(buffer), dstOffset, size, u8.subarray(data * 4));
      return;
    }
    const { staging, offset } = this.upload(data, size);
    this.vk.vkCmdCopyBuffer(this.commands, staging, objectOf(buffer), [
      { srcOffset: offset, dstOffset, size },
    ]);
  }

  writeTexture(...args: [...RegionFields, data: Address]): void {
    const region = new Region(args);
    const { staging, offset } = this.upload(args[9], region.bytes);
    this.vk.vkCmdCopyBufferToImage(this.commands, staging, region.image, TARGET, [region.bufferCopy(offset)]);
  }

  /** Leaves a new texture that the CPU has written as a copy to it would. Submitting makes those writes visible. */
  takeWritten(texture: number): void {
    const barrier = {
      ...SAME_OWNER,
      dstAccessMask: VK.VK_ACCESS_TRANSFER_WRITE_BIT,
      oldLayout: VK.VK_IMAGE_LAYOUT_PREINITIALIZED,
      newLayout: TARGET,
      image: objectOf(texture),
      subresourceRange: {
        aspectMask: VK.VK_IMAGE_ASPECT_COLOR_BIT,
        levelCount: describe(texture, 'texture').mipLevelCount,
        layerCount: 1,
      },
    };
    const [from, to] = [VK.VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK.VK_PIPELINE_STAGE_TRANSFER_BIT];
    this.vk.vkCmdPipelineBarrier(this.commands, from, to, 0, [], [], [barrier]);
  }

  readBuffer(buffer: number, srcOffset: number, size: number, target: Address): void {
    if (size === 0) return;
    const { staging, offset } = this.readBack(target, size);
    this.vk.vkCmdCopyBuffer(this.commands, objectOf(buffer), staging, [
      { srcOffset, dstOffset: offset, size },
    ]);
  }

  readTexture(...args: [...RegionFields, target: Address]): void {
    const region = new Region(args);
    const { staging, offset } = this.readBack(args[9], region.bytes);
    this.vk.vkCmdCopyImageToBuffer(this.commands, region.image, SOURCE, staging, [region.bufferCopy(offset)]);
  }

  clearBuffer(buffer: number, offset: number, size: number): void {
    if (size > 0) this.vk.vkCmdFillBuffer(this.commands, objectOf(buffer), offset, size, 0);
  }

  clearTexture(texture: number): void {
    const { format, mipLevelCount, layers } = describe(texture, 'texture');
    const all = [{ aspectMask: aspectMaskOf(format), levelCount: mipLevelCount, layerCount: layers }];
    if (isCompressed(format)) this.clearBlocks(texture);
    else if (isDepthOrStencil(format))
      this.vk.vkCmdClearDepthStencilImage(this.commands, objectOf(texture), TARGET, {}, all);
    else this.vk.vkCmdClearColorImage(this.commands, objectOf(texture), TARGET, {}, all);
  }

  copyBufferToBuffer(
    source: number,
    srcOffset: number,
    target: number,
    dstOffset: number,
    size: number,
  ): void {
    if (size === 0) return;
    this.vk.vkCmdCopyBuffer(this.commands, objectOf(source), objectOf(target), [
      { srcOffset, dstOffset, size },
    ]);
  }

  copyBufferToTexture(...args: [...RegionFields, ...BufferTexelFields]): void {
    const region = new Region(args);
    const [buffer, offset, bytesPerRow, rowsPerImage] = args.slice(9);
    this.vk.vkCmdCopyBufferToImage(this.commands, objectOf(buffer), region.image, TARGET, [
      region.bufferCopy(offset, bytesPerRow, rowsPerImage),
    ]);
  }

  copyTextureToBuffer(...args: [...RegionFields, ...BufferTexelFields]): void {
    const region = new Region(args);
    const [buffer, offset, bytesPerRow, rowsPerImage] = args.slice(9);
    this.vk.vkCmdCopyImageToBuffer(this.commands, region.image, SOURCE, objectOf(buffer), [
      region.bufferCopy(offset, bytesPerRow, rowsPerImage),
    ]);
  }

  copyTextureToTexture(...args: Parameters<Encoder['copyTextureToTexture']>): void {
    const { vk, commands } = this;
    const source = new Region(args);
    const target = new Region([...args.slice(9), ...args.slice(5, 9)]);
    if (source.isShapedLike(target)) {
      vk.vkCmdCopyImage(commands, source.image, SOURCE, target.image, TARGET, [
        {
          srcSubresource: source.subresource,
          srcOffset: source.offset,
          dstSubresource: target.subresource,
          dstOffset: target.offset,
          extent: source.extent,
        },
      ]);
      return;
    }
    const { staging, offset } = this.pool.reserveStaging('readback', source.bytes);
    vk.vkCmdCopyImageToBuffer(commands, source.image, SOURCE, staging.buffer.handle, [
      source.bufferCopy(offset),
    ]);
    this.afterTransferWrites(VK.VK_PIPELINE_STAGE_TRANSFER_BIT, VK.VK_ACCESS_TRANSFER_READ_BIT);
    vk.vkCmdCopyBufferToImage(commands, staging.buffer.handle, target.image, TARGET, [
      target.bufferCopy(offset),
    ]);
  }

  downsample(texture: number, mipLevel: number): void {
    const description = describe(texture, 'texture');
    const image = objectOf(texture);
    const blit = {
      srcSubresource: layersOf(texture, mipLevel - 1, 0, description.layers),
      srcOffsets: cornersOf(description, mipLevel - 1),
      dstSubresource: layersOf(texture, mipLevel, 0, description.layers),
      dstOffsets: cornersOf(description, mipLevel),
    };
    this.vk.vkCmdBlitImage(
      this.commands,
      image,
      SOURCE,
      image,
      TARGET,
      [blit],
      filterFor(description.format),
    );
  }

  clearOcclusionQueries(querySet: number): void {
    const { count } = describe(querySet, 'querySet');
    this.vk.vkCmdResetQueryPool(this.commands, objectOf(querySet), 0, count);
    for (let index = 0; index < count; index++) {
      this.beginOcclusionQuery(querySet, index);
      this.endOcclusionQuery(querySet, index);
    }
  }

  writeTimestamp(querySet: number, index: number): void {
    const queries = objectOf(querySet);
    this.vk.vkCmdResetQueryPool(this.commands, queries, index, 1);
    this.vk.vkCmdWriteTimestamp(this.commands, VK.VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, index);
  }

  resolveQuerySet(querySet: number, first: number, count: number, buffer: number, offset: number): void {
    const flags = VK.VK_QUERY_RESULT_64_BIT | VK.VK_QUERY_RESULT_WAIT_BIT;
    this.vk.vkCmdCopyQueryPoolResults(
      this.commands,
      objectOf(querySet),
      first,
      count,
      objectOf(buffer),
      offset,
      QUERY_BYTES,
      flags,
    );
  }

  pushDebugGroup(text: Address): void {
    this.beginLabel(loadText(text));
  }

  /** Vulkan lets a group end in a later command buffer, but Mesa 22 crashes on that. Here it ends with its own. */
  popDebugGroup(): void {
    if (this.openLabels === 0) return;
    this.openLabels--;
    this.vk.vkCmdEndDebugUtilsLabelEXT(this.commands);
  }

  insertDebugMarker(text: Address): void {
    if (this.gpu.properties.hasLabels)
      this.vk.vkCmdInsertDebugUtilsLabelEXT(this.commands, { pLabelName: loadText(text) });
  }

  /** Vulkan cannot clear a compressed image, so each layer of each level is copied from the same zeros. */
  private clearBlocks(texture: number): void {
    const description = describe(texture, 'texture');
    const regions = Array.from({ length: description.mipLevelCount }, (_, level) => {
      const [width, height, layers] = levelSize(description, level);
      return Array.from(
        { length: layers },
        (_, layer) => new Region([texture, level, 0, 0, layer, width, height, 1, 0]),
      );
    }).flat();
    const [{ image, bytes }] = regions;
    const { staging, offset } = this.pool.reserveStaging('upload', bytes);
    staging.bytes.fill(0, offset, offset + bytes);
    for (const region of regions)
      this.vk.vkCmdCopyBufferToImage(this.commands, staging.buffer.handle, image, TARGET, [
        region.bufferCopy(offset),
      ]);
  }

  /** A query must be reset before it is written again, and outside the pass. Each run of them takes one call. */
  private resetQueries({ occlusionQuerySet, occlusionQueries: queries }: PassDescription): void {
    for (let first = 0, end = 1; first < queries.length; first = end++) {
      while (queries[end] === queries[end - 1] + 1) end++;
      this.vk.vkCmdResetQueryPool(this.commands, objectOf(occlusionQuerySet), queries[first], end - first);
    }
  }

  private afterTransferWrites(stage: number, dstAccessMask: number): void {
    const barrier = { srcAccessMask: VK.VK_ACCESS_TRANSFER_WRITE_BIT, dstAccessMask };
    this.vk.vkCmdPipelineBarrier(
      this.commands,
      VK.VK_PIPELINE_STAGE_TRANSFER_BIT,
      stage,
      0,
      [barrier],
      [],
      [],
    );
  }

  private beginLabel(pLabelName: string): void {
    if (!this.gpu.properties.hasLabels) return;
    this.openLabels++;
    this.vk.vkCmdBeginDebugUtilsLabelEXT(this.commands, { pLabelName });
  }

  private take(queue: Queue, frame: number, level: Level): Pointer {
    this.pool = this.pools.poolFor(queue, frame);
    this.buffer = this.pool.take(level);
    this.commands = handleOf(this.buffer);
    this.readsBack = false;
    return this.commands;
  }

  private upload(data: Address, size: number): { staging: Pointer; offset: number } {
    const { staging, offset } = this.pool.reserveStaging('upload', size);
    staging.bytes.set(u8.subarray(data * 4, data * 4 + size), offset);
    return { staging: staging.buffer.handle, offset };
  }

  private readBack(target: Address, size: number): { staging: Pointer; offset: number } {
    const { staging, offset } = this.pool.reserveStaging('readback', size);
    deliverOnRetire(this.buffer, staging.pointer + BigInt(offset), size, target);
    this.readsBack = true;
    return { staging: staging.buffer.handle, offset };
  }
}
