// Spherical harmonic transforms. A lobe that is round about its axis scales all harmonics of one degree by one gain
// (the Funk-Hecke theorem), so convolving with it is a product. Every texel counts, and nothing is sampled.
//
// A harmonic is even or odd about the equator, as its degree minus its order is, so rows are taken in mirrored pairs.
import { colatitudeOf, LegendreTable } from './legendre.js';
import { emptySeries, type RowSeries, TERM, weightedSum } from './series.js';

export interface Harmonics {
  readonly degrees: number;
  readonly orders: number;
  /** The term of degree l and order m starts at `(m * degrees + l) * TERM`. */
  readonly terms: Float64Array;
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
    const { values, pitch, first } = table;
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
        l * pitch + first,
        1,
        (l - m) % 2 ? odd : even,
        first * TERM,
        rows * TERM,
        TERM,
      );
      for (let i = 0; i < TERM; i++) terms[(m * degrees + l) * TERM + i] = sum[i];
    }
  };
  for (let m = 0; m < orders; m++) analyzeOrder(m);
  return { degrees, orders, terms };
}

/** The rows of a panorama for each list of gains. A list has a gain for each degree. */
export function synthesize(
  harmonics: Harmonics,
  height: number,
  gains: readonly Float64Array[],
): RowSeries[] {
  const rows = height / 2;
  const table = new LegendreTable(rows, harmonics.degrees);
  const results = gains.map(() => emptySeries(height, harmonics.orders));
  const scaled = new Float64Array(table.degrees * TERM);
  const [even, odd] = [new Float64Array(TERM), new Float64Array(TERM)];
  const synthesizeOrder = (m: number, gain: Float64Array, { orders, terms }: RowSeries): void => {
    const { values, pitch, first } = table;
    const end = gain.length * TERM;
    for (let l = m, start = m * harmonics.degrees * TERM; l < gain.length; l++)
      for (let at = l * TERM; at < (l + 1) * TERM; at++) scaled[at] = gain[l] * harmonics.terms[start + at];
    for (let row = first; row < rows; row++) {
      weightedSum(even, values, m * pitch + row, 2 * pitch, scaled, m * TERM, end, 2 * TERM);
      weightedSum(odd, values, (m + 1) * pitch + row, 2 * pitch, scaled, (m + 1) * TERM, end, 2 * TERM);
      const north = (row * orders + m) * TERM;
      const south = ((height - 1 - row) * orders + m) * TERM;
      for (let i = 0; i < TERM; i++) {
        terms[north + i] = even[i] + odd[i];
        terms[south + i] = even[i] - odd[i];
      }
    }
  };
  for (let m = 0; m < harmonics.orders; m++) {
    table.fill(m);
    for (const [index, result] of results.entries()) synthesizeOrder(m, gains[index], result);
  }
  return results;
}
