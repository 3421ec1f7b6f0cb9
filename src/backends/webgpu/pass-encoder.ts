// Opens and closes passes and debug groups. The RHI's streams have no compute passes, so a dispatch opens one and the
// next command of another kind closes it.
import { loadText } from '../../memory/text.js';
import type { Address } from '../../memory/views.js';
import type { ColorDescription, PassDescription } from '../../rhi/driver/index.js';
import { WebGpuDrawEncoder } from './draw-encoder.js';

export class PassEncoder extends WebGpuDrawEncoder {
  private encoder!: GPUCommandEncoder;
  private isRendering = false;
  /** A group may span command buffers in the RHI but not in WebGPU, so each one opens and closes them all. */
  private readonly debugGroups: string[] = [];

  protected open(encoder: GPUCommandEncoder): void {
    this.encoder = encoder;
    for (const name of this.debugGroups) encoder.pushDebugGroup(name);
  }

  protected finish(): GPUCommandBuffer {
    const commands = this.outsidePass();
    for (const _ of this.debugGroups) commands.popDebugGroup();
    return commands.finish();
  }

  protected outsidePass(): GPUCommandEncoder {
    this.pass?.end();
    this.pass = null;
    return this.encoder;
  }

  setComputePipeline(pipeline: number): void {
    this.pass ??= this.encoder.beginComputePass();
    (this.pass as GPUComputePassEncoder).setPipeline(this.objects.computePipeline.get(pipeline));
  }

  beginRenderPass(pass: PassDescription): void {
    const { label, colors, occlusionQuerySet } = pass;
    this.renderPass = this.outsidePass().beginRenderPass({
      label,
      colorAttachments: colors.map((color) => color && this.colorAttachment(color)),
      depthStencilAttachment: this.depthStencilAttachment(pass),
      occlusionQuerySet: occlusionQuerySet === 0 ? undefined : this.objects.querySet.get(occlusionQuerySet),
    });
    this.pass = this.renderPass;
    this.pipeline = null;
    this.isRendering = true;
  }

  endRenderPass(): void {
    this.outsidePass();
    this.isRendering = false;
  }

  pushDebugGroup(text: Address): void {
    const name = loadText(text);
    this.debugScope().pushDebugGroup(name);
    this.debugGroups.push(name);
  }

  popDebugGroup(): void {
    if (this.debugGroups.pop() !== undefined) this.debugScope().popDebugGroup();
  }

  insertDebugMarker(text: Address): void {
    this.debugScope().insertDebugMarker(loadText(text));
  }

  private debugScope(): GPURenderPassEncoder | GPUCommandEncoder {
    return this.isRendering ? this.renderPass : this.outsidePass();
  }

  private colorAttachment(color: ColorDescription): GPURenderPassColorAttachment {
    const { mipLevel, layer, format, resolve, loadOp, storeOp, clearValue } = color;
    const { texture: textures } = this.objects;
    const texture = textures.get(color.texture);
    return {
      view: texture.view(mipLevel, layer, format),
      depthSlice: texture.description.dimension === '3d' ? layer : undefined,
      resolveTarget: resolve
        ? textures.get(resolve.texture).view(resolve.mipLevel, resolve.layer, format)
        : undefined,
      loadOp,
      storeOp,
      clearValue,
    };
  }

  private depthStencilAttachment({
    depthStencil,
    depthReadOnly,
    stencilReadOnly,
  }: PassDescription): GPURenderPassDepthStencilAttachment | undefined {
    if (depthStencil === null) return undefined;
    const depth = depthReadOnly ? null : depthStencil.depth;
    const stencil = stencilReadOnly ? null : depthStencil.stencil;
    return {
      view: this.objects.texture.get(depthStencil.texture).view(depthStencil.mipLevel, depthStencil.layer),
      depthReadOnly,
      depthLoadOp: depth?.loadOp,
      depthStoreOp: depth?.storeOp,
      depthClearValue: depth?.clearValue,
      stencilReadOnly,
      stencilLoadOp: stencil?.loadOp,
      stencilStoreOp: stencil?.storeOp,
      stencilClearValue: stencil?.clearValue,
    };
  }
}
