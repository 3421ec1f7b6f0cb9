// The RHI's commands outside passes, as Vulkan calls. draw-encoder.ts has those inside passes.
import { loadText } from '../../../memory/text.js';
import { type Address, u8 } from '../../../memory/views.js';
import {
  type Barrier,
  type CommandBuffer,
  describe,
  type Encoder,
  type PassDescription,
  Queue,
  type RegionFields,
  replay,
} from '../../../rhi/driver/index.js';
import type { Accelerator } from '../accelerator/accelerator.js';
import * as VK from '../api/generated/constants.js';
import type { Pointer } from '../api/scratch.js';
import { allAspects, filterFor, isDepth } from '../formats.js';
import type { Gpu } from '../gpu.js';
import { objectOf } from '../shared-words.js';
import { recordBarriers } from './barriers.js';
import {
  type CommandPool,
  type CommandPools,
  deliverOnRetire,
  handleOf,
  type Level,
} from './command-pools.js';
import { VulkanDrawEncoder } from './draw-encoder.js';
import { bufferImageCopy, bytesIn, cornersOf, layersOf } from './regions.js';
import { inheritanceInfo, renderingInfo } from './render-passes.js';

const ONE_TIME = VK.VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
const SOURCE = VK.VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
const TARGET = VK.VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
const TIMESTAMP_BYTES = 8;

/** Records one command buffer at a time from this thread's pools. */
export class VulkanEncoder extends VulkanDrawEncoder implements Encoder {
  private readonly gpu: Gpu;
  private readonly pools: CommandPools;
  private readonly accelerator: Accelerator | null;
  private pool!: CommandPool;
  private buffer: CommandBuffer = 0;
  private readsBack = false;
  private openLabels = 0;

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
    if (this.readsBack) {
      const toHost = {
        srcAccessMask: VK.VK_ACCESS_TRANSFER_WRITE_BIT,
        dstAccessMask: VK.VK_ACCESS_HOST_READ_BIT,
      };
      this.vk.vkCmdPipelineBarrier(
        this.commands,
        VK.VK_PIPELINE_STAGE_TRANSFER_BIT,
        VK.VK_PIPELINE_STAGE_HOST_BIT,
        0,
        [toHost],
        [],
        [],
      );
    }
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
    this.vk.vkCmdBeginRendering(this.commands, renderingInfo(pass, secondaries));
  }

  executeSecondaries(secondaries: readonly CommandBuffer[]): void {
    if (secondaries.length === 0) return;
    this.vk.vkCmdExecuteCommands(
      this.commands,
      secondaries.length,
      BigUint64Array.from(secondaries, handleOf),
    );
  }

  endRenderPass(): void {
    this.vk.vkCmdEndRendering(this.commands);
    this.popDebugGroup();
  }

  writeBuffer(buffer: number, dstOffset: number, size: number, data: Address): void {
    if (size === 0) return;
    const { staging, offset } = this.upload(data, size);
    this.vk.vkCmdCopyBuffer(this.commands, staging, objectOf(buffer), [
      { srcOffset: offset, dstOffset, size },
    ]);
  }

  writeTexture(...args: [...RegionFields, data: Address]): void {
    const { staging, offset } = this.upload(args[8], bytesIn(args));
    this.vk.vkCmdCopyBufferToImage(this.commands, staging, objectOf(args[0]), TARGET, [
      bufferImageCopy(args, offset),
    ]);
  }

  readBuffer(buffer: number, srcOffset: number, size: number, target: Address): void {
    if (size === 0) return;
    const { staging, offset } = this.readBack(target, size);
    this.vk.vkCmdCopyBuffer(this.commands, objectOf(buffer), staging, [
      { srcOffset, dstOffset: offset, size },
    ]);
  }

  readTexture(...args: [...RegionFields, target: Address]): void {
    const { staging, offset } = this.readBack(args[8], bytesIn(args));
    this.vk.vkCmdCopyImageToBuffer(this.commands, objectOf(args[0]), SOURCE, staging, [
      bufferImageCopy(args, offset),
    ]);
  }

  clearBuffer(buffer: number, offset: number, size: number): void {
    if (size > 0) this.vk.vkCmdFillBuffer(this.commands, objectOf(buffer), offset, size, 0);
  }

  clearTexture(texture: number): void {
    const { format, mipLevelCount, layers } = describe(texture, 'texture');
    const all = [{ aspectMask: allAspects(format), levelCount: mipLevelCount, layerCount: layers }];
    if (isDepth(format))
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

  copyBufferToTexture(...args: [...RegionFields, buffer: number, offset: number]): void {
    const [buffer, offset] = args.slice(-2);
    this.vk.vkCmdCopyBufferToImage(this.commands, objectOf(buffer), objectOf(args[0]), TARGET, [
      bufferImageCopy(args, offset),
    ]);
  }

  copyTextureToBuffer(...args: [...RegionFields, buffer: number, offset: number]): void {
    const [buffer, offset] = args.slice(-2);
    this.vk.vkCmdCopyImageToBuffer(this.commands, objectOf(args[0]), SOURCE, objectOf(buffer), [
      bufferImageCopy(args, offset),
    ]);
  }

  copyTextureToTexture(...args: Parameters<Encoder['copyTextureToTexture']>): void {
    const [source, mipLevel, x, y, layer, width, height, layers, target, toLevel, toX, toY, toLayer] = args;
    const aspectMask = allAspects(describe(source, 'texture').format);
    this.vk.vkCmdCopyImage(this.commands, objectOf(source), SOURCE, objectOf(target), TARGET, [
      {
        srcSubresource: { ...layersOf(source, mipLevel, layer, layers), aspectMask },
        srcOffset: { x, y },
        dstSubresource: { ...layersOf(target, toLevel, toLayer, layers), aspectMask },
        dstOffset: { x: toX, y: toY },
        extent: { width, height, depth: 1 },
      },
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
      TIMESTAMP_BYTES,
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
