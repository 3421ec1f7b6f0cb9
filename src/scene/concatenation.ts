type TypedArray = Float32Array | Float64Array | Int32Array | Uint32Array;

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
