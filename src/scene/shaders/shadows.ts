// The WGSL that looks shadows up. Depth is reversed in every map, and a look-up is lifted off its surface by a number of
// texels, which keeps the surface from shading itself at any slope and leaves next to no bias in depth.
import { FrameBinding } from './structs.js';

export const MAX_CASCADES = 4;
/** The share of a cascade's depth, at its far end, over which it gives way to the next. */
export const CASCADE_BLEND = 0.15;
/** Texels at the edge of a cascade from which a filter would reach into the next tile. */
export const SUN_MAP_MARGIN = 6;
/** The near plane of a lamp's maps, in render space. With reversed floating-point depth, one this close is free. */
export const LAMP_NEAR = 2 ** -20;

export const shadowMapWgsl = /* wgsl */ `
@group(0) @binding(${FrameBinding.shadowMap}) var shadowMap: texture_depth_2d;
@group(0) @binding(${FrameBinding.shadowSampler}) var shadowSampler: sampler_comparison;

fn shadowTap(coords: vec3f, texels: vec2f) -> f32 {
  return textureSampleCompareLevel(shadowMap, shadowSampler, coords.xy + texels * frame.shadowAtlas.xy, coords.z);
}

// The mean of four taps, a quarter turn apart.
fn shadowTaps(coords: vec3f, a: vec2f) -> f32 {
  let b = vec2f(-a.y, a.x);
  return 0.25 * (shadowTap(coords, a) + shadowTap(coords, b) + shadowTap(coords, -a) + shadowTap(coords, -b));
}

// The same near the edge of a shadow. Elsewhere the first two taps agree, and the loop ends without the others.
fn shadowTapsAtEdges(coords: vec3f, first: vec2f) -> f32 {
  var a = first;
  var light = 0.0;
  var weight = 1.0;
  loop {
    light = mix(light, 0.5 * (shadowTap(coords, a) + shadowTap(coords, -a)), weight);
    weight = select(0.0, min(8.0 * light * (1.0 - light), 0.5), weight == 1.0);
    if (weight < 0.01) { break; }
    a = vec2f(-a.y, a.x);
  }
  return light;
}
`;

/** The filter for meshes, as an expression of `coords`. */
export const MESH_FILTER = 'shadowTapsAtEdges(coords, vec2f(0.9, 0.35))';

const SUN_BIAS = '2e-6';

const oneMapWgsl = (filter: string): string => /* wgsl */ `
// The map keeps an empty border, so whatever lies outside it is lit.
fn sunlight(position: vec3f, lift: vec3f) -> f32 {
  let clip = frame.shadowFromRender * vec4f(position + lift * frame.sunDirection.w, 1.0);
  let coords = vec3f(clip.xy * vec2f(0.5, -0.5) + 0.5, max(clip.z, 0.0) + ${SUN_BIAS});
  return ${filter};
}
`;

const cascadesWgsl = (filter: string): string => /* wgsl */ `
fn cascadeLight(position: vec3f, lift: vec3f, cascade: f32) -> f32 {
  // A software rasterizer multiplies faster than it indexes.
  let column = select(vec4f(0.0), vec4f(1.0), vec4f(0.0, 1.0, 2.0, 3.0) == vec4f(cascade));
  let scale = frame.cascadeScales * column;
  let place = (frame.shadowFromRender * vec4f(position + lift * scale.w, 0.0) * scale + frame.cascadeOffsets * column).xyz;
  let size = frame.shadowAtlas.z;
  let tile = vec2f(column.y + column.w, column.z + column.w);
  let coords = vec3f((place.xy + tile) * size * frame.shadowAtlas.xy, max(place.z, 0.0) + ${SUN_BIAS});
  return select(1.0, ${filter}, all(min(place.xy, 1.0 - place.xy) * size > vec2f(${SUN_MAP_MARGIN}.0)));
}

fn sunlight(position: vec3f, lift: vec3f) -> f32 {
  let depth = (frame.clipFromRender * vec4f(position, 1.0)).w;
  let passed = dot(saturate((depth * frame.cascadeEnds - 1.0) / ${CASCADE_BLEND} + 1.0), vec4f(1.0));
  // Where two cascades blend, it takes a second round. A software rasterizer would run both sides of a branch everywhere.
  var cascade = floor(passed);
  var light = 0.0;
  loop {
    light += cascadeLight(position, lift, cascade) * (1.0 - abs(passed - cascade));
    cascade += 1.0;
    if (cascade >= passed + 1.0) { break; }
  }
  return light;
}
`;

/** Declares `sunlight`, the share of the sun that reaches a position once it is moved by `lift`, in texels. */
export const sunlightWgsl = (hasCascades: boolean, filter: string): string =>
  (hasCascades ? cascadesWgsl : oneMapWgsl)(filter);

export const lamplightWgsl = /* wgsl */ `
// The share of a lamp's light that reaches a point, given the way there from the lamp.
fn lamplight(index: u32, way: vec3f, lift: vec3f) -> f32 {
  let lamp = frame.lamps[index];
  let size = frame.lampTiles.x;
  let slope = lamp.right.w;
  let lifted = way + lift * (length(way) * slope * 2.0 / size);
  var place = vec3f(dot(lamp.right.xyz, lifted), dot(lamp.up.xyz, lifted), -dot(lamp.back.xyz, lifted));
  var tile = lamp.up.w;
  if (lamp.back.w != 0.0) {
    let sizes = abs(lifted);
    let isX = sizes.x >= max(sizes.y, sizes.z);
    let isY = sizes.y >= sizes.z;
    place = select(select(lifted, lifted.zxy, isY), lifted.yzx, isX);
    tile += select(select(4.0, 2.0, isY), 0.0, isX) + select(0.0, 1.0, place.z < 0.0);
  }
  let depth = max(abs(place.z), ${LAMP_NEAR});
  let texel = clamp((place.xy / (depth * slope) * vec2f(0.5, -0.5) + 0.5) * size, vec2f(2.0), vec2f(size - 2.0));
  let row = floor((tile + 0.5) / frame.lampTiles.y);
  let corner = vec2f(tile - row * frame.lampTiles.y, row) * size + vec2f(0.0, frame.lampTiles.z);
  let coords = vec3f((corner + texel) * frame.shadowAtlas.xy, ${LAMP_NEAR} * 1.0001 / depth);
  return ${MESH_FILTER};
}
`;
