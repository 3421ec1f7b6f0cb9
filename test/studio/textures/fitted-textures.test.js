import { createHash } from 'node:crypto';
import { encodeToKTX2 } from 'ktx2-encoder';
import { device } from 'renderpipe';
import sharp from 'sharp';
import { afterEach, expect, test, vi } from 'vitest';
import { loadModel, openModel } from '../../../dist/gltf/index.js';
import { DEFAULT_SAMPLER, deferImage, deferredOf, memoize } from '../../../dist/model/index.js';
import { MAPS } from '../../../dist/scene/materials/standard.js';
import { FittedTextures } from '../../../dist/studio/textures/index.js';
import { Fixture } from '../../gltf/fixtures.js';
import {
  channel,
  clip,
  corners,
  IMAGE_UVS,
  map,
  model,
  primitive,
  property,
  propertyClip,
  rectangle,
} from '../../scene/models.js';
import { differingPixels, useStudio } from '../../scene/studio.js';

const stage = useStudio('vulkan', { threads: 'none' });

afterEach(() => vi.restoreAllMocks());

const SIDE = 256;
const SIZE = 24;

/** RGBA with detail at every level, so that a level too few shows. */
const noise = memoize((size) => {
  const [width, height] = size.split('x').map(Number);
  const random = createHash('shake256', { outputLength: 4 * width * height }).digest();
  const pixels = random.map((_, at) => {
    const [x, y] = [(at >> 2) % width, Math.floor(at / 4 / width)];
    let sum = 0;
    for (let level = 0; level < 5; level++)
      sum += random[4 * ((y >> level) * width + (x >> level)) + ((at + level) & 3)] - 128;
    return Math.min(Math.max(128 + sum / 2, 0), 255);
  });
  return { name: 'noise', width, height, pixels };
});
const NOISE = noise(`${SIDE}x${SIDE}`);

/** An image that counts its decodes. */
const deferred = ({ pixels, ...header }) =>
  deferImage(header, { isOpaque: false, decode: vi.fn(async () => ({ pixels: Uint8Array.from(pixels) })) });
const decodesOf = ({ images }) => images.map((image) => deferredOf(image).decode.mock.calls.length);
const opened = (plain) => ({ ...plain, images: plain.images.map(deferred) });

const mipmapped = (index = 0, rest = {}) =>
  map(index, { ...rest, sampler: { ...DEFAULT_SAMPLER, ...rest.sampler } });
const square = (options) => rectangle([-1, -1, 1, 1], { uvs: [IMAGE_UVS], ...options });
const scaledUvs = (scale) => IMAGE_UVS.map((uv) => uv.map((value) => value * scale));

function textured({ primitives = [square()], material = {}, ...rest } = {}) {
  const materials = [{ baseColorMap: mipmapped(), doubleSided: true, ...material }];
  return model({ meshes: [primitives], materials, images: [NOISE], ...rest });
}

/** The square fills it, with 10.7 texels in a pixel: between levels 3 and 4. */
const FRONT = { eye: [0, 0, 5], target: [0, 0, 0], halfHeight: 1 };
const shotOf = (rest) => ({ camera: FRONT, width: SIZE, height: SIZE, clip: null, time: 0, ...rest });

function add(source, options = {}) {
  stage.reset({ width: SIZE, height: SIZE, samples: 1, view: 'base-color', camera: FRONT, ...options });
  const added = stage.addModel(source);
  stage.scene.add(added);
  return { added, fitted: new FittedTextures(added) };
}

const widthOf = (added, name = 'baseColorMap', material = 0) => added.materials[material].get(name).width;

async function fittedWidth(plain, shots = [shotOf()]) {
  const { added, fitted } = add(opened(plain));
  (await fitted.prepare(shots)).upload();
  return widthOf(added);
}

/** Draws both, and returns the fitted one's widths. */
async function expectSamePicture(plain, source, options = {}, tolerance = 3) {
  add(plain, options);
  const whole = await stage.draw();
  const { added, fitted } = add(source, options);
  (await fitted.prepare([shotOf({ camera: options.camera ?? FRONT })])).upload();
  expect(differingPixels(await stage.draw(), whole, tolerance)).toBe(0);
  return added;
}

const withMap = (rest) => textured({ material: { baseColorMap: mipmapped(0, rest) } });
const perspective = (eye, fov = 35, target = [0, 0, 0]) => ({ eye, target, fov });
const sliver = (height) =>
  primitive({
    positions: [
      [-1, 0, 0.1],
      [1, 0, 0.1],
      [0, height, 0.1],
    ],
    uvs: [corners([0.5, 0.5]).slice(1)],
  });

/** A square, and behind it one that faces away and has its map magnified. */
const withBack = (rest, doubleSided = false) =>
  textured({
    primitives: [square(), rectangle([1, -1, -1, 1, -0.1], { uvs: [scaledUvs(1 / 4)] })],
    material: { doubleSided },
    ...rest,
  });
const MIRRORED = { nodes: [{ mesh: 0, scale: [-1, 1, 1] }] };
const BEHIND = { ...FRONT, eye: [0, 0, -5] };

test.each([
  ['a magnified face that is culled', withBack(), FRONT, 32],
  ['a magnified face that is culled, in perspective', withBack(), perspective([2, 1, 3]), 32],
  ['a magnified face that is culled, in a mirrored node', withBack(MIRRORED), FRONT, 32],
  ['that face from behind', withBack(), BEHIND, 128],
  ['that face from behind, in a mirrored node', withBack(MIRRORED), BEHIND, 128],
  ['that face, with two sides', withBack({}, true), FRONT, 128],
  ['a square seen from the front', textured(), FRONT, 32],
  ['a square seen at an angle', textured(), perspective([2, 1, 3]), 32],
  ['a close-up', textured(), perspective([0, 0, 0.5]), 256],
  ['a wide lens, whose corners magnify', textured(), perspective([0, 0, 1], 120, [1, 1, 0]), 128],
  ['a floor that runs on behind the eye', textured(), perspective([0, 0, 1], 60, [0, 2, 0]), 128],
  ['a tiled map', textured({ primitives: [square({ uvs: [scaledUvs(4)] })] }), FRONT, 8],
  ['a map that is scaled up', withMap({ transform: [0.25, 0, 0, 0, 0.25, 0] }), FRONT, 128],
  [
    'a second UV set',
    textured({
      primitives: [square({ uvs: [IMAGE_UVS, scaledUvs(0.5)] })],
      material: { baseColorMap: mipmapped(0, { uvSet: 1 }) },
    }),
    FRONT,
    64,
  ],
  [
    'an atlas of uneven density',
    textured({ primitives: [square(), rectangle([0, 0, 1, 1, 0.1], { uvs: [scaledUvs(1 / 8)] })] }),
    FRONT,
    128,
  ],
  [
    'a magnified part out of view',
    textured({ primitives: [square(), rectangle([2, 0, 3, 1], { uvs: [scaledUvs(0.01)] })] }),
    FRONT,
    32,
  ],
  [
    'a copy that is scaled up',
    textured({ nodes: [{ mesh: 0, instances: [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1] }] }),
    FRONT,
    64,
  ],
  ['a sliver on one texel', textured({ primitives: [square(), sliver(1e-3)] }), FRONT, 32],
  ['a palette', textured({ primitives: [square(), sliver(0.1)] }), FRONT, 256],
  ['a missing UV set', textured({ primitives: [square({ uvs: [] })] }), FRONT, 256],
  ['a sampler without mips', withMap({ sampler: { mipmapFilter: 'none' } }), FRONT, 256],
  [
    'a sampler of the nearest level',
    withMap({ sampler: { mipmapFilter: 'nearest', magFilter: 'nearest' } }),
    FRONT,
    32,
  ],
  ['points', textured({ primitives: [square({ topology: 'point-list' })] }), FRONT, 256],
  ['odd sides', textured({ images: [noise('257x193')] }), FRONT, 32],
  ['sides that would be rounded much', textured({ images: [noise('256x6')] }), FRONT, 128],
])('%s draws the same with the levels that it needs', async (_, plain, camera, width) => {
  expect(widthOf(await expectSamePicture(plain, opened(plain), { camera }))).toBe(width);
});

test('an image in both colour spaces is decoded once, and reduced in each', async () => {
  const plain = textured({ material: { metallicRoughnessMap: mipmapped(), occlusionMap: mipmapped() } });
  const source = opened(plain);
  const added = await expectSamePicture(plain, source, { view: 'lit' });
  expect([widthOf(added), widthOf(added, 'occlusionMap'), decodesOf(source)]).toEqual([32, 32, [1]]);
});

test('maps that share an array keep their proportions', async () => {
  const maps = MAPS.map((name, index) => [
    name,
    mipmapped(index, index === 1 ? { transform: [0.5, 0, 0, 0, 0.5, 0] } : {}),
  ]);
  const plain = textured({ material: Object.fromEntries(maps), images: MAPS.map(() => ({ ...NOISE })) });
  const added = await expectSamePicture(plain, opened(plain));
  expect(new Set(MAPS.map((name) => widthOf(added, name)))).toEqual(new Set([64]));
});

test('what cuts holes in a shadow keeps the levels of the shadow map, also out of view', async () => {
  const aside = { nodes: [{ mesh: 0, translation: [9, 0, 0] }] };
  expect(await fittedWidth(textured(aside))).toBe(1);
  for (const material of [{ alphaMode: 'mask' }, { alphaMode: 'blend' }, { transmission: 1 }])
    expect(await fittedWidth(textured({ ...aside, material }))).toBe(256);
});

test('a map keeps what its clips and morphs may magnify', async () => {
  const transformParts = { offset: [0, 0], rotation: 0, scale: [1, 1] };
  const moved = (part, values) =>
    fittedWidth({
      ...withMap({ transformParts }),
      clips: [propertyClip('', property(`materials/0/baseColorMap.${part}`, [0, 1], values))],
    });
  expect(await moved('offset', [0, 0, 1, 1])).toBe(32);
  expect(await moved('scale', [1, 1, 0.5, 0.5])).toBe(64);
  expect(await moved('scale', [1, 1, -1, -1])).toBe(256);
  const morphed = { ...square(), targets: [{ uv0: new Float32Array(8) }] };
  expect(await fittedWidth(textured({ primitives: [morphed], nodes: [{ mesh: 0, weights: [0] }] }))).toBe(
    256,
  );
});

test('several shots get what the most demanding needs, also when they are too many to measure', async () => {
  const growing = textured({
    clips: [clip('', channel(0, 'scale', [0, 1, 2], [1, 1, 1, 4, 4, 4, 1, 1, 1]))],
  });
  expect(
    await fittedWidth(
      growing,
      [0, 1, 0].map((time) => shotOf({ clip: 0, time })),
    ),
  ).toBe(128);
  // Triangles without area make each shot count as much work.
  const indices = Uint32Array.from({ length: 3 * 2 ** 18 }, (_, at) => [0, 1, 2, 0, 2, 3][at] ?? 0);
  const camera = perspective([0, 0, 1.5]);
  const shots = Array.from({ length: 5000 }, (_, copy) =>
    shotOf({ camera, offset: [0, 0, copy === 1234 ? 0 : -50] }),
  );
  const { added, fitted } = add(opened(textured({ primitives: [{ ...square(), indices }] })));
  const visits = vi.spyOn(added, 'visitSurfaces');
  (await fitted.prepare(shots)).upload();
  expect(widthOf(added)).toBe(128);
  expect(visits.mock.calls.length).toBeLessThan(40);
});

const CLOSE = shotOf({ camera: { ...FRONT, halfHeight: 0.25 } });

test('a picture does not depend on what was drawn before, and levels are decoded and uploaded only when missing', async () => {
  const source = opened(textured());
  const { added, fitted } = add(source);
  const far = await fitted.prepare([shotOf()]);
  expect(widthOf(added)).toBe(1);
  far.upload();
  const first = await stage.draw();
  (await fitted.prepare([CLOSE])).upload();
  expect([widthOf(added), decodesOf(source)]).toEqual([128, [2]]);
  (await fitted.prepare([shotOf()])).upload();
  expect([widthOf(added), decodesOf(source)]).toEqual([32, [2]]);
  expect(differingPixels(await stage.draw(), first)).toBe(0);
  const chainBytes = (side) => (16 * side * side - 4) / 3;
  expect(fitted.heldBytes).toBe(chainBytes(128) + chainBytes(32));
  const creations = vi.spyOn(device, 'createTexture');
  far.upload();
  expect(creations).not.toHaveBeenCalled();
});

test('calls that overlap share a decode, and an abort rejects only its own', async () => {
  const source = opened(textured());
  const { added, fitted } = add(source);
  const controller = new AbortController();
  const aborted = fitted.prepare([shotOf()], { signal: controller.signal });
  const calls = [shotOf(), CLOSE].map((shot) => fitted.prepare([shot]));
  controller.abort(new Error('enough'));
  await expect(aborted).rejects.toThrow('enough');
  const widths = (await Promise.all(calls)).map((prepared) => prepared.upload() ?? widthOf(added));
  expect([widths, decodesOf(source)]).toEqual([[32, 128], [1]]);
});

test('only the images of the variant and view that are shown are decoded', async () => {
  const source = opened(
    textured({
      primitives: [square({ variantMaterials: [1] })],
      variants: ['other'],
      materials: [{ baseColorMap: mipmapped(0) }, { baseColorMap: mipmapped(1), occlusionMap: mipmapped(2) }],
      images: [NOISE, NOISE, NOISE],
    }),
  );
  const { added, fitted } = add(source);
  (await fitted.prepare([shotOf()], { variant: 'other', view: 'base-color' })).upload();
  expect(decodesOf(source)).toEqual([0, 1, 0]);
  (await fitted.prepare([shotOf()])).upload();
  expect([0, 1].map((material) => widthOf(added, 'baseColorMap', material))).toEqual([32, 1]);
});

test('a model that is decoded already is left as it is', async () => {
  const { added, fitted } = add(textured());
  (await fitted.prepare([shotOf()])).upload();
  expect([widthOf(added), fitted.heldBytes]).toEqual([SIDE, 0]);
});

test('an image over the limit of the device is drawn, with a warning only if the picture asks for more', async () => {
  const width = 2 * device.limits.maxTextureDimension2D;
  const { added, fitted } = add(
    opened(textured({ images: [{ name: 'wide', width, height: 2, pixels: new Uint8Array(8 * width) }] })),
  );
  for (const [halfHeight, warnings] of [
    [1, []],
    [1e-4, [expect.stringMatching(/^RP_TEXTURE_REDUCED: "wide" had/)]],
  ]) {
    const prepared = await fitted.prepare([shotOf({ camera: { ...FRONT, halfHeight } })]);
    prepared.upload();
    await stage.draw();
    expect([widthOf(added), prepared.warnings]).toEqual([width / 2, warnings]);
  }
});

function fileWith(image) {
  const { positions, uvs, indices } = square();
  return new Fixture([...positions])
    .attribute('TEXCOORD_0', 'VEC2', [...uvs[0]])
    .indices([...indices])
    .baseColorTexture(image)
    .glb();
}

const encoder = () => sharp(NOISE.pixels, { raw: { width: SIDE, height: SIDE, channels: 4 } });

function ktx2({ width, height, pixels: data }, options) {
  vi.spyOn(console, 'log').mockImplementation(() => {});
  const quick = { isUASTC: false, compressionLevel: 0, qualityLevel: 1, generateMipmap: true };
  return encodeToKTX2(new Uint8Array(4), {
    imageDecoder: async () => ({ width, height, data }),
    ...quick,
    ...options,
  });
}

test.each([
  ['PNG, whose clear texels keep their colour', () => encoder().png().toBuffer(), 32],
  [
    'grey JPEG, turned by Exif',
    () => encoder().toColourspace('b-w').withMetadata({ orientation: 6 }).jpeg().toBuffer(),
    32,
  ],
  ['KTX2 with mips', () => ktx2(noise('64x64')), 32],
  ['KTX2 without mips', () => ktx2(noise('64x64'), { generateMipmap: false }), 32],
  ['KTX2 whose next level is not whole blocks', () => ktx2(noise('68x68')), 68],
])('a file with a %s draws the same', async (_, encode, width) => {
  const file = fileWith(await encode());
  expect(widthOf(await expectSamePicture(await loadModel(file), await openModel(file)))).toBe(width);
});

test('a damaged image rejects as it does in loadModel, each time', async () => {
  const image = await encoder().png().toBuffer();
  const file = fileWith(image.subarray(0, image.length >> 1));
  const { code, message } = await loadModel(file, { name: 'cut.glb' }).catch((error) => error);
  expect(message).toMatch(/^RP_BAD_MODEL: "cut.glb": image 0 cannot be decoded/);
  const source = await openModel(file, { name: 'cut.glb' });
  const { fitted } = add(source);
  for (let call = 0; call < 2; call++)
    await expect(fitted.prepare([shotOf()])).rejects.toMatchObject({ code, message });
});
