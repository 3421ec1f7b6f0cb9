import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { savePicture } from 'renderpipe/studio';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { folderWith } from '../gltf/fixtures.js';

const filled = (width, height, rgba = [200, 100, 50, 255]) => ({
  width,
  height,
  pixels: Uint8Array.from({ length: 4 * width * height }, (_, at) => rgba[at % 4]),
});

test('a PNG keeps every byte, also from a view into shared memory, and replaces an older file', async () => {
  const path = join(folderWith({ 'a.png': 'older' }), 'a.png');
  const pixels = new Uint8Array(new SharedArrayBuffer(64), 8, 24);
  pixels.set(Array.from(pixels, (_, at) => 10 * at + 1));
  await savePicture(path, { width: 3, height: 2, pixels });
  const { width, height, data } = PNG.sync.read(readFileSync(path));
  expect({ width, height, data: [...data] }).toEqual({ width: 3, height: 2, data: [...pixels] });
});

test.each([
  ['a.jpg', 'jpeg'],
  ['a.JPEG', 'jpeg'],
  ['a.webp', 'webp'],
])('the name %s gives a %s', async (name, format) => {
  const path = join(folderWith(), name);
  await savePicture(path, filled(16, 8));
  const image = sharp(readFileSync(path));
  expect(await image.metadata()).toMatchObject({ format, width: 16, height: 8 });
  const [red, green, blue] = await image.raw().toBuffer();
  expect(Math.hypot(red - 200, green - 100, blue - 50)).toBeLessThan(5);
});

test.each([
  ['an unknown extension', 'a.tga', filled(1, 1), 'a.tga". End the name in .png, .jpg or .webp'],
  [
    'too few bytes',
    'a.png',
    { ...filled(2, 2), height: 3 },
    '16 bytes, but 2x3 pixels of 8-bit RGBA take 24',
  ],
  [
    'too many bytes',
    'a.png',
    { ...filled(2, 2), height: 1 },
    '16 bytes, but 2x1 pixels of 8-bit RGBA take 8',
  ],
  ['a size that is not whole', 'a.png', { ...filled(1, 1), width: 0.5, height: 2 }, 'whole numbers'],
  ['an empty picture', 'a.png', filled(0, 0), 'whole numbers above 0'],
  ['a readback that was not awaited', 'a.png', Promise.resolve(filled(1, 1)), 'Await a readback'],
  ['no picture', 'a.png', undefined, 'needs { width, height, pixels }'],
  ['a WebP that is too wide', 'a.webp', filled(16_384, 1), 'over 16383 pixels'],
  ['a JPEG that is too high', 'a.jpg', filled(1, 65_501), 'over 65500 pixels'],
])('%s is refused, and nothing is written', async (_, name, picture, advice) => {
  const folder = folderWith();
  await expect(savePicture(join(folder, name), picture)).rejects.toMatchObject({
    code: 'RP_BAD_ARGUMENT',
    message: expect.stringContaining(advice),
  });
  expect(readdirSync(folder)).toEqual([]);
});

test('arguments in the wrong order are refused', async () => {
  await expect(savePicture(filled(1, 1), 'a.png')).rejects.toThrow("takes the file's path first");
});

test('a file that cannot be written is named, with the cause', async () => {
  const folder = folderWith();
  mkdirSync(join(folder, 'folder.png'));
  const causes = {
    'missing/a.png': 'its folder does not exist',
    'folder.png': 'illegal operation on a directory',
  };
  for (const [name, cause] of Object.entries(causes)) {
    await expect(savePicture(join(folder, name), filled(1, 1))).rejects.toMatchObject({
      code: 'RP_FILE_UNWRITABLE',
      message: expect.stringContaining(`${name}" cannot be written: ${cause}`),
    });
  }
});
