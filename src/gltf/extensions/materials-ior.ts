import { defineLobe } from './lobe.js';

/** A dielectric's index of refraction. */
export const ior = defineLobe({
  name: 'KHR_materials_ior',
  factors: { ior: ['ior', 1.5] },
});
