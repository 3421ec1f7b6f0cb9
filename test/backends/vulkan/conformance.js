// What every back end must draw and compute alike. The caller has a runtime open.
import { flush } from 'renderpipe';
import { describe, expect, test } from 'vitest';
import { picture, run } from './running.js';

export function testConformance() {
  describe("pixels follow WebGPU's conventions", () => {
    test('+Y is up, and the first row is the top', async () => {
      expect(await picture('corner')).toBe('R...');
    });

    test('a counter-clockwise triangle faces front', async () => {
      expect(await picture('corner', { primitive: { cullMode: 'back' } })).toBe('R...');
      expect(await picture('corner', { primitive: { cullMode: 'front' } })).toBe('....');
      expect(await picture('corner', { primitive: { cullMode: 'back', frontFace: 'cw' } })).toBe('....');
    });

    test('viewports and scissors start at the top left', async () => {
      expect(await picture('rectangles')).toBe('RR...G..G');
    });

    test('depth runs from 0 to 1', async () => {
      expect(await run('depth', { format: 'depth32float', read: true }, Float32Array)).toEqual([0.5]);
    });
  });

  test.each(['depth16unorm', 'depth32float', 'depth24plus', 'depth24plus-stencil8'])(
    'the nearest triangle wins in %s',
    async (format) => {
      expect(await picture('depth', { format })).toBe('G');
    },
  );

  test('the stencil masks a draw that is blended by a constant', async () => {
    expect(await run('stencilAndBlend')).toEqual([51, 102, 153, 204, 0, 0, 0, 0]);
  });

  test('a fragment shader reads uniforms of every shape, in branches and in callees', async () => {
    expect(await run('uniforms', {}, Float32Array)).toEqual([
      ...[4, 5, 6, 0],
      ...[16, 17, 18, 23],
      ...[33, 31, 38, 37],
      ...[103, 102, 101, 100],
    ]);
  });

  test.each([
    [[512, 512], 0, 0],
    [[301, 299], 1, 301 * 299],
    [[301, 299], 2, 301 * 299 + 150 * 149],
  ])('a texture of %j has its first contents in level %i', async (size, mipLevel, first) => {
    const texels = await run('largeLevel', { size, mipLevel }, Uint32Array);
    expect(texels.length).toBe((size[0] >> mipLevel) * (size[1] >> mipLevel));
    expect(texels.findIndex((texel, at) => texel !== first + at)).toBe(-1);
  });

  test('a half-covered pixel resolves to half the colour', async () => {
    expect(await run('multisample')).toEqual([102, 0, 0, 255]);
  });

  test.each([
    ['bgra8unorm', [1, 0.2, 0, 1], Uint8Array, [0, 51, 255, 255]],
    ['rgba8unorm-srgb', [0.216, 0, 1, 0.2], Uint8Array, [128, 0, 255, 51]],
    ['r32sint', [-7, 0, 0, 0], Int32Array, [-7]],
    ['rgba32uint', [4e9, 1, 2, 3], Uint32Array, [4e9, 1, 2, 3]],
    ['rg32float', [-1.5, 300, 0, 0], Float32Array, [-1.5, 300]],
  ])('a pass on %s touches only its own level and layer', async (format, clearValue, Type, texel) => {
    expect(await run('clearLevel', { format, clearValue }, Type)).toEqual([...texel.map(() => 0), ...texel]);
  });

  test('the last generated level is the average of the first', async () => {
    expect(await run('mips')).toEqual([60]);
  });

  test('six layers can be sampled as a cube, and some of them as an array', async () => {
    expect(await run('cube', {}, Float32Array)).toEqual([10, 13, 14, 15]);
  });

  test('a read-only depth attachment can be compared with in the same pass', async () => {
    expect((await run('shadow', { reference: 0.4 }))[0]).toBe(255);
    expect(await run('shadow', { reference: 0.6 })).toEqual([0, 0, 0, 255]);
  });

  test('what one dispatch stores in a texture, the next can load', async () => {
    expect(await run('storageTexture', {}, Float32Array)).toEqual([1, 2, 3, 4]);
  });

  test('copies honour their offsets, origins and layers', async () => {
    expect(await run('copies')).toEqual([9, 9, 9, 9, 0, 0, 0, 0, 0, 0, 1, 2, 7, 0, 3, 4]);
  });

  test('an indirect dispatch feeds indirect draws', async () => {
    expect(await picture('indirect')).toBe('R.R');
  });

  test('timestamps rise across passes, inside a debug group that spans command buffers', async () => {
    const [before, after] = await run('timestamps', {}, BigUint64Array);
    expect(before).toBeGreaterThan(0n);
    expect(after).toBeGreaterThanOrEqual(before);
  });

  test('an upload larger than a staging buffer arrives whole, and its memory is zero for the next buffer', async () => {
    const words = 600_000;
    const uploaded = await run('roundTrip', { words, fill: 5 }, Uint32Array);
    expect([uploaded.length, uploaded.findIndex((value, word) => value !== word + 5)]).toEqual([words, -1]);
    await flush();
    expect(new Set(await run('roundTrip', { words }, Uint32Array))).toEqual(new Set([0]));
  });

  test('a shader that indexes far outside its buffer does no harm', async () => {
    const wgsl = `@group(0) @binding(0) var<storage, read_write> words: array<u32>;
    @compute @workgroup_size(1) fn main() { words[words[0] + 500000000] = words[words[1] + 400000000]; }`;
    expect(await run('tryKernel', { wgsl, type: 'storage' }, Uint32Array)).toEqual([1]);
  });
}
