// Translates a render bundle once, into one of WebGPU's own.
import { loadText } from '../../memory/text.js';
import type { Address } from '../../memory/views.js';
import { type CommandSink, type DescriptionOf, replay } from '../../rhi/driver/index.js';
import { WebGpuDrawEncoder } from './draw-encoder.js';
import type { Objects } from './objects.js';

/** A bundle's stream has only the commands that both kinds of encoder share. */
class BundleSink extends WebGpuDrawEncoder {
  constructor(objects: Objects, encoder: GPURenderBundleEncoder) {
    super(objects);
    this.pass = this.renderPass = encoder as unknown as GPURenderPassEncoder;
  }

  insertDebugMarker(text: Address): void {
    this.renderPass.insertDebugMarker(loadText(text));
  }
}

export function createBundle(
  device: GPUDevice,
  objects: Objects,
  description: DescriptionOf<'renderBundle'>,
): GPURenderBundle {
  const { label, colors, depthStencil, sampleCount, depthReadOnly, stencilReadOnly, stream } = description;
  const encoder = device.createRenderBundleEncoder({
    label,
    colorFormats: colors.map((color) => color?.format ?? null),
    depthStencilFormat: depthStencil?.format,
    sampleCount,
    depthReadOnly,
    stencilReadOnly,
  });
  replay(stream, new BundleSink(objects, encoder) as unknown as CommandSink);
  return encoder.finish({ label });
}
