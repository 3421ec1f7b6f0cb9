// An overlay on the render thread: an instanced draw for each batch, in one render pass.
import {
  type BufferHandle,
  BufferUsage,
  device,
  type RenderPipelineHandle,
  type TextureFormat,
  t,
} from '../core.js';
import type { GraphBuffer, GraphBuilder, GraphTexture } from '../render-graph/index.js';
import { definePass } from '../scene/index.js';
import { Binding, shaders } from './shaders.js';
import { BATCH_WORDS, IMAGE_SLOTS, KINDS, Kind, SHAPE_VECTORS } from './shapes.js';

const OVER = { srcFactor: 'one', dstFactor: 'one-minus-src-alpha' } as const;

/** A buffer that follows an array, and is written only when that is replaced. */
class Mirror {
  private readonly label: string;
  private readonly usage: number;
  private buffer: BufferHandle | undefined;
  private size = 0;
  private written: Float32Array | undefined;

  constructor(label: string, usage: number) {
    this.label = label;
    this.usage = usage | BufferUsage.COPY_DST;
  }

  import(builder: GraphBuilder, values: Float32Array): GraphBuffer {
    const { label, usage } = this;
    const size = 2 ** Math.ceil(Math.log2(Math.max(values.byteLength, 4096)));
    if (!this.buffer || size > this.size || size * 4 < this.size || device.hasFailed(this.buffer)) {
      this.release();
      this.buffer = device.createBuffer({ label, size, usage });
      this.size = size;
    }
    const { buffer } = this;
    const imported = builder.importBuffer(buffer, label);
    if (values === this.written) return imported;
    builder.addPass({
      label,
      writes: [imported],
      record: (immediate) => {
        immediate.writeBuffer(buffer, 0, values);
        this.written = values;
      },
    });
    return imported;
  }

  release(): void {
    if (this.buffer) device.release(this.buffer);
    this.buffer = this.written = undefined;
  }
}

function createPipeline(kind: number, format: TextureFormat): RenderPipelineHandle {
  const label = `overlay ${KINDS[kind]}`;
  const module = device.createShader({ label, wgsl: shaders[KINDS[kind]] });
  const attributes = Array.from({ length: SHAPE_VECTORS }, (_, index) => ({
    shaderLocation: index,
    offset: index * 16,
    format: 'float32x4' as const,
  }));
  try {
    return device.createRenderPipeline({
      label,
      layout: 'auto',
      primitive: { topology: 'triangle-strip' },
      vertex: { module, buffers: [{ arrayStride: SHAPE_VECTORS * 16, stepMode: 'instance', attributes }] },
      fragment: { module, targets: [{ format, blend: { color: OVER, alpha: OVER } }] },
    });
  } finally {
    device.release(module);
  }
}

class Kept {
  readonly shapes = new Mirror('overlay shapes', BufferUsage.VERTEX);
  readonly atlas = new Mirror('overlay glyphs', BufferUsage.STORAGE);
  /** By kind. The format changes with the view's background. */
  private readonly pipelines = new Map<TextureFormat, RenderPipelineHandle[]>();

  pipeline(kind: number, format: TextureFormat): RenderPipelineHandle {
    const pipelines = this.pipelines.get(format) ?? [];
    this.pipelines.set(format, pipelines);
    pipelines[kind] ??= createPipeline(kind, format);
    return pipelines[kind];
  }

  release(): void {
    this.shapes.release();
    this.atlas.release();
    for (const pipeline of [...this.pipelines.values()].flat()) device.release(pipeline);
  }
}

const images = Object.fromEntries(IMAGE_SLOTS.map((name) => [name, t.texture]));

export const overlayPass = definePass({
  name: 'renderpipe/overlay',
  at: 'overlay',
  parameters: { shapes: t.float32Array, batches: t.uint32Array, atlas: t.float32Array, ...images },
  defaults: { shapes: new Float32Array(), batches: new Uint32Array(), atlas: new Float32Array() },
  init: () => new Kept(),
  release: (kept) => kept.release(),
  build(frame, values, kept) {
    const { batches } = values;
    if (batches.length === 0) return;
    const { builder, colorFormat } = frame;
    const shapes = kept.shapes.import(builder, values.shapes);
    const atlas = values.atlas.length > 0 ? kept.atlas.import(builder, values.atlas) : undefined;
    const slots: Readonly<Record<string, unknown>> = values;
    const textures = IMAGE_SLOTS.map((name) => slots[name] as GraphTexture | null).filter(
      (texture) => texture !== null,
    );
    const view = { binding: Binding.view, buffer: frame.view };
    const imageEntries = (texture: GraphTexture) => [
      { binding: Binding.image, texture },
      { binding: Binding.sampler, sampler: frame.samplerOf(texture) },
    ];
    builder.addRenderPass({
      label: 'Overlay',
      reads: [shapes, ...(atlas ? [atlas] : []), ...textures],
      colorAttachments: [{ texture: frame.color, loadOp: 'load' }],
      record(pass, resources) {
        pass.setVertexBuffer(0, resources.buffer(shapes));
        for (let at = 0, first = 0; at < batches.length; at += BATCH_WORDS) {
          const [kind, slot, count] = [batches[at], batches[at + 1], batches[at + 2]];
          const pipeline = kept.pipeline(kind, colorFormat);
          const entries = [
            view,
            ...(kind === Kind.image ? imageEntries(textures[slot]) : []),
            ...(kind === Kind.glyph ? [{ binding: Binding.atlas, buffer: atlas }] : []),
          ];
          pass.setPipeline(pipeline);
          pass.setBindGroup(
            0,
            resources.bindGroup({ layout: device.getBindGroupLayout(pipeline, 0), entries }),
          );
          pass.draw(4, count, 0, first);
          first += count;
        }
      },
    });
  },
});
