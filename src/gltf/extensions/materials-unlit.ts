import * as v from 'valibot';
import { defineExtension } from './extension.js';

/** Shows the base colour with no lighting. */
export const unlit = defineExtension({
  name: 'KHR_materials_unlit',
  schemas: { material: v.unknown() },
  readMaterial(_json, material) {
    material.unlit = true;
  },
});
