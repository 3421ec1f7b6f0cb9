import * as v from 'valibot';
import { numberOr } from '../schema-parts.js';
import { defineExtension } from './extension.js';

/** Lets the emissive colour exceed 1. */
export const emissiveStrength = defineExtension({
  name: 'KHR_materials_emissive_strength',
  schemas: { material: v.object({ emissiveStrength: numberOr(1) }) },
  materialPointers: { emissiveStrength: 'emissiveStrength' },
  readMaterial(json, material) {
    material.emissiveStrength = json.emissiveStrength;
  },
});
