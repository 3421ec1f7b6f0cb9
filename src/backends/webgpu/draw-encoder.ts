// The RHI's commands inside passes, as WebGPU calls. They come with every draw, so they allocate nothing (benchmark:
// page-meshes).
import { type Address, u32 } from '../../memory/views.js';
import { fixedLimits } from '../../rhi/driver/index.js';
import type { Objects, RenderPipeline } from './objects.js';

/** Not a view of the shared heap, which Dawn cannot read. */
const dynamicOffsets = new Uint32Array(
  fixedLimits.maxDynamicUniformBuffersPerPipelineLayout +
    fixedLimits.maxDynamicStorageBuffersPerPipelineLayout,
);

export class WebGpuDrawEncoder {
  protected readonly objects: Objects;
  /** Valid between `beginRenderPass` and `endRenderPass`. */
  protected renderPass!: GPURenderPassEncoder;
  /** Whichever kind of pass is open. */
  protected pass: GPURenderPassEncoder | GPUComputePassEncoder | null = null;
  protected pipeline: RenderPipeline | null = null;
  private indexFormat: GPUIndexFormat = 'uint16';

  constructor(objects: Objects) {
    this.objects = objects;
  }

  setRenderPipeline(pipeline: number): void {
    this.pipeline = this.objects.renderPipeline.get(pipeline);
    this.renderPass.setPipeline(this.pipeline[this.indexFormat]);
  }

  setBindGroup(index: number, handle: number, offsetCount: number, offsets: Address): void {
    const pass = this.pass as GPURenderPassEncoder;
    const group = this.objects.bindGroup.get(handle);
    for (let i = 0; i < offsetCount; i++) dynamicOffsets[i] = u32[offsets + i];
    if (offsetCount === 0) pass.setBindGroup(index, group);
    else pass.setBindGroup(index, group, dynamicOffsets, 0, offsetCount);
  }

  setVertexBuffer(slot: number, buffer: number, offset: number): void {
    this.renderPass.setVertexBuffer(slot, this.objects.buffer.get(buffer), offset);
  }

  setIndexBuffer(buffer: number, bytesPerIndex: number, offset: number): void {
    const format = bytesPerIndex === 2 ? 'uint16' : 'uint32';
    const { pipeline, renderPass } = this;
    if (pipeline !== null && pipeline[format] !== pipeline[this.indexFormat])
      renderPass.setPipeline(pipeline[format]);
    this.indexFormat = format;
    renderPass.setIndexBuffer(this.objects.buffer.get(buffer), format, offset);
  }

  setViewport(x: number, y: number, width: number, height: number, minDepth: number, maxDepth: number): void {
    this.renderPass.setViewport(x, y, width, height, minDepth, maxDepth);
  }

  setScissorRect(x: number, y: number, width: number, height: number): void {
    this.renderPass.setScissorRect(x, y, width, height);
  }

  setBlendConstant(r: number, g: number, b: number, a: number): void {
    this.renderPass.setBlendConstant({ r, g, b, a });
  }

  setStencilReference(reference: number): void {
    this.renderPass.setStencilReference(reference);
  }

  draw(vertexCount: number, instanceCount: number, firstVertex: number, firstInstance: number): void {
    this.renderPass.draw(vertexCount, instanceCount, firstVertex, firstInstance);
  }

  drawIndexed(
    indexCount: number,
    instanceCount: number,
    firstIndex: number,
    baseVertex: number,
    firstInstance: number,
  ): void {
    this.renderPass.drawIndexed(indexCount, instanceCount, firstIndex, baseVertex, firstInstance);
  }

  drawIndirect(buffer: number, offset: number): void {
    this.renderPass.drawIndirect(this.objects.buffer.get(buffer), offset);
  }

  drawIndexedIndirect(buffer: number, offset: number): void {
    this.renderPass.drawIndexedIndirect(this.objects.buffer.get(buffer), offset);
  }

  executeBundle(bundle: number): void {
    this.renderPass.executeBundles(this.objects.renderBundle.get(bundle));
    this.pipeline = null;
  }

  beginOcclusionQuery(_querySet: number, index: number): void {
    this.renderPass.beginOcclusionQuery(index);
  }

  endOcclusionQuery(): void {
    this.renderPass.endOcclusionQuery();
  }

  dispatch(x: number, y: number, z: number): void {
    (this.pass as GPUComputePassEncoder).dispatchWorkgroups(x, y, z);
  }

  dispatchIndirect(buffer: number, offset: number): void {
    (this.pass as GPUComputePassEncoder).dispatchWorkgroupsIndirect(this.objects.buffer.get(buffer), offset);
  }
}
