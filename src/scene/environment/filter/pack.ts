// Writes panoramas as rgb9e5ufloat: three mantissas of nine bits, and one exponent of five.
import type { EnvironmentTexels, Panorama } from '../api.js';

export const LARGEST_TEXEL = 65_408;

/** What a value is multiplied by to give its mantissa, for each exponent. */
const FACTORS = Float64Array.from({ length: 32 }, (_, exponent) => 2 ** (24 - exponent));

const mantissaOf = (value: number): number => (value > 0 ? Math.min((value + 0.5) | 0, 511) : 0);

function packRow(row: Float32Array, gain: number, texels: Uint32Array, start: number): void {
  const bits = new Int32Array(row.buffer, row.byteOffset, row.length);
  const bias = Math.round(Math.log2(gain)) - 111;
  for (let from = 0, to = start; from < row.length; from += 3, to++) {
    // Positive floats are in the order of their bits. Rounding to nine bits may carry into the exponent.
    const largest = Math.max(bits[from], bits[from + 1], bits[from + 2], 0) + (1 << 14);
    const exponent = Math.min(Math.max((largest >> 23) + bias, 0), 31);
    const factor = FACTORS[exponent] * gain;
    const r = mantissaOf(row[from] * factor);
    const g = mantissaOf(row[from + 1] * factor);
    const b = mantissaOf(row[from + 2] * factor);
    texels[to] = r | (g << 9) | (b << 18) | (exponent << 27);
  }
}

/** Writes the panorama times `gain`, a power of two, in a border of one texel whose corner is at `left` and `top`. */
export function packTile(
  { width, height, pixels }: Panorama,
  gain: number,
  { texels, width: pitch }: EnvironmentTexels,
  left: number,
  top: number,
): void {
  const startOf = (y: number): number => (top + 1 + y) * pitch + left + 1;
  for (let y = 0; y < height; y++)
    packRow(pixels.subarray(3 * y * width, 3 * (y + 1) * width), gain, texels, startOf(y));
  // Past a pole lies the same row, half a turn around.
  for (let x = 0; x < width; x++) {
    const opposite = (x + (width >> 1)) % width;
    texels[startOf(-1) + x] = texels[startOf(0) + opposite];
    texels[startOf(height) + x] = texels[startOf(height - 1) + opposite];
  }
  for (let y = -1; y <= height; y++) {
    texels[startOf(y) - 1] = texels[startOf(y) + width - 1];
    texels[startOf(y) + width] = texels[startOf(y)];
  }
}
