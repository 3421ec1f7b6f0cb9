// What is refused in copies, clears and the queue's writes.
import { ANY_USE, BUFFER, MAP, READABLE, TEXTURE } from '../harness/flags.js';
import { DEPTH_FORMATS } from '../harness/formats.js';
import { destroyed } from '../harness/kit.js';
import { at, given, rowsFor, rules, variants } from '../harness/tables.js';

const without = (usage) => (t) => t.buffer(32, ANY_USE & ~usage);
const usable = (t) => t.buffer(32);
const gone = (t) => destroyed(t.buffer(32));
const mapped = (t) => t.buffer(32, ANY_USE, { mappedAtCreation: true });
const pending = (t) => {
  const buffer = t.buffer(32, READABLE);
  buffer.mapAsync(MAP.READ);
  return buffer;
};

const bufferWrites = rules(
  'writeBuffer',
  'writeBuffer',
  (t, [buffer, offset, data = new Uint16Array(8), ...range]) =>
    t.queue.writeBuffer(buffer(t), offset, data, ...range),
  {
    'needs COPY_DST': [
      [usable, 0],
      [without(BUFFER.COPY_DST), 0],
    ],
    'needs an offset that is a multiple of 4': [
      [usable, 4],
      [usable, 2],
    ],
    'stays inside the buffer': [
      [usable, 16],
      [usable, 20],
      [usable, 36, new Uint8Array(0)],
      [usable, 2 ** 32],
    ],
    'needs a buffer that is free': [
      [usable, 0],
      [gone, 0],
      [mapped, 0],
      [pending, 0],
      [gone, 0, new Uint8Array(0)],
    ],
    'needs whole words': [
      [usable, 0, undefined, 1, 2],
      [usable, 0, undefined, 1, 3],
      [usable, 0, new Uint8Array(5)],
      at('writeBuffer throws OperationError'),
    ],
    'stays inside the data': [
      [usable, 0, undefined, 6, 2],
      [usable, 0, undefined, 6, 4],
      [usable, 0, undefined, 10],
      at('writeBuffer throws OperationError'),
    ],
    'needs binary data and an unsigned offset': [
      [usable, 0],
      [usable, 0, [1, 2, 3, 4]],
      [usable, -4],
      at('writeBuffer throws TypeError'),
    ],
  },
);

const bufferCopies = rules(
  'copyBufferToBuffer',
  'finish',
  (t, { source = usable, target = usable, from = 0, to = 0, size = 8 }) => {
    const first = source(t);
    t.submit((encoder) =>
      encoder.copyBufferToBuffer(first, from, target ? target(t) : first, to, size ?? undefined),
    );
  },
  {
    'needs both usages': [{}, { source: without(BUFFER.COPY_SRC) }, { target: without(BUFFER.COPY_DST) }],
    'needs multiples of 4': [{ from: 4, to: 4, size: 4 }, { from: 2 }, { to: 2 }, { size: 6 }],
    'stays inside both buffers': [
      { from: 24, to: 24 },
      { from: 28 },
      { to: 28 },
      { size: 2 ** 32 + 8 },
      { size: null, to: 4 },
    ],
    'starts inside both buffers when empty': [
      { from: 32, to: 32, size: 0 },
      { from: 36, size: 0 },
      { to: 36, size: 0 },
    ],
    'needs two buffers': [{ to: 16 }, { target: null, to: 16 }, { target: null, size: 0 }],
    'is submitted only with free buffers': [
      {},
      { source: gone },
      { target: gone },
      { source: mapped },
      { target: pending },
      { source: gone, size: 0 },
      at('submit'),
    ],
  },
);

const clears = rules(
  'clearBuffer',
  'finish',
  (t, [buffer, ...range]) => t.submit((encoder) => encoder.clearBuffer(buffer(t), ...range)),
  {
    'needs COPY_DST': [[usable], [without(BUFFER.COPY_DST)]],
    'needs multiples of 4': [[usable, 4, 4], [usable, 2, 4], [usable, 4, 2], [(t) => t.buffer(6)]],
    'stays inside the buffer': [
      [usable, 32],
      [usable, 36],
      [usable, 16, 20],
    ],
    'is submitted only with a free buffer': [[usable], [gone], [mapped], at('submit')],
  },
);

const blocks = (more) => ({
  texture: { format: 'bc1-rgba-unorm', size: [12, 12], mipLevelCount: 2 },
  ...more,
});
const layers = (more) => ({ texture: { size: [4, 4, 3], mipLevelCount: 2 }, ...more });
const volume = (more) => ({ texture: { size: [4, 4, 4], dimension: '3d', mipLevelCount: 2 }, ...more });
const depth = (more) => ({ texture: { format: 'depth16unorm' }, ...more });

/** The rules for the texture's side of any copy. */
const PLACES = {
  'stays inside the texture': [
    { origin: [1, 1], size: [3, 3] },
    { origin: [1] },
    { origin: [0, 1] },
    { size: [4, 4, 2] },
    { origin: [2 ** 32 - 1] },
  ],
  'starts inside the texture when empty': [
    { origin: [4, 4, 1], size: [0, 0, 0] },
    { origin: [5], size: [0] },
    { origin: [0, 0, 2], size: [0, 0, 0] },
  ],
  'stays inside the layers': [
    layers({ origin: [0, 0, 1], size: [4, 4, 2] }),
    layers({ origin: [0, 0, 2], size: [4, 4, 2] }),
  ],
  'stays inside the level': [
    layers({ mipLevel: 1, size: [2, 2, 3] }),
    layers({ mipLevel: 1, size: [3, 2] }),
    layers({ mipLevel: 2, size: [1] }),
  ],
  'stays inside the slices of a level': [
    volume({ mipLevel: 1, size: [2, 2, 2] }),
    volume({ mipLevel: 1, size: [2, 2, 3] }),
  ],
  'needs whole blocks': [
    blocks({ origin: [4, 4] }),
    blocks({ origin: [2] }),
    blocks({ origin: [0, 2] }),
    blocks({ size: [6, 4] }),
    blocks({ size: [4, 2] }),
  ],
  'goes by the blocks of a level': [
    blocks({ mipLevel: 1, size: [8, 8] }),
    blocks({ mipLevel: 1, size: [6, 6] }),
    blocks({ mipLevel: 1, size: [12, 8] }),
  ],
  'takes all of a depth image': [depth(), depth({ size: [4, 3] }), depth({ origin: [1], size: [3, 4] })],
  'needs an aspect that is there': [
    depth({ aspect: 'depth-only' }),
    depth({ aspect: 'stencil-only' }),
    { aspect: 'depth-only' },
  ],
};
const LAYOUTS = {
  'needs one sample': [{}, { texture: { sampleCount: 4 } }],
  'needs the bytes up to the last texel': [{ bytes: 784 }, { bytes: 783 }, { bytes: 784, offset: 4 }],
  'needs the bytes of all layers': [
    layers({ size: [4, 2, 2], bytes: 1296 }),
    layers({ size: [4, 2, 2], bytes: 1295 }),
  ],
  'needs an offset inside the bytes when empty': [
    { size: [0, 0, 0], bytes: 16, offset: 16 },
    { size: [0, 0, 0], bytes: 16, offset: 20 },
  ],
  'needs bytesPerRow for several rows': [
    { size: [4], bytesPerRow: undefined },
    { size: [4, 2], bytesPerRow: undefined },
    layers({ size: [4, 1, 2], bytesPerRow: undefined }),
  ],
  'needs rowsPerImage for several layers': [
    { rowsPerImage: undefined },
    layers({ size: [4, 1, 2], rowsPerImage: undefined }),
  ],
  'needs a bytesPerRow that holds a row': [
    { texture: { size: [65] }, size: [64] },
    { texture: { size: [65] }, size: [65] },
    { size: [1], bytesPerRow: 0 },
  ],
  'needs a rowsPerImage that holds the rows': [{ rowsPerImage: 4 }, { rowsPerImage: 3 }, { rowsPerImage: 0 }],
  'counts rows in blocks': [
    blocks({ size: [4, 8], rowsPerImage: 2, bytes: 264 }),
    blocks({ size: [4, 8], rowsPerImage: 1 }),
  ],
};
const stencil = (offset) => ({ texture: { format: 'stencil8' }, offset });
const BUFFER_LAYOUTS = {
  'needs a bytesPerRow that is a multiple of 256': [
    { bytesPerRow: 512 },
    { bytesPerRow: 128 },
    { size: [4], bytesPerRow: 16 },
  ],
  'needs an offset of whole blocks': [blocks({ offset: 8 }), blocks({ offset: 4 }), { offset: 2 }],
  'needs an offset of whole words for depth and stencil': [stencil(4), stencil(1), depth({ offset: 2 })],
  'is submitted only with a live buffer and texture': [
    {},
    { end: 'texture' },
    { end: 'buffer' },
    { end: 'texture', size: [0] },
    at('submit'),
  ],
};

function placeOf(t, { texture, origin, mipLevel, aspect, end }) {
  const made = t.texture(texture);
  if (end === 'texture') made.destroy();
  return { texture: made, origin, mipLevel, aspect };
}

const sizeOf = ({ size = [4, 4] }) => size;

function layoutOf(options) {
  const { offset, bytesPerRow, rowsPerImage } = { bytesPerRow: 256, rowsPerImage: 4, ...options };
  return { offset, bytesPerRow, rowsPerImage };
}

function bufferOf(t, options) {
  const buffer = t.buffer(options.bytes ?? 4096, options.usage);
  if (options.end === 'buffer') buffer.destroy();
  return { buffer, ...layoutOf(options) };
}

const write = (t, options) =>
  t.queue.writeTexture(
    placeOf(t, options),
    new Uint8Array(options.bytes ?? 4096),
    layoutOf(options),
    sizeOf(options),
  );
const upload = (t, options) =>
  t.submit((encoder) =>
    encoder.copyBufferToTexture(bufferOf(t, options), placeOf(t, options), sizeOf(options)),
  );
const download = (t, options) =>
  t.submit((encoder) =>
    encoder.copyTextureToBuffer(placeOf(t, options), bufferOf(t, options), sizeOf(options)),
  );
const [SOURCE, TARGET] = [{ usage: TEXTURE.COPY_SRC }, { usage: TEXTURE.COPY_DST }];

const textureWrites = rules('writeTexture', 'writeTexture', write, {
  ...PLACES,
  ...LAYOUTS,
  'needs COPY_DST': [{ texture: TARGET }, { texture: SOURCE }],
  'needs a live texture': [{}, { end: 'texture' }],
  'needs an unsigned origin': [{ origin: [] }, { origin: { x: -1 } }, at('writeTexture throws TypeError')],
});
const uploads = rules('copyBufferToTexture', 'finish', upload, {
  ...PLACES,
  ...LAYOUTS,
  ...BUFFER_LAYOUTS,
  'needs both usages': [
    { texture: TARGET, usage: BUFFER.COPY_SRC },
    { texture: SOURCE },
    { usage: BUFFER.COPY_DST },
  ],
});
const downloads = rules('copyTextureToBuffer', 'finish', download, {
  ...PLACES,
  ...LAYOUTS,
  ...BUFFER_LAYOUTS,
  'needs both usages': [
    { texture: SOURCE, usage: BUFFER.COPY_DST },
    { texture: TARGET },
    { usage: BUFFER.COPY_SRC },
  ],
});

function copy(t, options) {
  const source = placeOf(t, { ...options, ...options.from });
  const target = placeOf(t, { ...options, ...options.to });
  if (options.isSame) target.texture = source.texture;
  t.submit((encoder) => encoder.copyTextureToTexture(source, target, sizeOf(options)));
}
const to = (texture, more) => ({ to: { texture }, ...more });
const same = (more) => layers({ isSame: true, size: [2, 2, 1], ...more });
const SAMPLES = { sampleCount: 4 };
const both = (aspect) => ({ texture: { format: 'depth24plus-stencil8' }, aspect });
const textureCopies = rules('copyTextureToTexture', 'finish', copy, {
  ...PLACES,
  'checks each side': [
    {},
    { from: { origin: [1] } },
    { to: { origin: [1] } },
    { from: { mipLevel: 1 } },
    { to: { mipLevel: 1 } },
  ],
  'needs both usages': [to(TARGET, { texture: SOURCE }), { texture: SOURCE }, { texture: TARGET }],
  'needs formats that differ only in sRGB': [
    to({ format: 'rgba8unorm-srgb' }),
    to({ format: 'bgra8unorm' }),
    to({ format: 'rgba8uint' }),
  ],
  'needs equal sample counts, and all of a multisampled image': [
    { texture: SAMPLES },
    to(SAMPLES),
    { texture: SAMPLES, size: [4, 3] },
  ],
  'takes both aspects': [both('all'), both('depth-only'), both('stencil-only')],
  'needs other layers in one texture': [
    same({ to: { origin: [0, 0, 1] } }),
    same({ to: { origin: [2, 2] } }),
    same({ to: { origin: [0, 0, 1] }, size: [2, 2, 2] }),
  ],
  'needs another level in one volume': [
    volume({ isSame: true, size: [1], to: { mipLevel: 1 } }),
    volume({ isSame: true, size: [1], to: { origin: [0, 0, 2] } }),
  ],
  'is submitted only with live textures': [
    {},
    { from: { end: 'texture' } },
    { to: { end: 'texture' } },
    at('submit'),
  ],
});

const aspects = variants(
  'format',
  async (t, format) => {
    await t.step('between textures', () => copy(t, { texture: { format } }), null);
    for (const aspect of ['all', 'depth-only', 'stencil-only']) {
      for (const move of [write, upload, download])
        await t.step(`${move.name} ${aspect}`, () => move(t, { texture: { format }, aspect }));
    }
  },
  rowsFor(
    DEPTH_FORMATS,
    (format) => `${format} is copied in the aspects and directions that the specification lists`,
  ),
);

const resolves = rules(
  'resolveQuerySet',
  'finish',
  (t, { querySet = t.querySet(), first = 0, count = 4, buffer = t.buffer(288), offset = 0 }) =>
    t.submit((encoder) =>
      encoder.resolveQuerySet(given(t, querySet), first, count, given(t, buffer), offset),
    ),
  {
    'needs QUERY_RESOLVE': [{ buffer: usable }, { buffer: without(BUFFER.QUERY_RESOLVE) }],
    'stays inside the set': [
      { first: 3, count: 1 },
      { first: 3, count: 2 },
      { first: 4, count: 0 },
    ],
    'needs an offset that is a multiple of 256': [{ offset: 256 }, { offset: 8 }],
    'stays inside the buffer': [{ offset: 256 }, { offset: 512, count: 0 }, { buffer: (t) => t.buffer(28) }],
    'is submitted only with a live set and buffer': [
      {},
      { querySet: (t) => destroyed(t.querySet()) },
      { buffer: gone },
      at('submit'),
    ],
  },
);

export default [
  bufferWrites,
  bufferCopies,
  clears,
  textureWrites,
  uploads,
  downloads,
  textureCopies,
  aspects,
  resolves,
];
