import { defineLobe } from './lobe.js';

/** Makes the surface the boundary of a medium that bends and absorbs light. */
export const volume = defineLobe({
  name: 'KHR_materials_volume',
  factors: {
    thicknessFactor: ['thickness', 0],
    attenuationColor: ['attenuationColor', [1, 1, 1]],
    // The file's default is an infinite distance, which a model writes as 0.
    attenuationDistance: ['attenuationDistance', 0],
  },
  maps: { thicknessTexture: 'thicknessMap' },
});
