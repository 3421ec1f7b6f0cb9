// Draws part of a texture into another, for the copies that change the format or the alpha.
import type { ColorAttachment, RenderPipelineHandle, TextureFormat, TextureHandle } from '../../core.js';
import { COMMAND_BYTES } from '../encoders/recording.js';
import { GPUBufferUsage } from '../idl/enums.js';
import type { Owner } from '../owner.js';

export const Alpha = { keep: 0, premultiply: 1, unpremultiply: 2, opaque: 3 } as const;

export interface Blit {
  readonly source: TextureHandle;
  readonly from: readonly number[];
  readonly target: ColorAttachment & { format: TextureFormat };
  readonly to: readonly number[];
  readonly size: readonly number[];
  readonly flips: boolean;
  readonly alpha: number;
}

const WGSL = `
struct Copy { first: vec2i, target_origin: vec2i, step: i32, alpha: i32, decodes: i32 }
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var<uniform> copy: Copy;

@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(f32(index & 1) * 4 - 1, f32(index >> 1) * 4 - 1, 0, 1);
}

@fragment fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  let texel = textureLoad(source, copy.first + (vec2i(pixel.xy) - copy.target_origin) * vec2i(1, copy.step), 0);
  var color = texel.rgb;
  if (copy.alpha == ${Alpha.premultiply}) { color *= texel.a; }
  if (copy.alpha == ${Alpha.unpremultiply} && texel.a > 0) { color /= texel.a; }
  // An sRGB target encodes what is drawn, and the bytes must stay as they are.
  if (copy.decodes == 1) {
    color = select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
  }
  return vec4f(color, select(texel.a, 1, copy.alpha == ${Alpha.opaque}));
}`;

const pipelines = new WeakMap<Owner, Map<TextureFormat, RenderPipelineHandle>>();

function pipelineFor(owner: Owner, format: TextureFormat): RenderPipelineHandle {
  const { rhi } = owner;
  const byFormat = pipelines.get(owner) ?? new Map<TextureFormat, RenderPipelineHandle>();
  const known = byFormat.get(format);
  if (known !== undefined) return known;
  const module = rhi.createShader({ label: 'Image copy', wgsl: WGSL });
  const pipeline = rhi.createRenderPipeline({
    label: 'Image copy',
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: [{ format }] },
  });
  rhi.release(module);
  pipelines.set(owner, byFormat.set(format, owner.keep(pipeline)));
  return pipeline;
}

/** Among the queue's writes. */
export function blit(owner: Owner, { source, from, target, to, size, flips, alpha }: Blit): void {
  const { rhi, host } = owner;
  const pipeline = pipelineFor(owner, target.format);
  const firstRow = flips ? from[1] + size[1] - 1 : from[1];
  const decodes = Number(target.format.endsWith('-srgb'));
  const contents = Int32Array.of(from[0], firstRow, to[0], to[1], flips ? -1 : 1, alpha, decodes, 0);
  const buffer = rhi.createBuffer({ label: 'Image copy', usage: GPUBufferUsage.UNIFORM, contents });
  const entries = [
    { binding: 0, texture: source },
    { binding: 1, buffer },
  ];
  const group = rhi.createBindGroup({
    label: 'Image copy',
    layout: rhi.getBindGroupLayout(pipeline, 0),
    entries,
  });
  const pass = host.writes.beginRenderPass({ label: 'Image copy', colorAttachments: [target] });
  try {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.setScissorRect(to[0], to[1], size[0], size[1]);
    pass.draw(3);
  } finally {
    pass.end();
    rhi.release(group);
    rhi.release(buffer);
  }
  host.weigh(COMMAND_BYTES);
}
