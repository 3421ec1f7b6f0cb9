// KHR_materials_anisotropy: a highlight that is stretched along one direction, as on brushed metal.
import { t } from '../../../core.js';
import { mapParameters } from '../maps.js';
import { defineLobe } from './lobe.js';

export const anisotropy = defineLobe({
  name: 'anisotropy',
  parameters: { anisotropy: t.f32, anisotropyRotation: t.f32, ...mapParameters('anisotropyMap') },
  surface: (maps) => /* wgsl */ `
  let grain = ${maps.has.anisotropyMap ? `${maps.sample('anisotropyMap')}.rgb` : 'vec3f(1.0, 0.5, 1.0)'};
  let turn = vec2f(cos(parameters.anisotropyRotation), sin(parameters.anisotropyRotation));
  let alongGrain = mat2x2f(turn, vec2f(-turn.y, turn.x)) * (grain.xy * 2.0 - 1.0);
  surface.anisotropy = saturate(parameters.anisotropy * grain.z);
  surface.anisotropyDirection = mappedNormal(in, ${maps.uv(maps.has.normalMap ? 'normalMap' : 'anisotropyMap')}, vec3f(alongGrain, 0.0));`,

  members: { anisotropy: ['f32', '0.0'], anisotropyDirection: ['vec3f', 'vec3f(0.0)'] },
  wgsl: /* wgsl */ `
// Along the grain, across it, and the normal.
var<private> grainFrame: mat3x3f;

// Anisotropic GGX (Burley 2012), times pi. The vector is in the grain's frame, and alpha is along and across the grain.
fn distributionAnisotropicGgx(halfway: vec3f, alpha: vec2f) -> f32 {
  let stretched = vec3f(halfway.xy / alpha, halfway.z);
  let square = dot(stretched, stretched);
  return 1.0 / max(alpha.x * alpha.y * square * square, 1e-12);
}

// Smith's height-correlated visibility for it (Heitz 2014).
fn visibilityAnisotropicGgx(toViewer: vec3f, toLight: vec3f, alpha: vec2f) -> f32 {
  let masking = max(toLight.z, 0.0) * length(vec3f(toViewer.xy * alpha, toViewer.z));
  let shadowing = abs(toViewer.z) * length(vec3f(toLight.xy * alpha, toLight.z));
  return 0.5 / max(masking + shadowing, 1e-5);
}

fn reflectAnisotropic(worldToViewer: vec3f, worldToLight: vec3f) -> f32 {
  let across = alphaOf(surface.roughness);
  let alpha = vec2f(mix(across, 1.0, surface.anisotropy * surface.anisotropy), across);
  let toViewer = worldToViewer * grainFrame;
  let toLight = worldToLight * grainFrame;
  let halfway = unit(toViewer + toLight);
  return distributionAnisotropicGgx(halfway, alpha) * visibilityAnisotropicGgx(toViewer, toLight, alpha) * saturate(toLight.z) / PI;
}

// One look-up of the environment stands for the stretched lobe, if the normal is bent towards the viewer along the
// grain (McAuley 2015). How far is the extension's own choice.
fn bentNormal(toViewer: vec3f) -> vec3f {
  let acrossGrain = grainFrame[1];
  let facing = toViewer - acrossGrain * dot(toViewer, acrossGrain);
  let kept = 1.0 - surface.anisotropy * (1.0 - surface.roughness);
  return unit(mix(facing, surface.normal, kept * kept * kept * kept));
}
`,
  prepare: /* wgsl */ `
  let acrossGrain = unit(cross(surface.normal, surface.anisotropyDirection));
  // With no direction, as on a mesh without texture coordinates, any will do and nothing is stretched.
  let hasGrain = dot(acrossGrain, acrossGrain) > 0.5;
  let bitangent = select(perpendicularTo(surface.normal), acrossGrain, hasGrain);
  surface.anisotropy = select(0.0, surface.anisotropy, hasGrain);
  grainFrame = mat3x3f(cross(bitangent, surface.normal), bitangent, surface.normal);`,
  environment: {
    terms:
      'terms.specular = environmentRadiance(reflect(-in.toViewer, bentNormal(in.toViewer)), surface.roughness);',
  },
  light: { terms: 'terms.specular = vec3f(reflectAnisotropic(in.toViewer, toLight));' },
});
