// Mip levels for a software device. Lavapipe rounds halves up when it makes its own, so that each level of a linear
// image is half a step brighter than the last, and a distant normal map leans by a degree or two.

const EVEN_BYTES = 0x00ff00ff;

const isPowerOfTwo = (size: number): boolean => (size & (size - 1)) === 0;

/** Averages two channels at a time, side by side in a word. */
function halve(from: Uint32Array, width: number, height: number): Uint32Array {
  const [right, down] = [Math.min(width - 1, 1), Math.min(height - 1, 1) * width];
  const [columns, rows] = [width >> right, Math.max(height >> 1, 1)];
  const to = new Uint32Array(columns * rows);
  for (let y = 0, out = 0; y < rows; y++) {
    for (let x = 0, at = 2 * y * width; x < columns; x++, at += 2) {
      const [a, b, c, d] = [from[at], from[at + right], from[at + down], from[at + down + right]];
      // Halves go up and down in turn.
      const half = 0x10001 << ((x ^ y) & 1);
      const even = (a & EVEN_BYTES) + (b & EVEN_BYTES) + (c & EVEN_BYTES) + (d & EVEN_BYTES) + half;
      const odd =
        ((a >>> 8) & EVEN_BYTES) +
        ((b >>> 8) & EVEN_BYTES) +
        ((c >>> 8) & EVEN_BYTES) +
        ((d >>> 8) & EVEN_BYTES) +
        half;
      to[out++] = ((even >> 2) & EVEN_BYTES) | (((odd >> 2) & EVEN_BYTES) << 8);
    }
  }
  return to;
}

/** All the levels of a linear RGBA image. One that does not halve evenly is returned alone, for the device to finish. */
export function withMips(pixels: Uint8Array, width: number, height: number): Uint8Array | Uint8Array[] {
  if (!isPowerOfTwo(width) || !isPowerOfTwo(height)) return pixels;
  const { buffer, byteOffset } = pixels.byteOffset % 4 === 0 ? pixels : new Uint8Array(pixels);
  let level: Uint32Array = new Uint32Array(buffer, byteOffset, width * height);
  const levels = [pixels];
  for (let shift = 0; level.length > 1; shift++) {
    level = halve(level, Math.max(width >> shift, 1), Math.max(height >> shift, 1));
    levels.push(new Uint8Array(level.buffer));
  }
  return levels;
}
