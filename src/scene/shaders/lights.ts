// The WGSL that finds the punctual lights which reach a fragment, and their shadows.
import { FrameBinding } from './structs.js';

/** What a view's lights need of a shader, as bits. */
export const LightFeature = {
  /** There are lights besides the sun. */
  others: 1,
  /** They are many, and so culled by cluster. */
  clusters: 2,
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
  // Looking the shadow up from just off the surface, on the side that faces the light, keeps it from shading itself.
  let lift = select(-2.2, 2.2, dot(in.normal, frame.sunDirection.xyz) >= 0.0);
  let coords = shadowCoords(renderPosition + in.normal * (lift * frame.sunDirection.w));
  return Light(frame.sunDirection.xyz, frame.sunColor.rgb * sunlight(coords, vec2f(0.9, 0.35)));
}
`;

const fewLightsWgsl = /* wgsl */ `
fn lightCount() -> u32 {
  return u32(frame.fogAndLights.z);
}

fn packedLight(index: u32) -> PackedLight {
  return frame.lights[index];
}
`;

/** A fragment's lights are those that reach everywhere, which come first in the buffer, and then its cluster's. */
const clusteredLightsWgsl = /* wgsl */ `
@group(0) @binding(${FrameBinding.lights}) var<storage, read> storedLights: array<PackedLight>;
@group(0) @binding(${FrameBinding.clusters}) var<storage, read> lightClusters: array<u32>;

// Where the fragment's list starts and ends. No list starts at 0.
var<private> clusterList: vec2u;

fn findCluster() {
  if (clusterList.x != 0u) { return; }
  let clip = frame.clipFromRender * vec4f(renderPosition, 1.0);
  let grid = frame.clusterGrid.xyz;
  let slice = log2(max(dot(frame.clusterDepth.xyz, renderPosition), 0.0) + 1.0) * frame.clusterDepth.w + frame.clusterGrid.w;
  let cell = floor(clamp(vec3f((clip.xy / clip.w * 0.5 + 0.5) * grid.xy, slice), vec3f(0.0), grid - 1.0));
  let cluster = u32((cell.z * grid.y + cell.y) * grid.x + cell.x);
  clusterList = vec2u(lightClusters[cluster], lightClusters[cluster + 1u]);
}

fn lightCount() -> u32 {
  findCluster();
  return u32(frame.fogAndLights.z) + clusterList.y - clusterList.x;
}

fn packedLight(index: u32) -> PackedLight {
  findCluster();
  let everywhere = u32(frame.fogAndLights.z);
  var place = index;
  if (index >= everywhere) { place = lightClusters[clusterList.x + index - everywhere]; }
  return storedLights[place];
}
`;

const otherLightsWgsl = /* wgsl */ `
fn lightAt(in: Fragment, index: u32) -> Light {
  let light = packedLight(index);
  let offset = light.position.xyz - renderPosition * light.position.w;
  let square = max(dot(offset, offset), 1e-20);
  let toLight = offset * inverseSqrt(square);
  let reach = square * light.color.w;
  let cone = saturate(dot(light.cone.xyz, toLight) + light.cone.w);
  return Light(toLight, light.color.rgb * (saturate(1.0 - reach * reach) * cone * cone / square));
}
`;

/** `lighting` has the bits of `LightFeature`. */
export function lightsLibrary(lighting: number): string[] {
  const listWgsl = lighting & LightFeature.clusters ? clusteredLightsWgsl : fewLightsWgsl;
  return [shadowWgsl, lightsWgsl, listWgsl, otherLightsWgsl];
}
