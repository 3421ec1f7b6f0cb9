// Clips that animate materials, lights and cameras.
import { defineMaterial, standardMaterial } from 'renderpipe/scene';
import { beforeEach, expect, test, vi } from 'vitest';
import {
  BLUE,
  card,
  channel,
  GREEN,
  IMAGE_UVS,
  image,
  map,
  model,
  property,
  propertyClip,
  RED,
  rectangle,
  WHITE,
} from './models.js';
import { refusal } from './refusal.js';
import { encoded, expectNear, gridView, letters, pixelAt, useStudio } from './studio.js';

const studio = useStudio('vulkan');
const inRow = (count) => Array.from({ length: count }, (_, x) => [x, 0, 0]).flat();
const UNIT = [0, 0, 1, 1];

function drawAt(time) {
  studio.scene.time = time;
  return studio.draw();
}
const rowAt = async (time) => letters(await drawAt(time))[0];

/** Expects the linear colours of the first pixels. */
async function expectColors(time, ...colors) {
  const picture = await drawAt(time);
  expectNear(
    colors.flatMap((_, x) => pixelAt(picture, x, 0).slice(0, 3)),
    colors.flat().map(encoded),
  );
}

const colorClip = (name, times, colors, interpolation) =>
  propertyClip(name, property('materials/0/baseColor', times, colors, interpolation));
const FLAT = [0, 0, 0, 0];
const chameleon = () => ({
  ...card(UNIT),
  clips: [
    colorClip('Linear', [0, 1], [GREEN, BLUE]),
    colorClip('Step', [0, 0.5, 1], [GREEN, BLUE, WHITE], 'step'),
    colorClip('Cubic', [0, 2], [FLAT, GREEN, [1, 0, 0, 0], FLAT, BLUE, FLAT], 'cubic'),
    colorClip('White', [0], [WHITE]),
  ],
});

beforeEach(() => studio.reset(gridView(4, 1)));

test("each instance has its own clip's colour, which depends on the time alone", async () => {
  const group = studio.scene.addMany(studio.addModel(chameleon()), { positions: inRow(4) });
  for (const clip of [0, 1, 2]) group.at(clip).play(clip);
  const atHalf = [
    [0, 0.5, 0.5],
    [0, 0, 1],
    [0.28125, 0.84375, 0.15625],
    [1, 0, 0],
  ];
  await expectColors(0.5, ...atHalf);
  await expectColors(1.25, [0, 0.75, 0.25], [0, 1, 0]);
  await expectColors(0.5, ...atHalf);
  group.play('Step', { times: [0, 0.5, 0, 0], speeds: [1, 0, -1, 2], loop: false });
  expect(await rowAt(0.75)).toBe('GBGB');
  expect(await rowAt(9)).toBe('WBGW');
  expect(await rowAt(10)).toBe('WBGW');
  expect(await rowAt(1)).toBe('BBGW');
  group.play(null, { indices: [0, 1] });
  group.remove([3]);
  studio.scene.add(group.model, { position: [3, 0, 0] });
  expect(await rowAt(1)).toBe('RRGR');
}, 20_000);

test('colours are cross-faded, blended and layered', async () => {
  const group = studio.scene.addMany(studio.addModel(chameleon()), { positions: inRow(4) });
  const [fading, blended, layered, added] = [0, 1, 2, 3].map((index) => group.at(index));
  fading.play('White', { fade: 1 });
  blended.blend('Step', { weight: 0.5 });
  blended.blend('White', { weight: 0.25 });
  layered.play('White');
  layered.setClipLayer(1, { weight: 0.5 });
  layered.play('Step', { layer: 1 });
  added.setClipLayer(1, { additive: true });
  added.play('Linear', { layer: 1 });
  await expectColors(0.25, [1, 0.25, 0.25], [0.5, 0.75, 0.25], [0.5, 1, 0.5], [1, 0, 0.25]);
});

test("a layer's mask takes in the materials of its nodes", async () => {
  const properties = [0, 1].map((index) => property(`materials/${index}/baseColor`, [0], [GREEN]));
  const instance = studio.add(
    model({
      meshes: [0, 1].map((x) => [rectangle([x, 0, x + 1, 1], { material: 1 - x })]),
      materials: [{ baseColor: RED }, { baseColor: BLUE }],
      clips: [propertyClip('Green', ...properties)],
    }),
  );
  instance.setClipLayer(0, { mask: [1] });
  instance.play('Green');
  expect(await rowAt(0)).toBe('BG..');
});

test("setFor wins over a clip, and a clip over the material's own value, which it fades from", async () => {
  const added = studio.addModel(chameleon());
  const group = studio.scene.addMany(added, { positions: inRow(3) });
  const [material] = added.materials;
  group.play('White', { indices: [0, 1] });
  material.setFor(group.at(0), { baseColor: GREEN });
  expect(await rowAt(0)).toBe('GWR.');
  material.set({ baseColor: BLUE });
  material.setFor(group.at(2), { roughness: 0 });
  expect(await rowAt(0)).toBe('GWB.');
  material.clearFor(group.at(0));
  expect(await rowAt(0)).toBe('WWB.');
  const other = studio.scene.addMaterial(standardMaterial, { baseColor: GREEN });
  added.setMaterial(other);
  other.remove();
  expect(await rowAt(0)).toBe('GGG.');
  added.setMaterial(null);
  group.at(2).play('White', { fade: 1 });
  await expectColors(0.5, [1, 1, 1], [1, 1, 1], [0.5, 0.5, 1]);
}, 20_000);

test('a crowd that grows, and an instance that was hidden, show their clips', async () => {
  const added = studio.addModel(chameleon());
  const hidden = studio.scene.add(added, { visible: false });
  hidden.play('Step');
  expect(await rowAt(0)).toBe('....');
  const crowd = studio.scene.addMany(added, {
    positions: inRow(600).map((value, at) => (at % 3 ? 0 : value - 596)),
  });
  crowd.remove([596]);
  crowd.play('Step', { times: Array.from({ length: 600 }, (_, index) => (index % 2) / 2) });
  expect(await rowAt(0.5)).toBe('.GBG');
  hidden.set({ visible: true });
  expect(await rowAt(0.5)).toBe('BGBG');
});

test('a blended material that was opaque when loaded fades, and a cutoff moves', async () => {
  const fading = {
    ...card(UNIT, { alphaMode: 'blend' }),
    clips: [colorClip('', [0, 1], [WHITE, [1, 1, 1, 0]])],
  };
  studio.add(fading).play(0, { time: 0.75 });
  const masked = {
    ...card(UNIT, { alphaMode: 'mask', alphaCutoff: 0.25, baseColor: [1, 1, 1, 0.5] }),
    clips: [propertyClip('', property('materials/0/alphaCutoff', [0, 1], [0, 1]))],
  };
  const group = studio.scene.addMany(studio.addModel(masked), { positions: inRow(4).slice(3) });
  group.play(0, { indices: [0, 1], times: [0.5, 0.6] });
  const picture = await drawAt(0);
  expectNear(
    [0, 1, 2, 3].map((x) => pixelAt(picture, x, 0)[3]),
    [64, 255, 0, 255],
  );
  expect(await studio.scene.pick(2, 0)).toBeNull();
  group.model.materials[0].setOptions({ alphaCutoff: 0.75 });
  expect(await rowAt(0)).toBe('?W..');
}, 20_000);

test("a map's offset, rotation and scale are animated each on its own", async () => {
  const transformParts = { offset: [0.5, 0], rotation: 0, scale: [0.5, 1] };
  const baseColorMap = map(0, { transform: [0.5, 0, 0.5, 0, 1, 0], transformParts });
  const images = [image([[RED, GREEN, BLUE, WHITE]])];
  const driving = (part, value) =>
    propertyClip(part, property(`materials/0/baseColorMap.${part}`, [0], [value]));
  const instance = studio.add({
    ...card([0, 0, 4, 1], { baseColorMap }, { uvs: [IMAGE_UVS], images }),
    clips: [driving('offset', [0.25, 0]), driving('rotation', Math.PI), driving('scale', [1, 1])],
  });
  const shown = [];
  for (const clip of [0, 1, 2, null]) {
    instance.play(clip);
    shown.push(await rowAt(0));
  }
  expect(shown).toEqual(['GGBB', 'GGRR', 'BWRG', 'BBWW']);
  instance.model.materials[0].set({ baseColorMapTransform: [-1, 0, 0, 0, 1, 0, 0, 0, 1] });
  instance.play('offset');
  expect(await rowAt(0)).toBe('RWBG');
}, 20_000);

test("an instance's own transform chooses the same mip level at the edges of its triangles", async () => {
  const baseColorMap = map(0, { sampler: { mipmapFilter: 'nearest' } });
  const uvs = [IMAGE_UVS.map(([u]) => [u, 0])];
  const instance = studio.add({
    ...card([0, 0, 4, 1], { baseColorMap }, { uvs, images: [image([[RED, GREEN, BLUE, WHITE]])] }),
    clips: [propertyClip('', property('materials/0/baseColorMap.offset', [0], [[2.25, 0]]))],
  });
  instance.play(0);
  expect(await rowAt(0)).toBe('GBWR');
  instance.model.materials[0].setFor(instance, { baseColorMapUvSet: 1 });
  expect(await rowAt(0)).toBe('GGGG');
}, 20_000);

test('a definition is animated in the parameters that it shares with the standard material', async () => {
  const other = defineMaterial({ name: 'Blue', surface: 'surface.baseColor = vec3f(0.0, 0.0, 1.0);' });
  const swapped = defineMaterial({
    name: 'Swapped',
    extends: standardMaterial,
    surface: 'surface.baseColor = surface.baseColor.grb;',
  });
  for (const [x, material] of [other, swapped].entries()) {
    studio.models.push(studio.scene.addModel(chameleon(), { material }));
    studio.scene.add(studio.models[x], { position: [x, 0, 0] }).play('Step', { time: 0.25 });
  }
  studio.scene.add(studio.models[1], { position: [2, 0, 0] });
  expect(await rowAt(0)).toBe('BRG.');
}, 20_000);

test.each([
  ['sheenColor', [1, 0, 0]],
  ['transmission', 0.75],
  ['ior', 3],
])(
  'a clip switches on the lobe of %s, though it is off at rest',
  async (name, value) => {
    studio.reset({ ...gridView(3, 1), view: 'lit' });
    const grey = { baseColor: [0.2, 0.2, 0.2, 1], roughness: 0.5, sheenRoughness: 0.8 };
    const clips = [propertyClip('', property(`materials/0/${name}`, [0], [value]))];
    studio.add(card(UNIT, { ...grey, [name]: value }));
    const group = studio.scene.addMany(studio.addModel({ ...card(UNIT, grey), clips }), {
      positions: inRow(3).slice(3),
    });
    group.play(0, { indices: [0] });
    const picture = await drawAt(0);
    const [still, animated, resting] = [0, 1, 2].map((x) => pixelAt(picture, x, 0));
    expectNear(animated, still);
    expect(Math.max(...still.map((byte, i) => Math.abs(byte - resting[i])))).toBeGreaterThan(4);
  },
  20_000,
);

const LAMP = {
  name: '',
  kind: 'spot',
  color: [1, 1, 1],
  intensity: 2,
  range: Infinity,
  innerConeAngle: 0,
  outerConeAngle: 0.4,
};

test('animated lights shine as lights with those values do, for each instance', async () => {
  const lamp = (light, clips = []) =>
    model({
      nodes: [{ light: 1, translation: [0.25, 0.5, 1] }],
      lights: [LAMP, { ...LAMP, ...light }],
      clips,
    });
  const changes = [
    { color: [1, 0.25, 0] },
    { intensity: 1 },
    { range: 1.5 },
    { innerConeAngle: 0.3 },
    { outerConeAngle: 0.3 },
  ];
  const positions = inRow(6);
  async function pictureWith(addLamps) {
    studio.reset({ ...gridView(6, 1), view: 'lit', environment: { intensity: 0 } });
    studio.add(card([0, 0, 6, 1], { baseColor: WHITE }));
    addLamps();
    return (await studio.draw()).pixels;
  }
  const still = await pictureWith(() => {
    for (const [x, light] of [...changes, {}].entries()) studio.add(lamp(light), { position: [x, 0, 0] });
  });
  const animated = await pictureWith(() => {
    const clips = changes
      .flatMap(Object.entries)
      .map(([name, value]) => propertyClip(name, property(`lights/1/${name}`, [0], [value])));
    const group = studio.scene.addMany(studio.addModel(lamp({}, clips)), { positions });
    for (const index of changes.keys()) group.at(index).blend(index);
  });
  expectNear(animated, still);
  expect(new Set(new Uint32Array(still.slice().buffer)).size).toBe(6);
}, 20_000);

const LENS = { name: 'main', kind: 'perspective', fov: 0.3, near: 0.1, far: Infinity };

test("a node's camera has the lens of the present time, also while it is hidden", () => {
  const zoom = propertyClip(
    'Zoom',
    property('cameras/0/fov', [0, 1], [0.5, 1.5]),
    property('cameras/0/far', [0, 1], [8, 16]),
  );
  const nodes = [{ name: 'eye', camera: 0, visible: false }, { camera: 1 }, {}];
  const clips = [{ ...zoom, channels: [channel(0, 'translation', [0, 1], [0, 0, 0, 4, 0, 0])] }];
  const instance = studio.add(model({ nodes, cameras: [LENS, { ...LENS, fov: 2 }], clips }));
  expect(instance.nodeCamera('eye')).toEqual(LENS);
  instance.play('Zoom');
  studio.scene.time = 0.25;
  expect(instance.nodeCamera('eye')).toEqual({ ...LENS, fov: 0.75, far: 10 });
  expect(instance.nodeMatrix('eye')[12]).toBe(1);
  expect(instance.nodeCamera(1).fov).toBe(2);
  instance.play(null, { fade: 1 });
  studio.scene.time = 0.75;
  expect(instance.nodeCamera('eye')).toEqual({ ...LENS, fov: expect.closeTo(0.775, 5) });
  expect(() => instance.nodeCamera(2)).toThrow(refusal('RP_BAD_ARGUMENT', /carries a camera/));
});

test.each([
  ['materials/1/baseColor', RED, /materials\[1\], which the model lacks/],
  ['materials/0/doubleSided', 1, /"doubleSided" of "materials", which no clip can/],
  ['meshes/0/constructor', 1, /which no clip can/],
  ['materials/0/baseColor', [1, 1, 1], /without 4 numbers/],
  ['materials/0/roughness', Number.NaN, /not finite/],
  ['cameras/0/halfHeight', 1, /its camera lacks/],
])('a channel of %s with %o is refused', (path, value, problem) => {
  const clips = [propertyClip('', property(path, [0], [value]))];
  expect(() => studio.addModel({ ...card(UNIT), cameras: [LENS], clips })).toThrow(
    refusal('RP_BAD_ARGUMENT', problem),
  );
});

test('keys that many channels share are read no more often than those of one', () => {
  const readsFor = (count) => {
    const shared = property('materials/0/sheenColor', [0, 1], [0, 0, 0, 1, 1, 1]);
    let reads = 0;
    for (const method of ['every', 'subarray']) {
      shared.values[method] = (...given) => {
        reads++;
        return Float32Array.prototype[method].apply(shared.values, given);
      };
    }
    const channels = Array.from({ length: count }, (_, index) => ({ ...shared, index }));
    const materials = channels.map(() => ({}));
    studio.addModel({ ...model({ materials }), clips: [propertyClip('All', ...channels)] });
    return reads;
  };
  expect(readsFor(20)).toBe(readsFor(1));
});

test("a material that starts to be animated does not have all its model's others sent again", async () => {
  const materials = Array(8).fill({});
  const channels = materials.map((_, index) => property(`materials/${index}/baseColor`, [0], [GREEN]));
  const meshes = [[rectangle(UNIT, { material: 7 })]];
  const added = studio.addModel({
    ...model({ meshes, materials }),
    clips: [propertyClip('All', ...channels)],
  });
  const idFor = vi.spyOn(added.materials[7], 'idFor');
  studio.scene.add(added).play(0);
  expect(await rowAt(0)).toBe('G...');
  expect(idFor).toHaveBeenCalledOnce();
});
