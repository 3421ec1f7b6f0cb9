// What is refused in draws and dispatches, in the state that they need, and in usage scopes.
import { ANY_USE, BUFFER, RENDERED, STORED } from '../harness/flags.js';
import { color, depthStencil, destroyed } from '../harness/kit.js';
import { at, given, rules } from '../harness/tables.js';
import { EMPTY_COMPUTE, MIX, renderPipeline, SHAPES, sharedPipeline, vertexBuffer } from './shaders.js';

/** A script is a list of `[method, ...arguments]`, in which functions stand for objects. */
const play = (t, script) => (encoder) => {
  for (const [method, ...args] of script) encoder[method](...args.map((argument) => given(t, argument)));
};
const buffer =
  (size, lacking = 0) =>
  (t) =>
    t.buffer(size, ANY_USE & ~lacking);
const gone = (t) => destroyed(t.buffer());
const pipeline = (options) => ['setPipeline', (t) => sharedPipeline(t, options)];
const reading = (more) =>
  pipeline({ code: SHAPES, buffers: [vertexBuffer('float32x2', { arrayStride: 16, ...more })] });
const vertices = (size, ...range) => ['setVertexBuffer', 0, buffer(size), ...range];
const indices = (format, ...range) => ['setIndexBuffer', buffer(16), format, ...range];
const after = (prefix, ...lasts) => lasts.map((last) => [...prefix, last]);
const alone = (...calls) => after([], ...calls);
const strip = (stripIndexFormat) => pipeline({ primitive: { topology: 'triangle-strip', stripIndexFormat } });
const indirectRows = (method, size, prefix) => ({
  [`${method} needs INDIRECT`]: after(
    prefix,
    [method, buffer(size), 0],
    [method, buffer(size, BUFFER.INDIRECT), 0],
  ),
  [`${method} needs its arguments aligned and inside the buffer`]: after(
    prefix,
    ...[4, 2, 8].map((offset) => [method, buffer(size + 4), offset]),
  ),
});

const UNIFORM = { buffer: {} };
const SHADED = `@group(0) @binding(0) var<uniform> a: vec4f;
  @vertex fn vs() -> @builtin(position) vec4f { return vec4f(); } @fragment fn fs() -> @location(0) vec4f { return a; }`;
const group = (entry, size = 16) => [
  'setBindGroup',
  0,
  (t) => t.group(t.groupLayout(entry), { buffer: t.buffer(size) }),
];

/** The rules for bind groups. `make(t, layout)` gives a pipeline that needs 16 bytes of `entry`. */
function groupRows(name, make, entry, run) {
  const explicit = [
    'setPipeline',
    (t) => t.once(`${name} explicit`, () => make(t, t.layout(t.groupLayout(entry)))),
  ];
  const automatic = (key) => (t) => t.once(`${name} ${key}`, () => make(t, 'auto'));
  const groupOf = (key) => ['setBindGroup', 0, (t) => t.group(automatic(key)(t), { buffer: t.buffer() })];
  const scripts = (...lists) => lists.map((list) => [...list, run]);
  const first = ['setPipeline', automatic('first')];
  return {
    [`${name} needs a pipeline`]: scripts([explicit, group(entry)], [group(entry)]),
    [`${name} needs each group`]: scripts(
      [group(entry), explicit],
      [explicit],
      [explicit, group(entry), ['setBindGroup', 0, null]],
    ),
    [`${name} needs groups of equal layouts`]: scripts(
      [explicit, group(entry)],
      [explicit, group({ ...entry, visibility: entry === UNIFORM ? 2 : 4 })],
      [explicit, group({ buffer: { ...entry.buffer, minBindingSize: 16 } })],
    ),
    [`${name} needs the bytes that the shader reads`]: scripts(
      [explicit, group(entry, 16)],
      [explicit, group(entry, 12)],
    ),
    [`${name} takes automatic layouts only of its own pipeline`]: scripts(
      [first, groupOf('first')],
      [first, groupOf('second')],
      [first, group(entry)],
      [explicit, groupOf('first')],
    ),
  };
}

const DRAW_RULES = {
  ...groupRows('a draw', (t, layout) => renderPipeline(t, { code: SHADED, layout }), UNIFORM, ['draw', 0]),
  'a pipeline needs the formats and samples of the attachments': alone(
    pipeline({ targets: [{ format: 'rgba8unorm' }, null] }),
    pipeline({ target: { format: 'bgra8unorm' } }),
    pipeline({ multisample: { count: 4 } }),
    pipeline({ depthStencil: { format: 'stencil8' } }),
    pipeline({ targets: [null, { format: 'rgba8unorm', writeMask: 0 }] }),
  ),
  'a vertex buffer needs VERTEX': alone(vertices(16), ['setVertexBuffer', 0, buffer(16, BUFFER.VERTEX)]),
  'a vertex buffer needs a slot': alone(
    ['setVertexBuffer', 7, buffer(16)],
    ['setVertexBuffer', 8, buffer(16)],
    ['setVertexBuffer', 8, null],
  ),
  'a vertex buffer needs an aligned range inside it': alone(
    vertices(16, 4, 11),
    vertices(16, 2),
    vertices(16, 4, 13),
    vertices(16, 20),
  ),
  'a null vertex buffer has no range': alone(
    ...[[0, 0], [4], [0, 4]].map((range) => ['setVertexBuffer', 0, null, ...range]),
  ),
  'an index buffer needs INDEX': alone(indices('uint16'), [
    'setIndexBuffer',
    buffer(16, BUFFER.INDEX),
    'uint16',
  ]),
  'an index buffer needs an aligned range inside it': alone(
    indices('uint16', 2, 14),
    indices('uint16', 1),
    indices('uint32', 2),
    indices('uint16', 2, 16),
    indices('uint16', 18),
  ),
  'an index buffer needs a known format': [
    ...alone(indices('uint32'), indices('uint8')),
    at('setIndexBuffer throws TypeError'),
  ],
  'a draw needs each vertex buffer': [
    [reading(), vertices(0), ['draw', 0]],
    [reading(), ['draw', 0]],
    [reading(), vertices(16), ['setVertexBuffer', 0, null], ['draw', 0]],
  ],
  'a draw stays inside its vertices, the last of which needs no padding': after(
    [reading(), vertices(40)],
    ['draw', 3],
    ['draw', 4],
    ['draw', 3, 1, 1],
    ['draw', 0, 1, 4],
    ['draw', 2, 1, 2 ** 32 - 1],
  ),
  'a draw stays inside the bound range': [40, 36].map((size) => [
    reading(),
    vertices(64, 8, size),
    ['draw', 3],
  ]),
  'a draw stays inside its instances': after(
    [reading({ stepMode: 'instance' }), vertices(24), indices('uint16')],
    ['draw', 9, 2],
    ['draw', 3, 3],
    ['draw', 3, 2, 0, 1],
    ['drawIndexed', 3, 3],
  ),
  'a draw needs one element where there is no stride': [8, 4].map((size) => [
    reading({ arrayStride: 0 }),
    vertices(size),
    ['draw', 9],
  ]),
  'a draw needs unsigned counts': [
    ...after([pipeline()], ['draw', 0], ['draw', -1], ['draw'], ['draw', 2 ** 32]),
    at('draw throws TypeError'),
  ],
  'an indexed draw needs an index buffer': [
    [pipeline(), indices('uint16'), ['drawIndexed', 0]],
    ...after([pipeline()], ['drawIndexed', 0], ['drawIndexedIndirect', buffer(20), 0]),
  ],
  'an indexed draw stays inside its indices': after(
    [pipeline(), indices('uint32', 4)],
    ['drawIndexed', 3],
    ['drawIndexed', 4],
    ['drawIndexed', 3, 1, 1],
    ['drawIndexed', 0, 1, 4],
    ['drawIndexed', 2, 1, 2 ** 32 - 1],
  ),
  'an indexed strip needs the format of its indices': ['uint16', 'uint32', undefined].map((format) => [
    strip(format),
    indices('uint16'),
    ['drawIndexed', 0],
  ]),
  ...indirectRows('drawIndirect', 16, [pipeline()]),
  ...indirectRows('drawIndexedIndirect', 20, [pipeline(), indices('uint16')]),
};
const LIVE = {
  'is submitted only with live buffers': after(
    [pipeline()],
    vertices(16),
    ['setVertexBuffer', 0, gone],
    ['setIndexBuffer', gone, 'uint16'],
    ['drawIndirect', gone, 0],
  ),
};
const inPass = (t, script) => t.render(t.texture(), play(t, script));
const inBundle = (t, script) =>
  t.render(t.texture(), (pass) => pass.executeBundles([t.bundle(play(t, script))]));
const draws = [
  rules('in a render pass', 'finish', inPass, DRAW_RULES),
  rules('in a bundle', 'bundle.finish', inBundle, DRAW_RULES),
  rules('a draw', 'submit', inPass, LIVE),
  rules('a bundle', 'submit', inBundle, LIVE),
];

const calls = (method, ...lists) => alone(...lists.map((args) => [method, ...args]));
const bundles = (...descriptors) => [
  'executeBundles',
  (t) => descriptors.map((descriptor) => t.bundle(undefined, descriptor)),
];
const passes = rules('in a render pass', 'finish', inPass, {
  'a viewport has no negative size': calls(
    'setViewport',
    [0, 0, 0, 0, 0, 1],
    [0, 0, -1, 1, 0, 1],
    [0, 0, 1, -1, 0, 1],
  ),
  'a viewport is no larger than a texture can be': calls(
    'setViewport',
    [0, 0, 8192, 8192, 0, 1],
    [0, 0, 8193, 1, 0, 1],
    [0, 0, 1, 8193, 0, 1],
  ),
  'a viewport stays within twice that size': calls(
    'setViewport',
    [-16384, 16382, 1, 1, 0, 1],
    [-16385, 0, 1, 1, 0, 1],
    [0, 16383, 1, 1, 0, 1],
  ),
  'a viewport has depths in order from 0 to 1': calls(
    'setViewport',
    [0, 0, 1, 1, 1, 1],
    [0, 0, 1, 1, -0.125, 1],
    [0, 0, 1, 1, 0, 1.125],
    [0, 0, 1, 1, 0.5, 0.25],
  ),
  'a scissor stays inside the attachments': calls(
    'setScissorRect',
    [1, 1, 3, 3],
    [1, 0, 4, 4],
    [0, 1, 4, 4],
    [5, 0, 0, 0],
    [2 ** 32 - 1, 0, 2, 1],
  ),
  'a blend constant has four numbers': [
    ...calls('setBlendConstant', [[2, -1, 0, 0]], [{ r: 0, g: 0, b: 0 }]),
    at('setBlendConstant throws TypeError'),
  ],
  'a bundle needs the formats and samples of the attachments': alone(
    bundles({ colorFormats: ['rgba8unorm', null] }),
    bundles({}, { colorFormats: ['r8unorm'] }),
    bundles({ sampleCount: 4 }),
    bundles({ depthStencilFormat: 'stencil8' }),
  ),
  'bundles unset the pipeline, even if there are none': [
    [bundles({}), pipeline(), ['draw', 0]],
    [pipeline(), bundles({}), ['draw', 0]],
    [pipeline(), bundles(), ['draw', 0]],
  ],
  'bundles unset the buffers': [
    [bundles({}), vertices(16), reading(), ['draw', 0]],
    [vertices(16), bundles({}), reading(), ['draw', 0]],
    [indices('uint16'), bundles({}), pipeline(), ['drawIndexed', 0]],
  ],
  'a bundle inherits no pipeline': [
    ...[[pipeline()], []].map((own) => [
      pipeline(),
      ['executeBundles', (t) => [t.bundle(play(t, [...own, ['draw', 0]]))]],
    ]),
    at('bundle.finish'),
  ],
});

const drawCounts = rules(
  'in a render pass',
  'finish',
  (t, count) =>
    t.render(
      { colorAttachments: [color(t.texture())], maxDrawCount: 2 },
      play(t, [
        ['executeBundles', [t.bundle(play(t, [pipeline(), ['draw', 0]]))]],
        pipeline(),
        ...Array(count).fill(['draw', 0]),
      ]),
    ),
  { 'draws and bundled draws keep to maxDrawCount': [1, 2] },
);

const FORMAT = 'depth24plus-stencil8';
const writing = (more) =>
  pipeline({ depthStencil: { format: FORMAT, depthWriteEnabled: false, depthCompare: 'less', ...more } });
const READ_ONLY = { depthReadOnly: true, stencilReadOnly: true };
const promising = (more) => bundles({ depthStencilFormat: FORMAT, ...more });
const readOnly = rules(
  'with read-only depth and stencil',
  'finish',
  (t, call) =>
    t.render(
      {
        colorAttachments: [color(t.texture())],
        depthStencilAttachment: { view: t.texture({ format: FORMAT }).createView(), ...READ_ONLY },
      },
      play(t, [call]),
    ),
  {
    'a pipeline writes no depth': [writing(), writing({ depthWriteEnabled: true })],
    'a pipeline writes no stencil': [
      writing({ stencilFront: { passOp: 'zero' }, stencilWriteMask: 0 }),
      writing({ stencilFront: { passOp: 'zero' } }),
      writing({ stencilBack: { depthFailOp: 'zero' } }),
    ],
    'a bundle is read-only too': [
      promising(READ_ONLY),
      promising({ depthReadOnly: true }),
      promising({ stencilReadOnly: true }),
    ],
  },
);

const EMPTY = ['setPipeline', (t) => t.once('empty', () => t.computePipeline(EMPTY_COMPUTE))];
const dispatches = rules('in a compute pass', 'finish', (t, script) => t.compute(play(t, script)), {
  ...groupRows(
    'a dispatch',
    (t, layout) => t.computePipeline(MIX, {}, layout),
    { buffer: { type: 'storage' } },
    ['dispatchWorkgroups', 0],
  ),
  ...indirectRows('dispatchWorkgroupsIndirect', 12, [EMPTY]),
  'a dispatch keeps to the limit on each axis': after(
    [EMPTY],
    ...[
      [65535, 65535, 0],
      [65536, 0],
      [0, 65536],
      [0, 1, 65536],
    ].map((counts) => ['dispatchWorkgroups', ...counts]),
  ),
  'a dispatch is submitted only with live arguments': [
    ...after([EMPTY], ...[buffer(12), gone].map((counts) => ['dispatchWorkgroupsIndirect', counts, 0])),
    at('submit'),
  ],
});

/** Bind groups over one buffer and one texture of two levels. A use is a key of the table, with the level after a colon. */
function scopeOf(t) {
  const shared = {
    buffer: t.buffer(512),
    texture: t.texture({ format: 'r32float', usage: RENDERED | STORED, size: [8, 8], mipLevelCount: 2 }),
  };
  const level = (baseMipLevel) => shared.texture.createView({ baseMipLevel, mipLevelCount: 1 });
  const groupFor = (use) => {
    const [kind, index = 0] = use.split(':');
    const range = { buffer: shared.buffer, offset: index * 256, size: 16 };
    const [entry, resource] = ['uniform', 'storage', 'read-only-storage'].includes(kind)
      ? [{ buffer: { type: kind } }, range]
      : [
          kind === 'sampled' ? { texture: {} } : { storageTexture: { access: kind, format: 'r32float' } },
          level(Number(index)),
        ];
    const layout = t.groupLayout(entry);
    return { layout, group: t.group(layout, resource) };
  };
  return { buffer: shared.buffer, level, groupFor };
}

function useInRenderPass(t, uses) {
  const { buffer, level, groupFor } = scopeOf(t);
  t.render(uses.includes('attachment') ? level(0) : t.texture(), (pass) => {
    for (const use of uses) {
      if (use === 'vertex') pass.setVertexBuffer(0, buffer);
      else if (use === 'index') pass.setIndexBuffer(buffer, 'uint16');
      else if (use === 'indirect') play(t, [pipeline(), ['drawIndirect', buffer, 0]])(pass);
      else if (use === 'bundled vertex')
        pass.executeBundles([t.bundle((encoder) => encoder.setVertexBuffer(0, buffer))]);
      else if (use !== 'attachment') pass.setBindGroup(0, groupFor(use).group);
    }
  });
}
const renderScopes = rules('a render pass', 'finish', useInRenderPass, {
  'does not both read and write a buffer, even in other ranges': [
    ['uniform', 'read-only-storage', 'vertex', 'index', 'indirect'],
    ...['uniform:1', 'read-only-storage', 'vertex', 'index', 'indirect', 'bundled vertex'].map((use) => [
      'storage',
      use,
    ]),
  ],
  'may write a buffer through several groups': [
    ['storage', 'storage'],
    ['storage', 'storage', 'uniform'],
  ],
  'does not bind the level that it draws into': [
    ['attachment', 'sampled:1'],
    ['attachment', 'sampled'],
    ['attachment', 'write-only'],
  ],
  'does not both sample and write a level': [
    ['sampled', 'read-only', 'write-only:1'],
    ['sampled', 'write-only'],
    ['read-only', 'read-write'],
  ],
});

function useInDispatches(t, dispatches) {
  const { buffer, groupFor } = scopeOf(t);
  t.compute((pass) => {
    for (const uses of dispatches) {
      const groups = uses.filter((use) => use !== 'indirect').map(groupFor);
      pass.setPipeline(t.computePipeline(EMPTY_COMPUTE, {}, t.layout(...groups.map(({ layout }) => layout))));
      for (const [index, { group }] of groups.entries()) pass.setBindGroup(index, group);
      if (uses.includes('indirect')) pass.dispatchWorkgroupsIndirect(buffer, 0);
      else pass.dispatchWorkgroups(0);
    }
  });
}
const computeScopes = rules('a dispatch', 'finish', useInDispatches, {
  'does not both read and write a buffer, though the next may': [
    [['storage'], ['uniform']],
    [['storage', 'uniform:1']],
    [['storage', 'indirect']],
  ],
  'ignores groups outside its layout': [[['sampled', 'uniform'], ['storage']], [['storage', 'uniform']]],
  'writes no range twice': [[['storage', 'storage:1']], [['storage', 'storage']]],
  'does not both sample and write a level, though the next may': [
    [['sampled', 'write-only:1'], ['write-only']],
    [['sampled', 'write-only']],
  ],
  'writes no level twice': [[['write-only', 'write-only:1']], [['write-only', 'write-only']]],
});

function sampleAttachment(t, [aspect, more]) {
  const texture = t.texture({ format: FORMAT });
  const layout = t.groupLayout({ texture: { sampleType: aspect === 'depth-only' ? 'depth' : 'uint' } });
  t.render({ colorAttachments: [], depthStencilAttachment: depthStencil(texture, more) }, (pass) =>
    pass.setBindGroup(0, t.group(layout, texture.createView({ aspect }))),
  );
}
const KEPT = { depthReadOnly: true, depthLoadOp: undefined, depthStoreOp: undefined };
const aspectScopes = rules('a render pass', 'finish', sampleAttachment, {
  'samples only a read-only aspect of its attachment': [
    ['depth-only', KEPT],
    ['stencil-only', KEPT],
    ['depth-only', {}],
  ],
});

export default [
  ...draws,
  passes,
  drawCounts,
  readOnly,
  dispatches,
  renderScopes,
  computeScopes,
  aspectScopes,
];
