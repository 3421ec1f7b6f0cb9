import { flush } from 'renderpipe';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { compileWgsl } from '../../dist/backends/vulkan/wgsl.js';
import { COVER, paint } from './kit.js';
import { picture, run, startVulkan } from './running.js';

let runtime;
const errors = [];

beforeAll(async () => {
  runtime = await startVulkan({}, { onError: (error) => errors.push(error) });
});

afterAll(async () => {
  expect(await runtime.close()).toMatchObject({ leaks: [] });
  expect(errors).toEqual([]);
});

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

test('an upload larger than a staging chunk arrives whole, and its memory is zero for the next buffer', async () => {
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

describe('a resource that cannot be made is reported by name, and later work goes on', () => {
  async function errorFrom(program, options) {
    expect(await run(program, options, Uint32Array)).toEqual([1]);
    await flush();
    return errors.splice(0)[0]?.message;
  }

  const vertex = (declaration, parameter, position) =>
    `${declaration} @vertex fn vertex(${parameter}) -> @builtin(position) vec4f { return ${position}; } ${paint(1)}`;
  const bound = (place, variable) => `@group(${place[0]}) @binding(${place[1]}) var${variable};`;

  test.each([
    ['a syntax error', 'fn {', /"test shader" does not compile:\n.*expected identifier/],
    [
      'a missing entry point',
      COVER,
      /"test pipeline".*fragment entry point "fragment".*"test shader" has none/,
    ],
    [
      'a missing binding',
      vertex(bound([0, 1], '<uniform> v: vec4f'), '', 'v'),
      /@binding\(1\), which the layout lacks/,
    ],
    [
      'a missing group',
      vertex(bound([2, 0], '<uniform> v: vec4f'), '', 'v'),
      /@group\(2\).*which the layout lacks/,
    ],
    [
      'a binding used only in a callee',
      vertex(`${bound([0, 3], '<uniform> v: vec4f')} fn get() -> vec4f { return v; }`, '', 'get()'),
      /@binding\(3\)/,
    ],
    [
      'a binding of another kind',
      vertex(bound([0, 0], ' v: texture_2d<f32>'), '', 'textureLoad(v, vec2(0), 0)'),
      /2d texture of float.*has a uniform buffer/,
    ],
    [
      'an invisible binding',
      bound([0, 0], '<uniform> v: vec4f') + COVER + paint('v'),
      /Add ShaderStage.FRAGMENT/,
    ],
    ['a missing attribute', vertex('', '@location(3) v: vec4f', 'v'), /reads float at @location\(3\)/],
    [
      'an input that nothing writes',
      `${COVER} @fragment fn fragment(@location(1) v: vec4f) -> @location(0) vec4f { return v; }`,
      /the vertex stage does not write/,
    ],
    [
      'an output of the wrong kind',
      `${COVER} @fragment fn fragment() -> @location(0) vec4u { return vec4u(); }`,
      /must write float.*rgba8unorm/,
    ],
  ])('%s', async (_, wgsl, problem) => {
    const message = await errorFrom('tryPipeline', { wgsl });
    expect(message).toMatch(/^RP_BAD_SHADER/);
    expect(message).toMatch(problem);
  });

  test('but a binding that the entry point never uses is no fault', async () => {
    const wgsl = bound([3, 9], '<uniform> unused: vec4f') + COVER + paint(1);
    expect(await errorFrom('tryPipeline', { wgsl })).toBeUndefined();
  });

  test('writing to a read-only buffer', async () => {
    const wgsl = `${bound([0, 0], '<storage, read_write> v: u32')} @compute @workgroup_size(1) fn main() { v = 1; }`;
    expect(await errorFrom('tryKernel', { wgsl, type: 'read-only-storage' })).toMatch(
      /^RP_BAD_SHADER.*may write it/,
    );
  });

  test('a workgroup that is too large', async () => {
    const wgsl = '@compute @workgroup_size(128, 128) fn main() {}';
    expect(await errorFrom('tryKernel', { wgsl, type: 'storage' })).toMatch(/^RP_UNSUPPORTED.*128x128x1/);
  });

  test('SPIR-V that is cut off', async () => {
    const whole = [...compileWgsl(COVER, 'whole')];
    const create = (spirv) =>
      errorFrom('tryCreate', { call: 'createShader', descriptor: { label: 'cut' }, spirv });
    expect(await create(whole)).toBeUndefined();
    expect(await create(whole.slice(0, -3))).toMatch(/^RP_BAD_SHADER.*"cut".*cut off/);
  });

  test('a texture larger than all memory', async () => {
    const descriptor = { label: 'vast', size: [8192, 8192, 256], format: 'rgba32float', usage: 4 };
    expect(await errorFrom('tryCreate', { call: 'createTexture', descriptor })).toMatch(
      /^RP_OUT_OF_MEMORY.*"vast"/,
    );
  });
});
