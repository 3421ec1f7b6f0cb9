// The WGSL that finds the punctual lights which reach a fragment, and their shadows.
import { FrameBinding } from './structs.js';

/** What a view's lights need of a shader, as bits. */
export const LightFeature = {
  /** There are lights besides the sun. */
  others: 1,
} as const;

export const shadowWgsl = /* wgsl */ `
@group(0) @binding(${FrameBinding.shadowMap}) var shadowMap: texture_depth_2d;
@group(0) @binding(${FrameBinding.shadowSampler}) var shadowSampler: sampler_comparison;

// Texture coordinates and depth in the shadow map.
fn shadowCoords(position: vec3f) -> vec3f {
  let clip = frame.shadowFromRender * vec4f(position, 1.0);
  return vec3f(clip.xy * vec2f(0.5, -0.5) + 0.5, max(clip.z, 0.0) + 1e-4);
}

fn shadowTap(coords: vec3f, texels: vec2f) -> f32 {
  return textureSampleCompareLevel(shadowMap, shadowSampler, coords.xy + texels * frame.sunColor.w, coords.z);
}

// The mean of four taps, a quarter turn apart. The map keeps an empty border, so whatever lies outside it is lit.
fn sunlight(coords: vec3f, a: vec2f) -> f32 {
  let b = vec2f(-a.y, a.x);
  return 0.25 * (shadowTap(coords, a) + shadowTap(coords, b) + shadowTap(coords, -a) + shadowTap(coords, -b));
}
`;

const lightsWgsl = /* wgsl */ `
// The way to a light, and how much of it arrives.
struct Light { direction: vec3f, color: vec3f }

fn sunAt(in: Fragment) -> Light {
  // Looking the shadow up from just above the surface keeps it from shading itself.
  let coords = shadowCoords(renderPosition + in.normal * (2.2 * frame.sunDirection.w));
  return Light(frame.sunDirection.xyz, frame.sunColor.rgb * sunlight(coords, vec2f(0.9, 0.35)));
}
`;

const otherLightsWgsl = /* wgsl */ `
fn lightCount() -> u32 {
  return u32(frame.fogAndLights.z);
}

fn lightAt(in: Fragment, index: u32) -> Light {
  let light = frame.lights[index];
  let offset = light.position.xyz - renderPosition * light.position.w;
  let square = max(dot(offset, offset), 1e-20);
  let toLight = offset * inverseSqrt(square);
  let reach = square * light.color.w;
  let cone = saturate(dot(light.cone.xyz, toLight) + light.cone.w);
  return Light(toLight, light.color.rgb * (saturate(1.0 - reach * reach) * cone * cone / square));
}
`;

/** `_lighting` has the bits of `LightFeature`. */
export function lightsLibrary(_lighting: number): string[] {
  return [shadowWgsl, lightsWgsl, otherLightsWgsl];
}
