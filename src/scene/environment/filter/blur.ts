import { emptySeries, type RowSeries, TERM } from './fourier.js';
import { colatitudeOf } from './legendre.js';

/** A Gaussian blur of a few texels. `deviation` is in radians. */
export function blur({ height, orders, terms }: RowSeries, deviation: number): RowSeries {
  const result = emptySeries(height, orders);
  const blurred = result.terms;
  const inRows = (deviation * height) / Math.PI;
  const reach = Math.ceil(3.5 * inRows);
  const weights = Array.from({ length: 2 * reach + 1 }, (_, tap) =>
    Math.exp(-0.5 * ((tap - reach) / inRows) ** 2),
  );
  const total = weights.reduce((sum, weight) => sum + weight);
  const blurRow = (y: number): void => {
    // A row is shorter near a pole, so the same blur covers more of it.
    const inLongitude = deviation / Math.sin(colatitudeOf(y, height));
    const count = Math.min(orders, Math.ceil(6 / inLongitude));
    const to = y * orders * TERM;
    for (const [tap, weight] of weights.entries()) {
      const row = y + tap - reach;
      const inside = row < 0 ? -1 - row : row >= height ? 2 * height - 1 - row : row;
      const from = inside * orders * TERM;
      for (let at = 0; at < count * TERM; at++) blurred[to + at] += weight * terms[from + at];
      // Past a pole, rows come back half a turn around, which negates the odd orders.
      if (inside === row) continue;
      for (let m = 1; m < count; m += 2)
        for (let at = m * TERM; at < (m + 1) * TERM; at++) blurred[to + at] -= 2 * weight * terms[from + at];
    }
    for (let m = 0; m < count; m++) {
      const gain = Math.exp(-0.5 * (m * inLongitude) ** 2) / total;
      for (let at = m * TERM; at < (m + 1) * TERM; at++) blurred[to + at] *= gain;
    }
  };
  for (let y = 0; y < height; y++) blurRow(y);
  return result;
}
