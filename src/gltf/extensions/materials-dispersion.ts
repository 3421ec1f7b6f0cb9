import { defineLobe } from './lobe.js';

/** Makes a volume bend each colour by a different angle. */
export const dispersion = defineLobe({
  name: 'KHR_materials_dispersion',
  factors: { dispersion: ['dispersion', 0] },
});
