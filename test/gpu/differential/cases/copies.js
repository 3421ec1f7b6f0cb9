// The bytes that writeTexture and the copies with textures move, and those that they leave alone.
import { blockOf, COLOR_FORMATS, COMPRESSED_FORMATS } from '../harness/formats.js';
import { depthStencil, pattern } from '../harness/kit.js';
import { cases, rowsFor, variants } from '../harness/tables.js';

const ARRAY = { size: [8, 4, 3], mipLevelCount: 3 };
const VOLUME = { size: [8, 4, 4], dimension: '3d', mipLevelCount: 2 };
const ROWS = { bytesPerRow: 256, rowsPerImage: 5 };

// A row is [texture, place in it, layout of the bytes, extent].
const REGIONS = {
  'a part of a texture': [{}, { origin: [1, 2] }, ROWS, [2, 2]],
  'dictionaries as origin and extent': [
    ARRAY,
    { origin: { y: 1, z: 1 } },
    ROWS,
    { width: 3, depthOrArrayLayers: 2 },
  ],
  'short sequences as origin and extent': [{}, { origin: [1] }, {}, [2]],
  'an offset': [{}, {}, { ...ROWS, offset: 36 }, [4, 4]],
  'an odd offset of one-byte texels': [
    { format: 'r8unorm' },
    { origin: [1, 1] },
    { ...ROWS, offset: 3 },
    [3, 3],
  ],
  'layers with rows between them': [ARRAY, { origin: [2, 0, 1] }, ROWS, [5, 3, 2]],
  'a mip level': [ARRAY, { mipLevel: 1, origin: [1, 0, 1] }, ROWS, [3, 2, 2]],
  'slices of a volume': [VOLUME, { origin: [1, 1, 1] }, ROWS, [6, 2, 3]],
  'a mip level of a volume': [VOLUME, { mipLevel: 1, origin: [0, 0, 1] }, ROWS, [4, 2, 1]],
  'a 1d texture': [{ size: [16], dimension: '1d' }, { origin: [3] }, {}, [9]],
  'compressed blocks': [
    { format: 'bc1-rgba-unorm', size: [12, 8, 2] },
    { origin: [4, 4] },
    { ...ROWS, offset: 8 },
    [8, 4, 2],
  ],
  'a level that is smaller than its blocks': [
    { format: 'bc3-rgba-unorm', size: [12, 12], mipLevelCount: 4 },
    { mipLevel: 1 },
    ROWS,
    [8, 8],
  ],
  'blocks that are not square': [
    { format: 'astc-8x5-unorm', size: [16, 15] },
    { origin: [8, 5] },
    ROWS,
    [8, 10],
  ],
  depth: [{ format: 'depth16unorm', size: [4, 4, 2] }, { origin: [0, 0, 1] }, { ...ROWS, offset: 4 }, [4, 4]],
  stencil: [{ format: 'stencil8', size: [3, 3] }, {}, { ...ROWS, offset: 4 }, [3, 3]],
  'no columns': [{}, { origin: [4, 0] }, ROWS, [0, 4]],
  'no rows': [{}, {}, ROWS, [4, 0]],
  'no layers': [ARRAY, { origin: [0, 0, 3] }, ROWS, [4, 4, 0]],
};
const named = (verb, rows) =>
  Object.fromEntries(Object.entries(rows).map(([name, row]) => [`${verb} ${name}`, row]));

const written = variants(
  'writeTexture',
  (t, [descriptor, place, layout, size]) => {
    const texture = t.filledTexture(descriptor);
    t.queue.writeTexture({ texture, ...place }, pattern(4096, 9), layout, size);
    return t.readTexture(texture);
  },
  named('takes', {
    ...REGIONS,
    'rows of an odd length': [{}, {}, { bytesPerRow: 19, offset: 1 }, [4, 4]],
    'odd rows in layers': [ARRAY, {}, { bytesPerRow: 13, rowsPerImage: 3, offset: 7 }, [3, 2, 3]],
    'odd rows of blocks': [
      { format: 'etc2-rgb8unorm', size: [8, 8] },
      {},
      { bytesPerRow: 21, offset: 5 },
      [8, 8],
    ],
  }),
);

const uploads = variants(
  'copyBufferToTexture',
  (t, [descriptor, place, layout, size]) => {
    const [texture, buffer] = [t.filledTexture(descriptor), t.filled(4096)];
    t.submit((encoder) => encoder.copyBufferToTexture({ buffer, ...layout }, { texture, ...place }, size));
    return t.readTexture(texture);
  },
  named('takes', REGIONS),
);

const downloads = variants(
  'copyTextureToBuffer',
  (t, [descriptor, place, layout, size]) => {
    const [texture, buffer] = [t.filledTexture(descriptor), t.filled(4096)];
    t.submit((encoder) => encoder.copyTextureToBuffer({ texture, ...place }, { buffer, ...layout }, size));
    return t.readBuffer(buffer);
  },
  named('leaves the padding alone with', REGIONS),
);

const BLOCKS = { format: 'bc1-rgba-unorm', size: [12, 12], mipLevelCount: 3 };
const between = variants(
  'copyTextureToTexture',
  (t, [from, source, to, destination, size]) => {
    const first = t.filledTexture(from);
    const second = to ? t.filledTexture(to) : first;
    t.submit((encoder) =>
      encoder.copyTextureToTexture({ texture: first, ...source }, { texture: second, ...destination }, size),
    );
    return t.readTexture(second);
  },
  {
    ...Object.fromEntries(
      Object.entries(REGIONS).map(([name, [texture, place, , size]]) => [
        `takes ${name}`,
        [texture, place, texture, place, size],
      ]),
    ),
    'goes from layers to slices': [ARRAY, { origin: [1, 0, 1] }, VOLUME, { origin: [2, 1, 2] }, [4, 3, 2]],
    'goes from slices to layers': [VOLUME, { origin: [1, 0, 1] }, ARRAY, {}, [4, 3, 3]],
    'goes between layers of one texture': [ARRAY, {}, null, { origin: [1, 1, 2] }, [4, 3]],
    'goes between levels of one texture': [ARRAY, { mipLevel: 1 }, null, {}, [4, 2, 3]],
    'does not convert to sRGB': [{}, {}, { format: 'rgba8unorm-srgb' }, {}, [3, 3]],
    'goes from whole blocks to partial ones': [BLOCKS, {}, BLOCKS, { mipLevel: 1 }, [8, 8]],
    'goes from partial blocks to whole ones': [BLOCKS, { mipLevel: 2 }, BLOCKS, { origin: [4, 4] }, [4, 4]],
  },
);

const formats = variants(
  'formats',
  async (t, format) => {
    const { width, height } = blockOf(format);
    const descriptor = { format, size: [width * 3, height * 2], mipLevelCount: 2 };
    const [source, texture] = [t.filledTexture(descriptor), t.texture(descriptor)];
    t.submit((encoder) =>
      encoder.copyTextureToTexture({ texture: source }, { texture, origin: [width] }, [width * 2, height]),
    );
    await t.readTexture(texture);
  },
  rowsFor(
    [...COLOR_FORMATS, ...COMPRESSED_FORMATS],
    (format) => `a partial copy into a new ${format} leaves zeros around it`,
  ),
);

const fresh = variants(
  'a new texture',
  async (t, [descriptor, aspect]) => {
    await t.readTexture(t.texture(descriptor), 'zeros', { aspect });
  },
  named('holds zeros in', {
    'all levels and layers': [ARRAY],
    'all slices': [VOLUME],
    'one dimension': [{ size: [8], dimension: '1d' }],
    'compressed blocks': [BLOCKS],
    depth: [{ format: 'depth32float' }],
    'depth beside stencil': [{ format: 'depth32float-stencil8' }, 'depth-only'],
    'stencil beside depth': [{ format: 'depth24plus-stencil8' }, 'stencil-only'],
  }),
);

const others = cases('copies', {
  'writing stencil leaves depth alone, and a copy takes both': async (t) => {
    const [texture, copy] = [0, 1].map(() => t.texture({ format: 'depth32float-stencil8' }));
    t.render({
      colorAttachments: [],
      depthStencilAttachment: depthStencil(texture, { depthClearValue: 0.25 }),
    });
    t.queue.writeTexture({ texture, aspect: 'stencil-only' }, pattern(32), { bytesPerRow: 5 }, [4, 4]);
    t.submit((encoder) => encoder.copyTextureToTexture({ texture }, { texture: copy }, [4, 4]));
    for (const aspect of ['depth-only', 'stencil-only']) await t.readTexture(copy, 'data', { aspect });
  },
  'writeTexture counts its offset in bytes, and needs no padding after the last row': (t) => {
    const texture = t.texture();
    t.queue.writeTexture(
      { texture },
      new Uint32Array(pattern(88).buffer, 8),
      { offset: 4, bytesPerRow: 20 },
      [4, 4],
    );
    return t.readTexture(texture);
  },
  'writeTexture is ordered by submits, and copies its data at the call': (t) => {
    const [texture, buffer, bytes] = [t.texture(), t.buffer(32), pattern(16)];
    const reads = [0, 16].map((offset) =>
      t.encode((encoder) => encoder.copyTextureToBuffer({ texture }, { buffer, offset }, [4])),
    );
    for (const commands of reads.reverse()) {
      t.queue.writeTexture({ texture }, bytes.buffer, {}, [4]);
      bytes.reverse();
      t.queue.submit([commands]);
    }
    return t.readBuffer(buffer);
  },
  'a command buffer that is never submitted does not count as the first use of a texture': (t) => {
    const [source, texture] = [t.filledTexture(), t.texture()];
    t.encode((encoder) => encoder.copyTextureToTexture({ texture: source }, { texture }, [4, 4]));
    return t.readTexture(texture, 'zeros');
  },
  'interleaved encoders run in the order of the submit': (t) => {
    const textures = [t.filledTexture(), t.texture(), t.texture()];
    const [later, earlier] = [0, 1].map(() => t.device.createCommandEncoder());
    const copy = (encoder, from, to, size) =>
      encoder.copyTextureToTexture({ texture: textures[from] }, { texture: textures[to] }, size);
    copy(later, 1, 2, [4, 2]);
    copy(earlier, 0, 1, [3, 3]);
    copy(later, 1, 2, [1, 4]);
    t.queue.submit([earlier.finish(), later.finish()]);
    return t.readTexture(textures[2]);
  },
});

export default [written, uploads, downloads, between, formats, fresh, others];
