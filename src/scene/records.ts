// Arrays of the records in kernels/layouts.ts, which mix integers, floats and doubles.
import { AFFINE, BOX, isMirrored } from './affine.js';
import { Transform, WorldBox } from './kernels/layouts.js';

/** One memory as each kind of number. A double's index is half of its word's. */
export interface Views {
  readonly words: Int32Array;
  readonly floats: Float32Array;
  readonly doubles: Float64Array;
}

export class Records implements Views {
  words: Int32Array;
  floats: Float32Array;
  doubles: Float64Array;
  /** The words that `extend` has given out. */
  length = 0;

  constructor(words = 0) {
    this.doubles = new Float64Array(Math.ceil(words / 2));
    this.words = new Int32Array(this.doubles.buffer);
    this.floats = new Float32Array(this.doubles.buffer);
  }

  get used(): Int32Array {
    return this.words.subarray(0, this.length);
  }

  /** Adds words at the end, and returns the first. This may replace the views. */
  extend(words: number): number {
    this.length += words;
    if (this.length > this.words.length) {
      const larger = new Records(Math.max(this.length, this.words.length * 2));
      larger.words.set(this.words);
      ({ words: this.words, floats: this.floats, doubles: this.doubles } = larger);
    }
    return this.length - words;
  }
}

export function writeTransform(
  { words, floats, doubles }: Views,
  at: number,
  affine: Float64Array,
  from: number,
): void {
  for (let axis = 0, row = from; axis < 3; axis++, row += 4) {
    floats[at + Transform.x + axis] = affine[row];
    floats[at + Transform.y + axis] = affine[row + 1];
    floats[at + Transform.z + axis] = affine[row + 2];
    doubles[(at + Transform.translation) / 2 + axis] = affine[row + 3];
  }
  words[at + Transform.mirrors] = isMirrored(affine, from) ? -1 : 0;
}

export function readTransform(
  { floats, doubles }: Views,
  at: number,
  affine: Float64Array,
  to: number,
): void {
  for (let axis = 0, row = to; row < to + AFFINE; axis++, row += 4) {
    affine[row] = floats[at + Transform.x + axis];
    affine[row + 1] = floats[at + Transform.y + axis];
    affine[row + 2] = floats[at + Transform.z + axis];
    affine[row + 3] = doubles[(at + Transform.translation) / 2 + axis];
  }
}

export function writeWorldBox({ floats, doubles }: Views, at: number, box: Float64Array, from: number): void {
  for (let axis = 0; axis < 3; axis++) {
    doubles[(at + WorldBox.center) / 2 + axis] = box[from + axis];
    floats[at + WorldBox.extent + axis] = box[from + BOX / 2 + axis];
  }
}

export function readWorldBox({ floats, doubles }: Views, at: number, box: Float64Array, to: number): void {
  for (let axis = 0; axis < 3; axis++) {
    box[to + axis] = doubles[(at + WorldBox.center) / 2 + axis];
    box[to + BOX / 2 + axis] = floats[at + WorldBox.extent + axis];
  }
}
