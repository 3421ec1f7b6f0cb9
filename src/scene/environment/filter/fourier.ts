// A panorama's rows as Fourier series in longitude, and back.
import type { Panorama } from '../api.js';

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

/** A fast Fourier transform of one size, which is a power of two. */
class Fft {
  readonly real: Float64Array;
  readonly imaginary: Float64Array;
  /** Where each input goes: at its index with the bits reversed. */
  readonly slots: Uint16Array;
  /** Of a whole turn, in steps of half a texel. */
  readonly cosines: Float64Array;
  readonly sines: Float64Array;

  constructor(size: number) {
    this.real = new Float64Array(size);
    this.imaginary = new Float64Array(size);
    this.slots = new Uint16Array(size);
    for (let i = 1; i < size; i++) this.slots[i] = (this.slots[i >> 1] + (i & 1) * size) >> 1;
    this.cosines = Float64Array.from({ length: 2 * size }, (_, i) => Math.cos((Math.PI * i) / size));
    this.sines = Float64Array.from({ length: 2 * size }, (_, i) => Math.sin((Math.PI * i) / size));
  }

  /** In place, with e^(sign i ...) as the kernel. */
  run(sign: 1 | -1): void {
    const { real, imaginary, cosines, sines } = this;
    const size = real.length;
    for (let half = 1, step = size; half < size; half *= 2, step >>= 1) {
      for (let k = 0; k < half; k++) {
        const cosine = cosines[k * step];
        const sine = sign * sines[k * step];
        for (let a = k; a < size; a += 2 * half) {
          const b = a + half;
          const re = real[b] * cosine - imaginary[b] * sine;
          const im = real[b] * sine + imaginary[b] * cosine;
          real[b] = real[a] - re;
          imaginary[b] = imaginary[a] - im;
          real[a] += re;
          imaginary[a] += im;
        }
      }
    }
  }
}

// Both ways, one complex transform carries two rows, as its real and imaginary parts.

export function toSeries({ width, height, pixels }: Panorama): RowSeries {
  const series = emptySeries(height, width / 2);
  const { orders, terms } = series;
  const fft = new Fft(width);
  const { real, imaginary, slots, cosines, sines } = fft;
  const transformPair = (y: number, color: number): void => {
    for (let x = 0, at = 3 * y * width + color; x < width; x++, at += 3) {
      real[slots[x]] = pixels[at];
      imaginary[slots[x]] = pixels[at + 3 * width];
    }
    fft.run(-1);
    for (let m = 0, at = y * orders * TERM + 2 * color; m < orders; m++, at += TERM) {
      const opposite = -m & (width - 1);
      // The first texel's centre is half a texel from longitude 0.
      const cosine = cosines[m] / (2 * width);
      const sine = sines[m] / (2 * width);
      const upperRe = real[m] + real[opposite];
      const upperIm = imaginary[m] - imaginary[opposite];
      const lowerRe = imaginary[m] + imaginary[opposite];
      const lowerIm = real[opposite] - real[m];
      terms[at] = upperRe * cosine + upperIm * sine;
      terms[at + 1] = upperIm * cosine - upperRe * sine;
      terms[at + orders * TERM] = lowerRe * cosine + lowerIm * sine;
      terms[at + orders * TERM + 1] = lowerIm * cosine - lowerRe * sine;
    }
  };
  for (let y = 0; y < height; y += 2) for (let color = 0; color < 3; color++) transformPair(y, color);
  return series;
}

/** Evaluates the series at the texels of a panorama that is twice as wide as high. It may have as many orders as that. */
export function fromSeries({ height, orders, terms }: RowSeries): Panorama {
  const width = 2 * height;
  const pixels = new Float32Array(3 * width * height);
  const fft = new Fft(width);
  const { real, imaginary, slots, cosines, sines } = fft;
  const transformPair = (y: number, color: number): void => {
    real.fill(0);
    imaginary.fill(0);
    for (let m = 0, at = y * orders * TERM + 2 * color; m < orders; m++, at += TERM) {
      const below = at + orders * TERM;
      const upperRe = terms[at] * cosines[m] - terms[at + 1] * sines[m];
      const upperIm = terms[at] * sines[m] + terms[at + 1] * cosines[m];
      const lowerRe = terms[below] * cosines[m] - terms[below + 1] * sines[m];
      const lowerIm = terms[below] * sines[m] + terms[below + 1] * cosines[m];
      real[slots[m]] += upperRe - lowerIm;
      imaginary[slots[m]] += upperIm + lowerRe;
      if (m === 0) continue;
      real[slots[width - m]] += upperRe + lowerIm;
      imaginary[slots[width - m]] += lowerRe - upperIm;
    }
    fft.run(1);
    for (let x = 0, at = 3 * y * width + color; x < width; x++, at += 3) {
      pixels[at] = real[x];
      pixels[at + 3 * width] = imaginary[x];
    }
  };
  for (let y = 0; y < height; y += 2) for (let color = 0; color < 3; color++) transformPair(y, color);
  return { width, height, pixels };
}
