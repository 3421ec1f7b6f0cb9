// What is refused in layouts, bind groups and setBindGroup.
import { BUFFER, COPIED, STAGE, STORED } from '../harness/flags.js';
import { at, rules } from '../harness/tables.js';
import { MIX } from './shaders.js';

const times = (count, entry) => Array(count).fill(entry);
const [UNIFORM, STORAGE, READ_ONLY] = ['uniform', 'storage', 'read-only-storage'].map((type) => ({
  buffer: { type },
}));
const dynamic = ({ buffer }) => ({ buffer: { ...buffer, hasDynamicOffset: true } });
const stored = (more) => ({ storageTexture: { format: 'r32float', ...more } });
const sampled = (texture) => ({ texture });
const seenBy = (visibility, entry) => ({ ...entry, visibility });
const single = (...entries) => entries.map((entry) => [entry]);

const COUNTS = {
  'uniform buffers': [12, UNIFORM],
  'storage buffers': [8, READ_ONLY],
  samplers: [16, { sampler: {} }],
  'sampled textures': [16, sampled({})],
  'storage textures': [4, stored()],
  'dynamic uniform buffers': [8, dynamic(UNIFORM)],
  'dynamic storage buffers': [4, dynamic(STORAGE)],
};
const limitRows = (row) =>
  Object.fromEntries(
    Object.entries(COUNTS).map(([name, [limit, entry]]) => [
      `keeps to the limit of ${name}`,
      row(limit, entry),
    ]),
  );

const groupLayouts = rules(
  'createBindGroupLayout',
  'createBindGroupLayout',
  (t, entries) => t.groupLayout(...entries),
  {
    ...limitRows((limit, entry) => [times(limit, entry), times(limit + 1, entry)]),
    'counts each stage apart': [
      [...times(12, seenBy(1, UNIFORM)), ...times(12, seenBy(2, UNIFORM))],
      [...times(12, seenBy(1, UNIFORM)), seenBy(3, UNIFORM)],
    ],
    'counts dynamic buffers over all stages': [
      times(8, seenBy(1, dynamic(UNIFORM))),
      [...times(8, seenBy(1, dynamic(UNIFORM))), seenBy(2, dynamic(UNIFORM))],
    ],
    'needs distinct binding numbers': [
      [UNIFORM, UNIFORM],
      [UNIFORM, { ...UNIFORM, binding: 0 }],
    ],
    'keeps to maxBindingsPerBindGroup': single({ ...UNIFORM, binding: 999 }, { ...UNIFORM, binding: 1000 }),
    'needs exactly one kind in an entry': single(
      { buffer: {} },
      {},
      { buffer: {}, sampler: {} },
      { texture: {}, ...stored() },
    ),
    'needs known stages': single(seenBy(0, UNIFORM), seenBy(8, UNIFORM)),
    'lets no vertex stage write a buffer': single(
      seenBy(STAGE.VERTEX, READ_ONLY),
      seenBy(STAGE.VERTEX, STORAGE),
    ),
    'lets no vertex stage write a texture': single(
      ...['read-only', 'write-only', 'read-write'].map((access) => seenBy(STAGE.VERTEX, stored({ access }))),
    ),
    'multisamples only unfiltered 2d textures': single(
      sampled({ multisampled: true, sampleType: 'depth' }),
      sampled({ multisampled: true }),
      sampled({ multisampled: true, sampleType: 'uint', viewDimension: '2d-array' }),
    ),
    'stores to no cube': single(
      ...['2d-array', 'cube', 'cube-array'].map((viewDimension) => stored({ viewDimension })),
    ),
    'needs a storage format': single(
      stored(),
      stored({ format: 'r8unorm' }),
      stored({ format: 'rgba8unorm-srgb' }),
    ),
    'needs its required members and known enumerations': [
      ...single(
        UNIFORM,
        seenBy(undefined, UNIFORM),
        { storageTexture: {} },
        { buffer: { type: 'constant' } },
      ),
      at('createBindGroupLayout throws TypeError'),
    ],
  },
);

const layouts = rules(
  'createPipelineLayout',
  'createPipelineLayout',
  (t, groups) =>
    t.layout(
      ...groups.map((entries) =>
        typeof entries === 'function' ? entries(t) : entries && t.groupLayout(...entries),
      ),
    ),
  {
    ...limitRows((limit, entry) => [
      [times(limit - 1, entry), [entry]],
      [times(limit, entry), [entry]],
    ]),
    'keeps to maxBindGroups': [times(4, [UNIFORM]), times(5, [UNIFORM]), times(5, null)],
    'takes no automatic layout': [[[STORAGE]], [(t) => t.computePipeline(MIX).getBindGroupLayout(0)]],
  },
);

const range =
  (more, size = 1024, usage = undefined) =>
  (t) => ({ buffer: t.buffer(size, usage), ...more });
const view = (texture, descriptor) => (t) => t.texture(texture).createView(descriptor);
const sampler = (descriptor) => (t) => t.device.createSampler(descriptor);
const as = (entry, ...resources) => resources.map((resource) => [entry, resource]);
const image = (more, descriptor) => view({ format: 'r32float', usage: STORED, ...more }, descriptor);
const CUBE = { size: [4, 4, 6] };

const resources = rules(
  'createBindGroup',
  'createBindGroup',
  (t, [entry, resource]) => t.group(t.groupLayout(entry), resource(t)),
  {
    'needs a buffer for a buffer': as(UNIFORM, range(), view(), sampler()),
    'needs a view for a texture': as(sampled({}), view(), range(), sampler()),
    'needs a sampler for a sampler': as({ sampler: {} }, sampler(), range(), view()),
    'needs UNIFORM': as(UNIFORM, range({}, 16, BUFFER.UNIFORM), range({}, 16, BUFFER.STORAGE)),
    'needs STORAGE': as(READ_ONLY, range({}, 16, BUFFER.STORAGE), range({}, 16, BUFFER.UNIFORM)),
    'aligns uniform offsets': as(UNIFORM, range({ offset: 256 }), range({ offset: 128 })),
    'aligns storage offsets': as(STORAGE, range({ offset: 256 }), range({ offset: 128 })),
    'stays inside the buffer': as(
      UNIFORM,
      range({ offset: 768, size: 256 }),
      range({ offset: 768, size: 257 }),
      range({ offset: 1280 }),
    ),
    'binds no empty range': as(
      UNIFORM,
      range({ size: 1 }),
      range({ size: 0 }),
      range({ offset: 1024 }),
      range({}, 0),
    ),
    'binds whole words of storage': as(STORAGE, range({ size: 4 }), range({ size: 6 }), range({}, 7)),
    'keeps to minBindingSize': as(
      { buffer: { minBindingSize: 32 } },
      range({ size: 32 }),
      range({ size: 28 }),
      range({}, 16),
    ),
    'keeps to maxUniformBufferBindingSize': as(UNIFORM, range({ size: 65536 }, 65540), range({}, 65540)),
    'needs TEXTURE_BINDING': as(
      sampled({}),
      view({ usage: 4 }),
      view({ usage: COPIED }),
      view({}, { usage: 16 }),
    ),
    'needs STORAGE_BINDING': as(stored(), image(), image({ usage: 4 }), image({}, { usage: 4 })),
    'needs the dimension of the layout': as(
      sampled({ viewDimension: 'cube' }),
      view(CUBE, { dimension: 'cube' }),
      view(CUBE),
      view(CUBE, { dimension: 'cube-array' }),
    ),
    'needs one sample for a plain texture': as(sampled({}), view(), view({ sampleCount: 4 })),
    'needs samples for a multisampled texture': as(
      sampled({ multisampled: true, sampleType: 'unfilterable-float' }),
      view({ sampleCount: 4 }),
      view(),
    ),
    'needs one aspect': as(
      sampled({ sampleType: 'depth' }),
      ...['depth-only', 'all', 'stencil-only'].map((aspect) =>
        view({ format: 'depth24plus-stencil8' }, { aspect }),
      ),
    ),
    'needs the format and dimension of a storage texture': as(
      stored(),
      image(),
      image({ format: 'r32uint' }),
      image({}, { dimension: '2d-array' }),
    ),
    'stores to one level': as(
      stored(),
      image({ mipLevelCount: 2 }, { baseMipLevel: 1 }),
      image({ mipLevelCount: 2 }),
    ),
    'compares only with a comparison sampler': as(
      { sampler: { type: 'comparison' } },
      sampler({ compare: 'less' }),
      sampler(),
    ),
    'filters with no comparison sampler': as(
      { sampler: {} },
      sampler({ minFilter: 'linear' }),
      sampler({ compare: 'less' }),
    ),
    'keeps filters from a non-filtering sampler': as(
      { sampler: { type: 'non-filtering' } },
      sampler(),
      ...['magFilter', 'minFilter', 'mipmapFilter'].map((name) => sampler({ [name]: 'linear' })),
    ),
    'needs a resource': [...as(UNIFORM, range(), () => ({})), at('createBindGroup throws TypeError')],
  },
);

const entries = rules(
  'createBindGroup',
  'createBindGroup',
  (t, bindings) =>
    t.device.createBindGroup({
      layout: t.groupLayout(UNIFORM, UNIFORM),
      entries: bindings.map((binding) => ({ binding, resource: { buffer: t.buffer() } })),
    }),
  { 'needs each binding of the layout once': [[1, 0], [0], [0, 1, 2], [0, 0], [0, 2]] },
);

function setGroup(
  t,
  { index = 0, entry = dynamic(UNIFORM), resource = range({ offset: 256, size: 256 }), offsets = [[0]] },
) {
  return (encoder) =>
    encoder.setBindGroup(index, resource && t.group(t.groupLayout(entry), resource(t)), ...offsets);
}
const offsets = (...lists) => lists.map((list) => ({ offsets: [list] }));
const WORDS = Uint32Array.of(1, 256);
const SET_RULES = {
  'keeps to maxBindGroups': [{ index: 3 }, { index: 4 }, { index: 4, resource: null, offsets: [] }],
  'needs an offset for each dynamic buffer': [
    ...offsets([0], [], [0, 0]),
    { entry: UNIFORM },
    { resource: null },
  ],
  'aligns dynamic offsets': [...offsets([256], [128]), { entry: dynamic(STORAGE), offsets: [[4]] }],
  'keeps a dynamic range inside its buffer': [
    ...offsets([512], [768], [2 ** 32 - 256]),
    { resource: range(), offsets: [[256]] },
  ],
  'stays inside a Uint32Array': [
    { offsets: [WORDS, 1, 1] },
    { offsets: [WORDS, 2, 1] },
    { offsets: [WORDS, 0, 3] },
    at('setBindGroup throws RangeError'),
  ],
};
const sets = [
  rules(
    'setBindGroup in a compute pass',
    'finish',
    (t, options) => t.compute(setGroup(t, options)),
    SET_RULES,
  ),
  rules(
    'setBindGroup in a render pass',
    'finish',
    (t, options) => t.render(t.texture(), setGroup(t, options)),
    SET_RULES,
  ),
  rules(
    'setBindGroup in a bundle',
    'bundle.finish',
    (t, options) => t.bundle(setGroup(t, options)),
    SET_RULES,
  ),
];

function submitAfter(use) {
  return (t, spoil) => {
    const [buffer, texture] = [t.buffer(16, BUFFER.UNIFORM, { mappedAtCreation: true }), t.texture()];
    const group = t.group(t.groupLayout(UNIFORM, sampled({})), { buffer }, texture.createView());
    if (spoil !== 'mapped') buffer.unmap();
    ({ buffer, texture })[spoil]?.destroy();
    use(t, (encoder) => encoder.setBindGroup(0, group));
  };
}
const LIVE = {
  'is submitted only with free resources, even if unused': ['nothing', 'buffer', 'texture', 'mapped'],
};
const lifetimes = [
  rules(
    'setBindGroup in a compute pass',
    'submit',
    submitAfter((t, set) => t.compute(set)),
    LIVE,
  ),
  rules(
    'setBindGroup in a render pass',
    'submit',
    submitAfter((t, set) => t.render(t.texture(), set)),
    LIVE,
  ),
  rules(
    'setBindGroup in a bundle',
    'submit',
    submitAfter((t, set) => t.render(t.texture(), (pass) => pass.executeBundles([t.bundle(set)]))),
    LIVE,
  ),
];

export default [groupLayouts, layouts, resources, entries, ...sets, ...lifetimes];
