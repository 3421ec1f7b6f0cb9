import { MathUtils, type mat4, type vec3, type vec4 } from '@gltf-transform/core';
import * as v from 'valibot';
import type { ModelNode } from '../../model/index.js';
import type { Accessors } from '../accessors.js';
import { damaged } from '../faults.js';
import type { Gltf, GltfNode } from '../schema.js';
import { attributes } from '../schema-parts.js';
import { unitQuaternion } from '../transforms.js';
import { defineExtension, jsonOf } from './extension.js';

/** Draws many copies of a node's mesh, each with its own transform. */
export const meshGpuInstancing = defineExtension({
  name: 'EXT_mesh_gpu_instancing',
  schemas: { node: v.object({ attributes }) },
});

/** The accessor of each instance attribute, or undefined for a node that is not instanced. */
export function instanceAttributesOf(node: GltfNode): Record<string, number> | undefined {
  return jsonOf(meshGpuInstancing, 'node', node)?.attributes;
}

/** How many times a node draws its mesh, as the file declares it. A skinned mesh is drawn once. */
export function instanceCountOf(gltf: Gltf, node: GltfNode): number {
  const { TRANSLATION, ROTATION, SCALE, _COLOR_0 } = instanceAttributesOf(node) ?? {};
  const source = TRANSLATION ?? ROTATION ?? SCALE ?? _COLOR_0;
  return source === undefined || node.skin !== undefined ? 1 : gltf.accessors[source].count;
}

/** The instances' matrices, and the colours that three.js exports with them. */
export function readInstances(
  accessors: Accessors,
  attributes: Record<string, number>,
  owner: string,
): Pick<ModelNode, 'instances' | 'instanceColors'> {
  const read = (name: string, size: 3 | 4) => {
    if (attributes[name] === undefined) return undefined;
    const values = accessors.floats(attributes[name], `VEC${size}`, `the instances' ${name} of ${owner}`);
    return { count: values.length / size, at: (i: number) => [...values.subarray(i * size, (i + 1) * size)] };
  };
  const [translations, rotations, scales] = [read('TRANSLATION', 3), read('ROTATION', 4), read('SCALE', 3)];
  const hasAlpha = attributes._COLOR_0 !== undefined && accessors.type(attributes._COLOR_0, owner) === 'VEC4';
  const colors = read('_COLOR_0', hasAlpha ? 4 : 3);
  const counts = new Set(
    [translations, rotations, scales, colors].flatMap((values) => (values ? [values.count] : [])),
  );
  if (counts.size === 0) return {};
  if (counts.size > 1) throw damaged(`the instance attributes of ${owner} differ in count`);

  const [count] = counts;
  const matrices = new Float32Array(16 * count);
  const instanceColors = colors && new Float32Array(3 * count);
  const matrix = new Array(16) as mat4;
  for (let i = 0; i < count; i++) {
    const translation = (translations?.at(i) ?? [0, 0, 0]) as vec3;
    const rotation = unitQuaternion((rotations?.at(i) ?? [0, 0, 0, 1]) as vec4);
    const scale = (scales?.at(i) ?? [1, 1, 1]) as vec3;
    matrices.set(MathUtils.compose(translation, rotation, scale, matrix), 16 * i);
    if (colors) instanceColors?.set(colors.at(i).slice(0, 3), 3 * i);
  }
  return { instances: matrices, instanceColors };
}
