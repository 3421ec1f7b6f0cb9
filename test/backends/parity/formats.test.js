import { BufferUsage, device, TextureUsage } from 'renderpipe';
import { expect, test } from 'vitest';
import { textureFormats } from '../../../dist/rhi/formats.js';
import { COVER, paint } from '../vulkan/kit.js';
import {
  compute,
  count,
  kit,
  linear,
  onEachDriver,
  readBuffer,
  readTexture,
  renderPass,
  sampled,
  submit,
  zeros,
} from './drivers.js';

const { COPY_SRC, COPY_DST, TEXTURE_BINDING, STORAGE_BINDING } = TextureUsage;
const usage = COPY_SRC | COPY_DST | TEXTURE_BINDING;
const HALVES = { 1: 0x3c00, 2: 0x4000, 3: 0x4200, 4: 0x4400 };

/** For each kind of channel: its bytes for the channels' values, which are what a shader reads. */
function encode(kind, bits, channels) {
  const Type =
    globalThis[
      `${kind[0] === 's' ? 'Int' : kind === 'float' && bits === '32' ? 'Float' : 'Uint'}${bits}Array`
    ];
  const values = {
    unorm: [1, 0, 1, 0],
    snorm: [-1, 1, 0, -1],
    uint: [1, 2, 3, 4],
    sint: [-1, 2, -3, 4],
    float: [1, 2, 3, 4],
  }[kind].slice(0, channels);
  const scale = { unorm: 2 ** bits - 1, snorm: 2 ** (bits - 1) - 1 }[kind] ?? 1;
  const data = Type.from(values, (value) =>
    kind === 'float' && bits === '16' ? HALVES[value] : value * scale,
  );
  return {
    data,
    texel: [0, 0, 0, 1].map((absent, channel) => values[channel] ?? absent),
    scalar: { uint: 'u32', sint: 'i32' }[kind] ?? 'f32',
  };
}

const packed = (word, texel, scalar = 'f32') => ({ data: new Uint32Array([word]), texel, scalar });

const colorFormats = [
  ...Object.keys(textureFormats).flatMap((format) => {
    const [, channels, bits, kind] = format.match(/^(r|rg|rgba)(8|16|32)([a-z]+)$/) ?? [];
    return channels ? [[format, encode(kind, bits, channels.length)]] : [];
  }),
  ['bgra8unorm', packed(0xff0000ff, [0, 0, 1, 1])],
  ['rgb10a2uint', packed(5 | (6 << 10) | (7 << 20) | (2 << 30), [5, 6, 7, 2], 'u32')],
  ['rgb10a2unorm', packed(1023 << 10, [0, 1, 0, 0])],
  ['rg11b10ufloat', packed(0x3c0 | (0x400 << 11) | (0x220 << 22), [1, 2, 4, 1])],
  ['rgb9e5ufloat', packed(1 | (2 << 9) | (3 << 18) | (24 << 27), [1, 2, 3, 1])],
];

const vertexFormats = [
  ...['uint', 'sint', 'unorm', 'snorm', 'float'].flatMap((kind) =>
    ['8', '16', '32']
      .filter((bits) => (kind === 'float' ? bits !== '8' : bits !== '32' || kind.endsWith('int')))
      .flatMap((bits) =>
        (bits === '32' ? [1, 2, 3, 4] : [1, 2, 4]).map((channels) => [
          `${kind}${bits}${channels > 1 ? `x${channels}` : ''}`,
          encode(kind, bits, channels),
        ]),
      ),
  ),
  ['unorm10-10-10-2', packed(1023 << 10, [0, 1, 0, 0])],
  ['unorm8x4-bgra', packed(0xff0000ff, [0, 0, 1, 1])],
];

/** Blocks of one colour, with the feature that they need and what they decode to. */
const solidBlocks = [
  ['bc1-rgba-unorm', 'bc', [0, 0xf8, 0, 0, 0, 0, 0, 0], [255, 0, 0, 255]],
  ['bc3-rgba-unorm', 'bc', [51, 0, 0, 0, 0, 0, 0, 0, 0xe0, 0x07, 0, 0, 0, 0, 0, 0], [0, 255, 0, 51]],
  ['bc5-rg-unorm', 'bc', [10, 0, 0, 0, 0, 0, 0, 0, 200, 0, 0, 0, 0, 0, 0, 0], [10, 200, 0, 255]],
  ['etc2-rgb8unorm', 'etc2', [0x88, 0x44, 0x22, 0, 0, 0, 0, 0], [138, 70, 36, 255]],
  [
    'astc-6x5-unorm',
    'astc',
    [0xfc, 0xfd, ...Array(6).fill(0xff), 0, 0, 0xff, 0xff, 0, 0, 0xff, 0xff],
    [0, 255, 0, 255],
  ],
];

/** What each driver is known to have, so that no feature goes untested unnoticed. */
const FAMILIES = { lavapipe: ['bc'], SwiftShader: ['bc', 'etc2', 'astc'], Dawn: ['bc', 'etc2', 'astc'] };

/** In a draw, since SwiftShader gave a compute shader blocks that it had not decoded. */
function decode(source, viewDimension, at) {
  const bound = kit.group(sampled(source, { viewDimension }));
  const wgsl = `@group(0) @binding(0) var t: texture_${viewDimension}<f32>; ${COVER} ${paint(`textureLoad(t, vec${at.length}(${at}), 0)`)}`;
  const texture = kit.texture([1, 1]);
  renderPass({ colorAttachments: [{ texture }] }, (pass) => {
    pass.setPipeline(kit.pipeline(wgsl, { groups: [bound] }));
    pass.setBindGroup(0, bound.group);
    pass.draw(3);
  });
  return readTexture(texture);
}

onEachDriver((driver) => {
  const families = FAMILIES[driver];

  test.each(colorFormats)(
    '%s is loaded, drawn to and stored with its channels in place',
    async (format, { data, texel, scalar }) => {
      const { sampleType, renderable, storage } = textureFormats[format];
      const bytes = [...new Uint8Array(data.buffer)];
      const source = sampled(kit.texture([1, 1], { format, usage, contents: data }), { sampleType });
      expect(
        await compute('result = vec4f(textureLoad(t, vec2(0), 0))', [`t: texture_2d<${scalar}>`, source]),
      ).toEqual(texel);
      if (renderable) {
        const texture = kit.texture([1, 1], { format });
        renderPass({ colorAttachments: [{ texture, clearValue: texel }] });
        expect(await readTexture(texture)).toEqual(bytes);
      }
      if (storage === true || device.features.has(storage)) {
        const texture = kit.texture([1, 1], { format, usage: usage | STORAGE_BINDING });
        await compute(`textureStore(t, vec2(0), vec4<${scalar}>(${texel}))`, [
          `t: texture_storage_2d<${format}, write>`,
          { texture, as: { storageTexture: { format } } },
        ]);
        expect(await readTexture(texture)).toEqual(bytes);
      }
    },
  );

  test.each(vertexFormats)(
    'a vertex attribute of %s reaches the shader',
    async (format, { data, texel, scalar }) => {
      const wgsl = `struct Out { @builtin(position) at: vec4f, @location(0) @interpolate(flat) value: vec4f }
      @vertex fn vertex(@location(0) value: vec4<${scalar}>) -> Out { return Out(vec4f(0, 0, 0, 1), vec4f(value)); }
      @fragment fn fragment(in: Out) -> @location(0) vec4f { return in.value; }`;
      const buffers = [{ arrayStride: 16, attributes: [{ shaderLocation: 0, offset: 0, format }] }];
      const texture = kit.texture([1, 1], { format: 'rgba32float' });
      renderPass({ colorAttachments: [{ texture }] }, (pass) => {
        pass.setPipeline(
          kit.pipeline(wgsl, {
            buffers,
            primitive: { topology: 'point-list' },
            targets: [{ format: 'rgba32float' }],
          }),
        );
        pass.setVertexBuffer(
          0,
          kit.keep(device.createBuffer({ size: 16, usage: BufferUsage.VERTEX, contents: data })),
        );
        pass.draw(1);
      });
      expect(await readTexture(texture, {}, Float32Array)).toEqual(texel);
    },
  );

  test('the device lists the compressed formats that it has', () => {
    expect(
      ['bc', 'etc2', 'astc'].filter((family) => device.features.has(`texture-compression-${family}`)),
    ).toEqual(families);
  });

  test('32-bit floats are filtered', async () => {
    const texture = kit.texture([2, 1], { format: 'r32float', contents: new Float32Array([100, 300]) });
    expect(
      await compute(
        'result = textureSampleLevel(t, s, vec2f(0.5), 0)',
        ['t: texture_2d<f32>', sampled(texture, {})],
        linear(),
      ),
    ).toEqual([200, 0, 0, 1]);
  });

  test.each(solidBlocks.filter(([, family]) => families.includes(family)))(
    'a block of %s is written in place, and decoded',
    async (format, _, block, color) => {
      const { blockWidth, blockHeight } = textureFormats[format];
      const texture = kit.texture([blockWidth * 2, blockHeight * 2], { format, usage });
      submit((list) =>
        list.writeTexture(texture, new Uint8Array(block), {
          origin: [blockWidth, blockHeight],
          size: [blockWidth, blockHeight],
        }),
      );
      expect(await decode(texture, '2d', [blockWidth + 1, blockHeight + 2])).toEqual(color);
      expect(await readTexture(texture)).toEqual([...zeros(block.length * 3), ...block]);
    },
  );

  const compressed = Object.entries(textureFormats).filter(([, { available }]) =>
    families.some((family) => available === `texture-compression-${family}`),
  );

  test.each(compressed)(
    '%s keeps its blocks, also in levels that are smaller than one',
    async (format, { bytes, blockWidth, blockHeight }) => {
      const size = [blockWidth * 3, blockHeight, 2];
      const contents = [count(bytes * 6), count(bytes * 4, 7), count(bytes * 2, 100)];
      const source = kit.texture(size, { format, usage, mipLevelCount: 3, contents });
      const target = kit.texture(size, { format, usage, mipLevelCount: 3 });
      const buffer = kit.buffer(0, bytes * 4);
      submit((list) => {
        list.copyTextureToBuffer(source, buffer, 0, { mipLevel: 1 });
        list.copyBufferToTexture(buffer, 0, target, { mipLevel: 1 });
        list.copyTextureToTexture(
          source,
          target,
          { mipLevel: 2, origin: [0, 0, 1] },
          { origin: [blockWidth, 0, 0] },
        );
      });
      expect(await readBuffer(buffer)).toEqual([...contents[1]]);
      expect(await readTexture(target, { mipLevel: 1 })).toEqual([...contents[1]]);
      expect(await readTexture(target, { mipLevel: 2 })).toEqual(zeros(bytes * 2));
      expect(await readTexture(target)).toEqual([
        ...zeros(bytes),
        ...contents[2].subarray(bytes),
        ...zeros(bytes * 4),
      ]);
    },
  );

  test('a 3D texture has compressed slices', async () => {
    const [format, , block, color] = solidBlocks[0];
    const texture = kit.texture([4, 4, 3], { dimension: '3d', format, usage });
    submit((list) => list.writeTexture(texture, new Uint8Array(block), { origin: [0, 0, 2] }));
    expect(await decode(texture, '3d', [1, 1, 2])).toEqual(color);
    expect(await readTexture(texture)).toEqual([...zeros(16), ...block]);
  });
});
