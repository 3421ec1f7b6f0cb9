import { defineLobe } from './lobe.js';

/** Light that passes through the surface, as through glass. */
export const transmission = defineLobe({
  name: 'KHR_materials_transmission',
  factors: { transmissionFactor: ['transmission', 0] },
  maps: { transmissionTexture: 'transmissionMap' },
});
