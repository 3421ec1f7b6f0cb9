// Ordered dithering between the two entries of a palette that a colour lies between. A pixel's index depends only on its
// colour and place, so the pattern stands still, where error diffusion would crawl from frame to frame.
import { distance, type Palette } from './palette.js';

const LEVELS = 64;
/** Bayer's matrix of 8x8. */
const THRESHOLDS = Uint8Array.from({ length: LEVELS }, (_, at) => {
  const [x, y] = [at & 7, at >> 3];
  return [0, 1, 2].reduce((sum, bit) => 4 * sum + 2 * (((x ^ y) >> bit) & 1) + ((y >> bit) & 1), 0);
});
const CACHE_BITS = 16;

/** The colour as far beyond `color` as `from` is before it. */
function mirrored(from: number, color: number): number {
  let result = 0;
  for (let shift = 0; shift < 24; shift += 8) {
    const channel = 2 * ((color >> shift) & 255) - ((from >> shift) & 255);
    result |= Math.max(0, Math.min(255, channel)) << shift;
  }
  return result;
}

export class Dither {
  readonly #colors = new Int32Array(1 << CACHE_BITS).fill(-1);
  readonly #near = new Uint8Array(1 << CACHE_BITS);
  readonly #far = new Uint8Array(1 << CACHE_BITS);
  /** How many of the matrix's pixels take the far entry. */
  readonly #share = new Uint8Array(1 << CACHE_BITS);

  constructor(private readonly palette: Palette) {}

  /** Call it when the palette has changed. */
  reset(): void {
    this.#colors.fill(-1);
  }

  indexAt(color: number, x: number, y: number): number {
    const slot = Math.imul(color, 0x9e3779b1) >>> (32 - CACHE_BITS);
    if (this.#colors[slot] !== color) this.#mix(color, slot);
    return THRESHOLDS[((y & 7) << 3) | (x & 7)] < this.#share[slot] ? this.#far[slot] : this.#near[slot];
  }

  #mix(color: number, slot: number): void {
    const { palette } = this;
    const near = palette.nearest(color);
    const far = palette.nearest(mirrored(palette.colors[near], color), near);
    const span = distance(palette.colors[near], palette.colors[far]);
    // The colour's projection on the line between the two, by the law of cosines.
    const along = distance(color, palette.colors[near]) + span - distance(color, palette.colors[far]);
    this.#colors[slot] = color;
    this.#near[slot] = near;
    this.#far[slot] = far;
    this.#share[slot] = along > 0 ? Math.round((LEVELS * along) / (2 * span)) : 0;
  }
}
