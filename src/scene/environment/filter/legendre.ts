/** Nearer to a pole than where it turns, a function dies away. This many orders on, it is too small to count. */
const POLAR_MARGIN = 40;

/** The associated Legendre functions, orthonormal on [-1, 1], at the rows of a panorama's upper half. */
export class LegendreTable {
  readonly rows: number;
  readonly degrees: number;
  /** No power of two, or a column of the table would keep evicting itself from the CPU's cache. */
  readonly pitch: number;
  /** After `fill(m)`, the function of degree l at a row is at `l * pitch + row`, for l from m and rows from `first`. */
  readonly values: Float64Array;
  first = 0;
  private readonly cosines: Float64Array;
  private readonly sines: Float64Array;

  constructor(rows: number, degrees: number) {
    this.rows = rows;
    this.degrees = degrees;
    this.pitch = rows + 4;
    this.values = new Float64Array(this.pitch * degrees);
    this.cosines = Float64Array.from({ length: rows }, (_, row) => Math.cos(colatitudeOf(row, 2 * rows)));
    this.sines = Float64Array.from({ length: rows }, (_, row) => Math.sin(colatitudeOf(row, 2 * rows)));
  }

  fill(m: number): void {
    const { rows, pitch, degrees, values, cosines, sines } = this;
    const first = sines.findIndex((sine) => degrees * sine + POLAR_MARGIN >= m);
    this.first = first;
    let norm = 0.5;
    for (let k = 1; k <= m; k++) norm *= (2 * k + 1) / (2 * k);
    for (let row = first; row < rows; row++) values[m * pitch + row] = Math.sqrt(norm) * sines[row] ** m;
    for (let l = m + 1, previous = Infinity; l < degrees; l++) {
      const factor = Math.sqrt((4 * l * l - 1) / (l * l - m * m));
      // The first step has no second term, and its weight of 0 may as well multiply the first.
      const older = factor / previous;
      const back = l === m + 1 ? pitch : 2 * pitch;
      for (let row = first, at = l * pitch + first; row < rows; row++, at++)
        values[at] = factor * cosines[row] * values[at - pitch] - older * values[at - back];
      previous = factor;
    }
  }
}

/** The angle from +Y to the middle of a row. */
export const colatitudeOf = (row: number, height: number): number => (Math.PI * (row + 0.5)) / height;
