import { MathUtils, type mat4, type vec3, type vec4 } from '@gltf-transform/core';
import type { ModelNode, Vector4 } from '../model/index.js';
import type { GltfNode } from './schema.js';

type Transform = Pick<ModelNode, 'translation' | 'rotation' | 'scale'>;

export function transformOf({ matrix, translation, rotation, scale }: GltfNode): Transform {
  if (!matrix) return { translation, rotation: unitQuaternion(rotation), scale };
  const parts = { translation: [0, 0, 0] as vec3, rotation: [0, 0, 0, 1] as vec4, scale: [1, 1, 1] as vec3 };
  const { solid, flatAxis } = withFlatAxisRestored(matrix);
  MathUtils.decompose(solid as mat4, parts.translation, parts.rotation, parts.scale);
  if (flatAxis !== undefined) parts.scale[flatAxis] = 0;
  return { ...parts, rotation: unitQuaternion(parts.rotation) };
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

/** Normalises a quaternion. One that cannot be becomes the identity. */
export function unitQuaternion([x, y, z, w]: Vector4): vec4 {
  const length = Math.hypot(x, y, z, w);
  return length > 0 && length < Infinity ? [x / length, y / length, z / length, w / length] : [0, 0, 0, 1];
}
