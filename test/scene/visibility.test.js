// Hiding instances, layers, and finding an instance again from its slot.
import { heap } from 'renderpipe';
import { expect, test } from 'vitest';
import { LAYER_SHIFT, RowFlag } from '../../dist/scene/kernels/constants.js';
import { kernels } from '../../dist/scene/kernels/kernels.js';
import { CullResult, Frustum, RowBounds } from '../../dist/scene/kernels/layouts.js';
import { card, GREEN, model, RED, rectangle } from './models.js';
import { refusal } from './refusal.js';
import { gridView, letters, useStudio } from './studio.js';

const studio = useStudio('vulkan');
const row = async () => letters(await studio.draw())[0];
const inRow = (count) => Array.from({ length: count }, (_, x) => [x, 0, 0]).flat();

test('a hidden instance is not drawn or measured, and comes back where it has moved to', async () => {
  studio.reset(gridView(4, 1));
  const added = studio.addModel(card([0, 0, 1, 1]));
  const instance = studio.scene.add(added, { position: [3, 0, 0], visible: false });
  const group = studio.scene.addMany(added, { positions: inRow(3) });
  expect(await row()).toBe('RRR.');
  group.set({ indices: [0, 2], visible: false });
  instance.set({ position: [2, 0, 0], castsShadows: false });
  expect(await row()).toBe('.R..');
  expect(studio.scene.bounds()).toEqual({ min: [1, 0, 0], max: [2, 1, 0] });
  instance.set({ visible: true });
  group.remove([0]);
  studio.scene.add(added);
  expect(await row()).toBe('RRR.');
}, 20_000);

test('the view draws the instances that are in layer 0', async () => {
  studio.reset(gridView(4, 1));
  const group = studio.scene.addMany(studio.addModel(card([0, 0, 1, 1])), {
    positions: inRow(4),
    layers: [23],
  });
  group.set({ indices: [1], layers: [0, 23] });
  group.at(2).set({ layers: [] });
  group.at(3).set({ layers: [0], scale: [-1, 1, 1], position: [4, 0, 0] });
  expect(await row()).toBe('.R.R');
  for (const layers of [[24], [-1], [0.5], 1, null]) {
    for (const target of [group, group.at(1)])
      expect(() => target.set({ visible: false, layers })).toThrow(refusal('RP_BAD_ARGUMENT', /layers/));
  }
  expect(await row()).toBe('.R.R');
}, 20_000);

test.each([
  ['cullView', CullResult.wholeMax],
  ['cullCasters', CullResult.seenMax],
])('%s passes the rows that share a layer, and widens them by the margin', (name, greatest) => {
  const FLAGS = RowFlag.live | RowFlag.castsShadows;
  const blocks = [Frustum.length, RowBounds.length, 1, CullResult.length].map((length) =>
    heap.allocate(Int32Array, length),
  );
  const [frustum, bounds, passed, result] = blocks.map((block) => heap.view(block).byteOffset / 4);
  const { words, floats, doubles, run } = kernels();
  // Both frustums reach from -1 to 1 across. The rows are points.
  for (const rows of [Frustum.rotation, Frustum.absolute])
    floats.set([1, 0, 0, 0, 1, 0, 0, 0, 1], frustum + rows);
  floats.set([0, 1, 1, 0, 9], frustum + Frustum.slope);
  floats.set([-1, -1, -9, 1, 1, 0], frustum + Frustum.min);
  doubles.set([0, 0, 2, 50], (bounds + RowBounds.centerX) / 2);
  doubles.set([-5, -5, -5, -5], (bounds + RowBounds.centerZ) / 2);
  words.set(
    [0, 23, 23, 1].map((layer) => FLAGS | (1 << (layer + LAYER_SHIFT))),
    bounds + RowBounds.flags,
  );
  words[frustum + Frustum.layers] = 1 << 23;
  const cull = (margin) => {
    floats[frustum + Frustum.margin] = margin;
    run[name](frustum * 4, bounds * 4, 0, 1, passed * 4, result * 4);
    return [...new Uint8Array(words.buffer, passed * 4, 4)];
  };
  expect(cull(0)).toEqual([0, FLAGS, 0, 0]);
  expect(cull(1.5)).toEqual([0, FLAGS, FLAGS, 0]);
  expect([...floats.subarray(result + greatest, result + greatest + 3)]).toEqual([3.5, 1.5, -3.5]);
  for (const block of blocks) heap.free(block);
});

test('a slot leads back to the object that the program holds, if that render drew it', async () => {
  studio.reset(gridView(1, 1));
  const added = studio.addModel(card([0, 0, 1, 1]));
  const [gone, single] = [studio.scene.add(added), studio.scene.add(added)];
  gone.remove();
  const group = studio.scene.addMany(added, { count: 3 });
  await studio.draw();
  const { renders } = added.context;
  [group.at(0), single, group.at(1), group.at(2)].forEach((instance, slot) => {
    expect(added.instanceAt(slot, renders)).toBe(instance);
  });
  expect([single.group, single.index, group.at(2).index]).toEqual([null, 0, 2]);
  expect(group.at(2).group).toBe(group);
  single.remove();
  expect(added.instanceAt(1, renders)).toBeUndefined();
  const next = studio.scene.add(added);
  expect(added.instanceAt(1, renders)).toBeUndefined();
  expect(added.instanceAt(1, renders + 1)).toBe(next);
}, 20_000);

test('a place in the draw order leads back to its node', () => {
  const added = studio.addModel(
    model({
      meshes: [0, 1].map((material) => [rectangle([0, 0, 1, 1], { material })]),
      materials: [{ baseColor: RED }, { baseColor: GREEN }],
      nodes: [{}, ...[0, 1, 0].map((mesh, x) => ({ mesh, translation: [10 * x, 0, 0] }))],
    }),
  );
  expect([0, 1, 2].map((order) => added.nodeOfPart(order))).toEqual([1, 3, 2]);
});
