// KHR_materials_specular.
import { t } from '../../../core.js';
import { mapParameters } from '../maps.js';
import { defineLobe } from './lobe.js';

export const specular = defineLobe({
  name: 'specularStrength',
  parameters: {
    specularStrength: t.f32,
    specularColor: t.vec3,
    ...mapParameters('specularStrengthMap', 'specularColorMap'),
  },
  defaults: { specularStrength: 1, specularColor: [1, 1, 1] },
  alsoOnWith: ['specularColor', 'specularStrengthMap', 'specularColorMap'],
  srgbMaps: ['specularColorMap'],
  surface: (maps) => /* wgsl */ `
  surface.specularStrength = saturate(parameters.specularStrength * ${maps.sample('specularStrengthMap')}.a);
  surface.reflectance = saturate(surface.reflectance * parameters.specularColor * ${maps.sample('specularColorMap')}.rgb);`,

  members: { specularStrength: ['f32', '1.0'] },
  environment: { terms: 'terms.dielectric *= surface.specularStrength;' },
  light: { terms: 'terms.dielectric *= surface.specularStrength;' },
});
