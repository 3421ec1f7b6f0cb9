// Clip layers, node settings and parents against reference.js, on generated models.
import { expect, test } from 'vitest';
import { channel, clip, model } from './models.js';
import { randomClipCall, randomNodeCall } from './random-calls.js';
import { forRandom, randomModel, randomPlay, randomTransform } from './random-models.js';
import {
  Actor,
  boxAround,
  deformedParts,
  matrixOf,
  movePoint,
  multiply,
  poseOf,
  worldMatrices,
} from './reference.js';
import { expectNear, useStudio } from './studio.js';

const studio = useStudio('null', { threads: 'none', workers: 0 });
const DEADLINE = 60_000;

const check = (seed, runs, body) =>
  forRandom(seed, runs, (random) => {
    studio.reset();
    return body(random);
  });

function expectMatrices(actual, expected) {
  const size = Math.max(1, ...expected.flatMap((matrix) => matrix.slice(0, 12)).map(Math.abs));
  expectNear(
    actual.flatMap((matrix) => [...matrix]),
    expected.flat(),
    2e-4 * size,
  );
}

const nodeMatricesOf = (instance) => instance.model.model.nodes.map((_, node) => instance.nodeMatrix(node));

function expectPose(instance, pose) {
  expectMatrices(nodeMatricesOf(instance), worldMatrices(pose));
  const expected = pose.flatMap(({ weights }) => weights);
  const values = new Float64Array(instance.model.plainRig.restPose.length);
  instance.pose().readPose(pose.length, values);
  expectNear(values.subarray(values.length - expected.length), expected, 1e-4);
}

function expectHeld(points) {
  const [inner, outer] = [boxAround(points), studio.scene.bounds()];
  const union = boxAround([inner.min, inner.max, outer.min, outer.max]);
  expectNear([...union.min, ...union.max], [...outer.min, ...outer.max], 1e-3);
}

test.each([
  ['clips, weights, masks and additive layers', 1, [randomClipCall]],
  ['settings of nodes over those', 2, [randomClipCall, randomNodeCall, randomNodeCall]],
])(
  '%s give the reference pose, and leave nothing to the next instance',
  (_, seed, kinds) =>
    check(seed, 60, (random) => {
      const { scene } = studio;
      const made = randomModel(random);
      const added = studio.addModel(made);
      const [instance, plain, actor] = [
        scene.add(added),
        scene.add(added, { visible: false }),
        new Actor(made),
      ];
      const play = randomPlay(random);
      plain.play(...play);
      for (let left = 14; left > 0; left--) {
        scene.time = actor.now += random.pick(0, 0.25, 0.25, 1);
        const [name, ...args] = random.pick(...kinds)(random, made);
        for (const target of [instance, actor]) target[name](...args);
        scene.time += random.time(0, 2);
        expectPose(instance, actor.poseAt(scene.time));
        expectPose(plain, poseOf(made, ...play, scene.time));
      }
      expectHeld(deformedParts(made, actor.poseAt(scene.time)).flatMap(({ positions }) => positions));
    }),
  DEADLINE,
);

test(
  'a child is where its parents and their nodes put it, with shear and mirrors, also far from the origin',
  () =>
    check(3, 25, (random) => {
      const { scene } = studio;
      const models = random.list(2, () => studio.addModel(randomModel(random)));
      const far = random.vector(1e9);
      const members = random.list(6, () => {
        const added = random.pick(...models);
        const actor = new Actor(added.model);
        const member = { instance: scene.add(added), actor, place: randomTransform(random, 'mirrored') };
        for (const [name, ...args] of [['play', ...randomPlay(random)], randomNodeCall(random, added.model)])
          for (const target of [member.instance, actor]) target[name](...args);
        return member;
      });
      const isAbove = (member, other) =>
        other !== undefined && (other === member || isAbove(member, other.parent));
      const positionOf = ({ parent, place }) =>
        place.translation.map((value, axis) => value + (parent ? 0 : far[axis]));
      const nodesOf = (member) => worldMatrices(member.actor.poseAt(scene.time), rootOf(member));
      function rootOf(member) {
        const { parent, node, place } = member;
        const own = matrixOf({ ...place, translation: positionOf(member) });
        return parent ? multiply(node === undefined ? rootOf(parent) : nodesOf(parent)[node], own) : own;
      }
      for (let left = 12; left > 0; left--) {
        const [child, parent] = [random.pick(...members), random.pick(undefined, ...members)];
        const node = parent && random.pick(undefined, random.integer(0, parent.actor.model.nodes.length - 1));
        const attach = () => child.instance.setParent(parent?.instance ?? null, { node });
        if (isAbove(child, parent)) expect(attach).toThrow(/own ancestor/);
        else {
          attach();
          Object.assign(child, { parent, node });
        }
      }
      for (const member of members) {
        const { rotation, scale } = member.place;
        member.instance.set({ position: positionOf(member), rotation, scale });
      }
      scene.time = random.time(0, 3);
      for (const member of members) {
        const { instance, parent, actor } = member;
        expect(instance.parent).toBe(parent?.instance ?? null);
        expectMatrices(
          [instance.worldMatrix(), ...nodeMatricesOf(instance)],
          [rootOf(member), ...nodesOf(member)],
        );
        const [root, parts] = [rootOf(member), deformedParts(actor.model, actor.poseAt(scene.time))];
        expectHeld(parts.flatMap(({ positions }) => positions.map((point) => movePoint(root, point))));
      }
    }),
  DEADLINE,
);

test(
  'with keepWorld, a child stays where it is when it is picked up and when it is let go',
  () =>
    check(4, 30, (random) => {
      const added = studio.addModel(model({ nodes: [randomTransform(random, 'even')] }));
      const far = random.vector(1e9);
      const add = (scale) =>
        studio.scene.add(added, {
          position: far.map((value) => value + random.number(-3, 3)),
          rotation: random.rotation(),
          scale,
        });
      const [parent, child] = [add(random.pick(2, -0.5)), add(randomTransform(random, 'mirrored').scale)];
      const before = [...child.worldMatrix()];
      child.setParent(parent, { node: 0, keepWorld: true });
      expectMatrices([child.worldMatrix()], [before]);
      parent.set({ rotation: random.rotation() });
      const carried = [...child.worldMatrix()];
      expect(carried).not.toEqual(before);
      child.setParent(null, { keepWorld: true });
      parent.set({ position: [0, 0, 0] });
      expectMatrices([child.worldMatrix()], [carried]);
    }),
  DEADLINE,
);

function addPoser(...places) {
  studio.reset();
  const clips = places.map((x, index) => clip(`${index}`, channel(0, 'translation', [0], [[x, 0, 0]])));
  const instance = studio.add(model({ nodes: [{}], clips }));
  const xAt = (time) => {
    studio.scene.time = time;
    return instance.nodeMatrix(0)[12];
  };
  return { instance, xAt };
}

test('a cross-fade that starts during another goes on from the pose that was showing', () => {
  const { instance, xAt } = addPoser(100, 200, 400);
  instance.play(0);
  instance.play(1, { fade: 1 });
  expect(xAt(0.25)).toBe(125);
  instance.play(2, { fade: 1 });
  expectNear([0.25, 0.75, 1.25, 0.5].map(xAt), [125, 262.5, 400, 193.75], 1e-9);
  xAt(2);
  instance.play(0, { fade: 1 });
  expect([xAt(2.5), instance.model.store.extras.size]).toEqual([250, 0]);
});

test('cross-fades in every frame keep few clips, and never let the rest pose through', () => {
  const { instance, xAt } = addPoser(100, 100);
  instance.play(0);
  for (let frame = 0; frame < 200; frame++) {
    expect(xAt(frame / 60)).toBeCloseTo(100, 9);
    instance.play(frame % 2, { fade: 1 });
  }
  expect(instance.model.store.extras.get(0).layers[0].clips.length).toBeLessThanOrEqual(10);
});

test('forty clips mix by their shares', () => {
  const places = Array.from({ length: 40 }, (_, index) => index);
  const { instance, xAt } = addPoser(...places);
  for (const index of places) instance.blend(index);
  expect(xAt(0)).toBeCloseTo(19.5, 9);
});

test(
  'a group takes the same calls as its instances, with values for each',
  () =>
    check(5, 10, (random) => {
      const { scene } = studio;
      const made = randomModel(random);
      const added = studio.addModel(made);
      const group = scene.addMany(added, { count: 4 });
      const actors = random.list(4, () => new Actor(made));
      const indices = [3, 1, 0];
      const node = made.nodes.length - 1;
      const each = indices.map(() => ({
        weight: random.number(0, 1),
        time: random.time(0, 2),
        speed: random.pick(1, 2),
        ...randomTransform(random, 'uneven'),
        morphs: random.vector(1, made.nodes[node].weights?.length ?? 0),
      }));
      const all = (name) => each.flatMap((values) => values[name]);
      group.remove([1]);
      group.play(0, { layer: 1 });
      group.blend(1, { layer: 1, indices, weights: all('weight'), times: all('time'), speeds: all('speed') });
      group.setClipLayer(1, { indices, weights: all('weight'), fade: 1 });
      group.setNode(node, {
        indices,
        positions: all('translation'),
        rotations: all('rotation'),
        scales: all('scale'),
        morphWeights: all('morphs'),
      });
      group.resetNode(node, [0]);
      for (const actor of actors) actor.play(0, { layer: 1 });
      each.forEach(({ weight, time, speed, translation, ...options }, place) => {
        const actor = actors[indices[place]];
        actor.blend(1, { layer: 1, weight, time, speed });
        actor.setClipLayer(1, { weight, fade: 1 });
        if (indices[place] !== 0) actor.setNode(node, { position: translation, ...options });
      });
      scene.time = 0.5;
      for (const index of [0, 2, 3]) expectPose(group.at(index), actors[index].poseAt(0.5));
    }),
  DEADLINE,
);
