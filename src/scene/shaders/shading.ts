// What a material's `surface` and `shade` can call, and the standard shading that is made of the same parts.
import { fogWgsl, lightingWgsl } from './lighting.js';
import { LightFeature, lightsLibrary } from './lights.js';
import { srgbWgsl } from './screen.js';

const surfaceWgsl = /* wgsl */ `
struct Surface {
  baseColor: vec3f, alpha: f32, metallic: f32, roughness: f32, normal: vec3f, emissive: vec3f, occlusion: f32, reflectance: vec3f,
}
var<private> surface: Surface;
`;

const placeWgsl = /* wgsl */ `
// The fragment in render space, and how that changes to the right and downwards.
var<private> renderPosition: vec3f;
var<private> renderAcross: vec3f;
var<private> renderDown: vec3f;
`;

const mappedNormalWgsl = /* wgsl */ `
// A mesh without tangents takes them from how its texture coordinates change across the screen.
fn mappedNormal(in: Fragment, uv: vec2f, bump: vec3f) -> vec3f {
  let side = select(-1.0, 1.0, in.isFront);
  let uvAcross = dpdx(uv);
  let uvDown = dpdy(uv);
  let winding = sign(uvAcross.x * uvDown.y - uvAcross.y * uvDown.x) * side;
  let hasTangent = in.tangent.w != 0.0;
  let alongU = select((renderAcross * uvDown.y - renderDown * uvAcross.y) * winding, in.tangent.xyz * side, hasTangent);
  let againstV = select(
    (renderAcross * uvDown.x - renderDown * uvAcross.x) * winding, cross(in.normal, in.tangent.xyz) * in.tangent.w, hasTangent);
  return unit(alongU - in.normal * dot(in.normal, alongU)) * bump.x + unit(againstV) * bump.y + in.normal * bump.z;
}
`;

const ambientWgsl = /* wgsl */ `
fn ambientLight(normal: vec3f) -> vec3f {
  return surroundings(normal, 1.0);
}
`;

const addOtherLightsWgsl = /* wgsl */ `
  for (var i = 0u; i < lightCount(); i++) {
    let light = lightAt(in, i);
    sum += reflectLight(brdf, light.direction) * light.color;
  }`;

function standardShadingWgsl(hasLights: boolean): string {
  return /* wgsl */ `
fn standardShading(in: Fragment) -> vec3f {
  let diffuse = surface.baseColor * (1.0 - surface.metallic);
  let reflectance = mix(surface.reflectance, surface.baseColor, surface.metallic);
  // Below this roughness a highlight is smaller than a pixel.
  let brdf = Brdf(surface.normal, in.toViewer, diffuse, reflectance, clamp(surface.roughness, 0.07, 1.0));
  let sun = sunAt(in);
  var sum = surface.emissive + reflectSurroundings(brdf) * surface.occlusion + reflectLight(brdf, sun.direction) * sun.color;
  ${hasLights ? addOtherLightsWgsl : ''}
  return sum;
}
`;
}

const limitWgsl = /* wgsl */ `
// One very bright sample would swamp the others of its pixel, and undo the antialiasing.
fn limitBrightness(light: vec3f) -> vec3f {
  return light * min(1.0, 8.0 / max(max(light.r, light.g), max(light.b, 1.0)));
}
`;

/** `lighting` has the bits of `LightFeature`. */
export function shadingLibrary(lighting: number): string[] {
  return [
    ...[surfaceWgsl, placeWgsl, mappedNormalWgsl, lightingWgsl, ambientWgsl, ...lightsLibrary(lighting)],
    ...[standardShadingWgsl((lighting & LightFeature.others) !== 0), limitWgsl, fogWgsl, srgbWgsl],
  ];
}
