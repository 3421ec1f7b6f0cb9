import { MathUtils, type mat4, type vec3, type vec4 } from '@gltf-transform/core';
import type { ModelNode, Vector4 } from '../model/model.js';
import type { Accessors } from './accessors.js';
import { damaged } from './faults.js';
import type { GltfNode } from './schema.js';

type Transform = Pick<ModelNode, 'translation' | 'rotation' | 'scale'>;

export function transformOf({ matrix, translation, rotation, scale }: GltfNode): Transform {
  if (!matrix) return { translation, rotation: unit(rotation), scale };
  const parts = { translation: [0, 0, 0] as vec3, rotation: [0, 0, 0, 1] as vec4, scale: [1, 1, 1] as vec3 };
  const { solid, flatAxis } = withFlatAxisRestored(matrix);
  MathUtils.decompose(solid as mat4, parts.translation, parts.rotation, parts.scale);
  if (flatAxis !== undefined) parts.scale[flatAxis] = 0;
  return { ...parts, rotation: unit(parts.rotation) };
}

export function mirrors(node: GltfNode): boolean {
  const [x, y, z] = transformOf(node).scale;
  return x * y * z < 0;
}

/** A matrix that flattens one axis, as for a decal, still has a rotation: the other two axes give it. */
function withFlatAxisRestored(matrix: number[]): { solid: number[]; flatAxis?: number } {
  const column = (axis: number) => matrix.slice(4 * (axis % 3), 4 * (axis % 3) + 3);
  const flatAxis = [0, 1, 2].find((axis) => Math.hypot(...column(axis)) === 0);
  if (flatAxis === undefined) return { solid: matrix };
  const [a, b] = [column(flatAxis + 1), column(flatAxis + 2)];
  const cross = [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
  return { solid: matrix.toSpliced(4 * flatAxis, 3, ...cross), flatAxis };
}

function unit([x, y, z, w]: Vector4): vec4 {
  const length = Math.hypot(x, y, z, w);
  return length > 0 && length < Infinity ? [x / length, y / length, z / length, w / length] : [0, 0, 0, 1];
}

/** The matrices of EXT_mesh_gpu_instancing, and the colours that three.js exports with them. */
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
    [translations, rotations, scales, colors].flatMap((list) => (list ? [list.count] : [])),
  );
  if (counts.size === 0) return {};
  if (counts.size > 1) throw damaged(`the instance attributes of ${owner} differ in count`);

  const [count] = counts;
  const matrices = new Float32Array(16 * count);
  const instanceColors = colors && new Float32Array(3 * count);
  const matrix = new Array(16) as mat4;
  for (let i = 0; i < count; i++) {
    const translation = (translations?.at(i) ?? [0, 0, 0]) as vec3;
    const rotation = unit((rotations?.at(i) ?? [0, 0, 0, 1]) as vec4);
    const scale = (scales?.at(i) ?? [1, 1, 1]) as vec3;
    matrices.set(MathUtils.compose(translation, rotation, scale, matrix), 16 * i);
    if (colors) instanceColors?.set(colors.at(i).slice(0, 3), 3 * i);
  }
  return { instances: matrices, instanceColors };
}
