// What shaders see: views, samplers, bind groups, layouts, constants, dispatches and storage textures.
import { STORED } from '../harness/flags.js';
import { blockOf, COLOR_FORMATS, scalarOf } from '../harness/formats.js';
import { computePass, depthStencil } from '../harness/kit.js';
import { cases, rowsFor, variants } from '../harness/tables.js';
import { COVER_VERTEX, cover, MIX, probe, sharedPipeline } from './shaders.js';

function probed(t, code, ...resources) {
  const out = t.buffer(1024);
  t.dispatch(code, { buffer: out }, ...resources);
  return t.readBuffer(out);
}

const load = (type, where, scalar = 'f32') =>
  probe(
    `vec4<${scalar}>`,
    [`var image: texture_${type}<${scalar}>`],
    `
    for (var i = 0; i < 2; i++) { out[i] = textureLoad(image, ${where}); }
    out[2] = vec4<${scalar}>(vec4u(textureDimensions(image)${type === '1d' ? '' : '.x'}, textureNumLevels(image), 0, 0));`,
  );
const sample = (type, where) =>
  probe(
    'vec4f',
    [`var image: texture_${type}<f32>`, 'var how: sampler'],
    `
    for (var i = 0; i < 6; i++) {
      var direction = vec3f(0.25);
      direction[i / 2] = f32(i % 2 * 2 - 1);
      out[i] = textureSampleLevel(image, how, ${where}, 0);
    }`,
  );
const LAYERS = { size: [4, 4, 13], mipLevelCount: 3 };
const LOAD_2D = load('2d', 'vec2(i, 1), 0');

const views = variants(
  'view',
  (t, [texture, view, code]) =>
    probed(
      t,
      code,
      t.filledTexture(texture).createView(view),
      ...(code.includes('sampler') ? [t.device.createSampler()] : []),
    ),
  {
    'shows one level of one layer': [
      LAYERS,
      { dimension: '2d', baseArrayLayer: 5, baseMipLevel: 1, mipLevelCount: 1 },
      LOAD_2D,
    ],
    'is an array by default, of the remaining layers and levels': [
      LAYERS,
      { baseArrayLayer: 11, baseMipLevel: 1 },
      load('2d_array', 'vec2(0), textureNumLayers(image) - 1, i'),
    ],
    'shows one layer as an array': [{}, { dimension: '2d-array' }, load('2d_array', 'vec2(i), 0, 0')],
    'shows a cube': [LAYERS, { dimension: 'cube', baseArrayLayer: 2 }, sample('cube', 'direction')],
    'shows an array of cubes': [
      LAYERS,
      { dimension: 'cube-array', baseArrayLayer: 1 },
      sample('cube_array', 'direction, 1'),
    ],
    'shows a volume': [
      { size: [4, 4, 4], dimension: '3d', mipLevelCount: 2 },
      { baseMipLevel: 1 },
      load('3d', 'vec3(i), 0'),
    ],
    'shows one dimension': [{ size: [8], dimension: '1d' }, {}, load('1d', 'i + 3, 0')],
    'decodes as sRGB': [{ viewFormats: ['rgba8unorm-srgb'] }, { format: 'rgba8unorm-srgb' }, LOAD_2D],
    'shows sRGB undecoded': [
      { format: 'bgra8unorm-srgb', viewFormats: ['bgra8unorm'] },
      { format: 'bgra8unorm' },
      LOAD_2D,
    ],
    'drops a usage that its format lacks': [
      { usage: STORED, viewFormats: ['rgba8unorm-srgb'] },
      { format: 'rgba8unorm-srgb', usage: 4 },
      LOAD_2D,
    ],
  },
);

const DECODED = [
  'bc1-rgba-unorm',
  'bc3-rgba-unorm-srgb',
  'bc4-r-snorm',
  'bc5-rg-unorm',
  'bc6h-rgb-float',
  'bc7-rgba-unorm',
  'etc2-rgb8a1unorm',
  'etc2-rgba8unorm',
  'eac-rg11snorm',
  'astc-6x5-unorm',
];
const formats = variants(
  'formats',
  (t, format) =>
    probed(t, load('2d', 'vec2(i, 1), 0', scalarOf(format)), t.filledTexture({ format }).createView()),
  rowsFor(COLOR_FORMATS, (format) => `a shader reads ${format}`),
);

// In a compute shader, SwiftShader gives other texels of a compressed texture in each run.
const TEXELS = `${COVER_VERTEX} @group(0) @binding(0) var image: texture_2d<f32>;
  @fragment fn fs(in: Varyings) -> @location(0) vec4f { return textureLoad(image, vec2u(in.position.xy) * 2, 0); }`;
const decoded = variants(
  'formats',
  (t, format) => {
    const { width, height } = blockOf(format);
    const texture = t.filledTexture({ format, size: [width * 2, height * 2] });
    const target = t.texture({ format: 'rgba32float' });
    const pipeline = sharedPipeline(t, { code: TEXELS, target: { format: target.format } });
    t.render(target, (pass) => {
      pass.setBindGroup(0, t.group(pipeline, texture.createView()));
      cover(pass, pipeline);
    });
    return t.readTexture(target);
  },
  rowsFor(DECODED, (format) => `a shader reads ${format}`),
);

const SAMPLES = probe(
  'vec4f',
  ['var image: texture_2d<f32>', 'var how: sampler'],
  `
  for (var i = 0; i < 32; i++) {
    out[i] = textureSampleLevel(image, how, vec2f(f32(i) * 0.09375 - 1.015625, 1.765625 - f32(i) * 0.15625), f32(i % 8) * 0.3125);
  }`,
);
const LINEAR = { magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' };
const samplers = variants(
  'sampler',
  (t, { format, ...descriptor }) =>
    probed(
      t,
      SAMPLES,
      t.filledTexture({ format, mipLevelCount: 3 }).createView(),
      t.device.createSampler(descriptor),
    ),
  {
    'clamps and takes the nearest texel by default': {},
    'repeats and mirrors': { addressModeU: 'repeat', addressModeV: 'mirror-repeat' },
    'filters when it magnifies': { magFilter: 'linear' },
    'filters when it minifies': { minFilter: 'linear' },
    'filters between levels': { mipmapFilter: 'linear' },
    'clamps the level': { ...LINEAR, lodMinClamp: 0.5, lodMaxClamp: 1.25 },
    'filters 32-bit floats': { ...LINEAR, format: 'rg32float' },
  },
);

const COMPARISONS = [
  'never',
  'less',
  'equal',
  'less-equal',
  'greater',
  'not-equal',
  'greater-equal',
  'always',
];
const cleared = (t, format) => {
  const texture = t.texture({ format });
  const depthStencilAttachment = depthStencil(texture, { depthClearValue: 0.5, stencilClearValue: 77 });
  t.render({ colorAttachments: [], depthStencilAttachment });
  return texture;
};
const ADD = probe(
  'u32',
  ['var<uniform> a: vec4u', 'var<storage> b: array<u32>'],
  'out[0] += a.x + b[1]; out[1] = arrayLength(&b); out[2] = arrayLength(&out);',
);

const dynamic = variants(
  'dynamic offsets',
  (t, offsets) => {
    // The entries are out of order, since offsets go by binding number.
    const types = ['storage', 'uniform', 'read-only-storage'];
    const layout = t.once('dynamic', () =>
      t.groupLayout(
        ...[2, 0, 1].map((binding) => ({
          binding,
          buffer: { type: types[binding], hasDynamicOffset: true },
        })),
      ),
    );
    const pipeline = t.once('dynamic add', () => t.computePipeline(ADD, {}, t.layout(layout)));
    const [out, input] = [t.buffer(1024), t.filled(1280)];
    const group = t.group(
      layout,
      { buffer: out, size: 16 },
      { buffer: input, size: 16 },
      { buffer: input, offset: 256, size: 24 },
    );
    t.compute((pass) => {
      pass.setPipeline(pipeline);
      for (const args of [[[0, 0, 0]], offsets()]) {
        pass.setBindGroup(0, group, ...args);
        args[0].fill?.(0);
        pass.dispatchWorkgroups(1);
      }
    });
    return t.readBuffer(out);
  },
  {
    'come from an array': () => [[256, 512, 768]],
    'come from a Uint32Array': () => [Uint32Array.of(512, 768, 256), 0, 3],
    'come from a part of a Uint32Array': () => [Uint32Array.of(1, 2, 256, 768, 512, 3).subarray(1), 1, 3],
  },
);

const CONSTANTS = `override scale = 2.5; @id(7) override count: u32; override flag = false; override signed: i32 = -1;
  override derived = count * 2; override width = 1u;
  @group(0) @binding(0) var<storage, read_write> out: array<vec4f>;
  @compute @workgroup_size(width) fn main(@builtin(local_invocation_index) i: u32) {
    out[i] = vec4f(scale, f32(derived), f32(flag), f32(signed));
  }`;
const runWith = (t, pipeline, record = (pass) => pass.dispatchWorkgroups(1)) => {
  const buffer = t.filled(512);
  t.compute((pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, t.group(pipeline, { buffer }));
    record(pass);
  });
  return t.readBuffer(buffer);
};
const constants = variants(
  'constants',
  (t, values) => runWith(t, t.computePipeline(CONSTANTS, { constants: values })),
  {
    'keep their defaults': { 7: 3 },
    'are converted to their types': { 7: 4.75, scale: -0.125, flag: 2, signed: -9 },
    'replace a derived value, and set the size of a workgroup': { 7: 1, derived: 99, width: 3 },
  },
);

const IDS = `@group(0) @binding(0) var<storage, read_write> out: array<vec4u>;
  @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) count: vec3u) {
    out[id.x + id.y * 4 + id.z * 12] = vec4u(count, id.x);
  }`;
const indirect = (t, ...counts) => t.filled(Uint32Array.of(9, ...counts));
const dispatches = variants(
  'dispatch',
  (t, record) =>
    runWith(
      t,
      t.once('ids', () => t.computePipeline(IDS)),
      (pass) => record(pass, t),
    ),
  {
    'takes three counts': (pass) => pass.dispatchWorkgroups(2, 3, 2),
    'takes 1 for counts that are left out': (pass) => pass.dispatchWorkgroups(2),
    'of no workgroups does nothing': (pass) => pass.dispatchWorkgroups(2, 0),
    'takes its counts from a buffer': (pass, t) => pass.dispatchWorkgroupsIndirect(indirect(t, 1, 3, 2), 4),
    'does nothing when a buffer asks for more than the limit': (pass, t) =>
      pass.dispatchWorkgroupsIndirect(indirect(t, 65536, 1, 1), 4),
  },
);

const STORAGE_FORMATS = [
  'rgba8unorm',
  'rgba8snorm',
  'rgba8uint',
  'bgra8unorm',
  'rgba16sint',
  'rgba16float',
  'r32float',
  'rg32uint',
  'rgba32float',
];
const storage = variants(
  'storage texture',
  (t, [format, type, where, descriptor, view]) => {
    const texture = t.texture({ format, usage: STORED, ...descriptor });
    const value =
      scalarOf(format) === 'f32' ? 'vec4f(0.25, 0.75, 1, 0.125)' : `vec4<${scalarOf(format)}>(1, 20, 3, 100)`;
    t.dispatch(
      `@group(0) @binding(0) var image: texture_storage_${type}<${format}, write>;
      @compute @workgroup_size(1) fn main() { textureStore(image, ${where}, ${value}); }`,
      texture.createView(view),
    );
    return t.readTexture(texture);
  },
  {
    ...Object.fromEntries(
      STORAGE_FORMATS.map((format) => [`is written as ${format}`, [format, '2d', 'vec2(1, 2)']]),
    ),
    'is written in one dimension': ['r32uint', '1d', '2', { size: [4], dimension: '1d' }],
    'is written in a volume': ['r32uint', '3d', 'vec3(1)', { size: [2, 2, 2], dimension: '3d' }],
    'is written in a level of an array': [
      'r32sint',
      '2d_array',
      'vec2(1), 1',
      LAYERS,
      { baseMipLevel: 1, mipLevelCount: 1, baseArrayLayer: 3 },
    ],
  },
);

const others = cases('binding', {
  'comparison samplers apply each function': async (t) => {
    const code = probe(
      'vec2f',
      ['var image: texture_depth_2d', 'var how: sampler_comparison'],
      'for (var i = 0; i < 3; i++) { out[i] = vec2f(textureSampleCompareLevel(image, how, vec2f(0.5), f32(i + 1) / 4), 1); }',
    );
    const view = cleared(t, 'depth32float').createView();
    for (const compare of COMPARISONS) await probed(t, code, view, t.device.createSampler({ compare }));
  },
  'views of the two aspects show depth and stencil': (t) => {
    const texture = cleared(t, 'depth32float-stencil8');
    const code = probe(
      'f32',
      ['var depth: texture_depth_2d', 'var stencil: texture_2d<u32>'],
      'out[0] = textureLoad(depth, vec2(1), 0); out[1] = f32(textureLoad(stencil, vec2(1), 0).x);',
    );
    return probed(t, code, ...['depth-only', 'stencil-only'].map((aspect) => texture.createView({ aspect })));
  },
  'a texture stands for its default view': (t) => probed(t, LOAD_2D, t.filledTexture({ mipLevelCount: 2 })),
  'a buffer stands for all of itself': (t) => probed(t, ADD, t.filled(16), t.filled(40)),
  'a range without a size takes the rest, in whole elements': (t) =>
    probed(t, ADD, { buffer: t.filled(512), offset: 256 }, { buffer: t.filled(300), offset: 256 }),
  'a shader reads zeros from new resources': (t) =>
    probed(
      t,
      probe(
        'vec4f',
        ['var image: texture_2d<f32>', 'var<uniform> a: vec4f'],
        'out[0] = textureLoad(image, vec2(1), 0) + a + 1;',
      ),
      t.texture().createView(),
      { buffer: t.buffer() },
    ),
  'workgroup memory starts as zeros': (t) =>
    probed(
      t,
      `var<workgroup> sums: array<u32, 8>; ${probe('u32', [], 'for (var i = 0; i < 8; i++) { out[i] = sums[i] + 1; sums[i] = 9; }')}`,
    ),
  'a write outside a binding stays inside its buffer': async (t) => {
    const [out, neighbour] = [t.filled(256), t.filled(256)];
    t.dispatch(probe('u32', [], 'for (var i = 64u; i < 256; i++) { out[i] = 1; }'), { buffer: out });
    await t.readBuffer(neighbour);
  },
  'a group holds 40 bindings': (t) => {
    const each = (count, make) => Array.from({ length: count }, (_, index) => make(index));
    const bindings = [
      ...each(11, (i) => `var<uniform> u${i}: vec4f`),
      ...each(14, (i) => `var t${i}: texture_2d<f32>`),
      ...each(14, (i) => `var s${i}: sampler`),
    ];
    const body = each(
      14,
      (i) => `out[${i}] = textureSampleLevel(t${i}, s${i}, vec2f(1.375), 0); out[${i + 14}] = u${i % 11};`,
    );
    return probed(
      t,
      probe('vec4f', bindings, body.join('\n')),
      ...each(11, () => ({ buffer: t.filled(16) })),
      ...each(14, () => t.filledTexture().createView()),
      ...each(14, (i) => t.device.createSampler({ addressModeU: i % 2 ? 'repeat' : 'clamp-to-edge' })),
    );
  },
  'null and empty groups need no bind group, and binding numbers may be sparse': async (t) => {
    const code = MIX.replace('@group(0) @binding(0)', '@group(2) @binding(999)');
    const layout = t.groupLayout({ binding: 999, buffer: { type: 'storage' } });
    const buffer = t.filled(16);
    for (const pipelineLayout of [t.layout(null, t.groupLayout(), layout), 'auto']) {
      const pipeline = t.computePipeline(code, {}, pipelineLayout);
      const entries = [{ binding: 999, resource: { buffer } }];
      t.compute((pass) => {
        pass.setBindGroup(2, t.device.createBindGroup({ layout: pipeline.getBindGroupLayout(2), entries }));
        pass.setBindGroup(0, null);
        pass.setPipeline(pipeline);
        pass.dispatchWorkgroups(1);
      });
    }
    await t.readBuffer(buffer);
  },
  'a group stays bound across pipelines whose other groups differ': (t) => {
    const layout = () => t.groupLayout({ buffer: { type: 'storage' } });
    const [buffer, uniform] = [t.filled(16), t.groupLayout({ buffer: {} })];
    const code = MIX.replace('@group(0)', '@group(1)');
    t.compute((pass) => {
      pass.setBindGroup(1, t.group(layout(), { buffer }));
      pass.setBindGroup(0, t.group(uniform, { buffer: t.buffer() }));
      for (const first of [uniform, null]) {
        pass.setPipeline(t.computePipeline(code, {}, t.layout(first, layout())));
        pass.dispatchWorkgroups(1);
      }
    });
    return t.readBuffer(buffer);
  },
  'each dispatch sees the one before, also as its indirect counts': (t) => {
    const [mix, ids] = [t.computePipeline(MIX), t.once('ids', () => t.computePipeline(IDS))];
    const [counts, out] = [t.buffer(16), t.buffer(512)];
    t.submit((encoder) => {
      computePass(encoder, (pass) => {
        pass.setPipeline(mix);
        pass.setBindGroup(0, t.group(mix, { buffer: counts }));
        pass.dispatchWorkgroups(1);
        pass.setPipeline(ids);
        pass.setBindGroup(0, t.group(ids, { buffer: out }));
        pass.dispatchWorkgroupsIndirect(counts, 0);
        pass.setPipeline(mix);
        pass.setBindGroup(0, t.group(mix, { buffer: out }));
        for (let round = 0; round < 3; round++) pass.dispatchWorkgroups(1);
      });
    });
    return t.readBuffer(out);
  },
  'one level of a texture is read while another is read and written': (t) => {
    const texture = t.filledTexture({ format: 'r32uint', usage: STORED, mipLevelCount: 3 });
    const code = `@group(0) @binding(0) var above: texture_2d<u32>;
      @group(0) @binding(1) var below: texture_storage_2d<r32uint, read_write>;
      @compute @workgroup_size(1) fn main() { textureStore(below, vec2(0), textureLoad(below, vec2(0)) + textureLoad(above, vec2(0), 0)); }`;
    const level = (baseMipLevel) => texture.createView({ baseMipLevel, mipLevelCount: 1 });
    for (const above of [0, 1]) t.dispatch(code, level(above), level(above + 1));
    return t.readTexture(texture);
  },
  'an asynchronous compute pipeline runs the entry point that it names': async (t) => {
    const module = t.module(`${MIX} @compute @workgroup_size(1) fn other() { words[1] = 5; }`);
    await runWith(
      t,
      await t.device.createComputePipelineAsync({ layout: 'auto', compute: { module, entryPoint: 'other' } }),
    );
  },
});

export default [views, formats, decoded, samplers, dynamic, constants, dispatches, storage, others];
