import { defineLobe } from './lobe.js';

/** Diffused light that leaves on the far side, as from a leaf. */
export const diffuseTransmission = defineLobe({
  name: 'KHR_materials_diffuse_transmission',
  factors: {
    diffuseTransmissionFactor: ['diffuseTransmission', 0],
    diffuseTransmissionColorFactor: ['diffuseTransmissionColor', [1, 1, 1]],
  },
  maps: {
    diffuseTransmissionTexture: 'diffuseTransmissionMap',
    diffuseTransmissionColorTexture: 'diffuseTransmissionColorMap',
  },
});
