// From a panorama to the Fourier series of its rows, and back.
import type { Panorama } from '../api.js';
import { emptySeries, type RowSeries, TERM } from './series.js';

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

  /** In place, with e^(sign i ...) as the kernel. Each pass joins four transforms, after one of two if need be. */
  run(sign: 1 | -1): void {
    const { real, imaginary } = this;
    const size = real.length;
    let part = Math.clz32(size) % 2 ? 1 : 2;
    for (let a = 0; part === 2 && a < size; a += 2) {
      const re = real[a + 1];
      const im = imaginary[a + 1];
      real[a + 1] = real[a] - re;
      imaginary[a + 1] = imaginary[a] - im;
      real[a] += re;
      imaginary[a] += im;
    }
    for (; part < size; part *= 4) this.joinFour(part, sign);
  }

  private joinFour(part: number, sign: number): void {
    const { real, imaginary, cosines, sines } = this;
    const size = real.length;
    const step = (size / (2 * part)) | 0;
    for (let k = 0; k < part; k++) {
      const cos1 = cosines[k * step];
      const sin1 = sign * sines[k * step];
      const cos2 = cosines[2 * k * step];
      const sin2 = sign * sines[2 * k * step];
      const cos3 = cosines[3 * k * step];
      const sin3 = sign * sines[3 * k * step];
      for (let a = k; a < size; a += 4 * part) {
        // With the bits reversed, the second part holds the inputs that are 2 modulo 4.
        const b = a + part;
        const c = b + part;
        const d = c + part;
        const bRe = real[b] * cos2 - imaginary[b] * sin2;
        const bIm = real[b] * sin2 + imaginary[b] * cos2;
        const cRe = real[c] * cos1 - imaginary[c] * sin1;
        const cIm = real[c] * sin1 + imaginary[c] * cos1;
        const dRe = real[d] * cos3 - imaginary[d] * sin3;
        const dIm = real[d] * sin3 + imaginary[d] * cos3;
        const aRe = real[a];
        const aIm = imaginary[a];
        real[a] = aRe + bRe + (cRe + dRe);
        imaginary[a] = aIm + bIm + (cIm + dIm);
        real[b] = aRe - bRe - sign * (cIm - dIm);
        imaginary[b] = aIm - bIm + sign * (cRe - dRe);
        real[c] = aRe + bRe - (cRe + dRe);
        imaginary[c] = aIm + bIm - (cIm + dIm);
        real[d] = aRe - bRe + sign * (cIm - dIm);
        imaginary[d] = aIm - bIm - sign * (cRe - dRe);
      }
    }
  }
}

// Both ways, one complex transform carries one colour of two rows, as its real and imaginary parts.

function pairToSeries(
  fft: Fft,
  { width, pixels }: Panorama,
  { orders, terms }: RowSeries,
  y: number,
  color: number,
): void {
  const { real, imaginary, slots, cosines, sines } = fft;
  const pitch = orders * TERM;
  const gain = 0.5 / width;
  for (let x = 0, at = 3 * y * width + color; x < width; x++, at += 3) {
    real[slots[x]] = pixels[at];
    imaginary[slots[x]] = pixels[at + 3 * width];
  }
  fft.run(-1);
  for (let m = 0, at = y * pitch + 2 * color; m < orders; m++, at += TERM) {
    const opposite = -m & (width - 1);
    // The first texel's centre is half a texel from longitude 0.
    const cosine = cosines[m] * gain;
    const sine = sines[m] * gain;
    const upperRe = real[m] + real[opposite];
    const upperIm = imaginary[m] - imaginary[opposite];
    const lowerRe = imaginary[m] + imaginary[opposite];
    const lowerIm = real[opposite] - real[m];
    terms[at] = upperRe * cosine + upperIm * sine;
    terms[at + 1] = upperIm * cosine - upperRe * sine;
    terms[at + pitch] = lowerRe * cosine + lowerIm * sine;
    terms[at + pitch + 1] = lowerIm * cosine - lowerRe * sine;
  }
}

function pairFromSeries(
  fft: Fft,
  { orders, terms }: RowSeries,
  { width, pixels }: Panorama,
  y: number,
  color: number,
): void {
  const { real, imaginary, slots, cosines, sines } = fft;
  const pitch = orders * TERM;
  real.fill(0);
  imaginary.fill(0);
  for (let m = 0, at = y * pitch + 2 * color; m < orders; m++, at += TERM) {
    const below = at + pitch;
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
}

/** Keeps the first `orders` of each row, which are at most half of its width. */
export function toSeries(panorama: Panorama, orders: number): RowSeries {
  const { width, height } = panorama;
  const series = emptySeries(height, orders);
  const fft = new Fft(width);
  for (let y = 0; y < height; y += 2)
    for (let color = 0; color < 3; color++) pairToSeries(fft, panorama, series, y, color);
  return series;
}

/** Evaluates the series at the texels of a panorama twice as wide as it is high. It may have an order for each column. */
export function fromSeries(series: RowSeries): Panorama {
  const { height } = series;
  const panorama = { width: 2 * height, height, pixels: new Float32Array(6 * height * height) };
  const fft = new Fft(panorama.width);
  for (let y = 0; y < height; y += 2)
    for (let color = 0; color < 3; color++) pairFromSeries(fft, series, panorama, y, color);
  return panorama;
}
