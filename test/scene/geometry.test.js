import { expect, test } from 'vitest';
import { BLUE, card, GREEN, model, primitive, RED, rectangle, translationMatrix, turn } from './models.js';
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
const COLORS = [RED, GREEN, BLUE].map((baseColor) => ({ baseColor }));

test('an empty scene is its background', async () => {
  expect(letters(await studio.show(gridView(2, 2)))).toEqual(['..', '..']);
  expect(letters(await studio.show({ ...gridView(2, 1), view: 'lit', background: [0, 1, 0] }))).toEqual([
    'GG',
  ]);
});

test('+X is right and +Y is up, in a picture of any shape', async () => {
  expect(letters(await studio.show(gridView(5, 3), card([3, 0, 5, 1])))).toEqual(['.....', '.....', '...RR']);
});

test('a node is scaled, then turned, then moved, inside its parent and its instance', async () => {
  studio.reset(gridView(4, 4));
  const nodes = [
    { translation: [1, 0, 0] },
    { parent: 0, mesh: 0, translation: [1, 0, 0], rotation: turn(90), scale: [3, 1, 1] },
  ];
  studio.add(model({ meshes: [[rectangle([0, 0, 1, 1])]], nodes }), { position: [1, 1, 0] });
  expect(letters(await studio.draw())).toEqual(['..R.', '..R.', '..R.', '....']);
});

test('an instance that is moved or removed shows so in the next frame', async () => {
  studio.reset(gridView(4, 1));
  const square = studio.addModel(card([0, 0, 1, 1]));
  const [first, second] = [0, 1].map((x) => studio.scene.add(square, { position: [x, 0, 0] }));
  expect(letters(await studio.draw())).toEqual(['RR..']);
  first.set({ position: [2, 0, 0] });
  first.set({ scale: [2, 1, 1] });
  expect(letters(await studio.draw())).toEqual(['.RRR']);
  second.remove();
  expect(letters(await studio.draw())).toEqual(['..RR']);
});

test('the nearer surface wins, whichever is drawn first', async () => {
  const near = card([0, 0, 2, 1, 1]);
  const far = card([1, 0, 3, 1, 0], { baseColor: GREEN });
  expect(letters(await studio.show(gridView(3, 1), near, far))).toEqual(['RRG']);
  expect(letters(await studio.show(gridView(3, 1), far, near))).toEqual(['RRG']);
});

test('back faces are drawn only when double-sided, and mirroring keeps a front in front', async () => {
  const nodes = [
    { mesh: 0, translation: [1, 0, 0], rotation: turn(180, [0, 1, 0]) },
    { mesh: 1, translation: [2, 0, 0], rotation: turn(180, [0, 1, 0]) },
    { mesh: 0, translation: [3, 0, 0], scale: [-1, 1, 1] },
    { mesh: 0, translation: [3, 0, 0], scale: [1, 1, -1] },
    { mesh: 0, translation: [4, 0, 0] },
  ];
  const meshes = [0, 1].map((material) => [rectangle([0, 0, 1, 1], { material })]);
  const materials = [{ baseColor: RED }, { baseColor: GREEN, doubleSided: true }];
  expect(letters(await studio.show(gridView(5, 1), model({ meshes, nodes, materials })))).toEqual(['.GR.R']);
});

test("a node's instance matrices apply before the node's own transform", async () => {
  const instances = [translationMatrix(0, 0, 0), translationMatrix(2, 0, 0)];
  const nodes = [{ mesh: 0, instances, translation: [1, 0, 0], scale: [2, 1, 1] }];
  const picture = await studio.show(gridView(8, 1), model({ meshes: [[rectangle([0, 0, 1, 1])]], nodes }));
  expect(letters(picture)).toEqual(['.RR..RR.']);
});

test("a node's instances can each have a colour", async () => {
  const instances = [translationMatrix(0, 0, 0), translationMatrix(1, 0, 0)];
  const nodes = [
    { mesh: 0, translation: [2, 0, 0] },
    { mesh: 0, instances, instanceColors: [0, 1, 0, 0, 0, 1] },
  ];
  const squares = model({
    meshes: [[rectangle([0, 0, 1, 1])]],
    nodes,
    materials: [{ baseColor: [1, 1, 1, 1] }],
  });
  expect(letters(await studio.show(gridView(3, 1), squares))).toEqual(['GBW']);
});

test.each(['base-color', 'lit'])('points and lines are one pixel wide in the %s view', async (view) => {
  const points = primitive({
    topology: 'point-list',
    positions: [
      [0.5, 2.5, 0],
      [3.5, 2.5, 0],
    ],
  });
  const line = primitive({
    topology: 'line-list',
    positions: [
      [-1, 0.5, 0],
      [5, 0.5, 0],
    ],
  });
  const materials = [{ baseColor: [0.5, 0, 0, 1] }];
  const picture = await studio.show(
    { ...gridView(4, 3), view },
    model({ meshes: [[points, line]], materials }),
  );
  expect(letters(picture)).toEqual(['?..?', '....', '????']);
  expectNear(pixelAt(picture, 0, 2), [188, 0, 0, 255]);
});

test('indices past 16 bits reach their vertices', async () => {
  const positions = [...Array(70_000).fill([0, 0, 0]), [1, 0, 0], [3, 0, 0], [1, 2, 0]];
  const meshes = [
    [rectangle([0, 0, 1, 1], { material: 1 }), primitive({ positions, indices: [70_000, 70_001, 70_002] })],
  ];
  expect(letters(await studio.show(gridView(2, 1), model({ meshes, materials: COLORS })))).toEqual(['GR']);
});

test('four samples give an edge its share of the pixel, without darkening it', async () => {
  const picture = await studio.show({ ...gridView(2, 1), samples: 4 }, card([0, 0, 1.5, 1]));
  expect(pixelAt(picture, 0, 0)).toEqual([255, 0, 0, 255]);
  expectNear(pixelAt(picture, 1, 0), [255, 0, 0, 127.5]);
});

test('the field of view is vertical, and things shrink with distance', async () => {
  const camera = { eye: [0, 0, 0], target: [0, 0, -1], fov: 90 };
  const cards = [card([0, 0, 1, 1, -2]), card([-4, -4, 0, 0, -4], { baseColor: GREEN })];
  const picture = await studio.show({ ...gridView(6, 4), camera }, ...cards);
  expect(letters(picture)).toEqual(['......', '...R..', '.GG...', '.GG...']);
});

test.each([
  ['perspective', { fov: 2 * Math.atan(0.05) * (180 / Math.PI) }],
  ['orthographic', { halfHeight: 0.5 }],
])('the near and far planes of a %s camera cut where they are set', async (_, lens) => {
  const cards = [0.2, 0, -0.2].map((z, x) => card([x, 0, x + 1, 1, z], COLORS[x]));
  const camera = { eye: [1.5, 0.5, 10], target: [1.5, 0.5, 0], ...lens };
  expect(letters(await studio.show({ ...gridView(3, 1), camera }, ...cards))).toEqual(['RGB']);
  studio.scene.set({ camera: { ...camera, near: 9.9, far: 10.1 } });
  expect(letters(await studio.draw())).toEqual(['.G.']);
});

test('a camera can look straight down', async () => {
  studio.reset({ ...gridView(2, 2), camera: { eye: [0, 5, 0], target: [0, 0, 0], halfHeight: 1 } });
  studio.add(card([0, 0, 1, 1]), { rotation: turn(-90, [1, 0, 0]) });
  expect(letters(await studio.draw())).toEqual(['.R', '..']);
});

/** Two lit cards, one shading the other, built `size` large around `center`: in their vertices, or by their instance. */
function drawCardsAt(size, center, isInVertices) {
  const placed = (point) => point.map((value, axis) => center[axis] + value * size);
  const vertex = isInVertices ? placed : (point) => point.map((value) => value * size);
  const shape = (positions, material) => primitive({ positions: positions.map(vertex), material });
  const meshes = [
    [
      shape(
        [
          [-2, 0, 2],
          [2, 0, 2],
          [0, 0, -2],
        ],
        0,
      ),
      shape(
        [
          [-1, 1, 1],
          [1, 1, 1],
          [0, 2, -1],
        ],
        1,
      ),
    ],
  ];
  studio.reset({
    ...gridView(48, 48),
    view: 'lit',
    camera: { eye: placed([1, 4, 6]), target: placed([0, 0.5, 0]) },
    lights: [{ kind: 'directional', direction: [0.3, -1, 0.2], intensity: 2, shadows: true }],
  });
  studio.add(model({ meshes, materials: COLORS }), { position: isInVertices ? [0, 0, 0] : center });
  return studio.draw();
}

test.each([
  ['a billionth of the size', 2 ** -30, [0, 0, 0], false],
  ['a billion times the size', 2 ** 30, [0, 0, 0], false],
  ['placed a billion away', 1, [1e9, -1e9, 1e9], false],
  ['with vertices millions away', 1, [4e6, 0, -8e6], true],
])('a model %s is lit and shadowed like the plain one', async (_, size, center, isInVertices) => {
  const plain = await drawCardsAt(1, [0, 0, 0], false);
  expect(distinctColors(plain)).toBeGreaterThan(4);
  // The shadow's soft edge falls on other texels.
  expect(differingPixels(await drawCardsAt(size, center, isInVertices), plain, 24)).toBeLessThan(4);
});
