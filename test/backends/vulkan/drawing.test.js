import { flush } from 'renderpipe';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { compileWgsl } from '../../../dist/backends/vulkan/wgsl.js';
import { testConformance } from './conformance.js';
import { COVER, paint } from './kit.js';
import { run, startVulkan } from './running.js';

let runtime;
const errors = [];

beforeAll(async () => {
  runtime = await startVulkan({}, { onError: (error) => errors.push(error) });
});

afterAll(async () => {
  expect(await runtime.close()).toMatchObject({ leaks: [] });
  expect(errors).toEqual([]);
});

testConformance();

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
