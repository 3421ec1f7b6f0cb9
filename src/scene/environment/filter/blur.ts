// A Gaussian blur on the sphere (the von Mises-Fisher kernel), for a lobe that is only a few texels wide.
//
// Between rows at colatitudes a and b, the kernel is a Gaussian in a - b times exp(x (cos(longitude) - 1)), where x is
// sin(a) sin(b) over the variance. That has a known Fourier series, so the blur stays round at the poles.
import { colatitudeOf } from './legendre.js';
import { emptySeries, type RowSeries, TERM, weightedSum } from './series.js';

/** In deviations: how far the kernel reaches across rows, and how far its series does. */
const REACH = 3.2;
const BANDWIDTH = 5.6;

/** Sets `series[start + m]` to `weight` e^-x I_m(x) for m below `count`, by Miller's recurrence for Bessel functions. */
function fillBessel(series: Float64Array, start: number, count: number, x: number, weight: number): void {
  const twoOverX = 2 / x;
  let sum = 0;
  for (let m = count - 1, value = 1e-200, next = 0; m >= 0; m--) {
    series[start + m] = value;
    sum += m > 0 ? 2 * value : value;
    const previous = m * twoOverX * value + next;
    next = value;
    value = previous;
  }
  for (let m = 0, gain = weight / sum; m < count; m++) series[start + m] *= gain;
}

/** `deviation` is in radians. It must be over `BANDWIDTH / orders`, or the result rings. */
export function blur({ height, orders, terms }: RowSeries, deviation: number): RowSeries {
  const result = emptySeries(height, orders);
  const inRows = (deviation * height) / Math.PI;
  const reach = Math.round(REACH * inRows);
  const weights = new Float64Array((2 * reach + 1) * orders);
  const sum = new Float64Array(TERM);
  const sineOf = (row: number): number => Math.sin(colatitudeOf(row, height));
  const blurRow = (y: number): void => {
    const [first, end] = [Math.max(y - reach, 0), Math.min(y + reach + 1, height)];
    const count = Math.min(Math.ceil((BANDWIDTH * sineOf(y)) / deviation) + 12, orders);
    let total = 0;
    for (let row = first; row < end; row++) {
      const weight = sineOf(row) * Math.exp(-0.5 * ((row - y) / inRows) ** 2);
      fillBessel(weights, (row - first) * orders, count, (sineOf(y) * sineOf(row)) / deviation ** 2, weight);
      total += weights[(row - first) * orders];
    }
    for (let m = 0, pitch = orders * TERM; m < count; m++) {
      weightedSum(sum, weights, m, orders, terms, first * pitch + m * TERM, end * pitch, pitch);
      for (let i = 0; i < TERM; i++) result.terms[y * pitch + m * TERM + i] = sum[i] / total;
    }
  };
  for (let y = 0; y < height; y++) blurRow(y);
  return result;
}
