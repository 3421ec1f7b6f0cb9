// KHR_materials_clearcoat: a thin, clear varnish with an index of refraction of 1.5, over everything else.
import { t } from '../../../core.js';
import { mapParameters } from '../maps.js';
import { defineLobe } from './lobe.js';

export const clearcoat = defineLobe({
  name: 'clearcoat',
  parameters: {
    clearcoat: t.f32,
    clearcoatRoughness: t.f32,
    clearcoatNormalScale: t.f32,
    ...mapParameters('clearcoatMap', 'clearcoatRoughnessMap', 'clearcoatNormalMap'),
  },
  defaults: { clearcoatNormalScale: 1 },
  surface: (maps) => /* wgsl */ `
  surface.clearcoat = saturate(parameters.clearcoat * ${maps.sample('clearcoatMap')}.r);
  surface.clearcoatRoughness = saturate(parameters.clearcoatRoughness * ${maps.sample('clearcoatRoughnessMap')}.g);
  surface.clearcoatNormal = ${maps.normal('clearcoatNormalMap', 'clearcoatNormalScale')};`,

  members: {
    clearcoat: ['f32', '0.0'],
    clearcoatRoughness: ['f32', '0.0'],
    clearcoatNormal: ['vec3f', 'in.normal'],
  },
  wgsl: /* wgsl */ `
// The share of the light that the coat reflects. The extension takes it at the angle of view, for every source alike.
var<private> coatShare: f32;
`,
  prepare: /* wgsl */ `
  surface.clearcoatNormal = unit(surface.clearcoatNormal);
  coatShare = surface.clearcoat * fresnelSchlick(vec3f(0.04), saturate(dot(surface.clearcoatNormal, in.toViewer))).x;`,
  environment: {
    layer: /* wgsl */ `
  let onCoat = environmentRadiance(reflect(-in.toViewer, surface.clearcoatNormal), surface.clearcoatRoughness);
  shaded = cover(shaded, coatShare, onCoat * coatShare);`,
  },
  light: {
    layer: /* wgsl */ `
  let onCoat = reflectGgx(surface.clearcoatNormal, in.toViewer, toLight, alphaOf(surface.clearcoatRoughness));
  shaded = cover(shaded, coatShare, vec3f(onCoat * coatShare));`,
  },
  finish: 'emitted *= 1.0 - coatShare;',
});
