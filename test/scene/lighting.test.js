import { expect, test } from 'vitest';
import {
  card,
  channel,
  clip,
  corners,
  IMAGE_UVS,
  image,
  map,
  model,
  primitive,
  rectangle,
  turn,
  WHITE,
} from './models.js';
import { glowingStrokes } from './strokes.js';
import { encoded, expectNear, gridView, pixelAt, useStudio } from './studio.js';

const studio = useStudio('vulkan');
const DARK = { intensity: 0 };
const GREY = { baseColor: [0.5, 0.5, 0.5, 1], roughness: 1 };
const litView = (width, options) => ({
  ...gridView(width, 1),
  view: 'lit',
  toneMapping: 'none',
  environment: DARK,
  ...options,
});
const sun = (direction, options) => ({ kind: 'directional', direction, intensity: Math.PI, ...options });
const red = (picture, x = 0) => pixelAt(picture, x, 0)[0];

/** What GREY, facing the viewer, reflects of a light of intensity pi that is `degrees` from its normal. */
function greyUnder(degrees) {
  const cosine = Math.cos((degrees * Math.PI) / 180);
  const fresnel = 0.04 + 0.96 * (1 - Math.cos((degrees * Math.PI) / 360)) ** 5;
  return cosine * (0.5 * (1 - fresnel) + (fresnel * 0.5) / (cosine + 1));
}

const fromTheRight = (degrees) => [
  -Math.sin((degrees * Math.PI) / 180),
  0,
  -Math.cos((degrees * Math.PI) / 180),
];

test.each([0, 60, 85])('a rough surface lit from %i degrees follows the cosine law', async (degrees) => {
  for (const normals of [undefined, corners([0, 0, 1])]) {
    const picture = await studio.show(
      litView(1, { lights: [sun(fromTheRight(degrees))] }),
      card([0, 0, 1, 1], GREY, { normals }),
    );
    expectNear([red(picture)], [encoded(greyUnder(degrees))]);
  }
});

test('the back of a double-sided surface, and a mirrored one, are lit like a front', async () => {
  studio.reset(litView(2, { lights: [sun([0, 0, -1])] }));
  const square = studio.addModel(
    card([0, 0, 1, 1], { ...GREY, doubleSided: true }, { normals: corners([0, 0, 1]) }),
  );
  studio.scene.add(square, { position: [1, 0, 0], rotation: turn(180, [0, 1, 0]) });
  studio.scene.add(square, { position: [2, 0, 0], scale: [-1, 1, 1] });
  const picture = await studio.draw();
  expectNear([red(picture, 0), red(picture, 1)], [encoded(greyUnder(0)), encoded(greyUnder(0))]);
});

test('normals stay square to a surface that is stretched', async () => {
  studio.reset(litView(1, { lights: [sun([-1, 0, 0])] }));
  studio.add(card([0, 0, 1, 1], GREY, { normals: corners([0.6, 0, 0.8]) }));
  const plain = red(await studio.draw());
  studio.reset(litView(1, { lights: [sun([-1, 0, 0])] }));
  studio.add(card([0, 0, 0.25, 1], GREY, { normals: corners([2.4, 0, 0.8]) }), { scale: [4, 1, 1] });
  expect(plain).toBeGreaterThan(100);
  expectNear([red(await studio.draw())], [plain]);
});

test('lights add up', async () => {
  const lights = [sun([0, 0, -1], { color: [1, 0, 0] }), sun(fromTheRight(60), { color: [0.5, 1, 0] })];
  const picture = await studio.show(litView(1, { lights }), card([0, 0, 1, 1], GREY));
  expectNear(pixelAt(picture, 0, 0), [
    encoded(greyUnder(0) + greyUnder(60) / 2),
    encoded(greyUnder(60)),
    0,
    255,
  ]);
});

test.each([
  [2, Infinity, 1 / 4],
  [4, Infinity, 1 / 16],
  [2, 4, (1 - 1 / 16) / 4],
  [2, 1.5, 0],
])('a point light %f away with range %f gives %f of its intensity', async (distance, range, share) => {
  const lights = [{ kind: 'point', position: [0.5, 0.5, distance], intensity: Math.PI, range }];
  expectNear(
    [red(await studio.show(litView(1, { lights }), card([0, 0, 1, 1], GREY)))],
    [encoded(greyUnder(0) * share)],
  );
});

test('a spot lights what is inside its cone and nothing outside', async () => {
  const spot = { kind: 'spot', position: [0.5, 0.5, 1], direction: [0, 0, -1], intensity: Math.PI };
  const lights = [{ ...spot, innerConeAngle: 0.3, outerConeAngle: 0.7 }];
  const picture = await studio.show(litView(2, { lights }), card([0, 0, 2, 1], GREY));
  expectNear([red(picture, 0), red(picture, 1)], [encoded(greyUnder(0)), 0]);
});

test("a model's light follows its node", async () => {
  const lamp = {
    name: '',
    kind: 'point',
    color: [1, 1, 1],
    intensity: Math.PI,
    range: Infinity,
    innerConeAngle: 0,
    outerConeAngle: 0,
  };
  const rising = clip(
    'Rise',
    channel(
      0,
      'translation',
      [0, 1],
      [
        [0, 0, 1],
        [0, 0, 3],
      ],
    ),
  );
  studio.reset(litView(1));
  studio.add(card([0, 0, 1, 1], GREY));
  studio
    .add(model({ nodes: [{ light: 0 }], lights: [lamp], clips: [rising] }), { position: [0.5, 0.5, 0] })
    .play(0);
  expectNear([red(await studio.draw())], [encoded(greyUnder(0))]);
  studio.scene.time = 0.5;
  expectNear([red(await studio.draw())], [encoded(greyUnder(0) / 4)]);
});

test('emission is factor x texture, and an unlit material ignores the lights', async () => {
  const images = [image([[[1, 188 / 255, 0, 1]]])];
  const glowing = card(
    [0, 0, 1, 1],
    { baseColor: [0, 0, 0, 1], emissive: [0.5, 0.5, 0.5], emissiveMap: map(0) },
    { images },
  );
  const unlit = card([1, 0, 2, 1], { baseColor: [0.5, 0.25, 0, 1], unlit: true });
  const picture = await studio.show(litView(2), glowing, unlit);
  for (const x of [0, 1]) expectNear(pixelAt(picture, x, 0), [encoded(0.5), encoded(0.25), 0, 255]);
});

test('points and lines without normals show their base colour plus their emission', async () => {
  const { strokes, expected } = glowingStrokes();
  const picture = await studio.show(litView(expected.length), strokes);
  expectNear(
    picture.pixels,
    expected.flatMap((light) => [...light.map(encoded), 255]),
  );
});

test('a point glows like a surface at any emissive strength', async () => {
  for (const strength of [4, 1e6]) {
    const point = primitive({ topology: 'point-list', positions: [[0.5, 0.5, 0]] });
    const materials = [{ baseColor: [0, 0, 0, 1], emissive: [strength, strength / 4, 0] }];
    const picture = await studio.show(
      litView(2),
      model({ meshes: [[point, rectangle([1, 0, 2, 1])]], materials }),
    );
    expect(red(picture, 1)).toBeGreaterThan(240);
    expectNear(pixelAt(picture, 0, 0), pixelAt(picture, 1, 0));
  }
});

const EVEN = { sky: [0.5, 0.5, 0.5], horizon: [0.5, 0.5, 0.5], ground: [0.5, 0.5, 0.5], lamps: 0 };

test('polished metal mirrors the sky and the ground in its own colour', async () => {
  const metal = { baseColor: [1, 1, 0.5, 1], metallic: 1, roughness: 0 };
  const tilted = [1, -1].map((up, x) =>
    card([x, 0, x + 1, 1], metal, { normals: corners([0, up * 0.5, 0.866]) }),
  );
  const environment = { sky: [0, 0, 0.5], horizon: [0, 0.5, 0], ground: [0.5, 0, 0], lamps: 0 };
  const picture = await studio.show(litView(2, { environment }), ...tilted);
  expectNear(pixelAt(picture, 0, 0), [0, 0, encoded(0.25), 255]);
  expect(pixelAt(picture, 1, 0).map((value) => value > 100)).toEqual([true, false, false, true]);
});

test('a metallic-roughness map holds roughness in green and metalness in blue, as linear values', async () => {
  const images = [image([[[1, 0.8, 0.2, 1]]])];
  const mapped = card([0, 0, 1, 1], { ...GREY, metallic: 1, metallicRoughnessMap: map(0) }, { images });
  const plain = card([1, 0, 2, 1], { ...GREY, metallic: 0.2, roughness: 0.8 });
  const other = card([2, 0, 3, 1], { ...GREY, metallic: 0.8, roughness: 0.2 });
  const picture = await studio.show(
    litView(3, { lights: [sun(fromTheRight(25), { intensity: 1 })] }),
    mapped,
    plain,
    other,
  );
  expectNear([red(picture, 0)], [red(picture, 1)]);
  expect(Math.abs(red(picture, 0) - red(picture, 2))).toBeGreaterThan(10);
});

test('occlusion dims the environment by its strength, and leaves direct light alone', async () => {
  const images = [image([[[0, 1, 1, 1]]])];
  const occluded = (occlusionStrength) =>
    card([0, 0, 1, 1], { ...GREY, occlusionMap: map(0), occlusionStrength }, { images });
  const dimmed = red(await studio.show(litView(1, { environment: EVEN }), occluded(0.75)));
  expectNear(
    [dimmed],
    [red(await studio.show(litView(1, { environment: { ...EVEN, intensity: 0.25 } }), occluded(0)))],
  );
  const direct = await studio.show(litView(1, { environment: EVEN, lights: [sun([0, 0, -1])] }), occluded(1));
  expectNear([red(direct)], [encoded(greyUnder(0))]);
});

test.each([
  ['its tangents', { normals: corners([0, 0, 1]), tangents: corners([1, 0, 0, 1]) }],
  ['normals alone', { normals: corners([0, 0, 1]) }],
  ['neither', {}],
])("a normal map's red is right and its green is up, on a mesh with %s", async (_, attributes) => {
  const normal = [0.48, 0.6, 0.64];
  const images = [image([[[...normal.map((value) => value / 2 + 0.5), 1]]])];
  const bumped = card(
    [0, 0, 2, 1],
    { ...GREY, normalMap: map(0) },
    { ...attributes, images, uvs: [IMAGE_UVS] },
  );
  const tilted = card([2, 0, 3, 1], GREY, { normals: corners(normal) });
  const lights = [sun([-1, 0, 0], { color: [1, 0, 0] }), sun([0, -1, 0], { color: [0, 1, 0] })];
  const picture = await studio.show(litView(3, { lights }), bumped, tilted);
  expect(red(picture, 2)).toBeGreaterThan(100);
  expectNear(pixelAt(picture, 0, 0), pixelAt(picture, 2, 0), 2);
});

/** Which of four pixels on a wall are lit, with something out of sight between the wall and the sun. */
async function litBehind(blocker, options) {
  studio.reset(litView(4, { lights: [sun([-1, 0, -1], { shadows: true })] }));
  studio.add(card([0, 0, 4, 1], GREY));
  studio.add(blocker, { position: [6, 0, 5], ...options });
  const picture = await studio.draw();
  return [0, 1, 2, 3].map((x) => Math.round((red(picture, x) / encoded(greyUnder(45))) * 50) / 50);
}

test('what is out of sight still casts its shadow, unless it is told not to', async () => {
  expect(await litBehind(card([0, 0, 2, 1]))).toEqual([1, 0, 0, 1]);
  expect(await litBehind(card([0, 0, 2, 1]), { castsShadows: false })).toEqual([1, 1, 1, 1]);
});

test.each(['mask', 'blend'])('light passes where a %s material is clear', async (alphaMode) => {
  const images = [image([[[1, 1, 1, 0.1], WHITE]])];
  const blocker = card([0, 0, 2, 1], { alphaMode, baseColorMap: map(0) }, { uvs: [IMAGE_UVS], images });
  expect(await litBehind(blocker)).toEqual([1, 1, 0, 1]);
});

test('the floor shows nothing but the shadows that fall on it', async () => {
  const camera = { eye: [2, 10, 0], target: [2, 0, 0], halfHeight: 0.5 };
  studio.reset(
    litView(4, { camera, floor: 0, floorShadow: 'hard', lights: [sun([1, -1, 0], { shadows: true })] }),
  );
  studio.add(model({ meshes: [[rectangle([0, -1, 1, 1, 2])]] }), { rotation: turn(-90, [1, 0, 0]) });
  const picture = await studio.draw();
  expectNear(
    [0, 1, 2, 3].map((x) => pixelAt(picture, x, 0)[3]),
    [255, 0, 92, 0],
  );
});

test('fog fades what is far into the background', async () => {
  const cards = [50, 200, 350].map((distance, x) => card([x, 0, x + 1, 1, 10 - distance], { unlit: true }));
  const picture = await studio.show(litView(3, { fog: { near: 100, far: 300 } }), ...cards);
  expectNear(
    [0, 1, 2].map((x) => pixelAt(picture, x, 0)[3]),
    [255, 127.5, 0],
  );
});

test('a specular-glossiness material is lit like the metal that it describes', async () => {
  const shade = async (material, images) =>
    pixelAt(
      await studio.show(
        litView(1, { environment: {}, lights: [sun(fromTheRight(40))] }),
        card([0, 0, 1, 1], material, { images }),
      ),
      0,
      0,
    );
  const metal = await shade({ baseColor: [0.8, 0.214, 0, 1], metallic: 1, roughness: 0.6 });
  const older = { baseColor: [0, 0, 0, 1], metallic: 0 };
  expectNear(await shade({ ...older, specular: [0.8, 0.214, 0], roughness: 0.6 }), metal);
  const mapped = { ...older, specular: [0.8, 1, 1], roughness: 0.2, metallicRoughnessMap: map(0) };
  expectNear(await shade(mapped, [image([[[1, 0.5, 0, 0.5]]])]), metal, 2);
});
