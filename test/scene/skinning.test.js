import { beforeEach, describe, expect, test } from 'vitest';
import {
  channel,
  clip,
  corners,
  dancer,
  GREEN,
  IMAGE_UVS,
  image,
  map,
  model,
  primitive,
  RED,
  rectangle,
  translationMatrix,
  turn,
} from './models.js';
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

/** A square bound to joints that stand at `joints`, with the same influences on each corner. */
function bound(
  joints,
  influences,
  { square = [0, 0, 1, 1], inverseBinds, node, material = { baseColor: RED }, ...rest } = {},
) {
  const { clips = [], images = [], ...attributes } = rest;
  return model({
    meshes: [[rectangle(square, { influences: corners(influences), ...attributes })]],
    nodes: [...joints, { mesh: 0, skin: 0, ...node }],
    skins: [{ joints: [...joints.keys()], inverseBinds }],
    materials: [material],
    clips,
    images,
  });
}

const at = (x, y = 0) => ({ translation: [x, y, 0] });
const sliding = () =>
  bound([{}], [[0, 1]], {
    clips: [
      clip(
        'Slide',
        channel(
          0,
          'translation',
          [0, 8],
          [
            [0, 0, 0],
            [8, 0, 0],
          ],
        ),
      ),
    ],
  });

describe.each(FORMS)('skinning %s', (form) => {
  beforeEach(() => skinIn(studio.runtime, form));

  test("a vertex goes to the weighted mean of its joints, and ignores its own node's transform", async () => {
    const square = bound(
      [at(0), at(4)],
      [
        [0, 0.25],
        [1, 0.75],
      ],
      { node: at(1) },
    );
    expect(letters(await studio.show(gridView(5, 1), square))).toEqual(['...R.']);
  });

  test('a vertex can have more than four joints', async () => {
    const joints = [0, 0, 0, 0, 0, 8, 8, 8].map((x) => at(x));
    const square = bound(
      joints,
      joints.map((_, joint) => [joint, 1 / 8]),
    );
    expect(letters(await studio.show(gridView(5, 1), square))).toEqual(['...R.']);
  });

  test('a joint turns about its bind position', async () => {
    const options = { square: [2, 0, 4, 1], inverseBinds: [translationMatrix(-2, 0, 0)] };
    const arm = bound([{ ...at(2), rotation: turn(90) }], [[0, 1]], options);
    expect(letters(await studio.show(gridView(4, 2), arm))).toEqual(['.R..', '.R..']);
  });

  test("a mesh is wound by its own node, whatever the skeleton's first joint does", async () => {
    const mirror = { ...at(2), scale: [-1, 1, 1] };
    const mirrored = bound([{}, mirror], [[1, 1]], { node: mirror });
    const plain = bound([mirror, {}], [[1, 1]]);
    expect(letters(await studio.show(gridView(3, 1), mirrored, plain))).toEqual(['RR.']);
  });

  test('two nodes that share a skin are each wound by their own transform', async () => {
    const meshes = [0, 1].map((x) => [rectangle([x, 0, x + 1, 1], { influences: corners([[0, 1]]) })]);
    const withMirrored = (mirrored) => {
      const nodes = [0, 1].map((mesh) => ({ mesh, skin: 0, scale: [mesh === mirrored ? -1 : 1, 1, 1] }));
      return model({
        meshes,
        nodes: [{}, ...nodes],
        skins: [{ joints: [0] }],
        materials: [{ baseColor: RED }],
      });
    };
    expect(letters(await studio.show(gridView(2, 1), withMirrored(0)))).toEqual(['.R']);
    expect(letters(await studio.show(gridView(2, 1), withMirrored(1)))).toEqual(['R.']);
  });

  test('a skeleton far from the origin loses nothing', async () => {
    const far = 2 ** 23;
    const options = { square: [far, 0, far + 1, 1], inverseBinds: [translationMatrix(-far, 0, 0)] };
    studio.reset(gridView(3, 1));
    studio.add(bound([at(1e10 + 1)], [[0, 1]], options), { position: [-1e10, 0, 0] });
    expect(letters(await studio.draw())).toEqual(['.R.']);
  });

  test('morph targets add up by weight, and come before the skin', async () => {
    const targets = [{ positions: corners([4, 0, 0]) }, {}, { positions: corners([1, 0, 0]) }];
    const square = bound([{ scale: [2, 1, 1] }], [[0, 1]], { targets, node: { weights: [0.5, 1, -1] } });
    expect(letters(await studio.show(gridView(5, 1), square))).toEqual(['..RR.']);
  });

  test('each node morphs a shared mesh by its own weights, even into view from outside', async () => {
    const meshes = [[rectangle([-8, 0, -7, 1], { targets: [{ positions: corners([8, 0, 0]) }] })]];
    const nodes = [
      { mesh: 0, weights: [1] },
      { mesh: 0, weights: [0] },
    ];
    const clips = [clip('Morph', channel(1, 'weights', [0, 2], [0, 2]))];
    studio.reset(gridView(4, 1));
    studio.add(model({ meshes, nodes, clips })).play(0);
    expect(letters(await studio.draw())).toEqual(['R...']);
    studio.scene.time = 1.25;
    expect(letters(await studio.draw())).toEqual(['R.R.']);
  });

  test('loose triangles are merged only where every attribute agrees', async () => {
    const square = [
      [0, 0, 0],
      [1, 0, 0],
      [1, 1, 0],
      [0, 0, 0],
      [1, 1, 0],
      [0, 1, 0],
    ];
    const each = (...values) => values.flatMap((value) => Array(6).fill(value));
    const loose = primitive({
      positions: [...square, ...square],
      colors: each(RED, GREEN),
      influences: each([[0, 1]], [[1, 1]]),
    });
    const parts = {
      meshes: [[loose]],
      nodes: [at(0), at(2), { mesh: 0, skin: 0 }],
      skins: [{ joints: [0, 1] }],
    };
    expect(letters(await studio.show(gridView(3, 1), model({ ...parts, materials: [{}] })))).toEqual(['R.G']);
  });

  test('normals and tangents are morphed and turned with their vertices', async () => {
    const material = { baseColor: [0.5, 0.5, 0.5, 1], normalMap: map(0) };
    const surface = { tangents: corners([1, 0, 0, -1]), uvs: [IMAGE_UVS] };
    const images = [image([[[0.8, 0.3, 0.8, 1]]])];
    const square = [-2, -2, 2, 2];
    const rotation = turn(40, [0.6, 0, 0.8]);
    const lights = [
      [-1, 0, -0.2],
      [0, -1, -0.2],
      [0, 0, -1],
    ].map((direction, axis) => ({
      kind: 'directional',
      direction,
      intensity: 2,
      color: [0, 1, 2].map((channel) => Number(channel === axis)),
    }));
    const view = { ...gridView(1, 1), view: 'lit', lights };
    const meshes = [[rectangle(square, { ...surface, normals: corners([0, 0.6, 0.8]) })]];
    const rigid = await studio.show(
      view,
      model({ meshes, nodes: [{ mesh: 0, rotation }], materials: [material], images }),
    );
    const morph = {
      normals: corners([0, 0, 1]),
      targets: [{ normals: corners([0, 0.6, -0.2]) }],
      node: { weights: [1] },
    };
    const skinned = await studio.show(
      view,
      bound([{ rotation }], [[0, 1]], { ...surface, ...morph, square, material, images }),
    );
    expect(new Set(pixelAt(rigid, 0, 0)).size).toBe(4);
    expectNear(pixelAt(skinned, 0, 0), pixelAt(rigid, 0, 0));
  });

  test('each instance keeps its own pose while others come, go and stand still', async () => {
    studio.reset(gridView(6, 5));
    const slider = studio.addModel(sliding());
    const add = (row, options) => {
      const instance = studio.scene.add(slider, { position: [0, 4 - row, 0] });
      instance.play(0, options);
      return instance;
    };
    const instances = [0, 1, 2, 3, 4].map((row) => add(row, { time: row, speed: row === 3 ? 0 : 1 }));
    expect(letters(await studio.draw())).toEqual(['R.....', '.R....', '..R...', '...R..', '....R.']);
    studio.scene.time = 1;
    instances[1].remove();
    instances[2].remove();
    add(2, { time: 0 });
    expect(letters(await studio.draw())).toEqual(['.R....', '......', 'R.....', '...R..', '.....R']);
    instances[3].set({ position: [-3, 1, 0] });
    instances[4].seek(2);
    expect(letters(await studio.draw())).toEqual(['.R....', '......', 'R.....', 'R.....', '..R...']);
  });
});

test('all three forms draw a lit and shadowed crowd alike', async () => {
  const pictures = [];
  for (const form of FORMS) {
    skinIn(studio.runtime, form);
    const lights = [{ kind: 'directional', direction: [1, -2, -1], intensity: 2, shadows: true }];
    studio.reset({
      ...gridView(64, 32),
      view: 'lit',
      lights,
      floor: 0,
      camera: { eye: [3, 3, 6], target: [3, 1, 0] },
    });
    const added = studio.addModel(dancer(40));
    for (let x = 0; x < 7; x++) studio.scene.add(added, { position: [x, 0, 0] }).play(0, { time: x / 7 });
    pictures.push(await studio.draw());
  }
  expect(distinctColors(pictures[0])).toBeGreaterThan(100);
  for (const picture of pictures.slice(1)) expect(differingPixels(picture, pictures[0], 2)).toBeLessThan(3);
});
