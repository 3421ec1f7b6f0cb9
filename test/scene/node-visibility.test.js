// Nodes that a model hides, at rest or in its clips.
import { beforeEach, expect, test } from 'vitest';
import { card, GREEN, model, property, propertyClip, rectangle, WHITE } from './models.js';
import { refusal } from './refusal.js';
import { gridView, letters, pixelAt, useStudio } from './studio.js';

const studio = useStudio('vulkan');

function drawAt(time) {
  studio.scene.time = time;
  return studio.draw();
}
const rowsAt = async (time) => letters(await drawAt(time));
const flags = (node, ...values) => property(`nodes/${node}/visible`, [...values.keys()], values, 'step');
const widthOf = (bounds) => bounds && [bounds.min[0], bounds.max[0]];

/** Four squares in a row. The second is hidden at rest, and the third hangs from it. */
const squares = () =>
  model({
    meshes: [[rectangle([0, 0, 1, 1])]],
    nodes: [
      { mesh: 0 },
      { name: 'off', mesh: 0, translation: [1, 0, 0], visible: false },
      { name: 'child', mesh: 0, translation: [1, 0, 0], parent: 1, visible: true },
      { name: 'last', mesh: 0, translation: [3, 0, 0] },
    ],
    clips: [
      propertyClip('Blink', flags(1, 0, 1, 1), flags(3, 1, 0, 0)),
      propertyClip('Swap', flags(0, 0), flags(1, 1), flags(3, 0)),
    ],
  });

beforeEach(() => studio.reset(gridView(4, 2)));

test('a hidden node takes its subtree with it, at rest and for each instance in a clip', async () => {
  const group = studio.scene.addMany(studio.addModel(squares()), { positions: [0, 1, 0, 0, 0, 0] });
  expect(await rowsAt(0)).toEqual(['R..R', 'R..R']);
  group.play('Blink', { times: [0, 1] });
  expect(await rowsAt(0)).toEqual(['R..R', 'RRR.']);
  expect([await studio.scene.pick(1, 0), (await studio.scene.pick(1, 1))?.node]).toEqual([null, 1]);
  expect(await rowsAt(1)).toEqual(['RRR.', 'R..R']);
  group.at(0).play(null);
  group.at(1).play('Swap', { fade: 0.5 });
  expect(await rowsAt(1.2)).toEqual(['R..R', 'R..R']);
  expect(await rowsAt(1.3)).toEqual(['R..R', '.RR.']);
}, 20_000);

test("a node's setting wins over the model and its clips, until it is taken back", async () => {
  const instance = studio.add(squares());
  const row = async () => (await rowsAt(0))[1];
  instance.setNode('child', { visible: true });
  expect(await row()).toBe('R..R');
  instance.setNode('off', { visible: true });
  expect(await row()).toBe('RRRR');
  instance.play('Swap');
  instance.setNode('off', { visible: false });
  instance.setNode('last', { visible: true });
  expect(await row()).toBe('...R');
  instance.setNode('off', { visible: null });
  expect(await row()).toBe('.RRR');
  instance.resetNode('last');
  expect(await row()).toBe('.RR.');
  instance.setNode(0, { visible: true });
  instance.resetNode();
  instance.play(null);
  expect(await row()).toBe('R..R');
});

test('bounds leave out what is hidden, with no render between', () => {
  const added = studio.addModel(squares());
  const times = [[], ['Blink', 1.5], ['Blink', 2.5], ['Blink'], ['Swap']];
  expect(times.map((when) => widthOf(added.bounds(...when)))).toEqual([
    [0, 4],
    [0, 3],
    [0, 4],
    [0, 4],
    [1, 3],
  ]);
  studio.scene.add(added).play('Blink');
  expect(widthOf(studio.scene.bounds())).toEqual([0, 4]);
  studio.scene.time = 1;
  expect(widthOf(studio.scene.bounds())).toEqual([0, 3]);
  const hidden = model({ meshes: [[rectangle([0, 0, 1, 1])]], nodes: [{ mesh: 0, visible: false }] });
  expect(studio.addModel(hidden).bounds()).toBeUndefined();
});

test('what hangs from a node comes and goes with it, in the same frame and with its own clip', async () => {
  const green = propertyClip('', property('materials/0/baseColor', [0, 1, 2], [WHITE, GREEN, GREEN], 'step'));
  const child = studio.add({ ...card([0, 1, 1, 2]), clips: [green] });
  const parent = studio.add(squares());
  child.play(0);
  child.setParent(parent, { node: 'child' });
  expect(await rowsAt(0)).toEqual(['....', 'R..R']);
  parent.play('Blink');
  expect(await rowsAt(0.5)).toEqual(['....', 'R..R']);
  expect(await rowsAt(1)).toEqual(['..G.', 'RRR.']);
  expect(await rowsAt(2)).toEqual(['....', 'R..R']);
}, 20_000);

test('a hidden node gives no light, and nor does a light that hangs from it', async () => {
  studio.reset({ ...gridView(2, 1), view: 'lit', environment: { intensity: 0 } });
  studio.add(card([0, 0, 2, 1], { baseColor: WHITE }));
  const light = { kind: 'point', color: [1, 1, 1], intensity: 0.5, range: 0.9 };
  const instance = studio.add(
    model({
      nodes: [{ visible: false }, { parent: 0, light: 0, translation: [0.5, 0.5, 0.5] }],
      lights: [{ ...light, name: '', innerConeAngle: 0, outerConeAngle: 1 }],
      clips: [propertyClip('', flags(0, 0, 1, 1))],
    }),
  );
  studio.scene.addLight({ ...light, position: [1, 0, 0], parent: { instance, node: 1 } });
  instance.play(0);
  for (const time of [0, 1, 2]) {
    const picture = await drawAt(time);
    expect([0, 1].map((x) => pixelAt(picture, x, 0)[0] > 50)).toEqual([time === 1, time === 1]);
  }
}, 20_000);

test('a flag that is no boolean is refused', () => {
  expect(() => studio.addModel(model({ nodes: [{ visible: 0 }] }))).toThrow(
    refusal('RP_BAD_ARGUMENT', /node 0 .*visible/),
  );
  expect(() => studio.add(squares()).setNode(0, { visible: 0 })).toThrow(
    refusal('RP_BAD_ARGUMENT', /visible/),
  );
});
