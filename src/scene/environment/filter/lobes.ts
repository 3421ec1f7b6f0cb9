// The lobes that a panorama is convolved with, as gains of spherical harmonics.
//
// With N = V = R, light at an angle from the axis has its half vector at half of that angle, and counts by D times
// NoL. A series that is cut off rings around a sun, so each is faded out before its end.
import { colatitudeOf, LegendreTable } from './legendre.js';

/** The most degrees that a lobe may have. */
export const DEGREES = 256;

/** Between a lobe's axis and its horizon. */
const STEPS = 512;
/** A GGX lobe that is narrower than this has next to nothing left at its horizon. */
const NARROW_ALPHA = 0.1;
/** Charlie at alpha 0 is a ring at the horizon. This is as thin, once it is faded. */
const LEAST_SHEEN_ALPHA = 0.002;
const THIN_SHEEN_ALPHA = 0.03;

/** Walter et al. 2007, up to a factor. */
const distributionGgx = (NoH: number, alpha: number): number => (1 - NoH * NoH * (1 - alpha * alpha)) ** -2;

/** Estevez and Kulla 2017, up to a factor that keeps it from underflowing. */
const distributionCharlie = (NoH: number, alpha: number): number => (2 - 2 * NoH * NoH) ** (0.5 / alpha);

/** A Gaussian blur, which cannot ring. `x` is the degree over the count of degrees. */
const gaussianFade = (deviations: number) => (x: number) => Math.exp(-0.5 * (deviations * x) ** 2);

/** Keeps a narrow lobe's peak. What it adds stays close to the peak, under the lobe's own tail. */
const lateFade = (x: number): number => Math.exp(-9 * x ** 8);

export class Lobes {
  private readonly table = new LegendreTable(STEPS, DEGREES);

  constructor() {
    this.table.fill(0);
  }

  ggx(alpha: number, degrees: number): Float64Array {
    const distribution = (NoH: number): number => distributionGgx(NoH, alpha);
    if (alpha >= NARROW_ALPHA) return this.gains(distribution, degrees, gaussianFade(3));
    // Its gains fall as exp(-2 alpha degree), so fewer degrees may do.
    return this.gains(
      distribution,
      Math.min(degrees, Math.max(Math.round(6 / alpha), DEGREES / 2)),
      lateFade,
    );
  }

  sheen(alpha: number, degrees: number): Float64Array {
    const least = Math.max(alpha, LEAST_SHEEN_ALPHA);
    // A ring that is thinner than a texel would be jagged.
    const fade = gaussianFade(alpha < THIN_SHEEN_ALPHA ? 7 : 4);
    return this.gains((NoH) => distributionCharlie(NoH, least), degrees, fade);
  }

  private gains(
    distribution: (NoH: number) => number,
    degrees: number,
    fade: (x: number) => number,
  ): Float64Array {
    const { values, pitch } = this.table;
    const weights = Float64Array.from({ length: STEPS }, (_, step) => {
      const angle = colatitudeOf(step, 2 * STEPS);
      return distribution(Math.cos(angle / 2)) * Math.cos(angle) * Math.sin(angle);
    });
    const gains = new Float64Array(degrees);
    for (let l = 0; l < degrees; l++) {
      let sum = 0;
      for (let step = 0; step < STEPS; step++) sum += weights[step] * values[l * pitch + step];
      gains[l] = (sum / Math.sqrt(2 * l + 1)) * fade(l / degrees);
    }
    return gains.map((gain) => gain / gains[0]);
  }
}
