import * as v from 'valibot';
import type { ModelLight } from '../../model/index.js';
import { follow } from '../faults.js';
import type { Gltf, GltfNode } from '../schema.js';
import { name, number, numberOr, optionalArray, vector3, whole } from '../schema-parts.js';
import { defineExtension, jsonOf } from './extension.js';

const light = v.object({
  name,
  type: v.picklist(['directional', 'point', 'spot']),
  color: v.optional(vector3, [1, 1, 1]),
  intensity: numberOr(1),
  range: v.optional(number),
  spot: v.optional(v.object({ innerConeAngle: numberOr(0), outerConeAngle: numberOr(Math.PI / 4) }), {}),
});

/** Directional, point and spot lights. The file defines them at its top level, and nodes place them. */
export const lightsPunctual = defineExtension({
  name: 'KHR_lights_punctual',
  schemas: { root: v.object({ lights: optionalArray(light) }), node: v.object({ light: whole }) },
});

export const lightsOf = (gltf: Gltf) => jsonOf(lightsPunctual, 'root', gltf)?.lights ?? [];

/** The index of the light that a node carries, if any. */
export function readNodeLight(gltf: Gltf, node: GltfNode, owner: string): number | undefined {
  const index = jsonOf(lightsPunctual, 'node', node)?.light;
  if (index !== undefined) follow(lightsOf(gltf), index, 'light', owner);
  return index;
}

export function readLights(gltf: Gltf): ModelLight[] {
  return lightsOf(gltf).map(({ name, type, color, intensity, range, spot }) => ({
    name,
    kind: type,
    color,
    intensity,
    // Some exporters write 0 or -1 for none.
    range: range !== undefined && range > 0 ? range : Infinity,
    ...spot,
  }));
}
