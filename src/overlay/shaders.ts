// The overlay's WGSL. shapes.ts says what a shape holds, and atlas.ts how glyphs are stored.
import { viewWgsl } from '../scene/index.js';

export const Binding = { view: 0, atlas: 1, image: 2, sampler: 3 } as const;

const quadWgsl = /* wgsl */ `
${viewWgsl}
@group(0) @binding(${Binding.view}) var<uniform> view: View;

struct Shape {
  @builtin(position) pixel: vec4f,
  @location(0) @interpolate(flat) box: vec4f,
  @location(1) @interpolate(flat) color: vec4f,
  @location(2) @interpolate(flat) form: vec4f,
  @location(3) @interpolate(flat) detail: vec4f,
}

// The quad takes in every pixel that the box touches.
@vertex fn vertexMain(
  @builtin(vertex_index) corner: u32,
  @location(0) box: vec4f, @location(1) color: vec4f, @location(2) form: vec4f, @location(3) detail: vec4f,
) -> Shape {
  let pixel = select(floor(box.xy), ceil(box.zw), vec2<bool>((corner & 1u) != 0u, corner > 1u));
  let clip = saturate(pixel / view.size) * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
  return Shape(vec4f(clip, 0.0, 1.0), box, color, form, detail);
}
`;

const boxWgsl = /* wgsl */ `
// The share of a pixel inside a rounded box. Along the sides it is exact, so a hairline is as faint as it is thin.
fn boxCoverage(pixel: vec2f, box: vec4f, wanted: f32) -> f32 {
  let overlap = saturate(min(box.zw, pixel + 0.5) - max(box.xy, pixel - 0.5));
  let radius = min(wanted, 0.5 * min(box.z - box.x, box.w - box.y));
  let fromCenter = max(max(box.xy + radius - pixel, pixel - box.zw + radius), vec2f(0.0));
  let corner = select(1.0, saturate(radius + 0.5 - length(fromCenter)), radius > 0.0);
  return min(overlap.x * overlap.y, corner);
}
`;

const rectWgsl = /* wgsl */ `
@fragment fn fragmentMain(in: Shape) -> @location(0) vec4f {
  let border = in.form.y;
  let outer = boxCoverage(in.pixel.xy, in.box, in.form.x);
  let inner = min(outer, boxCoverage(in.pixel.xy, in.box + vec4f(border, border, -border, -border), in.form.x - border));
  return in.color * inner + in.detail * (outer - inner);
}
`;

const imageWgsl = /* wgsl */ `
@group(0) @binding(${Binding.image}) var image: texture_2d<f32>;
@group(0) @binding(${Binding.sampler}) var imageSampler: sampler;

fn encodeSrgb(light: vec3f) -> vec3f {
  return select(1.055 * pow(max(light, vec3f(1e-4)), vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light < vec3f(0.0031308));
}

@fragment fn fragmentMain(in: Shape) -> @location(0) vec4f {
  let size = vec2f(textureDimensions(image));
  let source = select(vec4f(0.0, 0.0, size), in.detail, in.detail.z > 0.0);
  let stride = source.zw / max(in.box.zw - in.box.xy, vec2f(1e-3));
  let footprint = max(max(stride.x, stride.y), 1.0);
  // The filter must reach neither the next image of a sheet, nor the far side of a texture that repeats.
  let margin = 0.5 * min(vec2f(footprint), source.zw);
  let texel = source.xy + clamp((in.pixel.xy - in.box.xy) * stride, margin, source.zw - margin);
  let color = textureSampleLevel(image, imageSampler, texel / size, log2(footprint));
  return vec4f(encodeSrgb(color.rgb), 1.0) * in.color * (color.a * boxCoverage(in.pixel.xy, in.box, in.form.x));
}
`;

const glyphWgsl = /* wgsl */ `
@group(0) @binding(${Binding.atlas}) var<storage, read> atlas: array<vec4f>;

// The signed area of the unit square that lies to the left of an edge. Over a closed contour, these add up to the area
// inside it.
fn areaLeftOf(start: vec2f, end: vec2f) -> f32 {
  let ys = saturate(vec2f(start.y, end.y));
  let rise = end.y - start.y;
  let xs = start.x + (end.x - start.x) * saturate((ys - start.y) / select(rise, 1.0, abs(rise) < 1e-9));
  let low = min(xs.x, xs.y);
  let high = max(xs.x, xs.y);
  let crossings = saturate((vec2f(0.0, 1.0) - low) / max(high - low, 1e-6));
  let within = (crossings.y - crossings.x) * 0.5 * (saturate(low) + saturate(high));
  return (ys.y - ys.x) * (within + 1.0 - crossings.y);
}

fn squareDistanceTo(start: vec2f, end: vec2f) -> f32 {
  let along = end - start;
  let nearest = start + along * saturate(-dot(start, along) / max(dot(along, along), 1e-12));
  return dot(nearest, nearest);
}

@fragment fn fragmentMain(in: Shape) -> @location(0) vec4f {
  let size = in.form.z;
  let outline = in.form.w;
  let center = in.pixel.xy - in.form.xy;
  let entry = u32(in.detail.x);
  let header = atlas[entry];
  let reach = (center.y + vec2f(-1.0, 1.0) * (outline + 0.5)) / size;
  let bands = entry + 1u + vec2u(clamp((reach - header.x) / header.y, vec2f(0.0), header.zz));
  let end = entry + u32(atlas[bands.y].y);
  var area = 0.0;
  var nearest = 1e30;
  for (var i = entry + u32(atlas[bands.x].x); i < end; i++) {
    let edge = atlas[i] * size - center.xyxy;
    area += areaLeftOf(edge.xy + 0.5, edge.zw + 0.5);
    nearest = min(nearest, squareDistanceTo(edge.xy, edge.zw));
  }
  let inside = saturate(abs(area));
  let around = saturate(outline + 0.5 - sqrt(nearest));
  // An outline can add no more to a pixel than its own width.
  return in.color * saturate(min(select(around, 1.0, inside > 0.5), inside + outline));
}
`;

/** By kind of shape. */
export const shaders = {
  rect: quadWgsl + boxWgsl + rectWgsl,
  image: quadWgsl + boxWgsl + imageWgsl,
  glyph: quadWgsl + glyphWgsl,
};
