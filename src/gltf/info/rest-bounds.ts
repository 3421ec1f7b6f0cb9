// The box around a model at rest. The scene measures poses too, but it needs a runtime for that.
import { mat4d } from 'wgpu-matrix';
import {
  type Bounds,
  boundsOf,
  type Model,
  type ModelPrimitive,
  type ModelSkin,
  memoize,
  NO_PARENT,
} from '../../model/index.js';

type Matrix = Float64Array;

/**
 * A small file can place a large mesh very many times. Once this many vertices have been placed, the corners of a mesh's
 * box stand in for them, which is looser where the mesh is turned.
 */
const EXACT_VERTICES = 2 ** 27;

const matrixAt = (matrices: Float32Array, index: number) => matrices.subarray(16 * index, 16 * index + 16);

function cornersOf({ min, max }: Bounds): number[] {
  return Array.from({ length: 24 }, (_, i) => ((Math.floor(i / 3) >> (i % 3)) & 1 ? max : min)[i % 3]);
}

function transformAxis(m: Matrix, axis: number, points: ArrayLike<number>, at: number): number {
  return m[axis] * points[at] + m[4 + axis] * points[at + 1] + m[8 + axis] * points[at + 2] + m[12 + axis];
}

/** The least and the greatest coordinate along one axis, of points that are transformed. */
function rangeOf(points: ArrayLike<number>, matrix: Matrix, axis: number): [number, number] {
  let [low, high] = [Infinity, -Infinity];
  for (let at = 0; at < points.length; at += 3) {
    const value = transformAxis(matrix, axis, points, at);
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

function morphed({ positions, targets }: ModelPrimitive, weights: Float32Array | undefined): Float32Array {
  if (!weights?.some((weight) => weight !== 0)) return positions;
  const moved = positions.slice();
  targets.forEach(({ positions: offsets, vertices }, target) => {
    if (!offsets || weights[target] === 0) return;
    for (let i = 0; i < offsets.length; i++)
      moved[vertices ? 3 * vertices[Math.floor(i / 3)] + (i % 3) : i] += weights[target] * offsets[i];
  });
  return moved;
}

function skinned(positions: Float32Array, { jointSets }: ModelPrimitive, matrices: Matrix[]): Float64Array {
  const posed = new Float64Array(positions.length);
  for (const { joints, weights } of jointSets) {
    for (let i = 0; i < joints.length; i++) {
      if (weights[i] === 0) continue;
      const at = 3 * (i >> 2);
      for (let axis = 0; axis < 3; axis++)
        posed[at + axis] += weights[i] * transformAxis(matrices[joints[i]], axis, positions, at);
    }
  }
  return posed;
}

/** Null if nothing is shown. */
export function restBoundsOf({
  nodes,
  meshes,
  skins,
}: Pick<Model, 'nodes' | 'meshes' | 'skins'>): Bounds | null {
  const worlds: Matrix[] = [];
  const shown: boolean[] = [];
  for (const { parent, translation, rotation, scale, visible = true } of nodes) {
    const local = mat4d.scale(mat4d.fromQuat([...rotation]), [...scale]);
    local.set(translation, 12);
    worlds.push(parent === NO_PARENT ? local : mat4d.multiply(worlds[parent], local, local));
    shown.push(visible && (parent === NO_PARENT || shown[parent]));
  }
  const jointMatricesOf = memoize(({ joints, inverseBindMatrices }: ModelSkin) =>
    Array.from(joints, (node, joint) => mat4d.multiply(worlds[node], matrixAt(inverseBindMatrices, joint))),
  );

  const min: [number, number, number] = [Infinity, Infinity, Infinity];
  const max: [number, number, number] = [-Infinity, -Infinity, -Infinity];
  let placed = 0;
  function add(points: ArrayLike<number>, corners: number[], matrix: Matrix): void {
    for (let axis = 0; axis < 3; axis++) {
      let [low, high] = rangeOf(corners, matrix, axis);
      if (low >= min[axis] && high <= max[axis]) continue;
      const isTurned = [0, 4, 8].filter((column) => matrix[column + axis] !== 0).length > 1;
      if (isTurned && placed < 3 * EXACT_VERTICES) {
        [low, high] = rangeOf(points, matrix, axis);
        placed += points.length / 3;
      }
      // Comparisons pass over what is not a number, which is never drawn.
      if (low < min[axis]) min[axis] = low;
      if (high > max[axis]) max[axis] = high;
    }
  }

  nodes.forEach(({ mesh, skin, weights, instances }, node) => {
    if (mesh === undefined || !shown[node]) return;
    for (const primitive of meshes[mesh].primitives) {
      const shape = morphed(primitive, weights);
      const isSkinned = skin !== undefined && primitive.jointSets.length > 0;
      const points = isSkinned ? skinned(shape, primitive, jointMatricesOf(skins[skin])) : shape;
      const corners = cornersOf(points === primitive.positions ? primitive.bounds : boundsOf(points));
      if (!instances) add(points, corners, isSkinned ? mat4d.identity() : worlds[node]);
      else
        for (let copy = 0; copy < instances.length / 16; copy++)
          add(points, corners, mat4d.multiply(worlds[node], matrixAt(instances, copy)));
    }
  });
  return [...min, ...max].every(Number.isFinite) ? { min, max } : null;
}
