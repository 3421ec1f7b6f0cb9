import { defineLobe } from './lobe.js';

/** The strength and colour of a dielectric's reflection. */
export const specular = defineLobe({
  name: 'KHR_materials_specular',
  factors: { specularFactor: ['specularStrength', 1], specularColorFactor: ['specularColor', [1, 1, 1]] },
  maps: { specularTexture: 'specularStrengthMap', specularColorTexture: 'specularColorMap' },
});
