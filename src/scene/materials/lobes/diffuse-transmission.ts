// KHR_materials_diffuse_transmission: light that a thin surface scatters out of its far side, as a leaf or a shade does.
import { t } from '../../../core.js';
import { mapParameters } from '../maps.js';
import { defineLobe } from './lobe.js';

export const diffuseTransmission = defineLobe({
  name: 'diffuseTransmission',
  parameters: {
    diffuseTransmission: t.f32,
    diffuseTransmissionColor: t.vec3,
    ...mapParameters('diffuseTransmissionMap', 'diffuseTransmissionColorMap'),
  },
  defaults: { diffuseTransmissionColor: [1, 1, 1] },
  srgbMaps: ['diffuseTransmissionColorMap'],
  surface: (maps) => /* wgsl */ `
  surface.diffuseTransmission = saturate(parameters.diffuseTransmission * ${maps.sample('diffuseTransmissionMap')}.a);
  surface.diffuseTransmissionColor = parameters.diffuseTransmissionColor * ${maps.sample('diffuseTransmissionColorMap')}.rgb;`,

  members: { diffuseTransmission: ['f32', '0.0'], diffuseTransmissionColor: ['vec3f', 'vec3f(1.0)'] },
  wgsl: /* wgsl */ `
fn transmitDiffuse(reflected: vec3f, onFarSide: vec3f) -> vec3f {
  return mix(reflected, onFarSide * surface.diffuseTransmissionColor * volumeTransmittance(), surface.diffuseTransmission);
}
`,
  environment: {
    terms: 'terms.diffuse = transmitDiffuse(terms.diffuse, environmentIrradiance(-surface.normal));',
  },
  // As the extension has it, the Fresnel term above this is the reflection's, so light from straight behind is dimmed.
  light: {
    terms:
      'terms.diffuse = transmitDiffuse(terms.diffuse, vec3f(saturate(-dot(surface.normal, toLight)) / PI));',
  },
});
