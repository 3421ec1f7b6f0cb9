// Ties in depth, and deformed meshes against pictures that were made without deforming anything.
import { beforeEach, describe, expect, test } from 'vitest';
import { BLUE, channel, clip, corners, GREEN, image, map, model, RED, rectangle, WHITE } from './models.js';
import { forRandom, randomModel } from './random-models.js';
import { boxAround, deformedParts, poseOf } from './reference.js';
import { FORMS, skinIn } from './skin-forms.js';
import {
  differingPixels,
  distinctColors,
  expectNear,
  gridView,
  letters,
  pixelAt,
  useStudio,
} from './studio.js';

const studio = useStudio('vulkan');
const shown = async (view, ...models) => letters(await studio.show(view, ...models));

describe('at equal depth the later part in the file wins', () => {
  const materials = [RED, GREEN, BLUE, WHITE].map((baseColor) => ({ baseColor, doubleSided: true }));
  const squares = materials.map((_, material) => [rectangle([0, 0, 1, 1], { material })]);

  test('among parts that share meshes, are mirrored or masked, or have slid into place', () =>
    forRandom(1, 25, async ({ integer, list, pick }) => {
      const size = 8;
      const expected = list(size, () => Array(size).fill('.'));
      const channels = [];
      const share = pick(0, 0, 4);
      const nodes = list(integer(2, 24), (node) => {
        const [mesh, width, height] = [integer(0, 3), integer(1, 3), integer(1, 3)];
        const [x, y, side] = [integer(0, size - width), integer(0, size - height), pick(1, 1, -1)];
        for (let row = y; row < y + height; row++) expected[size - 1 - row].fill('RGBW'[mesh], x, x + width);
        const translation = [side < 0 ? x + width : x, y, 0];
        const slides = integer(0, 9) < share;
        if (slides) channels.push(channel(node, 'translation', [0], translation));
        return { mesh, translation: slides ? [-50, 0, 9] : translation, scale: [side * width, height, 1] };
      });
      const masked = materials.map((material) => ({ ...material, alphaMode: pick('opaque', 'mask') }));
      const clips = [{ name: '', duration: 0, channels }];
      studio.reset(gridView(2 * size, size));
      const added = studio.addModel(model({ meshes: squares, nodes, materials: masked, clips }));
      studio.scene
        .addMany(added, { positions: [0, 0, 0, 2 * size, 0, 0], scales: [1, 1, 1, -1, 1, 1] })
        .play(0);
      expect(letters(await studio.draw())).toEqual(
        expected.map((row) => [...row, ...row.toReversed()].join('')),
      );
    }));

  test('when only rounding parts them', async () => {
    const nodes = [
      { translation: [0, 0, 0.1] },
      { mesh: 1, parent: 0, translation: [0, 0, 0.2] },
      { mesh: 0, translation: [0, 0, 0.3] },
    ];
    expect(await shown(gridView(1, 1), model({ meshes: squares, nodes, materials }))).toEqual(['R']);
  });

  test('among the primitives of a mesh, also blended ones', async () => {
    const meshes = [[2, 0, 1].map((material, x) => rectangle([x, 0, 3, 1], { material }))];
    expect(await shown(gridView(3, 1), model({ meshes, materials }))).toEqual(['BRG']);
    const glass = [RED, GREEN].map(([r, g, b]) => ({ baseColor: [r, g, b, 0.9], alphaMode: 'blend' }));
    const panes = model({ meshes: [[squares[1][0], squares[0][0]]], materials: glass });
    const [red, green] = pixelAt(await studio.show(gridView(1, 1), panes), 0, 0);
    expect(red).toBeGreaterThan(5 * green);
  });
});

/** A square whose clip takes the weight of its second target from 0 to 2 in two seconds. */
function morphing(attributes, offsets, material, images = []) {
  const target = { ...offsets };
  for (const name of ['colors', 'uv0', 'uv1']) target[name] &&= Float32Array.from(target[name].flat());
  return model({
    meshes: [[{ ...rectangle([0, 0, 1, 1], attributes), targets: [{}, target] }]],
    nodes: [{ mesh: 0, weights: [1, 0] }],
    materials: [material],
    images,
    clips: [clip('', channel(0, 'weights', [0, 2], [1, 0, 1, 2]))],
  });
}

/** Side by side, with these weights. */
function drawMorphed(made, ...times) {
  studio.reset(gridView(times.length, 1));
  const group = studio.scene.addMany(studio.addModel(made), {
    positions: times.flatMap((_, x) => [x, 0, 0]),
  });
  group.play(0, { times, loop: false });
  return studio.draw();
}

/** Red, green and blue show how far a surface faces along X, Y and Z. */
const AXIS_LIGHTS = [0, 1, 2].map((axis) => {
  const color = [0, 1, 2].map((each) => Number(each === axis));
  return { kind: 'directional', direction: color.map((value) => -value - 0.1), intensity: 2, color };
});

describe.each(FORMS)('with skinning %s', (form) => {
  beforeEach(() => skinIn(studio.runtime, form));

  test('a target changes colours, which stay between 0 and 1', async () => {
    const made = morphing(
      { colors: corners(RED) },
      { colors: corners([-1, 1, 0, 0]) },
      { baseColor: [1, 0.5, 1, 1] },
    );
    const picture = await drawMorphed(made, 0, 0.5, 1, 2);
    expectNear(picture.pixels, [255, 0, 0, 255, 188, 137, 0, 255, 0, 188, 0, 255, 0, 188, 0, 255]);
  });

  test('a target can fade an opaque surface of a blended material, or cut a masked one out', async () => {
    const fading = (alphaMode) =>
      morphing({ colors: corners(RED) }, { colors: corners([0, 0, 0, -1]) }, { alphaMode });
    expect(letters(await drawMorphed(fading('mask'), 0, 0.25, 0.75))).toEqual(['RR.']);
    const { pixels } = await drawMorphed(fading('blend'), 0, 0.5, 1);
    expectNear([pixels[3], pixels[7], pixels[11]], [255, 128, 0]);
  });

  test.each([0, 1])('a target moves UV set %i alone, also a sparse one', async (uvSet) => {
    const uvs = [corners([0.25, 0.25]), corners([0.25, 0.25])];
    const images = [
      image([
        [RED, GREEN],
        [BLUE, WHITE],
      ]),
    ];
    const offsets = { uv0: corners([0.5, 0]), uv1: corners([0, 0.5]) };
    for (const vertices of [undefined, Uint32Array.of(0, 1, 2, 3)]) {
      const made = morphing({ uvs }, { ...offsets, vertices }, { baseColorMap: map(0, { uvSet }) }, images);
      expect(letters(await drawMorphed(made, 0, 1))).toEqual([['RG', 'RB'][uvSet]]);
    }
  });

  test('a normal stays upright on a surface that its joint squashes', async () => {
    const view = { ...gridView(1, 1), view: 'lit', lights: AXIS_LIGHTS };
    const materials = [{ baseColor: [0.5, 0.5, 0.5, 1] }];
    const facing = (normal, options) => rectangle([-2, -2, 2, 2], { normals: corners(normal), ...options });
    const squashed = model({
      meshes: [[facing([0.6, 0, 0.8], { influences: corners([[0, 1]]) })]],
      nodes: [{ scale: [0.5625, 1, 1] }, { mesh: 0, skin: 0 }],
      skins: [{ joints: [0] }],
      materials,
    });
    const [before, after] = [facing([0.6, 0, 0.8]), facing([0.8, 0, 0.6])].map((each) =>
      model({ meshes: [[each]], materials }),
    );
    const picture = await studio.show(view, squashed);
    expectNear(picture.pixels, (await studio.show(view, after)).pixels);
    expect(differingPixels(picture, await studio.show(view, before), 5)).toBe(1);
  });
});

/** The model as rigid meshes, in a pose. */
function frozen(made, pose) {
  const parts = deformedParts(made, pose);
  const flat = (vectors) => vectors && Float32Array.from(vectors.flat());
  const primitives = parts.map(({ primitive, positions, normals }) => ({
    ...primitive,
    positions: flat(positions),
    normals: flat(normals),
    jointSets: [],
    targets: [],
  }));
  const bounds = boxAround(parts.flatMap(({ positions }) => positions));
  return { bounds, rigid: model({ meshes: [primitives], materials: made.materials }) };
}

test('every form of skinning draws a generated model as the reference deforms it', async () => {
  let colors = 0;
  await forRandom(2, 8, async (random) => {
    const made = randomModel(random, { hasTangents: false, mirrors: false });
    const time = random.time(0, 2);
    const { bounds, rigid } = frozen(made, poseOf(made, 0, { time }));
    const target = bounds.min.map((low, axis) => (low + bounds.max[axis]) / 2);
    const halfHeight = Math.max(...target.map((middle, axis) => middle - bounds.min[axis]));
    const camera = { eye: [target[0], target[1], target[2] + 2 * halfHeight], target, halfHeight };
    const view = { ...gridView(40, 40), view: 'lit', lights: AXIS_LIGHTS, camera };
    const expected = await studio.show(view, rigid);
    colors += distinctColors(expected);
    for (const form of FORMS) {
      skinIn(studio.runtime, form);
      studio.reset(view);
      const group = studio.scene.addMany(studio.addModel(made), { positions: [1000, 0, 0, 0, 0, 0] });
      group.play(0, { indices: [1], time });
      // Rounding may move an edge across the middle of a pixel.
      expect(differingPixels(await studio.draw(), expected, 3), form).toBeLessThan(4);
    }
  });
  expect(colors).toBeGreaterThan(250);
});
