// The lobes that a panorama is convolved with, as gains of spherical harmonics.
//
// With N = V = R, light at an angle from the axis has its half vector at half of that angle, and counts by D times
// NoL. A series that is cut off rings around a sun, so each is faded out before its end.
import { colatitudeOf, LegendreTable } from './legendre.js';

/** The degrees of each lobe. The gains of GGX fall as exp(-2 alpha degree), so the narrowest has next to none left. */
export const DEGREES = 128;

/** Between a lobe's axis and its horizon. */
const STEPS = 512;
/** A lobe that is narrower than this has next to nothing left at its horizon. */
const NARROW_ALPHA = 0.2;

/** Walter et al. 2007, up to a factor. */
const distributionGgx = (NoH: number, alpha: number): number => (1 - NoH * NoH * (1 - alpha * alpha)) ** -2;

/** A Gaussian blur, which cannot ring. `x` is the degree over the count of degrees. */
const gaussianFade = (x: number): number => Math.exp(-4.5 * x * x);

/** Keeps a narrow lobe's peak. What it adds stays close to the peak, under the lobe's own tail. */
const lateFade = (x: number): number => Math.exp(-9 * x ** 8);

/** For each alpha, a gain for each degree. */
export function ggxGains(alphas: readonly number[]): Float64Array[] {
  const table = new LegendreTable(STEPS, DEGREES);
  table.fill(0);
  const { values, pitch } = table;
  return alphas.map((alpha) => {
    const fade = alpha < NARROW_ALPHA ? lateFade : gaussianFade;
    const weights = Float64Array.from({ length: STEPS }, (_, step) => {
      const angle = colatitudeOf(step, 2 * STEPS);
      return distributionGgx(Math.cos(angle / 2), alpha) * Math.cos(angle) * Math.sin(angle);
    });
    const gains = new Float64Array(DEGREES);
    for (let l = 0; l < DEGREES; l++) {
      let sum = 0;
      for (let step = 0; step < STEPS; step++) sum += weights[step] * values[l * pitch + step];
      gains[l] = (sum / Math.sqrt(2 * l + 1)) * fade(l / DEGREES);
    }
    return gains.map((gain) => gain / gains[0]);
  });
}
