// The WGSL that finds the punctual lights which reach a fragment, and their shadows.
import { lamplightWgsl, MESH_FILTER, shadowMapWgsl, sunlightWgsl } from './shadows.js';
import { FrameBinding } from './structs.js';

/** What a view's lights need of a shader, as bits. */
export const LightFeature = {
  /** There are lights besides the sun. */
  others: 1,
  /** They are many, and so culled by cluster. */
  clusters: 2,
  /** The sun's shadow maps are tiles of an atlas. Otherwise it has one, which is the whole texture. */
  cascades: 4,
  /** Some point or spot lights cast shadows. */
  lamps: 8,
  unshadowedSun: 16,
} as const;

const lightWgsl = /* wgsl */ `
// The way to a light, and how much of it arrives.
struct Light { direction: vec3f, color: vec3f }
`;

const liftWgsl = /* wgsl */ `
// Light passes through some surfaces, so a shadow is looked up on the side that faces it.
fn shadowLift(in: Fragment, toLight: vec3f) -> vec3f {
  return in.normal * select(-2.2, 2.2, dot(in.normal, toLight) >= 0.0);
}
`;

const sunWgsl = (hasShadows: boolean): string => /* wgsl */ `
fn sunAt(in: Fragment) -> Light {
  let toSun = frame.sunDirection.xyz;
  return Light(toSun, frame.sunColor.rgb${hasShadows ? ' * sunlight(renderPosition, shadowLift(in, toSun))' : ''});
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

const lampShadowWgsl = /* wgsl */ `
  if (light.position.w > 1.0 && share > 0.0) {
    share *= lamplight(u32(light.position.w) - 2u, -offset, shadowLift(in, toLight));
  }`;

const otherLightsWgsl = (hasLamps: boolean): string => /* wgsl */ `
fn lightAt(in: Fragment, index: u32) -> Light {
  let light = packedLight(index);
  let offset = light.position.xyz - renderPosition * ${hasLamps ? 'min(light.position.w, 1.0)' : 'light.position.w'};
  let square = max(dot(offset, offset), 1e-20);
  let toLight = offset * inverseSqrt(square);
  let reach = square * light.color.w;
  let cone = saturate(dot(light.cone.xyz, toLight) + light.cone.w);
  var share = saturate(1.0 - reach * reach) * cone * cone / square;${hasLamps ? lampShadowWgsl : ''}
  return Light(toLight, light.color.rgb * share);
}
`;

/** `lighting` has the bits of `LightFeature`. */
export function lightsLibrary(lighting: number): string[] {
  const has = (feature: keyof typeof LightFeature): boolean => (lighting & LightFeature[feature]) !== 0;
  return [
    ...[lightWgsl, liftWgsl, shadowMapWgsl, sunlightWgsl(has('cascades'), MESH_FILTER), lamplightWgsl],
    sunWgsl(!has('unshadowedSun')),
    has('clusters') ? clusteredLightsWgsl : fewLightsWgsl,
    otherLightsWgsl(has('lamps')),
  ];
}
