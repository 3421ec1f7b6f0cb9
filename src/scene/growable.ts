type TypedArray = Float32Array | Float64Array | Int32Array | Uint32Array;

/** `array` if it has room for `length` numbers, else a larger copy. Doubling keeps a steady scene free of garbage. */
export function withRoom<Items extends TypedArray>(array: Items, length: number): Items {
  if (length <= array.length) return array;
  const Kind = array.constructor as new (length: number) => Items;
  const larger = new Kind(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}

/** Joins pieces into one array, storing a piece that is given twice only once. */
export class Concatenation {
  private readonly starts = new Map<ArrayLike<number>, number>();
  length = 0;

  /** Returns where the piece starts. */
  add(piece: ArrayLike<number>): number {
    let start = this.starts.get(piece);
    if (start === undefined) {
      start = this.length;
      this.starts.set(piece, start);
      this.length += piece.length;
    }
    return start;
  }

  join<Items extends TypedArray>(Kind: new (length: number) => Items): Items {
    const whole = new Kind(this.length);
    for (const [piece, start] of this.starts) whole.set(piece, start);
    return whole;
  }
}
