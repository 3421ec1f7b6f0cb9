// What is refused when buffers, textures, views, samplers and query sets are made, and when buffers are mapped.
import { BUFFER, COPIED, MAP, READABLE, RENDERED, SAMPLED, STORED, WRITABLE } from '../harness/flags.js';
import { COLOR_FORMATS, DEPTH_FORMATS } from '../harness/formats.js';
import { destroyed } from '../harness/kit.js';
import { at, cases, rowsFor, rules, variants } from '../harness/tables.js';

const typeError = (call) => at(`${call} throws TypeError`);

const buffers = rules('createBuffer', 'createBuffer', (t, more) => t.buffer(16, 8, more), {
  'needs a known usage': [{ usage: 512 }, { usage: 0 }, { usage: 1 << 20 }],
  'allows MAP_READ only with COPY_DST': [{ usage: READABLE }, { usage: 5 }, { usage: 3 }, { usage: 129 }],
  'allows MAP_WRITE only with COPY_SRC': [{ usage: WRITABLE }, { usage: 10 }, { usage: 34 }],
  'keeps to maxBufferSize': [{}, { size: 2 ** 28 + 1 }, { size: 2 ** 40 }],
  'maps only multiples of 4 at creation': [
    { size: 4, mappedAtCreation: true },
    { size: 6, mappedAtCreation: true },
    at('createBuffer throws RangeError'),
  ],
  'needs a size and a usage that are unsigned numbers': [
    { size: 4.5 },
    { size: undefined },
    { usage: undefined },
    { size: -4 },
    { size: Number.NaN },
    typeError('createBuffer'),
  ],
});

const { READ, WRITE } = MAP;
const maps = rules('mapAsync', 'mapAsync', (t, [usage, ...args]) => t.buffer(32, usage).mapAsync(...args), {
  'reads only with MAP_READ': [
    [READABLE, READ],
    [WRITABLE, READ],
    [BUFFER.COPY_DST, READ],
  ],
  'writes only with MAP_WRITE': [
    [WRITABLE, WRITE],
    [READABLE, WRITE],
  ],
  'needs exactly one mode': [
    [READABLE, READ],
    [READABLE, 0],
    [READABLE, 3],
    [READABLE, 5],
  ],
  'needs an offset that is a multiple of 8': [
    [READABLE, READ, 8],
    [READABLE, READ, 4],
  ],
  'needs a size that is a multiple of 4': [
    [READABLE, READ, 0, 4],
    [READABLE, READ, 0, 6],
  ],
  'stays inside the buffer': [
    [READABLE, READ, 8, 24],
    [READABLE, READ, 8, 28],
  ],
  'starts inside the buffer': [
    [READABLE, READ, 32],
    [READABLE, READ, 40],
    [READABLE, READ, 40, 0],
  ],
});

async function getRanges(t, ranges) {
  const buffer = t.readable(64);
  await buffer.mapAsync(READ, 16, 32);
  for (const range of ranges) buffer.getMappedRange(...range);
}
const NO_RANGE = 'getMappedRange throws OperationError';
const ranges = rules('getMappedRange', NO_RANGE, getRanges, {
  'needs an offset that is a multiple of 8': [[[24, 4]], [[20, 4]]],
  'needs a size that is a multiple of 4': [[[16, 4]], [[16, 2]]],
  'stays inside the mapping': [[[16, 32]], [[8, 16]], [[16, 36]], [[16]], [[]]],
  'gives an empty range only inside the mapping': [[[48, 0]], [[56, 0]]],
  'gives no byte twice': [
    [
      [16, 8],
      [24, 8],
    ],
    [
      [16, 12],
      [24, 8],
    ],
    [
      [24, 8],
      [16, 32],
    ],
    [
      [16, 8],
      [16, 8],
    ],
  ],
});

const states = cases('mapping', {
  'is refused while one is pending, which goes on': async (t) => {
    const buffer = t.readable();
    const first = buffer.mapAsync(READ);
    // Dawn gives no validation error here, though the specification does, so only the rejection is compared.
    t.device.pushErrorScope('validation');
    const second = buffer.mapAsync(READ).catch(({ name }) => name);
    await Promise.all([first, t.device.popErrorScope()]);
    t.note('second', await second, 'OperationError');
    t.bytes('range', new Uint8Array(buffer.getMappedRange()));
  },
  'is refused for a mapped buffer, which stays mapped': async (t) => {
    const buffer = t.buffer(16, READABLE, { mappedAtCreation: true });
    await t.refused('mapAsync', () => buffer.mapAsync(READ));
    t.note('state', buffer.mapState, 'mapped');
  },
  'is refused for a destroyed buffer': (t) =>
    t.refused('mapAsync', () => destroyed(t.readable()).mapAsync(READ)),
  'that was refused leaves the buffer usable': async (t) => {
    const buffer = t.readable();
    await t.refused('mapAsync', () => buffer.mapAsync(READ, 4));
    await t.readBuffer(buffer);
  },
  'gives no range before it is done or after its end': async (t) => {
    const buffer = t.readable();
    await t.refused(NO_RANGE, () => buffer.getMappedRange(), 'unmapped');
    const mapped = buffer.mapAsync(READ);
    await Promise.all([t.refused(NO_RANGE, () => buffer.getMappedRange(), 'pending'), mapped]);
    await t.refused(NO_RANGE, () => destroyed(buffer).getMappedRange(), 'destroyed');
  },
});

const line = (more) => ({ dimension: '1d', size: [4], usage: SAMPLED, ...more });
const volume = (more) => ({ dimension: '3d', size: [4, 4, 4], usage: SAMPLED, ...more });
const samples = (more) => ({ sampleCount: 4, ...more });
const BC = 'bc1-rgba-unorm';
const textures = rules('createTexture', 'createTexture', (t, descriptor) => t.texture(descriptor), {
  'needs a known usage': [{ usage: 1 }, { usage: 0 }, { usage: 1 << 20 }],
  'needs a size that is not empty': [{ size: [1] }, { size: [0] }, { size: [1, 0] }, { size: [1, 1, 0] }],
  'keeps to the limit in one dimension': [line({ size: [8192] }), line({ size: [8193] })],
  'keeps to the limit in two dimensions': [{ size: [1, 8192] }, { size: [8193, 1] }, { size: [1, 8193] }],
  'keeps to the limit in three dimensions': [
    volume({ size: [1, 1, 2048] }),
    volume({ size: [2049] }),
    volume({ size: [1, 2049] }),
    volume({ size: [1, 1, 2049] }),
  ],
  'keeps to the limit of layers': [{ size: [1, 1, 256] }, { size: [1, 1, 257] }],
  'allows only the levels that the size has': [
    { size: [7, 2, 16], mipLevelCount: 3 },
    { size: [7, 2, 16], mipLevelCount: 4 },
    { mipLevelCount: 0 },
  ],
  'counts the depth of a volume for its levels': [
    volume({ size: [1, 1, 8], mipLevelCount: 4 }),
    volume({ size: [1, 1, 7], mipLevelCount: 4 }),
  ],
  'keeps a 1d texture to one row and level': [
    line(),
    line({ size: [4, 2] }),
    line({ size: [4, 1, 2] }),
    line({ mipLevelCount: 2 }),
  ],
  'keeps a 1d texture from rendering, depth and blocks': [
    line({ usage: STORED }),
    line({ usage: RENDERED }),
    line({ format: 'depth16unorm' }),
    line({ format: BC }),
  ],
  'keeps a volume from depth and blocks': [
    volume({ usage: RENDERED }),
    volume({ format: 'depth16unorm' }),
    volume({ format: 'stencil8' }),
    volume({ format: BC }),
    volume({ format: 'etc2-rgb8unorm' }),
  ],
  'takes 1 or 4 samples': [samples(), { sampleCount: 0 }, { sampleCount: 2 }, { sampleCount: 8 }],
  'multisamples one level of one layer': [
    samples(),
    samples({ mipLevelCount: 2 }),
    samples({ size: [4, 4, 2] }),
    samples({ dimension: '3d' }),
  ],
  'multisamples only attachments without storage': [
    samples({ usage: 16 }),
    samples({ usage: SAMPLED }),
    samples({ usage: 24 }),
  ],
  'needs whole blocks': [
    { format: 'astc-5x4-unorm', size: [10, 4] },
    { format: 'astc-5x4-unorm', size: [8, 4] },
    { format: BC, size: [4, 6] },
  ],
  'keeps blocks from rendering and storage': [
    { format: BC },
    { format: BC, usage: RENDERED },
    { format: BC, usage: STORED },
  ],
  'allows view formats that differ only in sRGB': [
    { viewFormats: ['rgba8unorm', 'rgba8unorm-srgb'] },
    { viewFormats: ['bgra8unorm'] },
    { viewFormats: ['rgba8uint'] },
    { format: 'depth24plus-stencil8', viewFormats: ['stencil8'] },
  ],
  'needs known enumerations': [
    {},
    { format: 'rgb8unorm' },
    { dimension: '4d' },
    { viewFormats: ['none'] },
    typeError('createTexture'),
  ],
  'needs a width': [{ size: { width: 1 } }, { size: { height: 1 } }, typeError('createTexture')],
});

const capabilities = variants(
  'format',
  async (t, format) => {
    const texture = (more) => t.texture({ format, usage: RENDERED, ...more });
    const depthStencilFormat = DEPTH_FORMATS.includes(format) ? format : undefined;
    const uses = {
      attachment: () => texture(),
      storage: () => texture({ usage: STORED }),
      multisampled: () => texture({ sampleCount: 4 }),
      resolved: () =>
        t.render({
          colorAttachments: [
            {
              view: texture({ sampleCount: 4 }),
              resolveTarget: texture(),
              loadOp: 'clear',
              storeOp: 'store',
            },
          ],
        }),
      'read and written': () => t.groupLayout({ storageTexture: { format, access: 'read-write' } }),
      bundled: () =>
        t.bundle(undefined, { colorFormats: depthStencilFormat ? [] : [format], depthStencilFormat }),
    };
    await t.step('sampled', () => texture({ usage: SAMPLED }), null);
    for (const [label, use] of Object.entries(uses)) await t.step(label, use);
    for (const sampleType of ['float', 'unfilterable-float', 'depth', 'sint', 'uint']) {
      await t.step(sampleType, () =>
        t.group(t.groupLayout({ texture: { sampleType } }), texture({ usage: SAMPLED }).createView()),
      );
    }
  },
  rowsFor(
    [...COLOR_FORMATS, ...DEPTH_FORMATS],
    (format) => `${format} has the uses that the specification lists`,
  ),
);

const LAYERS = { size: [4, 4, 12], mipLevelCount: 3 };
const of = (texture, ...views) => views.map((view) => [texture, view]);
const dimensions = (...names) => names.map((dimension) => ({ dimension }));
const views = rules('createView', 'createView', (t, [texture, view]) => t.texture(texture).createView(view), {
  'stays inside the levels': of(
    LAYERS,
    { baseMipLevel: 1, mipLevelCount: 2 },
    { baseMipLevel: 1, mipLevelCount: 3 },
    { mipLevelCount: 0 },
  ),
  'starts inside the levels': of(LAYERS, { baseMipLevel: 2 }, { baseMipLevel: 3 }, { baseMipLevel: 4 }),
  'stays inside the layers': of(
    LAYERS,
    { baseArrayLayer: 2, arrayLayerCount: 10 },
    { baseArrayLayer: 2, arrayLayerCount: 11 },
    { arrayLayerCount: 0 },
  ),
  'starts inside the layers': of(
    LAYERS,
    { baseArrayLayer: 11 },
    { baseArrayLayer: 12 },
    { baseArrayLayer: 12, dimension: '2d' },
  ),
  'gives a 2d view one layer': of(LAYERS, { dimension: '2d' }, { dimension: '2d', arrayLayerCount: 2 }),
  'gives a cube six layers': of(
    LAYERS,
    { dimension: 'cube', baseArrayLayer: 6 },
    { dimension: 'cube', baseArrayLayer: 7 },
    { dimension: 'cube', arrayLayerCount: 12 },
  ),
  'gives an array of cubes a multiple of six layers': of(
    LAYERS,
    { dimension: 'cube-array' },
    { dimension: 'cube-array', baseArrayLayer: 1 },
  ),
  'needs square faces': of({ size: [4, 2, 6] }, ...dimensions('2d-array', 'cube', 'cube-array')),
  'keeps a 2d texture in two dimensions': of({}, ...dimensions('2d-array', '1d', '3d')),
  'keeps a volume whole': of(
    volume(),
    ...dimensions('3d', '2d', '2d-array'),
    { baseArrayLayer: 1 },
    { arrayLayerCount: 4 },
  ),
  'keeps a 1d texture in one dimension': of(line(), ...dimensions('1d', '2d')),
  'keeps samples out of arrays': of(samples(), ...dimensions('2d', '2d-array')),
  'takes only listed formats': of(
    {},
    { format: 'rgba8unorm' },
    { format: 'rgba8unorm-srgb' },
    { format: 'r32uint' },
  ),
  'takes no aspect of a colour': of(
    {},
    { aspect: 'all' },
    { aspect: 'depth-only' },
    { aspect: 'stencil-only' },
  ),
  'takes only an aspect that is there': of(
    { format: 'depth16unorm' },
    { aspect: 'depth-only' },
    { aspect: 'stencil-only' },
  ),
  "takes an aspect in the aspect's format": of(
    { format: 'depth24plus-stencil8' },
    { aspect: 'depth-only', format: 'depth24plus' },
    { aspect: 'depth-only', format: 'depth24plus-stencil8' },
    { format: 'stencil8' },
  ),
  "takes a part of the texture's usage": of({ usage: COPIED }, { usage: 1 }, { usage: 4 }),
  'takes no usage that its format lacks': of(
    { usage: STORED, viewFormats: ['rgba8unorm-srgb'] },
    { format: 'rgba8unorm-srgb', usage: 4 },
    { format: 'rgba8unorm-srgb', usage: 8 },
    { format: 'rgba8unorm-srgb' },
  ),
  'needs known enumerations': [
    ...of({}, {}, { aspect: 'color' }, { dimension: 'flat' }),
    typeError('createView'),
  ],
});

const anisotropic = (more) => ({
  magFilter: 'linear',
  minFilter: 'linear',
  mipmapFilter: 'linear',
  maxAnisotropy: 4,
  ...more,
});
const samplers = rules(
  'createSampler',
  'createSampler',
  (t, descriptor) => t.device.createSampler(descriptor),
  {
    'takes no negative level': [
      { lodMinClamp: 0, lodMaxClamp: 0 },
      { lodMinClamp: -0.5 },
      { lodMaxClamp: -1 },
    ],
    'needs its clamps in order': [
      { lodMinClamp: 32 },
      { lodMinClamp: 33 },
      { lodMinClamp: 2, lodMaxClamp: 1 },
    ],
    'needs an anisotropy of at least 1': [
      anisotropic({ maxAnisotropy: 1000 }),
      anisotropic({ maxAnisotropy: 0 }),
    ],
    'is anisotropic only with linear filters': [
      anisotropic(),
      ...['magFilter', 'minFilter', 'mipmapFilter'].map((name) => anisotropic({ [name]: 'nearest' })),
    ],
    'needs known enumerations and finite numbers': [
      undefined,
      { magFilter: 'cubic' },
      { compare: 'same' },
      { addressModeW: 'wrap' },
      { lodMaxClamp: Number.POSITIVE_INFINITY },
      typeError('createSampler'),
    ],
  },
);

const querySets = rules('createQuerySet', 'createQuerySet', (t, args) => t.querySet(...args), {
  'holds at most 4096 queries': [
    ['occlusion', 4096],
    ['occlusion', 4097],
  ],
  'needs a known type, and may be empty': [['occlusion', 0], ['statistics', 1], typeError('createQuerySet')],
});

export default [buffers, maps, ranges, states, textures, capabilities, views, samplers, querySets];
