// What is refused when pipelines are made.
import { at, given, rules } from '../harness/tables.js';
import {
  COVER,
  COVER_VERTEX,
  EMPTY_COMPUTE,
  MIX,
  renderDescriptor,
  renderPipeline,
  SHAPES,
  vertexBuffer,
} from './shaders.js';

const kernel = (declarations, body = '', size = 1) =>
  `${declarations} @compute @workgroup_size(${size}) fn main() { ${body} }`;
const sized = (...sizes) => sizes.map((size) => ({ code: kernel('', '', size) }));
const OVERRIDES = kernel(
  'override a: u32; @id(3) override b = 1.0; override c = 1i; override unused: f32;',
  '_ = f32(a) + b + f32(c);',
);
const constants = (...sets) => sets.map((set) => ({ code: OVERRIDES, constants: { a: 1, ...set } }));
const TWO = `${EMPTY_COMPUTE} @compute @workgroup_size(1) fn other() {} ${COVER}`;
const bound = (declaration, use, ...entries) =>
  entries.map((entry) => ({ code: kernel(`@group(0) @binding(0) ${declaration};`, use), groups: [[entry]] }));
const buffer = (type, more) => ({ buffer: { type, ...more } });
const texture = (sampleType, more) => ({ texture: { sampleType, ...more } });
const stored = (access, more) => ({ storageTexture: { access, format: 'r32float', ...more } });
const sampler = (type) => ({ sampler: { type } });
const SAMPLING = kernel(
  '@group(0) @binding(0) var a: texture_2d<f32>; @group(0) @binding(1) var b: sampler;',
  '_ = textureSampleLevel(a, b, vec2f(), 0);',
);
const placed = (group, binding) => ({
  code: kernel(`@group(${group}) @binding(${binding}) var<uniform> a: f32;`, '_ = a;'),
});
const uniforms = (count) => {
  const names = Array.from({ length: count }, (_, index) => index);
  return {
    code: kernel(
      names.map((n) => `@group(0) @binding(${n}) var<uniform> a${n}: f32;`).join(''),
      names.map((n) => `_ = a${n};`).join(''),
    ),
  };
};
const layoutOf = (t, groups) =>
  groups ? t.layout(...groups.map((entries) => entries && t.groupLayout(...entries))) : 'auto';
const computeDescriptor = (t, { code = EMPTY_COMPUTE, groups, ...stage }) => ({
  layout: layoutOf(t, groups),
  compute: { module: t.module(code), ...stage },
});

const ENTRY_POINT = {
  'needs a compute entry point of that name': ['other', 'none', 'vs', ''].map((entryPoint) => ({
    code: TWO,
    entryPoint,
  })),
};
const compute = rules(
  'createComputePipeline',
  'createComputePipeline',
  (t, options) => t.device.createComputePipeline(computeDescriptor(t, options)),
  {
    ...ENTRY_POINT,
    'needs a name unless there is one compute entry point': [
      { code: EMPTY_COMPUTE + COVER },
      { code: TWO },
      { code: COVER },
    ],
    'keeps to the workgroup size on each axis': sized('1, 1, 64', '257', '1, 257', '1, 1, 65'),
    'keeps to the invocations of a workgroup': sized('16, 16', '16, 17'),
    'checks an overridden workgroup size': [256, 257, 0].map((n) => ({
      code: kernel('override n = 1u;', '', 'n'),
      constants: { n },
    })),
    'keeps to the workgroup memory': [1024, 1025].map((count) => ({
      code: kernel(`var<workgroup> a: array<vec4f, ${count}>;`, 'a[0].x = 1;'),
    })),
    'takes only declared constants, by id where they have one': constants(
      { 3: 2, unused: 1 },
      { none: 1 },
      { b: 1 },
      { 4: 1 },
    ),
    'needs the used constants that have no default': [...constants({}), { code: OVERRIDES }],
    'needs constants that fit their types': constants(
      { a: 2 ** 32 - 1, c: -(2 ** 31) },
      { a: -1 },
      { a: 2 ** 32 },
      { c: 2 ** 31 },
      { 3: 1e39 },
    ),
    'needs finite constants': [
      ...constants({}, { a: Number.NaN }),
      at('createComputePipeline throws TypeError'),
    ],
    'needs each used binding in the layout': [
      [[buffer('storage')]],
      [],
      [[]],
      [null, [buffer('storage')]],
      [[{ ...buffer('storage'), binding: 1 }]],
      [[{ ...buffer('storage'), visibility: 2 }]],
    ].map((groups) => ({ code: MIX, groups })),
    'matches a uniform buffer': bound(
      'var<uniform> a: f32',
      '_ = a;',
      buffer('uniform'),
      buffer('read-only-storage'),
      sampler('filtering'),
    ),
    'matches a read-only buffer': bound(
      'var<storage> a: f32',
      '_ = a;',
      buffer('read-only-storage'),
      buffer('uniform'),
    ),
    'matches a written buffer': bound(
      'var<storage, read_write> a: f32',
      'a = 1;',
      buffer('storage'),
      buffer('read-only-storage'),
    ),
    'needs a minBindingSize that holds one element': bound(
      'var<storage> a: array<vec3f>',
      '_ = a[0];',
      ...[16, 12].map((minBindingSize) => buffer('read-only-storage', { minBindingSize })),
    ),
    'matches a float texture': bound(
      'var a: texture_2d<f32>',
      '_ = a;',
      texture('unfilterable-float'),
      texture('uint'),
      texture('float', { viewDimension: '2d-array' }),
      texture('unfilterable-float', { multisampled: true }),
      stored('read-only'),
    ),
    'matches an integer texture': bound(
      'var a: texture_2d<i32>',
      '_ = a;',
      texture('sint'),
      texture('uint'),
      texture('float'),
    ),
    'matches a depth texture': bound(
      'var a: texture_depth_2d',
      '_ = a;',
      texture('depth'),
      texture('unfilterable-float'),
    ),
    'matches a storage texture': bound(
      'var a: texture_storage_2d<r32float, write>',
      '_ = a;',
      stored('write-only'),
      stored('read-only'),
      stored('write-only', { format: 'r32uint' }),
      stored('write-only', { viewDimension: '3d' }),
    ),
    'lets a written texture be read-write, but no read one': [
      ...bound('var a: texture_storage_2d<r32float, write>', '_ = a;', stored('read-write')),
      ...bound('var a: texture_storage_2d<r32float, read>', '_ = a;', stored('read-write')),
    ],
    'matches a sampler': bound('var a: sampler', '_ = a;', sampler('non-filtering'), sampler('comparison')),
    'matches a comparison sampler': bound(
      'var a: sampler_comparison',
      '_ = a;',
      sampler('comparison'),
      sampler('filtering'),
    ),
    'filters no unfilterable texture': ['non-filtering', 'filtering'].map((type) => ({
      code: SAMPLING,
      groups: [[texture('unfilterable-float'), sampler(type)]],
    })),
    'keeps an automatic layout to the limits of numbers': [placed(3, 999), placed(4, 0), placed(0, 1000)],
    'keeps an automatic layout to the limits of a stage': [uniforms(12), uniforms(13)],
  },
);

const attribute = (format, offset, more) => ({
  buffers: [vertexBuffer(format, { arrayStride: 16, ...more }, { offset })],
});
const locations = (...lists) => ({
  buffers: lists.map((list) => ({
    arrayStride: 4,
    attributes: list.map((shaderLocation) => ({ format: 'float32', offset: 0, shaderLocation })),
  })),
});
const upTo = (count) => Array.from({ length: count }, (_, index) => index);
const formats = (...names) => ({
  targets: names.map((format, index) => format && { format, writeMask: index === 0 ? 15 : 0 }),
});
const blend = (color, alpha = {}, format = 'rgba8unorm') => ({ target: { format, blend: { color, alpha } } });
const output = (type, more) => ({
  code: `${COVER_VERTEX} @fragment fn fs() -> ${type} { return ${type.split(' ').at(-1)}(); }`,
  ...more,
});
const depth = (format, more) => ({
  depthStencil: { format, depthWriteEnabled: false, depthCompare: 'always', ...more },
});
const input = (declaration) => ({
  code: `${COVER_VERTEX} @fragment fn fs(${declaration}) -> @location(0) vec4f { return vec4f(); }`,
});
const varyings = (list, more) => ({
  code: `struct Out { @builtin(position) p: vec4f, ${list.map((n) => `@location(${n}) a${n}: f32`)} }
    @vertex fn vs() -> Out { return Out(); } @fragment fn fs() -> @location(0) vec4f { return vec4f(); }`,
  ...more,
});
const strip = (topology) => ({ primitive: { topology, stripIndexFormat: 'uint16' } });
const covering = (more) => ({ multisample: { count: 4, alphaToCoverageEnabled: true }, ...more });
const OUTPUTS = (builtin) =>
  `${COVER_VERTEX} struct Out { @location(0) color: vec4f, ${builtin} } @fragment fn fs() -> Out { return Out(); }`;
const SHARED = (second) => ({
  code: `@group(0) @binding(0) var<uniform> a: vec4f; @group(0) @binding(0) var<${second}> b: vec4f;
    @vertex fn vs() -> @builtin(position) vec4f { return a; } @fragment fn fs() -> @location(0) vec4f { return b; }`,
});
const SAMPLE_COUNT = { 'takes 1 or 4 samples': [4, 0, 2, 8].map((count) => ({ multisample: { count } })) };

const render = rules(
  'createRenderPipeline',
  'createRenderPipeline',
  (t, { groups, ...options }) => renderPipeline(t, { layout: layoutOf(t, groups), ...options }),
  {
    ...SAMPLE_COUNT,
    'needs entry points of the right stages': [
      { vertex: { entryPoint: 'vs' } },
      { vertex: { entryPoint: 'fs' } },
      { fragment: { entryPoint: 'vs' } },
      { code: COVER_VERTEX },
    ],
    'takes only declared constants': [
      { vertex: { constants: {} } },
      { vertex: { constants: { a: 1 } } },
      { fragment: { constants: { a: 1 } } },
    ],
    'keeps to maxVertexBuffers': [
      locations(...upTo(8).map((n) => [n])),
      locations(...upTo(9).map((n) => [n])),
    ],
    'keeps to maxVertexAttributes': [locations(upTo(16)), locations(upTo(17)), locations([16])],
    'needs distinct locations': [locations([0], [1]), locations([0], [0]), locations([1, 1])],
    'needs a stride of whole words within the limit': [2048, 2052, 6].map((arrayStride) =>
      attribute('float32', 0, { arrayStride }),
    ),
    'keeps an attribute inside the stride': [attribute('float32x2', 8), attribute('float32x2', 12)],
    'keeps an attribute without a stride inside the limit': [2044, 2048].map((offset) =>
      attribute('float32', offset, { arrayStride: 0 }),
    ),
    'aligns an attribute': [attribute('uint8x2', 2), attribute('uint8x2', 1), attribute('uint16x4', 2)],
    'needs an attribute of the right type for each input': [
      attribute('unorm8x4', 0),
      attribute('uint32x2', 0),
      {},
      locations([1]),
    ].map((row) => ({ ...row, code: SHAPES })),
    'takes an index format only for strips': ['line-strip', 'line-list', 'triangle-list', 'point-list'].map(
      strip,
    ),
    'needs the feature for unclipped depth': [false, true].map((unclippedDepth) => ({
      primitive: { unclippedDepth },
    })),
    'needs an attachment': [
      { fragment: null, ...depth('depth16unorm') },
      { fragment: null },
      { targets: [] },
    ],
    'needs renderable colour targets': [
      'r8unorm',
      'rgba8snorm',
      'rgb9e5ufloat',
      'depth16unorm',
      'bc1-rgba-unorm',
    ].map((format) => formats(format)),
    'keeps to maxColorAttachments': [8, 9].map((count) => formats(...Array(count).fill('r8unorm'))),
    'keeps to the bytes of a sample': [
      formats(...Array(4).fill('rgba8unorm')),
      formats(...Array(4).fill('rgba8unorm'), 'r8unorm'),
    ],
    'aligns the bytes of a sample': [
      formats('r32float', 'rgba32float', 'rg32float', 'r8unorm', 'r8unorm'),
      formats('r8unorm', 'r32float', 'rgba32float', 'rg32float', 'r8unorm'),
    ],
    'needs a known write mask': [{ target: { writeMask: 15 } }, { target: { writeMask: 16 } }],
    'needs an output for each written target': [0, 1].map((writeMask) => ({
      targets: [{ format: 'r8unorm' }, { format: 'r8unorm', writeMask }],
    })),
    'needs an output of the type of the target': ['vec4u', 'vec4i', 'vec4f'].map((type) =>
      output(`@location(0) ${type}`, formats('rgba8uint')),
    ),
    'needs an output for each channel': ['vec2f', 'f32'].map((type) =>
      output(`@location(0) ${type}`, formats('rg8unorm')),
    ),
    'blends no integers': [blend({}), output('@location(0) vec4u', blend({}, {}, 'rgba8uint'))],
    'takes the least or greatest only with factors of one': [
      blend({ operation: 'min', dstFactor: 'one' }),
      blend({ operation: 'min' }),
      blend({}, { operation: 'max', srcFactor: 'src', dstFactor: 'one' }),
    ],
    'blends by alpha only if the output has one': ['dst-alpha', 'src-alpha', 'src-alpha-saturated'].map(
      (srcFactor) => output('@location(0) f32', blend({ srcFactor }, {}, 'r8unorm')),
    ),
    'needs the feature for a second source': [blend({ srcFactor: 'src' }), blend({ srcFactor: 'src1' })],
    'needs a depth or stencil format': [depth('stencil8'), depth('r32float')],
    'tests and writes depth only if there is some': [
      depth('stencil8'),
      depth('stencil8', { depthWriteEnabled: true }),
      depth('stencil8', { depthCompare: 'less' }),
    ],
    'tests and writes stencil only if there is some': [
      depth('depth16unorm', { stencilFront: {} }),
      depth('depth16unorm', { stencilFront: { compare: 'less' } }),
      depth('depth16unorm', { stencilBack: { passOp: 'zero' } }),
    ],
    'needs depthWriteEnabled for depth': ['stencil8', 'depth16unorm'].map((format) =>
      depth(format, { depthWriteEnabled: undefined }),
    ),
    'needs depthCompare where depth is used': [
      {},
      { depthWriteEnabled: true },
      { stencilBack: { depthFailOp: 'zero' } },
    ].map((more) => depth('depth24plus-stencil8', { depthCompare: undefined, ...more })),
    'biases only triangles': [
      ['triangle-strip', 'depthBias'],
      ['line-list', 'depthBias'],
      ['point-list', 'depthBiasSlopeScale'],
      ['line-strip', 'depthBiasClamp'],
    ].map(([topology, name]) => ({ primitive: { topology }, ...depth('depth16unorm', { [name]: 1 }) })),
    'needs depth for frag_depth': [depth('depth16unorm'), depth('stencil8'), {}].map((more) => ({
      code: OUTPUTS('@builtin(frag_depth) depth: f32'),
      ...more,
    })),
    'covers by alpha only with samples, an alpha and no mask output': [
      covering(),
      { multisample: { alphaToCoverageEnabled: true } },
      covering(formats('rg8unorm')),
      covering({ code: OUTPUTS('@builtin(sample_mask) mask: u32') }),
      covering({ fragment: null, ...depth('depth16unorm') }),
    ],
    'needs a matching output for each fragment input': [
      '@location(0) @interpolate(flat) a: vec4f',
      '@location(1) @interpolate(flat) a: vec4f',
      '@location(0) a: vec4f',
      '@location(0) @interpolate(flat) a: vec3f',
      '@location(0) @interpolate(flat) a: vec4u',
      '@location(0) @interpolate(flat, either) a: vec4f',
    ].map(input),
    'keeps to maxInterStageShaderVariables': [
      varyings(upTo(16)),
      varyings([16]),
      varyings(upTo(16), { primitive: { topology: 'point-list' } }),
    ],
    'needs one kind for a binding in both stages': ['uniform', 'storage'].map(SHARED),
    'needs a layout that each stage sees': [3, 1, 2].map((visibility) => ({
      ...SHARED('uniform'),
      groups: [[{ buffer: {}, visibility }]],
    })),
    'needs a layout and known enumerations': [
      {},
      { layout: undefined },
      { primitive: { topology: 'quads' } },
      attribute('float64', 0),
      formats('none'),
      at('createRenderPipeline throws TypeError'),
    ],
  },
);

const rejects = (call) => `${call} rejects GPUPipelineError (validation)`;
const later = [
  rules(
    'createComputePipelineAsync',
    rejects('createComputePipelineAsync'),
    (t, options) => t.device.createComputePipelineAsync(computeDescriptor(t, options)),
    ENTRY_POINT,
  ),
  rules(
    'createRenderPipelineAsync',
    rejects('createRenderPipelineAsync'),
    (t, options) => t.device.createRenderPipelineAsync(renderDescriptor(t, options)),
    SAMPLE_COUNT,
  ),
];

const groupOf =
  (code, ...resources) =>
  (t) =>
    t.group(t.computePipeline(code), ...resources.map((resource) => given(t, resource)));
const range = (size) => (t) => ({ buffer: t.buffer(size) });
const depthView = (t) => t.texture({ format: 'depth16unorm' }).createView();
const UNUSED = `${MIX} @group(0) @binding(1) var<uniform> unused: f32;`;
const automatic = rules('an automatic layout', 'createBindGroup', given, {
  'is given only for groups within the limit': [3, 4]
    .map((index) => (t) => t.computePipeline(MIX).getBindGroupLayout(index))
    .concat(at('getBindGroupLayout')),
  'leaves out unused bindings': [groupOf(UNUSED, range(16)), groupOf(UNUSED, range(16), range(16))],
  'has the size that the shader needs': [groupOf(MIX, range(16)), groupOf(MIX, range(12))],
  'filters a texture only if it is sampled': [
    groupOf(
      kernel('@group(0) @binding(0) var a: texture_2d<f32>;', '_ = textureLoad(a, vec2(0), 0);'),
      depthView,
    ),
    groupOf(SAMPLING, depthView, (t) => t.device.createSampler()),
  ],
});

export default [compute, render, ...later, automatic];
