import { defineLobe } from './lobe.js';

/** Highlights that are stretched in one direction, as on brushed metal. */
export const anisotropy = defineLobe({
  name: 'KHR_materials_anisotropy',
  factors: { anisotropyStrength: ['anisotropy', 0], anisotropyRotation: ['anisotropyRotation', 0] },
  maps: { anisotropyTexture: 'anisotropyMap' },
});
