import { encodeToKTX2 } from 'ktx2-encoder';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { loadModel } from '../../dist/gltf/index.js';
import { DEFAULT_SAMPLER } from '../../dist/model/index.js';
import { Fixture, png, rounded } from './fixtures.js';

const RED = png(1, 1, [255, 0, 0, 255]);

/** 16 by 8 pixels: orange above, blue below. */
const [ORANGE, BLUE] = [
  [240, 120, 16, 255],
  [16, 64, 224, 255],
];
const FLAG = Buffer.from([...Array(64).fill(ORANGE), ...Array(64).fill(BLUE)].flat());
const flag = () => sharp(FLAG, { raw: { width: 16, height: 8, channels: 4 } });
const flagAsKtx2 = (options) =>
  encodeToKTX2(new Uint8Array(RED), {
    imageDecoder: async () => ({ width: 16, height: 8, data: FLAG }),
    ...options,
  });

test('a material keeps its factors, modes and all five maps', async () => {
  const fixture = new Fixture();
  const texture = (red) => fixture.texture(png(1, 1, [red, 0, 0, 255]));
  fixture.material({
    pbrMetallicRoughness: {
      baseColorFactor: [0.1, 0.2, 0.3, 0.4],
      metallicFactor: 0.25,
      roughnessFactor: 0.75,
      baseColorTexture: texture(1),
      metallicRoughnessTexture: texture(2),
    },
    normalTexture: { ...texture(3), scale: 2 },
    occlusionTexture: { ...texture(4), strength: 0.5, texCoord: 1 },
    emissiveTexture: texture(5),
    emissiveFactor: [1, 0.5, 0],
    alphaMode: 'MASK',
    alphaCutoff: 0.3,
    doubleSided: true,
    extensions: { KHR_materials_unlit: {}, KHR_materials_emissive_strength: { emissiveStrength: 4 } },
  });
  const { materials, images } = await loadModel(fixture.glb());
  const [material] = materials;
  expect(material).toMatchObject({
    baseColor: [0.1, 0.2, 0.3, 0.4],
    metallic: 0.25,
    roughness: 0.75,
    emissive: [4, 2, 0],
    normalScale: 2,
    occlusionStrength: 0.5,
    alphaMode: 'mask',
    alphaCutoff: 0.3,
    doubleSided: true,
    unlit: true,
    occlusionMap: { uvSet: 1 },
  });
  const maps = ['baseColor', 'metallicRoughness', 'normal', 'occlusion', 'emissive'];
  expect(maps.map((map) => images[material[`${map}Map`].image].pixels[0])).toEqual([1, 2, 3, 4, 5]);
});

test('a map keeps its sampler, and its transform scales, then turns, then moves', async () => {
  const fixture = new Fixture();
  const sampler = fixture.add('samplers', { magFilter: 9728, minFilter: 9985, wrapS: 33071, wrapT: 33648 });
  const KHR_texture_transform = { offset: [5, 7], rotation: Math.PI / 2, scale: [2, 3], texCoord: 1 };
  fixture.material({
    emissiveTexture: { ...fixture.texture(RED, { sampler }), extensions: { KHR_texture_transform } },
  });
  const map = (await loadModel(fixture.glb())).materials[0].emissiveMap;
  expect(map.sampler).toEqual({
    addressModeU: 'clamp-to-edge',
    addressModeV: 'mirror-repeat',
    magFilter: 'nearest',
    minFilter: 'linear',
    mipmapFilter: 'nearest',
  });
  expect(map.uvSet).toBe(1);
  expect(rounded(map.transform)).toEqual([0, 3, 5, -2, 0, 7]);
});

test.each([
  ['PNG', undefined, () => flag().png().toBuffer(), 0],
  ['a paletted PNG', undefined, () => flag().png({ palette: true }).toBuffer(), 0],
  ['a 16-bit PNG', undefined, () => flag().toColourspace('rgb16').png().toBuffer(), 1],
  ['JPEG', undefined, () => flag().jpeg({ quality: 100, chromaSubsampling: '4:4:4' }).toBuffer(), 4],
  ['WebP', 'EXT_texture_webp', () => flag().webp({ lossless: true }).toBuffer(), 0],
  ['AVIF', 'EXT_texture_avif', () => flag().avif({ lossless: true }).toBuffer(), 2],
  [
    'KTX2 with UASTC',
    'KHR_texture_basisu',
    () => flagAsKtx2({ isUASTC: true, needSupercompression: true }),
    4,
  ],
  ['KTX2 with ETC1S', 'KHR_texture_basisu', () => flagAsKtx2({ isUASTC: false }), 12],
])('%s decodes to RGBA rows from the top', async (_, extension, encode, tolerance) => {
  const fixture = new Fixture().baseColorTexture(await encode());
  if (extension) {
    fixture.json.textures = [{ extensions: { [extension]: { source: 0 } } }];
    fixture.json.extensionsUsed = fixture.json.extensionsRequired = [extension];
  }
  const [{ width, height, pixels }] = (await loadModel(fixture.glb())).images;
  expect([width, height, pixels.length]).toEqual([16, 8, FLAG.length]);
  expect(Math.max(...Array.from(pixels, (value, i) => Math.abs(value - FLAG[i])))).toBeLessThanOrEqual(
    tolerance,
  );
});

test('grey images become RGBA, and clear pixels keep their colour', async () => {
  const grey = await sharp(png(1, 1, [90, 90, 90, 128]))
    .toColourspace('b-w')
    .png()
    .toBuffer();
  const pixelsOf = async (image) => [
    ...(await loadModel(new Fixture().baseColorTexture(image).glb())).images[0].pixels,
  ];
  expect(await pixelsOf(grey)).toEqual([90, 90, 90, 128]);
  expect(await pixelsOf(png(1, 1, [10, 200, 30, 0]))).toEqual([10, 200, 30, 0]);
});

test('a cut-off KTX2 image is refused', async () => {
  const image = await flagAsKtx2({ isUASTC: false });
  const file = new Fixture().baseColorTexture(image.subarray(0, 100)).glb();
  await expect(loadModel(file)).rejects.toThrow(/^RP_BAD_MODEL: .*image 0 cannot be decoded/);
});

test('an image that nothing draws is not read', async () => {
  const fixture = new Fixture();
  fixture.add('materials', { emissiveTexture: fixture.texture('absent.png') });
  expect((await loadModel(fixture.glb())).images).toEqual([]);
});

test('each optional extension that is not supported gives one warning', async () => {
  const fixture = new Fixture().material({ extensions: { ACME_glitter: {} } });
  fixture.json.extensionsUsed = ['ACME_glitter', 'KHR_materials_unlit', 'ACME_glitter'];
  expect((await loadModel(fixture.glb())).warnings).toEqual([
    'RP_EXTENSION_IGNORED: the optional extension "ACME_glitter" is not supported, and is ignored.',
  ]);
});

test('specular-glossiness is read where it is required, or where there is nothing else', async () => {
  const name = 'KHR_materials_pbrSpecularGlossiness';
  const read = async (extensionsRequired, pbrMetallicRoughness) => {
    const fixture = new Fixture().edit((json) => Object.assign(json, { extensionsRequired }));
    const older = {
      diffuseFactor: [1, 0, 0, 1],
      specularFactor: [0, 1, 0],
      glossinessFactor: 0.75,
      specularGlossinessTexture: fixture.texture(RED),
    };
    fixture.material({ pbrMetallicRoughness, extensions: { [name]: older } });
    return (await loadModel(fixture.glb())).materials[0];
  };
  const older = {
    baseColor: [1, 0, 0, 1],
    specular: [0, 1, 0],
    metallic: 0,
    roughness: 0.25,
    metallicRoughnessMap: { image: 0 },
  };
  expect(await read([name], {})).toMatchObject(older);
  expect(await read([], undefined)).toMatchObject(older);
  expect(await read([], {})).toMatchObject({ baseColor: [1, 1, 1, 1], specular: undefined });
});

const imageFrom = async (bytes) => (await loadModel(new Fixture().baseColorTexture(bytes).glb())).images[0];

test.each([
  ['jpeg', [8, 16], BLUE],
  ['png', [8, 16], BLUE],
  ['webp', [16, 8], ORANGE],
])("a %s's Exif orientation counts as it does in a browser", async (format, size, corner) => {
  const turned = flag().withMetadata({ orientation: 6 }).toFormat(format, { quality: 100 });
  const { width, height, pixels } = await imageFrom(await turned.toBuffer());
  expect([width, height]).toEqual(size);
  expect(Math.abs(pixels[0] - corner[0])).toBeLessThan(20);
});

test("a CMYK JPEG is converted with no printer's profile, as a browser does", async () => {
  const jpeg = await flag().removeAlpha().toColourspace('cmyk').jpeg({ quality: 100 }).toBuffer();
  const [cyan, magenta, yellow, black] = await sharp(jpeg)
    .pipelineColourspace('cmyk')
    .toColourspace('cmyk')
    .raw()
    .toBuffer();
  const light = [cyan, magenta, yellow].map((ink) => Math.round(((255 - ink) * (255 - black)) / 255));
  expect([...(await imageFrom(jpeg)).pixels.subarray(0, 4)]).toEqual([...light, 255]);
});

test('a KTX2 image keeps its own mips', async () => {
  const { mips } = await imageFrom(await flagAsKtx2({ isUASTC: true, generateMipmap: true }));
  expect(mips.map(({ length }) => length / 4)).toEqual([8 * 4, 4 * 2, 2, 1]);
  expect(Math.abs(mips[0].at(-2) - BLUE[2])).toBeLessThan(40);
});

test('sampler modes that glTF does not have are read as its defaults', async () => {
  const fixture = new Fixture();
  const sampler = fixture.add('samplers', { magFilter: -1, minFilter: 0, wrapS: 33069 });
  fixture.material({ emissiveTexture: fixture.texture(RED, { sampler }) });
  expect((await loadModel(fixture.glb())).materials[0].emissiveMap.sampler).toEqual(DEFAULT_SAMPLER);
});
