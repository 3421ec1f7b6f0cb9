// Affine transforms and boxes that live inside larger arrays, so that posing a crowd makes no objects.
// A transform is three rows of four numbers. A box is a centre and a half extent.
// They are doubles until the camera is subtracted, which keeps models far from the origin steady.
import { vec3d } from 'wgpu-matrix';
import type { Bounds } from '../model/index.js';

export const AFFINE = 12;
export const BOX = 6;
/** Translation, quaternion and scale, in that order. */
export const TRS = { translation: 0, rotation: 3, scale: 7, length: 10 } as const;

type Numbers = Float32Array | Float64Array;

export function composeAffine(out: Float64Array, at: number, trs: Float64Array, from: number): void {
  const x = trs[from + TRS.rotation];
  const y = trs[from + TRS.rotation + 1];
  const z = trs[from + TRS.rotation + 2];
  const w = trs[from + TRS.rotation + 3];
  const sx = trs[from + TRS.scale];
  const sy = trs[from + TRS.scale + 1];
  const sz = trs[from + TRS.scale + 2];
  out[at] = (1 - 2 * (y * y + z * z)) * sx;
  out[at + 1] = 2 * (x * y - z * w) * sy;
  out[at + 2] = 2 * (x * z + y * w) * sz;
  out[at + 3] = trs[from];
  out[at + 4] = 2 * (x * y + z * w) * sx;
  out[at + 5] = (1 - 2 * (x * x + z * z)) * sy;
  out[at + 6] = 2 * (y * z - x * w) * sz;
  out[at + 7] = trs[from + 1];
  out[at + 8] = 2 * (x * z - y * w) * sx;
  out[at + 9] = 2 * (y * z + x * w) * sy;
  out[at + 10] = (1 - 2 * (x * x + y * y)) * sz;
  out[at + 11] = trs[from + 2];
}

/** The result may overwrite either input. */
export function multiplyAffine(
  out: Float64Array,
  at: number,
  left: Float64Array,
  l: number,
  right: Float64Array,
  r: number,
): void {
  const r0 = right[r];
  const r1 = right[r + 1];
  const r2 = right[r + 2];
  const r3 = right[r + 3];
  const r4 = right[r + 4];
  const r5 = right[r + 5];
  const r6 = right[r + 6];
  const r7 = right[r + 7];
  const r8 = right[r + 8];
  const r9 = right[r + 9];
  const r10 = right[r + 10];
  const r11 = right[r + 11];
  for (let row = 0; row < AFFINE; row += 4) {
    const x = left[l + row];
    const y = left[l + row + 1];
    const z = left[l + row + 2];
    const w = left[l + row + 3];
    out[at + row] = x * r0 + y * r4 + z * r8;
    out[at + row + 1] = x * r1 + y * r5 + z * r9;
    out[at + row + 2] = x * r2 + y * r6 + z * r10;
    out[at + row + 3] = x * r3 + y * r7 + z * r11 + w;
  }
}

/** Whether the transform turns a mesh inside out, so that its front faces wind the other way. */
export function isMirrored(m: Float64Array, at: number): boolean {
  return (
    m[at] * (m[at + 5] * m[at + 10] - m[at + 6] * m[at + 9]) -
      m[at + 1] * (m[at + 4] * m[at + 10] - m[at + 6] * m[at + 8]) +
      m[at + 2] * (m[at + 4] * m[at + 9] - m[at + 5] * m[at + 8]) <
    0
  );
}

/** At least the factor by which the transform can lengthen a vector, and exactly that without shear. */
export function stretchOf(m: Float64Array, at: number): number {
  // Gershgorin's bound on the eigenvalues of the matrix of its columns' dot products.
  let most = 0;
  for (let i = at; i < at + 3; i++) {
    let sum = 0;
    for (let j = at; j < at + 3; j++)
      sum += Math.abs(m[i] * m[j] + m[i + 4] * m[j + 4] + m[i + 8] * m[j + 8]);
    most = Math.max(most, sum);
  }
  return Math.sqrt(most);
}

/** The result may overwrite the box. */
export function transformBox(
  out: Float64Array,
  at: number,
  m: Numbers,
  from: number,
  box: Float64Array,
  b: number,
): void {
  const cx = box[b];
  const cy = box[b + 1];
  const cz = box[b + 2];
  const ex = box[b + 3];
  const ey = box[b + 4];
  const ez = box[b + 5];
  for (let axis = 0, row = from; axis < 3; axis++, row += 4) {
    const x = m[row];
    const y = m[row + 1];
    const z = m[row + 2];
    out[at + axis] = x * cx + y * cy + z * cz + m[row + 3];
    out[at + 3 + axis] = Math.abs(x) * ex + Math.abs(y) * ey + Math.abs(z) * ez;
  }
}

export function translationAffine([x, y, z]: readonly number[]): Float64Array {
  return Float64Array.of(1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z);
}

/** The rotation whose rows are right, up and `back`. When `up` is no guide, -Z takes its place. */
export function facingAffine(back: ArrayLike<number>, up: ArrayLike<number>): Float64Array {
  const z = unitVector(back);
  const guides = [unitVector(up), [0, 0, -1], [0, 1, 0]].map((guide) => vec3d.cross(guide, z));
  const x = unitVector(guides.find((across) => vec3d.length(across) > 1e-6) ?? [1, 0, 0]);
  return Float64Array.of(...x, 0, ...vec3d.cross(z, x), 0, ...z, 0);
}

/** Unlike the maths library's, this takes a vector of any size. */
export function unitVector(vector: ArrayLike<number>): Float64Array {
  const length = Math.hypot(vector[0], vector[1], vector[2]) || 1;
  return Float64Array.of(vector[0] / length, vector[1] / length, vector[2] / length);
}

export function affineFromMatrix(columns: Numbers, from: number): Float64Array {
  return Float64Array.from({ length: AFFINE }, (_, i) => columns[from + (i & 3) * 4 + (i >> 2)]);
}

export function matrixFromAffine(m: Float64Array, from: number): Float64Array {
  const matrix = new Float64Array(16);
  for (let i = 0; i < AFFINE; i++) matrix[(i & 3) * 4 + (i >> 2)] = m[from + i];
  matrix[15] = 1;
  return matrix;
}

/** A box that grows to enclose what it is given. Anything that is not a number is ignored. */
export class Extent {
  readonly min = new Float64Array(3);
  readonly max = new Float64Array(3);

  constructor() {
    this.clear();
  }

  get isEmpty(): boolean {
    return !(this.min[0] <= this.max[0] && this.min[1] <= this.max[1] && this.min[2] <= this.max[2]);
  }

  get diagonal(): number {
    return vec3d.distance(this.min, this.max);
  }

  clear(): void {
    for (let axis = 0; axis < 3; axis++) {
      this.min[axis] = Infinity;
      this.max[axis] = -Infinity;
    }
  }

  addPoint(points: Numbers, at: number): void {
    for (let axis = 0; axis < 3; axis++) {
      const value = points[at + axis];
      if (value < this.min[axis]) this.min[axis] = value;
      if (value > this.max[axis]) this.max[axis] = value;
    }
  }

  addBox(boxes: Float64Array, at: number): void {
    for (let axis = 0; axis < 3; axis++) {
      const low = boxes[at + axis] - boxes[at + 3 + axis];
      const high = boxes[at + axis] + boxes[at + 3 + axis];
      if (low < this.min[axis]) this.min[axis] = low;
      if (high > this.max[axis]) this.max[axis] = high;
    }
  }

  writeBox(out: Float64Array, at: number): void {
    for (let axis = 0; axis < 3; axis++) {
      out[at + axis] = (this.min[axis] + this.max[axis]) / 2;
      out[at + 3 + axis] = (this.max[axis] - this.min[axis]) / 2;
    }
  }

  toBounds(): Bounds | undefined {
    const { min, max } = this;
    return this.isEmpty ? undefined : { min: [min[0], min[1], min[2]], max: [max[0], max[1], max[2]] };
  }
}
