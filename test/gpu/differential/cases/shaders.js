// Shaders and pipelines that several topics share. Their arithmetic is exact, so no compiler can change a result.

/** A triangle over the whole target. Each instance is nearer than the last, and has its own colour. */
export const COVER_VERTEX = `
struct Varyings { @builtin(position) position: vec4f, @location(0) @interpolate(flat) color: vec4f }
@vertex fn vs(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
  let corner = vec2f(f32(index % 3 % 2), f32(index % 3 / 2)) * 4 - 1;
  let n = f32(instance);
  return Varyings(vec4f(corner, 0.75 - n * 0.125, 1), vec4f(0.875 - n * 0.125, 0.25 + n * 0.0625, 0.625, 0.375));
}`;
export const COVER = `${COVER_VERTEX}
@fragment fn fs(in: Varyings) -> @location(0) vec4f { return in.color; }`;

/** Draws the vertices of buffer 0, in pixels of an 8x8 target, coloured by their vertex and instance. */
export const SHAPES = `
struct Varyings { @builtin(position) position: vec4f, @location(0) @interpolate(flat) id: vec2u }
@vertex fn vs(@location(0) at: vec2f, @builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
  return Varyings(vec4f((at.x + f32(instance)) / 4 - 1, 1 - at.y / 4, 0.5, 1), vec2u(index, instance));
}
@fragment fn fs(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
  return vec4f(vec2f(in.id + 1) / 16, f32(front), 1);
}`;

export const EMPTY_COMPUTE = '@compute @workgroup_size(1) fn main() {}';

/** Changes its four words in a way that shows how often, and in which order, it ran. */
export const MIX = `
@group(0) @binding(0) var<storage, read_write> words: array<u32, 4>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { words[i] = words[i] * 3 + i + 1; }`;

/** A compute shader that writes to `out`, which is binding 0, and has `bindings` after it. */
export const probe = (type, bindings, body) => `
@group(0) @binding(0) var<storage, read_write> out: array<${type}>;
${bindings.map((binding, index) => `@group(0) @binding(${index + 1}) ${binding};`).join('\n')}
@compute @workgroup_size(1) fn main() { ${body} }`;

export const vertexBuffer = (format = 'float32x2', more = {}, attribute = {}) => ({
  arrayStride: 8,
  attributes: [{ format, offset: 0, shaderLocation: 0, ...attribute }],
  ...more,
});

export function renderDescriptor(
  t,
  { code = COVER, buffers, target, targets, vertex, fragment, ...more } = {},
) {
  const module = t.module(code);
  const stage = { module, targets: targets ?? [{ format: 'rgba8unorm', ...target }], ...fragment };
  return {
    layout: 'auto',
    vertex: { module, buffers, ...vertex },
    ...(fragment !== null && { fragment: stage }),
    ...more,
  };
}

export const renderPipeline = (t, options) => t.device.createRenderPipeline(renderDescriptor(t, options));

/** For options that are plain data and valid. */
export const sharedPipeline = (t, options = {}) =>
  t.once(JSON.stringify(options), () => renderPipeline(t, options));

export function cover(pass, pipeline, instance = 0) {
  pass.setPipeline(pipeline);
  pass.draw(3, 1, 0, instance);
}
