import { defineLobe } from './lobe.js';

/** The light that a cloth's fibres scatter back. */
export const sheen = defineLobe({
  name: 'KHR_materials_sheen',
  factors: { sheenColorFactor: ['sheenColor', [0, 0, 0]], sheenRoughnessFactor: ['sheenRoughness', 0] },
  maps: { sheenColorTexture: 'sheenColorMap', sheenRoughnessTexture: 'sheenRoughnessMap' },
});
