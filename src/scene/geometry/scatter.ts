import { vec3d } from 'wgpu-matrix';
import type { ModelPrimitive, Vector3 } from '../../model/index.js';

/** Points on triangles. Any number of them from the first are themselves spread evenly. */
export interface Scatter {
  /** The three vertices of each point's triangle. */
  readonly corners: Uint32Array;
  /** The weights of the second and third. */
  readonly weights: Float32Array;
}

/** Multiples of each, less their whole part, cover 0 to 1 evenly and unlike the others'. */
const STEPS = [(Math.sqrt(5) - 1) / 2, Math.SQRT2 - 1, Math.sqrt(3) - 1];

/** A number from 0 to 1 that looks random, and depends only on the arguments. `stream` is below 3. */
function evenly(index: number, stream: number): number {
  return (0.5 + index * STEPS[stream]) % 1;
}

/** Undefined when the triangles that pass `where` have no area. */
export function scatterOver(
  { topology, indices, positions }: ModelPrimitive,
  count: number,
  where?: (position: Vector3) => boolean,
): Scatter | undefined {
  if (topology !== 'triangle-list') return undefined;
  const areaUpTo = new Float64Array(indices.length / 3);
  const [a, b, c] = [vec3d.create(), vec3d.create(), vec3d.create()];
  const middle = (axis: number) => (a[axis] + b[axis] + c[axis]) / 3;
  let area = 0;
  for (let triangle = 0; triangle < areaUpTo.length; triangle++) {
    for (let axis = 0; axis < 3; axis++) {
      a[axis] = positions[indices[triangle * 3] * 3 + axis];
      b[axis] = positions[indices[triangle * 3 + 1] * 3 + axis];
      c[axis] = positions[indices[triangle * 3 + 2] * 3 + axis];
    }
    if (!where || where([middle(0), middle(1), middle(2)])) {
      area += vec3d.length(vec3d.cross(vec3d.subtract(b, a, b), vec3d.subtract(c, a, c), a));
    }
    areaUpTo[triangle] = area;
  }
  if (!(area > 0)) return undefined;

  const corners = new Uint32Array(count * 3);
  const weights = new Float32Array(count * 2);
  for (let point = 0; point < count; point++) {
    let triangle = 0;
    for (let high = areaUpTo.length - 1, wanted = evenly(point, 0) * area; triangle < high; ) {
      const half = (triangle + high) >> 1;
      if (areaUpTo[half] > wanted) high = half;
      else triangle = half + 1;
    }
    for (let corner = 0; corner < 3; corner++) corners[point * 3 + corner] = indices[triangle * 3 + corner];
    const fromFirst = Math.sqrt(evenly(point, 1));
    weights[point * 2] = fromFirst * (1 - evenly(point, 2));
    weights[point * 2 + 1] = fromFirst * evenly(point, 2);
  }
  return { corners, weights };
}
