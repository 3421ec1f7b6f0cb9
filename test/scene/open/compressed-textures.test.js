import { encodeToKTX2 } from 'ktx2-encoder';
import { device, t } from 'renderpipe';
import { defineMaterial, loadImage, loadModel } from 'renderpipe/scene';
import { afterEach, expect, test, vi } from 'vitest';
import { compressedOf, memoize } from '../../../dist/model/index.js';
import { Fixture } from '../../gltf/fixtures.js';
import { card, IMAGE_UVS } from '../models.js';
import { onEachBackend } from './stage.js';

/** A ramp of orange, and of alpha if it has any. */
const ktx2 = memoize(async (kind) => {
  const [width, height] = [kind.includes('odd') ? 18 : 16, 16];
  const texelAt = (x, y) => [120 + 4 * y, 80 + 4 * y, 20 + 4 * y, kind.includes('alpha') ? 255 - 8 * x : 255];
  const data = Uint8Array.from(
    { length: 4 * width * height },
    (_, at) => texelAt((at >> 2) % width, Math.floor(at / 4 / width))[at & 3],
  );
  const quiet = vi.spyOn(console, 'log').mockImplementation(() => {});
  const options = { isUASTC: kind.includes('uastc'), generateMipmap: !kind.includes('flat') };
  const bytes = await encodeToKTX2(new Uint8Array(4), {
    imageDecoder: async () => ({ width, height, data }),
    ...options,
  });
  quiet.mockRestore();
  return bytes;
});

const showing = defineMaterial({
  name: 'Showing',
  parameters: { image: t.texture },
  surface: 'let texel = sampleImage(in.uv0); surface.baseColor = vec3f(texel.rg, texel.a);',
});

/** The formats that an image is transcoded to from now on. */
function watch(image) {
  const spy = vi.spyOn(compressedOf(image), 'transcode');
  return () => spy.mock.calls.map(([format]) => format);
}

/** Hides the device's other families of formats. */
function offerOnly(family) {
  const has = device.features.has.bind(device.features);
  vi.spyOn(device.features, 'has').mockImplementation(
    (name) => has(name) && name === `texture-compression-${family}`,
  );
}

const FORMATS = {
  bc: {
    uastc: 'bc7-rgba-unorm',
    'uastc alpha': 'bc7-rgba-unorm',
    etc1s: 'bc1-rgba-unorm',
    'etc1s alpha': 'bc3-rgba-unorm',
  },
  astc: { 'uastc alpha': 'astc-4x4-unorm', etc1s: 'astc-4x4-unorm' },
  etc2: { uastc: 'etc2-rgb8unorm', 'etc1s alpha': 'etc2-rgba8unorm' },
};

afterEach(() => vi.restoreAllMocks());

onEachBackend((stage) => {
  const open = (mode) => {
    stage.runtime.set('scene.compressedTextures', mode);
    return stage.open(20, 32);
  };

  test('each block format draws as RGBA does, at its top level and a mip, in sRGB and linear', async () => {
    const scene = open('on');
    const materials = [0, 16].map((y) => {
      const material = scene.addMaterial(showing);
      for (const place of [
        [0, y, 16, y + 16],
        [16, y, 20, y + 4],
      ]) {
        const added = scene.addModel(card(place, {}, { uvs: [IMAGE_UVS] }));
        added.setMaterial(material);
        scene.add(added);
      }
      return material;
    });
    const draw = async (kind, family) => {
      const image = await loadImage(await ktx2(kind));
      const formats = watch(image);
      offerOnly(family);
      materials[0].set({ image: scene.addTexture(image) });
      materials[1].set({ image: scene.addTexture(image, { colorSpace: 'linear' }) });
      const used = formats();
      vi.restoreAllMocks();
      return { used, pixels: (await stage.draw()).pixels };
    };
    for (const [family, kinds] of Object.entries(FORMATS)) {
      for (const [kind, format] of Object.entries(kinds)) {
        const [plain, packed] = [await draw(kind, 'none'), await draw(kind, family)];
        const expected = device.features.has(`texture-compression-${family}`) ? format : 'rgba8unorm';
        expect([plain.used, packed.used]).toEqual([
          ['rgba8unorm', 'rgba8unorm'],
          [expected, expected],
        ]);
        expect(
          Math.max(...packed.pixels.map((value, at) => Math.abs(value - plain.pixels[at]))),
          format,
        ).toBeLessThanOrEqual(10);
      }
    }
  });

  test.each([
    ['on', 'etc1s odd', {}, 'rgba8unorm'],
    ['on', 'etc1s flat', {}, 'rgba8unorm'],
    ['on', 'etc1s flat', { minFilter: 9729 }, 'bc1-rgba-unorm'],
    ['off', 'etc1s', {}, 'rgba8unorm'],
    ['auto', 'etc1s', {}, 'bc1-rgba-unorm'],
    ['auto', 'uastc', {}, 'bc7-rgba-unorm'],
  ])(
    "with the setting %s, a model's %s image with the sampler %j is uploaded as %s",
    async (mode, kind, sampler, format) => {
      const fixture = new Fixture().baseColorTexture(await ktx2(kind));
      fixture.json.textures[0].sampler = fixture.add('samplers', sampler);
      const model = await loadModel(fixture.glb());
      const [scene, formats] = [open(mode), watch(model.images[0])];
      offerOnly('bc');
      scene.addModel(model);
      const isSlow = format === 'bc7-rgba-unorm' && device.info.type === 'software';
      expect(formats()).toEqual([isSlow ? 'rgba8unorm' : format]);
    },
  );

  test.each([
    ['etc1s', ['bc1-rgba-unorm']],
    ['etc1s alpha', ['bc3-rgba-unorm', 'rgba8unorm']],
  ])("a blended material's %s image is decoded only if it has alpha to look at", async (kind, expected) => {
    const fixture = new Fixture().baseColorTexture(await ktx2(kind));
    fixture.json.materials[0].alphaMode = 'BLEND';
    const model = await loadModel(fixture.glb());
    const [scene, formats] = [open('on'), watch(model.images[0])];
    offerOnly('bc');
    scene.addModel(model);
    expect([...new Set(formats())].sort()).toEqual(expected);
  });

  test('pixels that a program has painted on are the ones uploaded', async () => {
    const scene = open('on');
    const image = await loadImage(await ktx2('etc1s'));
    image.pixels.fill(255);
    const added = scene.addModel(card([0, 0, 20, 32], {}, { uvs: [IMAGE_UVS] }));
    added.setMaterial(scene.addMaterial(showing, { image: scene.addTexture(image) }));
    scene.add(added);
    expect(new Set((await stage.draw()).pixels)).toEqual(new Set([255]));
  });
});

test("a model's pixels are decoded once, when they are first read, and a copy of the model has them", async () => {
  const model = await loadModel(new Fixture().baseColorTexture(await ktx2('uastc')).glb());
  const [image] = model.images;
  const formats = watch(image);
  expect(image.pixels).toBe(image.pixels);
  expect(formats()).toEqual(['rgba8unorm']);
  expect(structuredClone(model).images[0]).toEqual({
    ...image,
    mips: expect.objectContaining({ length: 4 }),
  });
});
