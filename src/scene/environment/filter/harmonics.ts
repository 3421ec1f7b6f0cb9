// Spherical harmonic transforms. A lobe that is round about its axis scales all harmonics of one degree by one gain
// (the Funk-Hecke theorem), so convolving with it is a product. Every texel counts, and nothing is sampled.
//
// A harmonic is even or odd about the equator, as its degree minus its order is, so rows are taken in mirrored pairs.
import { emptySeries, type RowSeries, TERM } from './fourier.js';
import { colatitudeOf, LegendreTable } from './legendre.js';

export interface Harmonics {
  readonly degrees: number;
  readonly orders: number;
  /** The term of degree l and order m starts at `(m * degrees + l) * TERM`. */
  readonly terms: Float64Array;
}

/** The sum of `count` terms times as many weights. Nearly all of the filter's time goes here. */
function weightedSum(
  sum: Float64Array,
  weights: Float64Array,
  weightAt: number,
  weightStep: number,
  terms: Float64Array,
  start: number,
  end: number,
  step: number,
): void {
  let [a, b, c, d, e, f] = [0, 0, 0, 0, 0, 0];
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

export function analyze(series: RowSeries, degrees: number): Harmonics {
  const { height } = series;
  const rows = height / 2;
  const orders = Math.min(series.orders, degrees);
  const terms = new Float64Array(orders * degrees * TERM);
  const table = new LegendreTable(rows, degrees);
  const [even, odd] = [new Float64Array(rows * TERM), new Float64Array(rows * TERM)];
  const sum = new Float64Array(TERM);
  const analyzeOrder = (m: number): void => {
    table.fill(m);
    const { values, first } = table;
    for (let row = first; row < rows; row++) {
      const area = (Math.sin(colatitudeOf(row, height)) * Math.PI) / height;
      const north = (row * series.orders + m) * TERM;
      const south = ((height - 1 - row) * series.orders + m) * TERM;
      for (let i = 0; i < TERM; i++) {
        even[row * TERM + i] = area * (series.terms[north + i] + series.terms[south + i]);
        odd[row * TERM + i] = area * (series.terms[north + i] - series.terms[south + i]);
      }
    }
    for (let l = m; l < degrees; l++) {
      weightedSum(
        sum,
        values,
        l * rows + first,
        1,
        (l - m) % 2 ? odd : even,
        first * TERM,
        rows * TERM,
        TERM,
      );
      terms.set(sum, (m * degrees + l) * TERM);
    }
  };
  for (let m = 0; m < orders; m++) analyzeOrder(m);
  return { degrees, orders, terms };
}

/** The rows of a panorama for each list of gains. A list has a gain for each degree, and those past its end are 0. */
export function synthesize(
  harmonics: Harmonics,
  height: number,
  gains: readonly Float64Array[],
): RowSeries[] {
  const rows = height / 2;
  const table = new LegendreTable(rows, Math.max(...gains.map(({ length }) => length)));
  const results = gains.map(({ length }) => emptySeries(height, Math.min(harmonics.orders, length)));
  const scaled = new Float64Array(table.degrees * TERM);
  const [even, odd] = [new Float64Array(TERM), new Float64Array(TERM)];
  const synthesizeOrder = (m: number, gain: Float64Array, { orders, terms }: RowSeries): void => {
    const { values, first } = table;
    const end = gain.length * TERM;
    for (let l = m, start = m * harmonics.degrees * TERM; l < gain.length; l++)
      for (let at = l * TERM; at < (l + 1) * TERM; at++) scaled[at] = gain[l] * harmonics.terms[start + at];
    for (let row = first; row < rows; row++) {
      weightedSum(even, values, m * rows + row, 2 * rows, scaled, m * TERM, end, 2 * TERM);
      weightedSum(odd, values, (m + 1) * rows + row, 2 * rows, scaled, (m + 1) * TERM, end, 2 * TERM);
      const north = (row * orders + m) * TERM;
      const south = ((height - 1 - row) * orders + m) * TERM;
      for (let i = 0; i < TERM; i++) {
        terms[north + i] = even[i] + odd[i];
        terms[south + i] = even[i] - odd[i];
      }
    }
  };
  for (let m = 0; m < Math.min(harmonics.orders, table.degrees); m++) {
    table.fill(m);
    for (const [index, result] of results.entries())
      if (m < result.orders) synthesizeOrder(m, gains[index], result);
  }
  return results;
}
