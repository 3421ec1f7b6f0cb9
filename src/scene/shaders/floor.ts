// The floor, which shows only the shadows that fall on it.
import { CONTACT_LAYERS } from './contact.js';
import { fogWgsl } from './fog.js';
import { shadowMapWgsl, sunlightWgsl } from './shadows.js';
import { frameWgsl, ViewStruct } from './structs.js';

const floorWgsl = (shadow: string): string => /* wgsl */ `
${ViewStruct.wgsl}${frameWgsl}
${fogWgsl}

struct Varyings { @builtin(position) clip: vec4f, @location(0) position: vec3f, @location(1) uv: vec2f }
${shadow}

@vertex fn vertexMain(@builtin(vertex_index) corner: u32) -> Varyings {
  let position = frame.floorCorners[corner].xyz;
  return Varyings(frame.clipFromRender * vec4f(position, 1.0), position, vec2f(f32(corner & 1u), f32(1u - (corner >> 1u))));
}

@fragment fn fragmentMain(in: Varyings) -> @location(0) vec4f {
  let darkness = darknessAt(in) * fogTransmittance(in.position);
  // Blending four samples costs a software rasterizer more than all of the above.
  if (darkness < 1.0 / 1024.0) { discard; }
  return vec4f(0.0, 0.0, 0.0, darkness);
}
`;

const FLOOR_FILTER = `(shadowTaps(coords, vec2f(1.4, 0.6)) + shadowTaps(coords, vec2f(1.1, 2.9)) + shadowTaps(coords, vec2f(4.2, 1.0))) / 3.0`;

const hardFloorWgsl = (hasCascades: boolean): string =>
  floorWgsl(/* wgsl */ `
${shadowMapWgsl}
${sunlightWgsl(hasCascades, FLOOR_FILTER)}

fn darknessAt(in: Varyings) -> f32 {
  return 0.36 * (1.0 - sunlight(in.position, vec3f(0.0, 2.0, 0.0)));
}`);

export const hardFloorShaders = { oneMap: hardFloorWgsl(false), cascades: hardFloorWgsl(true) };

export const softFloorWgsl = floorWgsl(/* wgsl */ `
@group(1) @binding(0) var contactMap: texture_2d<f32>;
@group(1) @binding(1) var contactSampler: sampler;

fn darknessAt(in: Varyings) -> f32 {
  let layers = textureSampleLevel(contactMap, contactSampler, in.uv, 0.0);
  // Around a framed model, what is left of the shadow near the picture's edge fades out instead of being cut off.
  // Thinning its density keeps it dark where things touch the floor.
  let size = frame.floorFrame.xy;
  let inside = smoothstep(vec2f(0.5), 0.5 + 0.14 * size, min(in.clip.xy, size - in.clip.xy));
  let near = 1.0 - smoothstep(0.6, 1.0, length(in.position.xz) * frame.floorFrame.w);
  let density = dot(layers, vec4f(${CONTACT_LAYERS.densities.join(', ')}));
  return 0.82 * near * (1.0 - exp(-density * mix(1.0, inside.x * inside.y, frame.floorFrame.z)));
}`);
