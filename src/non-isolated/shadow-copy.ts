// Finds what one side has written to an array that both have a copy of. Views are plain typed arrays, so a write
// leaves no trace but the difference from a shadow copy. Only elements that differ are sent: the other side may be
// writing their neighbours.
import type { NumberArray } from '../memory/typed-views.js';

type Bits = Int32Array | Uint8Array;

export interface Patch {
  /** The first element and the length of each run. */
  runs: number[];
  values: Bits;
}

/** As integers, since NaN differs from itself and -0 does not differ from 0. */
function bitsOf({ buffer, byteOffset, byteLength, BYTES_PER_ELEMENT }: NumberArray): Bits {
  return BYTES_PER_ELEMENT < 4
    ? new Uint8Array(buffer, byteOffset, byteLength)
    : new Int32Array(buffer, byteOffset, byteLength / 4);
}

function zerosLike(bits: Bits, length: number): Bits {
  return bits instanceof Int32Array ? new Int32Array(length) : new Uint8Array(length);
}

/** Most runs are a few elements long, and a view for each would cost more than the copy. */
function copy(from: Bits, first: number, to: Bits, at: number, length: number): void {
  if (length > 64) to.set(from.subarray(first, first + length), at);
  else for (let element = 0; element < length; element++) to[at + element] = from[first + element];
}

export class ShadowCopy {
  readonly #bits: Bits;
  readonly #scale: number;
  /** What the other side is known to have. It starts as zeros. */
  #shadow: Bits;
  #length = 0;

  constructor(view: NumberArray) {
    this.#bits = bitsOf(view);
    this.#scale = view.BYTES_PER_ELEMENT / this.#bits.BYTES_PER_ELEMENT;
    this.#shadow = zerosLike(this.#bits, 0);
  }

  /** Extends the part that is kept in step to this many elements of the view. */
  cover(elements: number): this {
    this.#length = Math.max(this.#length, elements * this.#scale);
    if (this.#length > this.#shadow.length) {
      const length = Math.min(Math.max(this.#length, this.#shadow.length * 2), this.#bits.length);
      const larger = zerosLike(this.#bits, length);
      larger.set(this.#shadow);
      this.#shadow = larger;
    }
    return this;
  }

  /** What has changed since the last call, if anything. */
  diff(): Patch | undefined {
    const bits = this.#bits;
    const shadow = this.#shadow;
    const length = this.#length;
    const runs: number[] = [];
    let total = 0;
    for (let at = 0; at < length; at++) {
      if (bits[at] === shadow[at]) continue;
      const first = at;
      while (at < length && bits[at] !== shadow[at]) at++;
      runs.push(first, at - first);
      total += at - first;
    }
    if (total === 0) return undefined;
    const values = zerosLike(bits, total);
    for (let run = 0, at = 0; run < runs.length; at += runs[run + 1], run += 2) {
      copy(bits, runs[run], values, at, runs[run + 1]);
      copy(bits, runs[run], shadow, runs[run], runs[run + 1]);
    }
    return { runs, values };
  }

  apply({ runs, values }: Patch): void {
    for (let run = 0, at = 0; run < runs.length; at += runs[run + 1], run += 2) {
      copy(values, at, this.#bits, runs[run], runs[run + 1]);
      copy(values, at, this.#shadow, runs[run], runs[run + 1]);
    }
  }
}
