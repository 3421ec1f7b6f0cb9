import { defineLobe } from './lobe.js';

/** A thin film, whose colour changes with its thickness and the angle of view. */
export const iridescence = defineLobe({
  name: 'KHR_materials_iridescence',
  factors: {
    iridescenceFactor: ['iridescence', 0],
    iridescenceIor: ['iridescenceIor', 1.3],
    iridescenceThicknessMinimum: ['iridescenceThicknessMin', 100],
    iridescenceThicknessMaximum: ['iridescenceThicknessMax', 400],
  },
  maps: { iridescenceTexture: 'iridescenceMap', iridescenceThicknessTexture: 'iridescenceThicknessMap' },
});
