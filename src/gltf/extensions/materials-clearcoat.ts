import { defineLobe } from './lobe.js';

/** A clear layer over the rest, with a roughness and a normal map of its own. */
export const clearcoat = defineLobe({
  name: 'KHR_materials_clearcoat',
  factors: { clearcoatFactor: ['clearcoat', 0], clearcoatRoughnessFactor: ['clearcoatRoughness', 0] },
  maps: {
    clearcoatTexture: 'clearcoatMap',
    clearcoatRoughnessTexture: 'clearcoatRoughnessMap',
    clearcoatNormalTexture: 'clearcoatNormalMap',
  },
  scales: { clearcoatNormalTexture: 'clearcoatNormalScale' },
});
