import { setImmediate } from 'node:timers/promises';
import { createCanvas } from 'renderpipe/gpu';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { clear, device, readRows, refusalOf } from './device.js';

function configured(more, width = 2, height = 1) {
  const canvas = createCanvas(width, height);
  const context = canvas.getContext('webgpu');
  context.configure({ device, format: 'bgra8unorm', ...more });
  return { canvas, context };
}

const firstPixel = async (canvas) => [...(await canvas.readPixels()).data.subarray(0, 4)];

test.each(['bgra8unorm', 'rgba8unorm', 'rgba16float'])(
  'a canvas in %s is read as straight RGBA',
  async (format) => {
    const pixels = [];
    for (const alphaMode of ['opaque', 'premultiplied']) {
      const { canvas, context } = configured({ format, alphaMode });
      clear(context.getCurrentTexture(), [0.4, 0.2, 0, 0.4]);
      pixels.push(await firstPixel(canvas));
    }
    expect(pixels[0]).toEqual([102, 51, 0, 255]);
    expect(pixels[1]).toEqual([255, expect.toBeOneOf([127, 128]), 0, 102]);
  },
);

test('a view in sRGB encodes what is drawn', async () => {
  const { canvas, context } = configured({ viewFormats: ['bgra8unorm-srgb'] });
  clear(context.getCurrentTexture().createView({ format: 'bgra8unorm-srgb' }), [0.216, 0, 1, 1]);
  expect(await firstPixel(canvas)).toEqual([128, 0, 255, 255]);
});

test('a frame has one texture, which then expires; the picture stays, and the next frame starts as zeros', async () => {
  const { canvas, context } = configured({ alphaMode: 'premultiplied' });
  const first = context.getCurrentTexture();
  clear(first, [1, 0, 0, 1]);
  await undefined;
  expect(context.getCurrentTexture()).toBe(first);
  await setImmediate();
  expect(await refusalOf(() => clear(first, [0, 1, 0, 1]))).toMatch(/"Canvas", which has been destroyed/);
  expect(await firstPixel(canvas)).toEqual([255, 0, 0, 255]);
  const second = context.getCurrentTexture();
  expect(second).not.toBe(first);
  clear(second, undefined, 'load');
  expect(await firstPixel(canvas)).toEqual([0, 0, 0, 0]);
});

test('each read has the frame that was drawn before it, though later ones follow at once', async () => {
  const { canvas, context } = configured();
  const reads = [0, 1, 2, 3].map((frame) => {
    canvas.width = frame + 1;
    clear(context.getCurrentTexture(), [frame / 255, 0, 0, 1]);
    return canvas.readPixels();
  });
  expect((await Promise.all(reads)).map(({ width, data }) => [width, data[0]])).toEqual([
    [1, 0],
    [2, 1],
    [3, 2],
    [4, 3],
  ]);
});

test("a canvas's texture has only the usage that was configured", async () => {
  const copy = ({ context }) => refusalOf(() => void readRows(context.getCurrentTexture()));
  expect(await copy(configured())).toMatch(/COPY_SRC/);
  expect(await copy(configured({ usage: GPUTextureUsage.COPY_SRC }))).toBeNull();
});

test('a resize, or a new configuration, leaves it blank', async () => {
  const { canvas, context } = configured();
  for (const change of [
    () => Object.assign(canvas, { height: 2 }),
    () => context.configure(context.getConfiguration()),
  ]) {
    clear(context.getCurrentTexture(), [1, 1, 1, 1]);
    change();
    expect(await canvas.readPixels()).toMatchObject({ height: 2, data: { 0: 0, 3: 255, length: 16 } });
  }
});

test.each([
  [undefined, 'png'],
  ['image/jpeg', 'jpeg'],
  ['image/webp', 'webp'],
  ['image/bmp', 'png'],
])('convertToBlob for %s gives %s', async (type, format) => {
  const { canvas, context } = configured({}, 8, 4);
  clear(context.getCurrentTexture(), [0.4, 0.4, 0.4, 1]);
  const blob = await canvas.convertToBlob({ type, quality: 1 });
  const image = sharp(await blob.arrayBuffer());
  expect([blob.type, await image.metadata()]).toMatchObject([
    `image/${format}`,
    { format, width: 8, height: 4 },
  ]);
  expect((await image.raw().toBuffer())[0]).toBeCloseTo(102, -0.5);
});

test('what a canvas cannot do is a clear error', async () => {
  const { canvas, context } = configured({ toneMapping: { mode: 'extended' } });
  expect(context.getConfiguration().toneMapping).toEqual({ mode: 'standard' });
  expect(canvas.getContext('2d')).toBeNull();
  expect(() => configured({ format: 'r8unorm' })).toThrow(/format cannot be "r8unorm"/);
  expect(() => configured({ colorSpace: 'display-p3' })).toThrow(/colorSpace cannot be "display-p3"/);
  expect(() => createCanvas(640)).toThrow(/the height/);
  expect(() => createCanvas({ width: 1, height: 1 })).toThrow(/a window from openWindow/);
  canvas.width = 0;
  expect(await refusalOf(() => context.getCurrentTexture())).toMatch(/width cannot be 0/);
  await expect(canvas.readPixels()).rejects.toMatchObject({ name: 'InvalidStateError' });
  context.unconfigure();
  expect(() => context.getCurrentTexture()).toThrow(/not configured/);
});
