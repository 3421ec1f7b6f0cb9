// A panorama's rows as Fourier series in longitude.

/** The numbers in one term: the real and imaginary parts of red, of green and of blue. */
export const TERM = 6;

/** Row y is the sum over m of term (y, m) times e^(i m longitude), with the conjugates for negative m. */
export interface RowSeries {
  /** Even. */
  readonly height: number;
  /** The values of m, from 0. */
  readonly orders: number;
  readonly terms: Float64Array;
}

export const emptySeries = (height: number, orders: number): RowSeries => ({
  height,
  orders,
  terms: new Float64Array(height * orders * TERM),
});

/** Sums the terms from `start` to `end`, each times its weight. Much of the filter's time goes here. */
export function weightedSum(
  sum: Float64Array,
  weights: Float64Array,
  weightAt: number,
  weightStep: number,
  terms: Float64Array,
  start: number,
  end: number,
  step: number,
): void {
  let a = 0;
  let b = 0;
  let c = 0;
  let d = 0;
  let e = 0;
  let f = 0;
  for (let at = start, from = weightAt; at < end; at += step, from += weightStep) {
    const weight = weights[from];
    a += weight * terms[at];
    b += weight * terms[at + 1];
    c += weight * terms[at + 2];
    d += weight * terms[at + 3];
    e += weight * terms[at + 4];
    f += weight * terms[at + 5];
  }
  sum[0] = a;
  sum[1] = b;
  sum[2] = c;
  sum[3] = d;
  sum[4] = e;
  sum[5] = f;
}
