// Opens and closes passes and debug groups. The RHI's streams have no compute passes, so a dispatch opens one and the
// next command of another kind closes it.
import { loadText } from '../../memory/text.js';
import type { Address } from '../../memory/views.js';
import { type PassDescription, textureFormats } from '../../rhi/driver/index.js';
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

  beginRenderPass({ label, colors, depth }: PassDescription): void {
    const { texture: textures } = this.objects;
    const colorAttachments = colors.map(
      ({ texture, mipLevel, arrayLayer, resolveTarget, loadOp, storeOp, clearValue }) => ({
        view: textures.get(texture).view(mipLevel, arrayLayer),
        resolveTarget: resolveTarget === 0 ? undefined : textures.get(resolveTarget).view(0, 0),
        loadOp,
        storeOp,
        clearValue,
      }),
    );
    const depthStencilAttachment = depth === undefined ? undefined : this.depthAttachment(depth);
    this.renderPass = this.outsidePass().beginRenderPass({ label, colorAttachments, depthStencilAttachment });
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

  private depthAttachment(depth: NonNullable<PassDescription['depth']>): GPURenderPassDepthStencilAttachment {
    const { texture, mipLevel, arrayLayer, format, loadOp, storeOp, clearValue, stencilClearValue } = depth;
    const view = this.objects.texture.get(texture).view(mipLevel, arrayLayer);
    const { stencil } = textureFormats[format];
    if (depth.readOnly) return { view, depthReadOnly: true, stencilReadOnly: stencil };
    return {
      view,
      depthLoadOp: loadOp,
      depthStoreOp: storeOp,
      depthClearValue: clearValue,
      ...(stencil && { stencilLoadOp: loadOp, stencilStoreOp: storeOp, stencilClearValue }),
    };
  }
}
