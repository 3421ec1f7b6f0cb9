import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeMips } from '../../dist/scene/materials/mips.js';
import { encoded } from './studio.js';

const lightOf = (byte) => (byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);

/** The next level of an RGBA image, unrounded: a bilinear sample at the middle of each texel. */
function blit(pixels, width, height, isSrgb) {
  const [columns, rows] = [width >> 1 || 1, height >> 1 || 1];
  return Array.from({ length: 4 * columns * rows }, (_, at) => {
    const [column, row, isLight] = [(at >> 2) % columns, Math.floor(at / 4 / columns), isSrgb && at % 4 < 3];
    const [x, y] = [((column + 0.5) * width) / columns - 0.5, ((row + 0.5) * height) / rows - 0.5];
    let sum = 0;
    for (let texel = 0; texel < width * height; texel++) {
      const weight =
        Math.max(1 - Math.abs((texel % width) - x), 0) *
        Math.max(1 - Math.abs(Math.floor(texel / width) - y), 0);
      const byte = pixels[4 * texel + (at % 4)];
      sum += weight * (isLight ? lightOf(byte) : byte);
    }
    return isLight ? encoded(sum) : sum;
  });
}

const images = fc
  .record({
    width: fc.integer({ min: 1, max: 17 }),
    height: fc.integer({ min: 1, max: 9 }),
    channels: fc.constantFrom(3, 4),
  })
  .chain(({ width, height, channels }) => {
    const length = width * height * channels;
    return fc
      .uint8Array({ minLength: length, maxLength: length })
      .map((pixels) => ({ width, height, pixels }));
  });

test('each mip level is a blit of the one before, whichever levels are asked for and wherever they are made', () => {
  const promise = fc.property(images, fc.boolean(), fc.nat(4), (image, isSrgb, first) => {
    const { width, height, pixels } = image;
    const levels = makeMips(image, isSrgb);
    const channels = pixels.length / (width * height);
    expect(
      [...levels[0]].every(
        (byte, at) => byte === (at % 4 < channels ? pixels[(at >> 2) * channels + (at % 4)] : 255),
      ),
    ).toBe(true);
    expect(levels.at(-1)).toHaveLength(4);
    for (let level = 1; level < levels.length; level++) {
      const exact = blit(levels[level - 1], width >> (level - 1) || 1, height >> (level - 1) || 1, isSrgb);
      expect(Math.max(...exact.map((value, at) => Math.abs(value - levels[level][at])))).toBeLessThan(0.65);
    }
    const some = makeMips({ ...image, pixels: pixels.slice() }, isSrgb, { first, mayOverwrite: true });
    expect(some.join(' ')).toBe(levels.slice(first).join(' '));
  });
  fc.assert(promise, { seed: 1, numRuns: 200 });
});
