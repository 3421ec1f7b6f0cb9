// What a material's `surface` and `shade` can call, and the standard shading that is made of the same parts: glTF's
// metallic-roughness model, with the statements of the material's lobes in their places.
import { LOBES } from '../materials/lobes/index.js';
import type { Hooks, Lobe } from '../materials/lobes/lobe.js';
import { brdfWgsl } from './brdf.js';
import { environmentLibrary } from './environment.js';
import { fogWgsl } from './fog.js';
import { LightFeature, lightsLibrary } from './lights.js';
import { exposeWgsl, srgbWgsl, toeWgsl } from './tone-mapping.js';

/** Each has its type, and what it starts as. */
const SURFACE_MEMBERS: Lobe['members'] = Object.assign(
  {
    baseColor: ['vec3f', 'in.color.rgb'],
    alpha: ['f32', 'in.color.a'],
    metallic: ['f32', '0.0'],
    roughness: ['f32', '0.5'],
    normal: ['vec3f', 'in.normal'],
    emissive: ['vec3f', 'vec3f(0.0)'],
    occlusion: ['f32', '1.0'],
    reflectance: ['vec3f', 'vec3f(0.04)'],
  },
  ...LOBES.map(({ members }) => members),
);

const members = Object.entries(SURFACE_MEMBERS);

const surfaceWgsl = /* wgsl */ `
struct Surface { ${members.map(([name, [type]]) => `${name}: ${type},`).join(' ')} }
var<private> surface: Surface;

fn initialSurface(in: Fragment) -> Surface {
  return Surface(${members.map(([, [, initial]]) => initial).join(', ')});
}
`;

const placeWgsl = /* wgsl */ `
// The fragment in render space, and how that changes to the right and downwards.
var<private> renderPosition: vec3f;
var<private> renderAcross: vec3f;
var<private> renderDown: vec3f;
// Under 1 where glass shows a transparent background.
var<private> coverage: f32 = 1.0;
`;

const mappedNormalWgsl = /* wgsl */ `
fn decodeBump(texel: vec3f, scale: f32) -> vec3f {
  let bump = texel * 2.0 - 1.0;
  return vec3f(bump.xy * scale, max(bump.z, 1e-3));
}

// A mesh without tangents takes them from how its texture coordinates change across the screen.
fn mappedNormal(in: Fragment, uv: vec2f, bump: vec3f) -> vec3f {
  let side = select(-1.0, 1.0, in.isFront);
  let uvAcross = dpdx(uv);
  let uvDown = dpdy(uv);
  let winding = sign(uvAcross.x * uvDown.y - uvAcross.y * uvDown.x) * side;
  let hasTangent = in.tangent.w != 0.0;
  let alongU = select((renderAcross * uvDown.y - renderDown * uvAcross.y) * winding, in.tangent.xyz * side, hasTangent);
  let tangent = unit(alongU - in.normal * dot(in.normal, alongU));
  let across = cross(in.normal, tangent);
  let againstV = (renderAcross * uvDown.x - renderDown * uvAcross.x) * winding;
  let handedness = select(sign(dot(across, againstV)), sign(in.tangent.w) * side, hasTangent);
  return tangent * bump.x + across * (handedness * bump.y) + in.normal * bump.z;
}
`;

const ambientWgsl = /* wgsl */ `
fn ambientLight(normal: vec3f) -> vec3f {
  return environmentIrradiance(normal);
}
`;

const termsWgsl = /* wgsl */ `
// The parts of the base material, for one source of light.
struct Terms {
  // What a dielectric scatters from below its surface, and the share that it lets through of what is behind it.
  diffuse: vec3f,
  through: vec3f,
  // What facets that are perfect mirrors would reflect, and the share of that which a dielectric and a metal do.
  specular: vec3f,
  dielectric: vec3f,
  metal: vec3f,
}

struct Shaded { light: vec3f, through: vec3f }

fn mixTerms(terms: Terms) -> Shaded {
  let below = (1.0 - largest(terms.dielectric)) * (1.0 - surface.metallic);
  let reflected = terms.specular * mix(terms.dielectric, terms.metal, surface.metallic);
  return Shaded(terms.diffuse * below + reflected, terms.through * below);
}

// Lays a layer on top, which hides a share of what is below, and reflects light of its own.
fn cover(below: Shaded, share: f32, reflected: vec3f) -> Shaded {
  return Shaded(below.light * (1.0 - share) + reflected, below.through * (1.0 - share));
}
`;

const matteLiftWgsl = /* wgsl */ `
var<private> diffuseColor: vec3f;

// Khronos's Neutral curve takes off the 4% that a smooth surface reflects. A rough one reflects less, and would come
// out darker and more saturated than its base colour. The default studio makes up the difference. Black reflects a
// little too much.
fn matteLift(reflected: vec3f) -> f32 {
  let share = smallest(reflected) * surface.specularStrength;
  return max(neutralToe(surface.baseColor) - share, -min(share, 0.003)) * frame.matteLift;
}
`;

const joined = (statements: readonly (string | undefined)[]): string =>
  statements.filter(Boolean).join('\n  ');

const mixWgsl = (hooks: readonly (Hooks | undefined)[]): string => /* wgsl */ `
  ${joined(hooks.map((each) => each?.terms))}
  var shaded = mixTerms(terms);
  ${joined(hooks.map((each) => each?.layer))}`;

const addOtherLightsWgsl = /* wgsl */ `
  for (var i = 0u; i < lightCount(); i++) {
    let light = lightAt(in, i);
    shaded.light += shadeLight(in, light.direction) * light.color;
  }`;

function standardShadingWgsl(lobes: readonly Lobe[], hasLights: boolean): string {
  const isTranslucent = lobes.some(({ name }) => name === 'transmission');
  // Light from behind crosses the surface at the angle at which its mirror image would be reflected.
  const incident = isTranslucent ? 'toLight - 2.0 * min(NoL, 0.0) * surface.normal' : 'toLight';
  return /* wgsl */ `
fn shadeEnvironment(in: Fragment) -> Shaded {
  let NoV = saturate(dot(surface.normal, in.toViewer));
  let albedo = albedoGgx(NoV, surface.roughness);
  var terms: Terms;
  terms.specular = environmentRadiance(reflect(-in.toViewer, surface.normal), surface.roughness);
  terms.dielectric = fresnelEnvironment(surface.reflectance, NoV, surface.roughness, albedo);
  terms.metal = fresnelEnvironment(saturate(surface.baseColor), NoV, surface.roughness, albedo);
  diffuseColor = surface.baseColor + matteLift(terms.dielectric);
  terms.diffuse = diffuseColor * environmentIrradiance(surface.normal);
  ${mixWgsl(lobes.map(({ environment }) => environment))}
  return cover(shaded, 1.0 - surface.occlusion, vec3f(0.0));
}

fn shadeLight(in: Fragment, toLight: vec3f) -> vec3f {
  let NoL = dot(surface.normal, toLight);
  let VoH = saturate(dot(in.toViewer, unit(in.toViewer + ${incident})));
  var terms: Terms;
  terms.diffuse = diffuseColor * (saturate(NoL) / PI);
  terms.specular = vec3f(reflectGgx(surface.normal, in.toViewer, toLight, alphaOf(surface.roughness)));
  terms.dielectric = fresnelSchlick(surface.reflectance, VoH);
  terms.metal = fresnelSchlick(surface.baseColor, VoH);
  ${mixWgsl(lobes.map(({ light }) => light))}
  return shaded.light;
}

fn standardShading(in: Fragment) -> vec3f {
  surface.metallic = saturate(surface.metallic);
  surface.roughness = saturate(surface.roughness);
  ${joined(lobes.map(({ prepare }) => prepare))}
  var shaded = shadeEnvironment(in);
  let sun = sunAt(in);
  shaded.light += shadeLight(in, sun.direction) * sun.color;
  ${hasLights ? addOtherLightsWgsl : ''}
  var emitted = surface.emissive;
  ${joined(lobes.map(({ finish }) => finish))}
  return shaded.light + emitted;
}
`;
}

/** What the shading of a variant depends on. */
export interface ShadingFeatures {
  /** By their names. */
  readonly lobes: readonly string[];
  /** The bits of `LightFeature`. */
  readonly lighting: number;
  /** Whether the environment is an image. */
  readonly hasImage: boolean;
}

export const PLAIN_SHADING: ShadingFeatures = { lobes: [], lighting: 0, hasImage: false };

export function shadingLibrary({ lobes: names, lighting, hasImage }: ShadingFeatures): string[] {
  const lobes = LOBES.filter(({ name }) => names.includes(name));
  return [
    ...[surfaceWgsl, placeWgsl, mappedNormalWgsl, brdfWgsl, ambientWgsl, termsWgsl, matteLiftWgsl],
    ...lightsLibrary(lighting),
    ...environmentLibrary(hasImage),
    ...LOBES.flatMap(({ wgsl }) => wgsl ?? []),
    standardShadingWgsl(lobes, (lighting & LightFeature.others) !== 0),
    ...[toeWgsl, exposeWgsl, fogWgsl, srgbWgsl],
  ];
}
