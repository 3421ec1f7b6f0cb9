import { createCanvas, installGlobals } from 'renderpipe/gpu';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { clear, device, readRows, refusalOf } from './device.js';

installGlobals();

const { COPY_SRC, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
const [A, B, C, D] = [
  [255, 0, 0, 255],
  [10, 128, 200, 255],
  [0, 0, 255, 0],
  [200, 100, 50, 51],
];
const NONE = [0, 0, 0, 0];
const BYTES = Uint8ClampedArray.from([A, B, C, D].flat());
const image = new ImageData(BYTES, 2);
const encoded = () => sharp(BYTES, { raw: { width: 2, height: 2, channels: 4 } });
const blobOf = async (pipeline) => new Blob([await pipeline.toBuffer()]);
const rows = (...all) => all.map((row) => row.flat());

function target(format = 'rgba8unorm', more = {}) {
  return device.createTexture({
    size: [2, 2],
    format,
    usage: COPY_SRC | COPY_DST | RENDER_ATTACHMENT,
    ...more,
  });
}

function copied(
  source,
  { from, to, texture = target(), size = [source.width, source.height], ...read } = {},
) {
  device.queue.copyExternalImageToTexture({ source, ...from }, { texture, ...to }, size);
  return readRows(texture, read);
}

const swapped = ([r, g, b, a]) => [b, g, r, a];

test.each([
  ['rgba8unorm', (pixel) => pixel],
  ['rgba8unorm-srgb', (pixel) => pixel],
  ['bgra8unorm', swapped],
  ['bgra8unorm-srgb', swapped],
])('an image keeps its bytes in %s, whole, flipped, and in part', async (format, stored) => {
  const [a, b, c, d] = [A, B, C, D].map(stored);
  const copy = (options) => copied(image, { texture: target(format), ...options });
  expect(await copy()).toEqual(rows([a, b], [c, d]));
  expect(await copy({ from: { flipY: true } })).toEqual(rows([c, d], [a, b]));
  expect(await copy({ from: { origin: { x: 1 }, flipY: true }, size: [1, 2] })).toEqual(
    rows([d, NONE], [b, NONE]),
  );
  const texture = target(format, { size: [4, 4, 2], mipLevelCount: 2 });
  const to = { mipLevel: 1, origin: [1, 1, 1] };
  expect(await copy({ texture, to, size: [1, 1], mipLevel: 1, layer: 1 })).toEqual(
    rows([NONE, NONE], [NONE, a]),
  );
});

test('an image is premultiplied, and converted to floats or fewer channels, as its target asks', async () => {
  expect(await copied(image, { to: { premultipliedAlpha: true } })).toEqual(
    rows([A, B], [NONE, [40, 20, 10, 51]]),
  );
  expect(await copied(image, { texture: target('rg8unorm'), channels: 2 })).toEqual([
    [255, 0, 10, 128],
    [0, 0, 200, 100],
  ]);
  const floats = await copied(image, { texture: target('rgba32float'), type: Float32Array });
  expect(floats.flat().map((value) => Math.round(value * 255))).toEqual([...BYTES]);
});

test('a canvas is copied as it was at the call, with its alpha converted', async () => {
  const canvas = createCanvas(2, 2);
  const context = canvas.getContext('webgpu');
  context.configure({
    device,
    format: 'bgra8unorm',
    alphaMode: 'premultiplied',
    usage: COPY_DST | RENDER_ATTACHMENT,
  });
  const texture = context.getCurrentTexture();
  device.queue.copyExternalImageToTexture({ source: image }, { texture, premultipliedAlpha: true }, [2, 2]);
  const copies = [
    copied(canvas, { from: { flipY: true } }),
    copied(canvas, { to: { premultipliedAlpha: true } }),
  ];
  clear(texture, [1, 1, 1, 1]);
  expect(await Promise.all(copies)).toEqual([
    rows([NONE, D], [A, B]),
    rows([A, B], [NONE, [40, 20, 10, 51]]),
  ]);
});

test('createImageBitmap decodes, turns, crops and resizes', async () => {
  const png = await blobOf(encoded().png());
  const bitmapOf = async (...args) => copied(await createImageBitmap(...args));
  expect(await bitmapOf(png)).toEqual(rows([A, B], [C, D]));
  expect(await bitmapOf(png, { imageOrientation: 'flipY' })).toEqual(rows([C, D], [A, B]));
  expect(await bitmapOf(image, 1, 0, 2, 2)).toEqual(rows([B, NONE], [D, NONE]));
  expect(await bitmapOf(image, 0, 0, 1, 1, { resizeWidth: 2 })).toEqual(rows([A, A], [A, A]));
  const upsideDown = await blobOf(encoded().withMetadata({ orientation: 3 }).png());
  expect(await bitmapOf(upsideDown, { colorSpaceConversion: 'none' })).toEqual(rows([D, C], [B, A]));
});

test.each([
  ['grey', (pipeline) => pipeline.removeAlpha().toColourspace('b-w').png()],
  ['grey with alpha', (pipeline) => pipeline.toColourspace('b-w').png()],
  ['16 bits', (pipeline) => pipeline.toColourspace('rgb16').png()],
  ['a palette', (pipeline) => pipeline.png({ palette: true })],
  ['JPEG', (pipeline) => pipeline.jpeg({ quality: 100 })],
  ['WebP', (pipeline) => pipeline.webp({ lossless: true })],
])('a file in %s decodes to RGBA bytes', async (_, encode) => {
  const grey = sharp({ create: { width: 2, height: 2, channels: 4, background: '#666' } });
  const pixel = [102, 102, 102, 255];
  expect(await copied(await createImageBitmap(await blobOf(encode(grey))))).toEqual(
    rows([pixel, pixel], [pixel, pixel]),
  );
});

test('a bad source throws, and a bad target is a validation error', async () => {
  const copy = (source, size = [2, 2], texture = target()) =>
    device.queue.copyExternalImageToTexture({ source }, { texture }, size);
  const closed = await createImageBitmap(image);
  closed.close();
  expect(() => copy(closed)).toThrow(/has been closed/);
  expect(() => copy({ width: 2, height: 2 })).toThrow(TypeError);
  expect(() => copy(createCanvas(2, 2))).toThrow(/Nothing has been drawn/);
  expect(() => copy(image, [3, 2])).toThrow(expect.objectContaining({ name: 'OperationError' }));
  await expect(createImageBitmap(new Blob(['text']))).rejects.toThrow(/cannot be decoded/);
  const refusalFor = (...args) => refusalOf(() => copy(image, [2, 2], target(...args)));
  expect(await refusalFor('rgba8unorm', { usage: COPY_DST })).toMatch(/RENDER_ATTACHMENT/);
  expect(await refusalFor('rgba8uint')).toMatch(/cannot take an image/);
  expect(await refusalFor('rgba8unorm', { size: [1, 2] })).toMatch(/lie outside level 0/);
});

test('a view can be bound as an external texture, and loaded or sampled', async () => {
  const module = device.createShaderModule({
    code: `
      @group(0) @binding(0) var video: texture_external;
      @group(0) @binding(1) var nearest: sampler;
      @group(0) @binding(2) var output: texture_storage_2d<rgba8unorm, write>;
      fn last(image: texture_external) -> vec4f { return textureLoad(image, textureDimensions(image) - 1,); }
      @compute @workgroup_size(1) fn main() {
        textureStore(output, vec2(0, 0), textureLoad(video, vec2(i32(textureLoad(video, vec2(0)).r), 0)));
        textureStore(output, vec2(1, 0), last(video));
        textureStore(output, vec2(0, 1), textureSampleBaseClampToEdge(video, nearest, vec2(0.0)));
      }`,
  });
  const { TEXTURE_BINDING, STORAGE_BINDING } = GPUTextureUsage;
  const video = target('rgba8unorm', { usage: COPY_DST | RENDER_ATTACHMENT | TEXTURE_BINDING });
  const output = target('rgba8unorm', { usage: COPY_SRC | STORAGE_BINDING });
  device.queue.copyExternalImageToTexture({ source: image }, { texture: video }, [2, 2]);
  const kinds = [{ externalTexture: {} }, { sampler: {} }, { storageTexture: { format: 'rgba8unorm' } }];
  const layout = device.createBindGroupLayout({
    entries: kinds.map((kind, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, ...kind })),
  });
  const entries = [video.createView(), device.createSampler(), output].map((resource, binding) => ({
    binding,
    resource,
  }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  const pipelineLayout = device.createPipelineLayout({ bindGroupLayouts: [layout] });
  pass.setPipeline(device.createComputePipeline({ layout: pipelineLayout, compute: { module } }));
  pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
  pass.dispatchWorkgroups(1);
  pass.end();
  device.queue.submit([encoder.finish()]);
  expect(await readRows(output)).toEqual(rows([B, D], [A, NONE]));
  expect(() => device.importExternalTexture({ source: {} })).toThrow(/no video/);
});
