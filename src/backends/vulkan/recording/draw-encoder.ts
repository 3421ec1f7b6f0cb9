// The RHI's commands inside passes, as Vulkan calls. They come with every draw, so they allocate nothing, and give
// koffi only numbers and BigInts that already exist, which is its fastest path (bench/draws.js). Where there is a C
// compiler, accelerator/translate.c makes the same calls instead.
import { type Address, i32 } from '../../../memory/views.js';
import { nativeOf } from '../../../rhi/driver/index.js';
import * as VK from '../api/generated/constants.js';
import type { DeviceApi } from '../api/library.js';
import { NULL, Page } from '../api/scratch.js';
import { loadHandle, Native, objectOf } from '../shared-words.js';

// What Vulkan takes through pointers: one handle, and a few numbers.
const handlePage = new Page(8);
const handleWords = new Int32Array(handlePage.bytes.buffer);
const handlePointer = handlePage.base;
const valuePage = new Page(256);
const integers = new Int32Array(valuePage.bytes.buffer);
const floats = new Float32Array(valuePage.bytes.buffer);
const valuePointer = valuePage.base;

function pointAt(resource: number): void {
  const object = nativeOf(resource) + Native.object;
  handleWords[0] = i32[object];
  handleWords[1] = i32[object + 1];
}

export class VulkanDrawEncoder {
  protected readonly vk: DeviceApi;
  /** The command buffer being recorded. */
  protected commands = NULL;
  private bindPoint = VK.VK_PIPELINE_BIND_POINT_GRAPHICS;
  private layout = NULL;

  constructor(vk: DeviceApi) {
    this.vk = vk;
  }

  setRenderPipeline(pipeline: number): void {
    this.setPipeline(VK.VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  }

  setComputePipeline(pipeline: number): void {
    this.setPipeline(VK.VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  }

  setBindGroup(index: number, group: number, offsetCount: number, offsets: Address): void {
    pointAt(group);
    for (let item = 0; item < offsetCount; item++) integers[item] = i32[offsets + item];
    this.vk.vkCmdBindDescriptorSets(
      this.commands,
      this.bindPoint,
      this.layout,
      index,
      1,
      handlePointer,
      offsetCount,
      valuePointer,
    );
  }

  setVertexBuffer(slot: number, buffer: number, offset: number): void {
    pointAt(buffer);
    integers[0] = offset;
    integers[1] = 0;
    this.vk.vkCmdBindVertexBuffers(this.commands, slot, 1, handlePointer, valuePointer);
  }

  setIndexBuffer(buffer: number, bytesPerIndex: number, offset: number): void {
    const type = bytesPerIndex === 2 ? VK.VK_INDEX_TYPE_UINT16 : VK.VK_INDEX_TYPE_UINT32;
    this.vk.vkCmdBindIndexBuffer(this.commands, objectOf(buffer), offset, type);
  }

  /** A negative height flips the viewport, which gives Vulkan WebGPU's +Y and, with it, WebGPU's winding. */
  setViewport(x: number, y: number, width: number, height: number, minDepth: number, maxDepth: number): void {
    floats[0] = x;
    floats[1] = y + height;
    floats[2] = width;
    floats[3] = -height;
    floats[4] = minDepth;
    floats[5] = maxDepth;
    this.vk.vkCmdSetViewport(this.commands, 0, 1, valuePointer);
  }

  setScissorRect(x: number, y: number, width: number, height: number): void {
    integers[0] = x;
    integers[1] = y;
    integers[2] = width;
    integers[3] = height;
    this.vk.vkCmdSetScissor(this.commands, 0, 1, valuePointer);
  }

  setBlendConstant(red: number, green: number, blue: number, alpha: number): void {
    floats[0] = red;
    floats[1] = green;
    floats[2] = blue;
    floats[3] = alpha;
    this.vk.vkCmdSetBlendConstants(this.commands, valuePointer);
  }

  setStencilReference(reference: number): void {
    this.vk.vkCmdSetStencilReference(this.commands, VK.VK_STENCIL_FACE_FRONT_AND_BACK, reference);
  }

  draw(vertexCount: number, instanceCount: number, firstVertex: number, firstInstance: number): void {
    this.vk.vkCmdDraw(this.commands, vertexCount, instanceCount, firstVertex, firstInstance);
  }

  drawIndexed(
    indexCount: number,
    instanceCount: number,
    firstIndex: number,
    baseVertex: number,
    firstInstance: number,
  ): void {
    this.vk.vkCmdDrawIndexed(this.commands, indexCount, instanceCount, firstIndex, baseVertex, firstInstance);
  }

  drawIndirect(buffer: number, offset: number): void {
    this.vk.vkCmdDrawIndirect(this.commands, objectOf(buffer), offset, 1, 0);
  }

  drawIndexedIndirect(buffer: number, offset: number): void {
    this.vk.vkCmdDrawIndexedIndirect(this.commands, objectOf(buffer), offset, 1, 0);
  }

  dispatch(x: number, y: number, z: number): void {
    this.vk.vkCmdDispatch(this.commands, x, y, z);
  }

  dispatchIndirect(buffer: number, offset: number): void {
    this.vk.vkCmdDispatchIndirect(this.commands, objectOf(buffer), offset);
  }

  private setPipeline(bindPoint: number, pipeline: number): void {
    this.bindPoint = bindPoint;
    this.layout = loadHandle(nativeOf(pipeline) + Native.layout);
    this.vk.vkCmdBindPipeline(this.commands, bindPoint, objectOf(pipeline));
  }
}
