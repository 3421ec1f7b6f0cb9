// The rules for formats, dimensions, views, aspects and attachments. test/backends/parity has what they draw.

import { device, TextureUsage } from 'renderpipe';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readTexture, submit } from './support/commands.js';
import { make } from './support/fixtures.js';
import { closeQuietly, logged, startNull, thrownBy } from './support/harness.js';

const { COPY_SRC, COPY_DST, TEXTURE_BINDING, STORAGE_BINDING } = TextureUsage;
const [BAD, BOUNDS, USAGE, MISFIT] = [
  'RP_BAD_DESCRIPTOR',
  'RP_OUT_OF_BOUNDS',
  'RP_WRONG_USAGE',
  'RP_INCOMPATIBLE',
];
const usage = COPY_SRC | COPY_DST | TEXTURE_BINDING;

const texture = (more) => make.texture('texture', more);
const volume = (more) => texture({ dimension: '3d', size: [8, 8, 4], ...more });
const blocks = (more) => texture({ format: 'bc1-rgba-unorm', usage, ...more });
const both = () => texture({ format: 'depth32float-stencil8' });
const bind = (layout, entry) => make.group('group', make.layout('layout', { texture: layout }), entry);
const withTargets = (...targets) =>
  make.pipeline('pipeline', [], {
    fragment: { module: device.createShader({ wgsl: '' }), entryPoint: 'main', targets },
  });
const bytes = (length) => new Uint8Array(length);

function record(use) {
  const list = device.createList();
  device.record(list, use);
  return list;
}

const pass = (descriptor, draw) =>
  record((list) => {
    const encoder = list.beginRenderPass(descriptor);
    draw?.(encoder);
    encoder.end();
  });
const colors = (...colorAttachments) => pass({ colorAttachments });
const write = (...fields) => record((list) => list.writeTexture(...fields));
const copy = (...fields) => record((list) => list.copyTextureToTexture(...fields));
const toBuffer = (source, region) =>
  record((list) => list.copyTextureToBuffer(source, make.buffer('buffer'), 0, region));

function expectError(action, code, message) {
  expect(thrownBy(action)).toMatchObject({ code, message: expect.stringContaining(message) });
}

describe('on a device with every feature', () => {
  let runtime;
  beforeAll(async () => {
    runtime = await startNull({}, { onError() {} });
  });
  afterAll(() => closeQuietly(runtime));

  test.each([
    ['a 1D texture with a height', BAD, 'one row', () => texture({ dimension: '1d', usage })],
    [
      'a 1D texture with mips',
      BAD,
      'mipLevelCount',
      () => texture({ dimension: '1d', size: [8], usage, mipLevelCount: 2 }),
    ],
    ['a 1D attachment', BAD, 'drawn to', () => texture({ dimension: '1d', size: [8] })],
    ['a 3D texture past the limit', 'RP_UNSUPPORTED', 'the depth', () => volume({ size: [1, 1, 4096] })],
    ['3D depth', BAD, 'only for 2D', () => volume({ format: 'depth16unorm' })],
    ['3D samples', BAD, 'multisampled', () => volume({ sampleCount: 4 })],
    ['3D ETC2', BAD, 'a 3d texture', () => volume({ format: 'etc2-rgb8unorm', usage })],
    [
      'an attachment of a signed format',
      BAD,
      'rgba8snorm cannot be drawn to',
      () => texture({ format: 'rgba8snorm' }),
    ],
    ['sRGB storage', BAD, 'storage', () => texture({ format: 'rgba8unorm-srgb', usage: STORAGE_BINDING })],
    ['a view format of another kind', BAD, 'only in sRGB', () => texture({ viewFormats: ['rgba8uint'] })],
    ['a size that is not whole blocks', BAD, 'multiples of 4x4', () => blocks({ size: [6, 8] })],
    ['compressed contents counted in texels', BOUNDS, 'Give 32', () => blocks({ contents: bytes(64) })],
    [
      'generated compressed mips',
      BAD,
      'every level',
      () => blocks({ mipLevelCount: 2, contents: bytes(32) }),
    ],
    [
      'an upload within a block',
      BOUNDS,
      'whole blocks',
      () => write(blocks(), bytes(8), { origin: [2, 0], size: [4, 4] }),
    ],
    ['rows that overlap', BOUNDS, 'bytesPerRow', () => write(texture(), bytes(256), { bytesPerRow: 28 })],
    ['rows that split a texel', BOUNDS, 'misaligned', () => toBuffer(texture(), { bytesPerRow: 34 })],
    ['too few padded rows', BOUNDS, 'Give 480', () => write(texture(), bytes(256), { bytesPerRow: 64 })],
    [
      'a slice past its level',
      BOUNDS,
      'origin[2]',
      () => toBuffer(volume({ mipLevelCount: 2 }), { mipLevel: 1, origin: [0, 0, 2] }),
    ],
    [
      'a copy within a 3D level',
      USAGE,
      'itself',
      (one = volume()) => copy(one, one, { size: [8, 8, 1] }, { origin: [0, 0, 1] }),
    ],
    ['a copy of both aspects to a buffer', USAGE, 'one aspect', () => toBuffer(both())],
    [
      'a copy of one aspect to a texture',
      USAGE,
      'together',
      () => copy(both(), both(), { aspect: 'depth-only' }),
    ],
    [
      'a copy of opaque depth to a buffer',
      USAGE,
      'depth24plus',
      () => toBuffer(texture({ format: 'depth24plus' })),
    ],
    ['a copy of samples to a buffer', USAGE, 'Resolve', () => toBuffer(texture({ sampleCount: 4 }))],
    ['a copy of part of a stencil', BOUNDS, 'whole layers', () => copy(both(), both(), { size: [2, 2] })],
    [
      'an upload to part of a stencil',
      BOUNDS,
      'whole layers',
      () => write(both(), bytes(4), { aspect: 'stencil-only', size: [2, 2] }),
    ],
    [
      'an upload of float depth',
      USAGE,
      'from memory',
      () => write(both(), bytes(256), { aspect: 'depth-only' }),
    ],
    [
      'an aspect that is not there',
      MISFIT,
      'no aspect',
      () => bind({}, { texture: texture(), aspect: 'stencil-only' }),
    ],
    [
      'a stencil bound as depth',
      MISFIT,
      'uint samples',
      () => bind({ sampleType: 'depth' }, { texture: both(), aspect: 'stencil-only' }),
    ],
    [
      'an undeclared view format',
      MISFIT,
      'viewFormats',
      () => bind({}, { texture: texture(), format: 'rgba8unorm-srgb' }),
    ],
    [
      'layers bound as 3D',
      MISFIT,
      'dimension 2d',
      () => bind({ viewDimension: '3d' }, { texture: texture() }),
    ],
    [
      "a view unlike its layout's",
      MISFIT,
      '2d-array view',
      () => bind({}, { texture: texture(), dimension: '2d-array' }),
    ],
    [
      'a cube array of 8 layers',
      MISFIT,
      'multiple of 6',
      () => bind({ viewDimension: 'cube-array' }, { texture: texture({ size: [8, 8, 8] }) }),
    ],
    ['a 3D attachment with no slice', BOUNDS, 'depthSlice', () => colors({ texture: volume() })],
    ['a slice of a 2D attachment', BAD, 'arrayLayer', () => colors({ texture: texture(), depthSlice: 0 })],
    [
      'a slice attached twice',
      USAGE,
      'twice',
      (one = { texture: volume(), depthSlice: 1 }) => colors(one, one),
    ],
    [
      'a depth test on a stencil',
      BAD,
      'no depth',
      () => make.pipeline('pipeline', [], { depthStencil: { format: 'stencil8', depthCompare: 'less' } }),
    ],
    [
      'a storage binding of r8unorm',
      BAD,
      'storage texture',
      () => make.layout('layout', { storageTexture: { format: 'r8unorm' } }),
    ],
    ['a compressed target', BAD, 'drawn to', () => withTargets({ format: 'bc7-rgba-unorm' })],
    ['blended integers', BAD, 'blended', () => withTargets({ format: 'r8uint', blend: {} })],
    [
      'targets that are too wide',
      'RP_UNSUPPORTED',
      '68 bytes',
      () => withTargets({ format: 'r8unorm' }, ...Array(4).fill({ format: 'rgba32float' })),
    ],
    ['only empty attachments', BAD, 'no attachment', () => colors(null)],
    [
      'nine attachments',
      'RP_UNSUPPORTED',
      'at most 8',
      () => colors(...Array(9).fill({ texture: texture() })),
    ],
    [
      'attachments that are too wide',
      'RP_UNSUPPORTED',
      '80 bytes',
      () => colors(...Array.from({ length: 5 }, () => ({ texture: texture({ format: 'rgba32float' }) }))),
    ],
    [
      'a resolve to a missing layer',
      BOUNDS,
      'arrayLayer',
      () => colors({ texture: texture({ sampleCount: 4 }), resolveTarget: texture(), resolveArrayLayer: 1 }),
    ],
    [
      'a cleared read-only stencil',
      BAD,
      'the stencil',
      () =>
        pass({ depthStencilAttachment: { texture: both(), stencilReadOnly: true, stencilLoadOp: 'clear' } }),
    ],
    [
      'a write to a read-only stencil',
      MISFIT,
      'read-only stencil',
      () =>
        pass(
          {
            colorAttachments: [{ texture: texture() }],
            depthStencilAttachment: { texture: both(), stencilReadOnly: true },
          },
          (draws) =>
            draws.setPipeline(
              make.pipeline('pipeline', [], {
                depthStencil: { format: 'depth32float-stencil8', stencilBack: { passOp: 'zero' } },
              }),
            ),
        ),
    ],
    [
      'sampling a stencil that is written',
      USAGE,
      'sampled and stencilWrite',
      (one = both()) =>
        pass(
          { depthStencilAttachment: { texture: one, depthReadOnly: true, stencilReadOnly: false } },
          (draws) =>
            draws.setBindGroup(0, bind({ sampleType: 'uint' }, { texture: one, aspect: 'stencil-only' })),
        ),
    ],
    [
      'sampling a 3D level while a slice is drawn to',
      USAGE,
      'sampled and colorAttachment',
      (one = volume()) =>
        pass({ colorAttachments: [{ texture: one, depthSlice: 3 }] }, (draws) =>
          draws.setBindGroup(0, bind({ viewDimension: '3d' }, { texture: one })),
        ),
    ],
  ])('%s is refused', (_, code, message, action) => expectError(action, code, message));

  const failing = (descriptor) =>
    pass(descriptor, (draws) => draws.setBindGroup(0, bind({}, { texture: make.texture('too big') })));
  const isPoisoned = (source, region) =>
    readTexture(source, region).then(
      () => false,
      (error) => /too big/.test(error.message),
    );

  test('each slice has poison of its own, which goes when its level is overwritten', async () => {
    const [one, target] = [volume({ mipLevelCount: 2 }), texture()];
    const sample = () =>
      pass({ colorAttachments: [{ texture: target, loadOp: 'clear' }] }, (draws) =>
        draws.setBindGroup(0, bind({ viewDimension: '3d' }, { texture: one })),
      );
    await submit(
      failing({ colorAttachments: [{ texture: one, depthSlice: 2 }] }),
      record((list) => list.generateMipmaps(one)),
    );
    expect([
      await isPoisoned(one, { size: [8, 8, 2] }),
      await isPoisoned(one, { origin: [0, 0, 2] }),
    ]).toEqual([false, true]);
    await submit(colors({ texture: one, depthSlice: 2, loadOp: 'clear' }), sample());
    expect(await isPoisoned(target)).toBe(true);
    await submit(write(one, bytes(128), { mipLevel: 1 }), sample());
    expect(await isPoisoned(target)).toBe(false);
  });

  test('depth and stencil have poison of their own', async () => {
    const one = both();
    const poison = async () => [
      await isPoisoned(one, { aspect: 'depth-only' }),
      await isPoisoned(one, { aspect: 'stencil-only' }),
    ];
    await submit(
      failing({ depthStencilAttachment: { texture: one, depthReadOnly: true, stencilReadOnly: false } }),
    );
    expect(await poison()).toEqual([false, true]);
    await submit(write(one, bytes(64), { aspect: 'stencil-only' }));
    expect(await poison()).toEqual([false, false]);
  });

  test('a block that reaches past its level overwrites the poison there', async () => {
    const one = blocks({ size: [12, 4], mipLevelCount: 2 });
    await submit(
      copy(
        make.texture('too big', { format: 'bc1-rgba-unorm', usage }),
        one,
        { size: [8, 4] },
        { mipLevel: 1 },
      ),
      write(one, bytes(8), { mipLevel: 1, origin: [4, 0] }),
    );
    expect([
      await isPoisoned(one, { mipLevel: 1, origin: [4, 0] }),
      await isPoisoned(one, { mipLevel: 1 }),
    ]).toEqual([false, true]);
  });

  test('one barrier moves both aspects, and one all the slices of a level', async () => {
    const [depth, slices] = [both(), volume()];
    await logged();
    const colorAttachments = [1, 2].map((depthSlice) => ({ texture: slices, depthSlice }));
    await submit(
      pass({
        colorAttachments,
        depthStencilAttachment: { texture: depth, depthReadOnly: true, stencilLoadOp: 'clear' },
      }),
    );
    expect(await logged(/^barrier/)).toEqual([
      'barrier texture "texture" copyTarget -> colorAttachment levels=0+1 layers=0+1',
      'barrier texture "texture" copyTarget -> depthRead+stencilWrite levels=0+1 layers=0+1',
    ]);
  });
});

describe('on a device with no features', () => {
  let runtime;
  beforeAll(async () => {
    runtime = await startNull({ 'rhi.device': 'no features' });
  });
  afterAll(() => closeQuietly(runtime));

  test.each([
    ['texture-compression-bc', blocks],
    ['texture-compression-astc', () => blocks({ format: 'astc-8x8-unorm-srgb' })],
    ['depth32float-stencil8', both],
    ['rg11b10ufloat-renderable', () => texture({ format: 'rg11b10ufloat' })],
    ['bgra8unorm-storage', () => texture({ format: 'bgra8unorm', usage: STORAGE_BINDING })],
    ['float32-blendable', () => withTargets({ format: 'r32float', blend: {} })],
    ['timestamp-query', () => device.createQuerySet({ count: 1 })],
  ])('what needs %s is refused by that name', (feature, action) => {
    expect(device.features.has(feature)).toBe(false);
    expectError(action, 'RP_UNSUPPORTED', `"${feature}"`);
  });

  test('32-bit floats cannot be filtered', () => {
    expectError(() => bind({}, { texture: texture({ format: 'r32float' }) }), MISFIT, 'unfilterable-float');
  });
});
