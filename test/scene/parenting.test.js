// Children through the pipe: their order on the pool, their lifetimes, and what a frame costs.
import { createScene } from 'renderpipe/scene';
import { describe, expect, test } from 'vitest';
import { askForRenewal } from '../../dist/scene/skeletal/pipe.js';
import { card, channel, clip, GREEN, model, rectangle } from './models.js';
import { drawFrame, gridView, letters, withRuntime } from './studio.js';

const DEADLINE = 60_000;
const UNIT = [0, 0, 1, 1];

/** A red square, with a hand one above it that its clip takes one further up for each second. */
const soldier = () =>
  model({
    meshes: [[rectangle(UNIT)]],
    nodes: [{ mesh: 0 }, { name: 'Hand', translation: [0, 1, 0] }],
    clips: [
      clip(
        'Raise',
        channel(
          1,
          'translation',
          [0, 4],
          [
            [0, 1, 0],
            [0, 5, 0],
          ],
        ),
      ),
    ],
  });
const sword = () => card(UNIT, { baseColor: GREEN });
const inRow = (count, y = 0) => Array.from({ length: count }, (_, x) => [x, y, 0]).flat();

const withScene = (view, body, settings = {}, backend = 'vulkan') =>
  withRuntime(backend, settings, async (runtime) => {
    const scene = createScene(view);
    const rows = async () => letters(await drawFrame(runtime, scene));
    await body({
      runtime,
      scene,
      rows,
      soldiers: scene.addModel(soldier()),
      swords: scene.addModel(sword()),
    });
    scene.dispose();
  });

describe.each([
  ['one thread', { threads: 'none', workers: 0 }],
  ['the pool, in small tasks', { workers: 2, 'scene.skinTaskVertices': 64 }],
])('on %s', (_, settings) => {
  test(
    'a thousand swords, and what hangs from those, never lag behind their hands',
    () =>
      withScene(
        gridView(1000, 5),
        async ({ scene, rows, soldiers, swords }) => {
          const tips = scene.addMany(soldiers, { positions: inRow(1000).map((_, i) => Number(i % 3 === 1)) });
          const held = scene.addMany(swords, { count: 1000 });
          const army = scene.addMany(soldiers, { positions: inRow(1000) });
          tips.setParent(held);
          held.setParent(army, { node: 'Hand' });
          army.play('Raise');
          for (const time of [0, 2, 1, 0, 2]) {
            scene.time = time;
            const expected = ['R', ...'.'.repeat(time), 'G', 'R', ...'.'.repeat(2 - time)].reverse();
            expect(await rows()).toEqual(expected.map((letter) => letter.repeat(1000)));
          }
        },
        settings,
      ),
    DEADLINE,
  );

  test(
    'a chain of 20,000 moves, hides and goes with its first link',
    () =>
      withScene(
        gridView(3, 1),
        async ({ scene, rows, soldiers, swords }) => {
          const links = scene.addMany(scene.addModel(model({})), { count: 20_000 });
          for (let index = links.count - 1; index > 0; index--)
            links.at(index - 1).setParent(links.at(index));
          const [top, end] = [links.at(links.count - 1), scene.add(swords)];
          end.setParent(links.at(0));
          scene.add(soldiers, { position: [2, 0, 0] });
          expect(await rows()).toEqual(['G.R']);
          top.set({ position: [1, 0, 0] });
          expect([await rows(), end.worldMatrix()[12], scene.bounds().min[0]]).toEqual([['.GR'], 1, 1]);
          top.set({ visible: false });
          expect(await rows()).toEqual(['..R']);
          top.set({ visible: true });
          top.remove();
          expect(await rows()).toEqual(['..R']);
          expect(() => end.set({})).toThrow(/^RP_STALE_HANDLE/);
        },
        settings,
      ),
    DEADLINE,
  );
});

test(
  'a child moves alone, changes hands, is hidden with its node, and keeps its own visibility',
  () =>
    withScene(gridView(3, 2), async ({ scene, rows, soldiers, swords }) => {
      const pair = scene.addMany(soldiers, { positions: [0, 0, 0, 2, 0, 0] });
      const held = scene.add(swords);
      held.setParent(pair.at(0), { node: 'Hand' });
      expect(await rows()).toEqual(['G..', 'R.R']);
      held.set({ position: [1, 0, 0] });
      expect(await rows()).toEqual(['.G.', 'R.R']);
      held.set({ position: [0, 0, 0] });
      pair.at(1).setNode('Hand', { visible: false });
      held.setParent(pair.at(1), { node: 'Hand' });
      expect(await rows()).toEqual(['...', 'R.R']);
      pair.at(1).setNode('Hand', { visible: true, position: [-1, 0, 0] });
      expect(await rows()).toEqual(['...', 'RGR']);
      held.set({ visible: false });
      pair.set({ visible: false });
      pair.set({ visible: true });
      expect(await rows()).toEqual(['...', 'R.R']);
      held.set({ visible: true });
      pair.set({ visible: false });
      held.setParent(null, { keepWorld: true });
      expect(await rows()).toEqual(['...', '.G.']);
    }),
  DEADLINE,
);

test(
  'children go with their parent or its model, and a slot keeps nothing for its next instance',
  () =>
    withScene(gridView(3, 2), async ({ scene, rows, soldiers, swords }) => {
      const army = scene.addMany(soldiers, { positions: inRow(3) });
      const held = scene.addMany(swords, { count: 3 });
      held.setParent(army, { node: 'Hand' });
      army.setNode(0, { indices: [0], visible: false });
      army.blend('Raise', { indices: [0], time: 2 });
      expect(await rows()).toEqual(['.GG', '.RR']);
      army.remove([0]);
      held.remove([1]);
      expect(held.at(0).parent).toBe(null);
      const recruit = scene.add(soldiers);
      scene.add(swords, { position: [1, 1, 0] });
      expect(await rows()).toEqual(['.GG', 'RRR']);
      expect(recruit.nodeMatrix('Hand')[13]).toBe(1);
      soldiers.remove();
      expect(await rows()).toEqual(['.G.', '...']);
      expect(swords.context.changes.hierarchy.models.size).toBe(0);
    }),
  DEADLINE,
);

test(
  'parents, layers and settings are all sent again after a lost update',
  () =>
    withScene(gridView(2, 3), async ({ scene, rows, soldiers, swords }) => {
      const [parent, held] = [scene.add(soldiers), scene.add(swords)];
      held.setParent(parent, { node: 'Hand' });
      parent.blend('Raise', { time: 2, speed: 0, weight: 0.5 });
      parent.setNode(0, { position: [1, 0, 0] });
      expect(await rows()).toEqual(['G.', '..', '.R']);
      const { link } = soldiers.context;
      askForRenewal(link.loss);
      expect([await rows(), link.renewals]).toEqual([['G.', '..', '.R'], 1]);
    }),
  DEADLINE,
);

test(
  'an instance whose settings do not fit one command is sent whole',
  () =>
    withScene(gridView(2, 1), async ({ scene, rows }) => {
      const nodes = Array.from({ length: 4096 }, (_, node) => ({ parent: node - 1 }));
      const instance = scene.add(
        scene.addModel(model({ meshes: [[rectangle(UNIT)]], nodes: [...nodes, { parent: 4095, mesh: 0 }] })),
      );
      for (const node of nodes.keys()) instance.setNode(node, { position: [1 / 4096, 0, 0] });
      expect(await rows()).toEqual(['.R']);
    }),
  DEADLINE,
);

test(
  'a frame poses nothing for still children, hidden instances, or layers that have come to rest',
  () =>
    withScene(
      gridView(4, 4),
      async ({ runtime, scene, soldiers, swords }) => {
        const { link } = soldiers.context;
        const posesAt = async (time) => {
          const before = link.updates;
          scene.time = time;
          await runtime.frame(() => scene.render());
          return link.updates > before;
        };
        const [parent, hidden] = [scene.add(soldiers), scene.add(soldiers, { visible: false })];
        scene.add(swords).setParent(parent, { node: 'Hand' });
        hidden.play('Raise');
        parent.setNode('Hand', { scale: 2 });
        parent.blend('Raise', { layer: 1, loop: false });
        parent.blend('Raise', { layer: 2 });
        parent.setClipLayer(2, { weight: 0, fade: 6 });
        const poses = [];
        for (const time of [0, 1, 5, 7, 8, 9, 5]) poses.push(await posesAt(time));
        expect(poses).toEqual([true, true, true, true, false, false, true]);
      },
      {},
      'null',
    ),
  DEADLINE,
);
