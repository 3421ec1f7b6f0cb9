// Writes panoramas as rgb9e5ufloat: three mantissas of nine bits, and one exponent of five.
import type { EnvironmentTexels, Panorama } from '../api.js';

export const LARGEST_TEXEL = 65_408;

/** What a value is multiplied by to give its mantissa, for each exponent. */
const FACTORS = Float64Array.from({ length: 32 }, (_, exponent) => 2 ** (24 - exponent));

const float = new Float32Array(1);
const bits = new Int32Array(float.buffer);

const clamped = (value: number): number => (value > 0 ? Math.min(value, LARGEST_TEXEL) : 0);

function packRow(row: Float32Array, gain: number, texels: Uint32Array, start: number): void {
  for (let from = 0, to = start; from < row.length; from += 3, to++) {
    const r = clamped(row[from] * gain);
    const g = clamped(row[from + 1] * gain);
    const b = clamped(row[from + 2] * gain);
    float[0] = Math.max(r, g, b);
    // Rounding to nine bits may carry into the exponent.
    const exponent = Math.max(((bits[0] + (1 << 14)) >> 23) - 111, 0);
    const factor = FACTORS[exponent];
    texels[to] =
      (r * factor + 0.5) | ((g * factor + 0.5) << 9) | ((b * factor + 0.5) << 18) | (exponent << 27);
  }
}

/** Writes the panorama times `gain`, in a border of one texel whose corner is at `left` and `top`. */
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
