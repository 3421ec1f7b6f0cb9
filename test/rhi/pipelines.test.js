import { device, flush, ShaderStage } from 'renderpipe';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { describe as descriptionOf } from '../../dist/rhi/driver/index.js';
import { bindingsOf } from '../../dist/rhi/wgsl/bindings.js';
import { ModuleScope } from '../../dist/rhi/wgsl/module-scope.js';
import { SIZED_TYPES, usingType } from '../backends/pipelines/sized-types.js';
import { beginPass, make } from './support/fixtures.js';
import { closeQuietly, gpuDone, logged, startNull, thrownBy } from './support/harness.js';

const { VERTEX, FRAGMENT, COMPUTE } = ShaderStage;
const errors = [];
let runtime;

async function reported() {
  await flush();
  return errors.splice(0);
}

beforeAll(async () => {
  runtime = await startNull({}, { onError: (error) => errors.push(error.message) });
});
afterEach(async () => expect(await reported()).toEqual([]));
afterAll(() => closeQuietly(runtime));

const main = (body = '') => `@compute @workgroup_size(1) fn main() { ${body} }`;
const at = (binding, group = 0) => `@group(${group}) @binding(${binding})`;

function kernel(wgsl, { layout = 'auto', spirv, ...stage } = {}) {
  const module = device.createShader({ label: 'code', wgsl, spirv });
  const pipeline = device.createComputePipeline({ label: 'kernel', layout, compute: { module, ...stage } });
  device.release(module);
  return pipeline;
}

function drawing(declarations, inVertex, inFragment) {
  const wgsl = `${declarations} @vertex fn v() { ${inVertex} } @fragment fn f() { ${inFragment} }`;
  const module = device.createShader({ wgsl });
  const fragment = { module, targets: [{ format: 'rgba8unorm' }] };
  return device.createRenderPipeline({ layout: 'auto', vertex: { module }, fragment });
}

const entriesOf = (pipeline, group = 0) => descriptionOf(device.getBindGroupLayout(pipeline, group)).entries;

async function expectFault(pipeline, message) {
  const [error, ...others] = await reported();
  expect(error).toMatch(/^RP_BAD_SHADER: \w+ pipeline "/);
  expect(error).toMatch(message);
  expect([others, device.hasFailed(pipeline)]).toEqual([[], true]);
}

describe('an automatic layout', () => {
  const texture = (sampleType, viewDimension = '2d', multisampled = false) => ({
    texture: { sampleType, viewDimension, multisampled },
  });
  const image = (format, access, viewDimension = '2d') => ({
    storageTexture: { format, access, viewDimension },
  });

  test.each([
    ['<uniform> x: vec2f', { buffer: { type: 'uniform', hasDynamicOffset: false, minBindingSize: 8 } }],
    ['<storage> x: mat2x3h', { buffer: { type: 'read-only-storage', minBindingSize: 16 } }],
    ['<storage, read,> x: u32', { buffer: { type: 'read-only-storage' } }],
    ['<storage, read_write> x: u32', { buffer: { type: 'storage' } }],
    ['<storage> x: array<f32, countOneBits(7)>', { buffer: { minBindingSize: 0 } }],
    ['x: sampler', { sampler: { type: 'filtering' } }],
    ['x: sampler_comparison', { sampler: { type: 'comparison' } }],
    ['x: texture_2d<f32>', texture('unfilterable-float')],
    ['x: texture_2d_array<u32>', texture('uint', '2d-array')],
    ['x: Cube; alias Cube = texture_cube<Int>; alias Int = i32', texture('sint', 'cube')],
    ['x: texture_multisampled_2d<f32>', texture('unfilterable-float', '2d', true)],
    ['x: texture_depth_2d_array', texture('depth', '2d-array')],
    ['x: texture_depth_multisampled_2d', texture('depth', '2d', true)],
    ['x: texture_storage_2d<rgba8unorm, write>', image('rgba8unorm', 'write-only')],
    ['x: texture_storage_2d<r32uint, read_write>', image('r32uint', 'read-write')],
    ['x: texture_storage_2d_array<r32float, read>', image('r32float', 'read-only', '2d-array')],
  ])('describes var %s', (variable, entry) => {
    const pipeline = kernel(`${at(3)} var ${variable}; ${main('_ = x;')}`);
    expect(entriesOf(pipeline)).toMatchObject([{ binding: 3, visibility: COMPUTE, ...entry }]);
  });

  test.each([
    ['texture_1d<u32>', texture('uint', '1d')],
    ['texture_3d<i32>', texture('sint', '3d')],
    ['texture_depth_cube_array', texture('depth', 'cube-array')],
    ['texture_storage_3d<rg32sint, write>', image('rg32sint', 'write-only', '3d')],
  ])('reads %s, whether or not the RHI has it', (type, layout) => {
    const scope = new ModuleScope(`${at(0)} var x: ${type}; ${main('_ = x;')}`);
    expect(bindingsOf(scope, scope.get('main'))).toEqual([{ name: 'x', group: 0, binding: 0, layout }]);
  });

  test.each(SIZED_TYPES)('with %j, gives %s a least size of %i', (declarations, type, bytes) => {
    expect(entriesOf(kernel(usingType(declarations, type)))[0].buffer.minBindingSize).toBe(bytes);
  });

  test('has only what the entry point uses, through any calls', () => {
    const names = [
      'deep',
      'commented',
      'hidden',
      'member',
      'parameter',
      'flat',
      'elsewhere',
      'after',
      'größe',
    ];
    const wgsl = `${names.map((name, binding) => `${at(binding)} var<uniform> ${name}: f32;`).join('\n')}
      struct S { @interpolate(flat) member: f32 }
      fn inner(parameter: f32) -> f32 { return parameter + deep; }
      fn outer() -> f32 { return inner(S().member); }
      fn uncalled() -> f32 { return elsewhere; }
      ${main(`/* /* */ commented */ // commented
        let hidden = outer(); { var after = hidden; } let größe = größe + after;`)}`;
    expect(entriesOf(kernel(wgsl)).map(({ binding }) => names[binding])).toEqual(['deep', 'after', 'größe']);
  });

  test('works out groups and bindings from constants', () => {
    const wgsl = `const BASE = 0x10u; ${at('BASE * 2 + 1,', 'i32(BASE) >> 3')} var s: sampler; ${main('_ = s;')}`;
    const pipeline = kernel(wgsl);
    expect([0, 1, 2].map((group) => entriesOf(pipeline, group).map(({ binding }) => binding))).toEqual([
      [],
      [],
      [33],
    ]);
  });

  test('makes a texture filterable only when it meets a sampler, also through parameters', () => {
    const names = ['direct', 'gathered', 'passed', 'loaded', 'beside', 't'];
    const wgsl = `${names.map((name, binding) => `${at(binding)} var ${name}: texture_2d<f32>;`).join('\n')}
      ${at(0, 1)} var s: sampler;
      fn inner(t: texture_2d<f32>) { _ = textureSampleLevel((t), s, vec2f(), 0); }
      fn outer(a: array<f32, 2>, b: bool, u: texture_2d<f32>, v: texture_2d<f32>) { inner(v); _ = textureDimensions(u); }
      ${main(`let texture_count = 1;
        _ = textureSampleLevel(direct, s, textureLoad(loaded, vec2(0), 0).xy, 0);
        _ = textureGather(1, gathered, s, vec2f());
        outer(array<f32, 2>(1, 2), texture_count < 2, beside, passed);
        _ = t;`)}`;
    const filterable = entriesOf(kernel(wgsl)).filter(({ texture }) => texture.sampleType === 'float');
    expect(filterable.map(({ binding }) => names[binding])).toEqual(['direct', 'gathered', 'passed']);
  });

  test('joins what two stages need of one binding', () => {
    const declarations = `${at(0)} var<uniform> large: mat4x4f; ${at(0)} var<uniform> small: f32;
      ${at(1)} var t: texture_2d<f32>; ${at(2)} var s: sampler;`;
    const pipeline = drawing(
      declarations,
      '_ = large; _ = t;',
      '_ = small; _ = textureSample(t, s, vec2f());',
    );
    expect(entriesOf(pipeline)).toMatchObject([
      { visibility: VERTEX | FRAGMENT, buffer: { minBindingSize: 64 } },
      { visibility: VERTEX | FRAGMENT, texture: { sampleType: 'float' } },
      { visibility: FRAGMENT },
    ]);
  });

  const using = (declaration) => () => kernel(`${declaration}; ${main('_ = x;')}`);

  test.each([
    ['a fifth group', using(`${at(0, 4)} var x: sampler`), /"x", @group cannot be 4/],
    ['an external texture', using(`${at(0)} var x: texture_external`), /"texture_external", which no layout/],
    ['an unknown format', using(`${at(0)} var x: texture_storage_2d<rgba9, write>`), /"x", format.*"rgba9"/],
    ['a binding that it cannot work out', using(`${at('countOneBits(3)')} var x: sampler`), /countOneBits/],
    [
      'constants in a circle',
      using(`const a = b; const b = a; ${at('a')} var x: sampler`),
      /depends on itself/,
    ],
    ['aliases in a circle', using(`alias A = B; alias B = A; ${at(0)} var x: A`), /type is missing/],
    [
      'brackets without end',
      using(`${at(`${'('.repeat(50_000)}0${')'.repeat(50_000)}`)} var x: sampler`),
      /too deeply/,
    ],
    ['a binding past the last', using(`${at(1000)} var x: sampler`), /binding cannot be 1000/],
    [
      'a write in the vertex stage',
      () => drawing(`${at(0)} var<storage, read_write> x: u32;`, 'x = 1;', ''),
      /writable in the vertex/,
    ],
    [
      'two kinds at one binding',
      () => drawing(`${at(0)} var a: sampler; ${at(0)} var<uniform> b: u32;`, '_ = a;', '_ = b;'),
      /also used as/,
    ],
  ])('fails its pipeline for %s, and then getBindGroupLayout says why', async (_, create, message) => {
    const pipeline = create();
    expect(thrownBy(() => device.getBindGroupLayout(pipeline, 0))).toMatchObject({
      code: 'RP_BAD_SHADER',
      message: expect.stringMatching(message),
    });
    await expectFault(pipeline, message);
  });

  test('never throws for source that is cut off, or lacks any one character', async () => {
    const wgsl = `const N = vec2(1, 2).y; alias T = texture_2d<f32>; @id(N) override k = 1.5; struct S { @size(8) a: array<u32, N> }
      fn f(@location(0) t: T) { for (var<function> i = 0; i < 1; i++) { _ = textureSample(t, s, vec2(k)); } }
      ${at('N')} var t: T; ${at(0)} var s: sampler; ${at(1)} var<storage> b: S; ${main('f(t); let c = b.a[0];')}`;
    const pipelines = [...wgsl].flatMap((_, index) =>
      [wgsl.slice(0, index), wgsl.slice(0, index) + wgsl.slice(index + 1)].map((cut) =>
        kernel(cut, { constants: { 2: 1 } }),
      ),
    );
    expect(new Set((await reported()).map((message) => message.split(':')[0]))).toEqual(
      new Set(['RP_BAD_SHADER']),
    );
    expect(new Set(pipelines.map(device.hasFailed))).toEqual(new Set([true, false]));
  });

  test('lives as long as its pipeline or a group of it, and takes no release of its own', async () => {
    const pipeline = kernel(`${at(0)} var<uniform> x: f32; ${main('_ = x;')}`);
    const layout = device.getBindGroupLayout(pipeline, 0);
    const group = make.group('group', layout, { buffer: make.buffer('buffer') });
    expect(thrownBy(() => device.release(layout)).code).toBe('RP_STALE_HANDLE');
    const isLiveWithout = async (holder) => {
      device.release(holder);
      // What a resource kept is deleted in the round after its own.
      for (let round = 0; round < 3; round++) await Promise.all([flush(), gpuDone()]);
      return [device.isLive(holder), device.isLive(layout)];
    };
    expect(await isLiveWithout(pipeline)).toEqual([false, true]);
    expect(await isLiveWithout(group)).toEqual([false, false]);
  });
});

describe('a pipeline fails, and says why, for', () => {
  const tuned = `@id(7) override size = 1u; override gain: f32; override twice = gain * 2; override half: f16 = 1;
    alias Int = i32; override named: Int = 0; override inferred = 2 * 3; ${main('_ = twice;')}`;

  test.each([
    [{}, /"code", the override "gain" is used, and has no value/],
    [{ twice: 1 }, /"gain" is used/],
    [{ gain: 1, gian: 1 }, /no override "gian". It has "7", "gain"/],
    [{ gain: 1, size: 2 }, /no override "size"/],
    [{ gain: 1, 7: -1 }, /"size" is of type u32, which cannot hold -1/],
    [{ gain: 1, twice: 1e39 }, /"twice" is of type f32/],
    [{ gain: 1, half: 65_536 }, /"half" is of type f16/],
    [{ gain: 1, named: 2 ** 31 }, /"named" is of type i32/],
    [{ gain: 1, inferred: 2 ** 31 }, /"inferred" is of type i32/],
  ])('the constants %j', (constants, message) =>
    expectFault(kernel(tuned, { layout: [], entryPoint: 'main', constants }), message),
  );

  test('no entry point of the stage', () =>
    expectFault(kernel('@vertex fn main() {}'), /no compute entry point\./));

  test('two entry points, and no name', () =>
    expectFault(kernel(`${main()} @compute fn other() {}`), /"main", "other". Name one/));

  test('a name that is no entry point', () =>
    expectFault(kernel(main(), { entryPoint: 'mian' }), /"mian". It has "main"/));

  test('a minBindingSize that is less than the shader takes', () => {
    const sized = (minBindingSize) =>
      kernel(usingType('', 'vec4f'), {
        layout: [make.layout('sized', { buffer: { type: 'storage', minBindingSize } })],
        entryPoint: 'main',
      });
    for (const enough of [0, 16, 20]) sized(enough);
    return expectFault(sized(12), /"data" takes 16 bytes, but its minBindingSize is 12/);
  });
});

function inPass(record) {
  const list = device.createList();
  device.record(list, (rhi) => {
    const pass = beginPass(rhi, make.texture('target'));
    record(pass);
    pass.end();
  });
}

function drawWithGroupOf(entry) {
  inPass((pass) => {
    pass.setPipeline(make.pipeline('pipeline', [make.layout('own', { buffer: {} })]));
    const buffer = make.buffer('buffer');
    pass.setBindGroup(
      0,
      make.group('twin', make.layout('twin', { buffer: { type: 'uniform' } }), { buffer }),
    );
    pass.draw(3);
    pass.setBindGroup(0, make.group('odd one', make.layout('other', entry), { buffer }));
    pass.draw(3);
  });
}

const spirv = new Uint32Array([0x07230203]);
const BAD = 'RP_BAD_DESCRIPTOR';

test.each([
  ['a misspelt auto', BAD, "or 'auto'", () => kernel(main(), { layout: 'atuo' })],
  ['an empty entry point', BAD, 'entryPoint', () => kernel(main(), { entryPoint: '' })],
  ['constants in a Map', BAD, 'plain object', () => kernel(main(), { constants: new Map([['a', 1]]) })],
  ['a constant that is text', BAD, '"a" cannot be "1"', () => kernel(main(), { constants: { a: '1' } })],
  ['a constant that is not finite', BAD, 'NaN', () => kernel(main(), { constants: { a: Number.NaN } })],
  ['an automatic layout of SPIR-V', 'RP_UNSUPPORTED', 'only SPIR-V', () => kernel(undefined, { spirv })],
  [
    'constants for SPIR-V',
    'RP_UNSUPPORTED',
    'constants',
    () => kernel(undefined, { spirv, layout: [], constants: { a: 1 } }),
  ],
  ['optional as text', BAD, 'optional', () => make.pipeline('pipeline', [], { optional: 'yes' })],
  ['a negative mask', BAD, 'mask', () => make.pipeline('pipeline', [], { multisample: { mask: -1 } })],
  [
    'an unknown stripIndexFormat',
    BAD,
    'uint8',
    () => make.pipeline('pipeline', [], { primitive: { stripIndexFormat: 'uint8' } }),
  ],
  [
    'a negative minBindingSize',
    BAD,
    'minBindingSize',
    () => make.layout('layout', { buffer: { minBindingSize: -4 } }),
  ],
  [
    'less than the minBindingSize',
    'RP_INCOMPATIBLE',
    'at least 64',
    () =>
      make.group('group', make.layout('layout', { buffer: { minBindingSize: 64 } }), {
        buffer: make.buffer('buffer'),
        size: 60,
      }),
  ],
  [
    'the layout of a group past the last',
    'RP_OUT_OF_BOUNDS',
    '0 to 0',
    () => device.getBindGroupLayout(make.pipeline('pipeline', [null]), 1),
  ],
  [
    'the layout of a buffer',
    'RP_WRONG_USAGE',
    '"buffer"',
    () => device.getBindGroupLayout(make.buffer('buffer'), 0),
  ],
  [
    'a group of another visibility',
    'RP_INCOMPATIBLE',
    '"odd one"',
    () => drawWithGroupOf({ buffer: {}, visibility: FRAGMENT }),
  ],
  [
    'a group of another type',
    'RP_INCOMPATIBLE',
    '"odd one"',
    () => drawWithGroupOf({ buffer: { type: 'read-only-storage' } }),
  ],
  [
    'a group of another least size',
    'RP_INCOMPATIBLE',
    '"odd one"',
    () => drawWithGroupOf({ buffer: { minBindingSize: 4 } }),
  ],
  [
    'no buffer in the slot after a null one',
    'RP_UNBOUND',
    'slot 1',
    () =>
      inPass((pass) => {
        pass.setPipeline(
          make.pipeline('pipeline', [], { buffers: [null, { arrayStride: 4, attributes: [] }] }),
        );
        pass.draw(3);
      }),
  ],
  [
    'indices of another format than the strips',
    'RP_INCOMPATIBLE',
    'stripIndexFormat',
    () =>
      inPass((pass) => {
        pass.setIndexBuffer(make.buffer('indices'), 'uint32');
        pass.setPipeline(make.pipeline('lists'));
        pass.drawIndexed(3);
        pass.setPipeline(
          make.pipeline('strips', [], { primitive: { topology: 'line-strip', stripIndexFormat: 'uint16' } }),
        );
        pass.drawIndexed(3);
      }),
  ],
])('%s throws %s', (_, code, words, misuse) => {
  expect(thrownBy(misuse)).toMatchObject({ code, message: expect.stringContaining(words) });
});

test('of two pipelines that fail, only the optional one gets an object, which is destroyed with it', async () => {
  await logged();
  const vertex = { module: device.createShader({ wgsl: '' }) };
  const pipelines = [false, true].map((optional) =>
    make.pipeline(`optional: ${optional}`, [], { vertex, optional }),
  );
  expect(await reported()).toHaveLength(2);
  expect(pipelines.map(device.hasFailed)).toEqual([true, true]);
  pipelines.forEach(device.release);
  for (let round = 0; round < 2; round++) await Promise.all([flush(), gpuDone()]);
  expect(await logged(/render pipeline/)).toEqual([
    'create render pipeline "optional: true"',
    'destroy render pipeline "optional: true"',
  ]);
});

test("a member in an entry point's attribute is not the variable or override of the same name", () => {
  const pipeline = kernel(`const size = vec2(1, 1); ${at(0)} var<storage> used: f32;
    ${at(1)} var<storage> x: f32; override y: f32;
    @compute @workgroup_size(size.x, size.y) fn main() { _ = used; }`);
  expect(entriesOf(pipeline).map(({ binding }) => binding)).toEqual([0]);
});

test.each([
  'ptr < 2',
  'ptr <= 2',
  'ptr < 2 && ptr > 0',
  'ptr < vec2<i32>(2).x',
  'array<i32, (2 >> 1)>(1)[0] < ptr',
])('a local may have the name of a type, as in %s', (comparison) => {
  const pipeline = kernel(`${at(0)} var t: texture_2d<f32>; ${at(1)} var s: sampler;
      ${main(`let ptr = 1; _ = textureSampleLevel(t, s, vec2f(), f32(${comparison}));`)}`);
  expect(entriesOf(pipeline)[0].texture.sampleType).toBe('float');
});
