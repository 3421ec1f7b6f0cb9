import fc from 'fast-check';
import { expect, test } from 'vitest';
import { card, channel, clip, dancer, model, primitive, translationMatrix, turn } from './models.js';
import { useStudio } from './studio.js';

const studio = useStudio('null');
const AXES = [0, 1, 2];
const alongX = (...values) => values.map((x) => [x, 0, 0]);

function add(fixture) {
  studio.reset();
  return studio.addModel(fixture);
}

/** The box of a unit square over a clip of these channels. */
const boundsOver = (...channels) => add({ ...card([0, 0, 1, 1]), clips: [clip('', ...channels)] }).bounds(0);

function unionAt(added, times) {
  const boxes = times.map((time) => added.bounds(0, time));
  const extreme = (side, pick) =>
    AXES.map((axis) => boxes.reduce((most, box) => pick(most, box[side][axis]), boxes[0][side][axis]));
  return { min: extreme('min', Math.min), max: extreme('max', Math.max) };
}

/** `box` must hold `reached`, with at most `slack` of that box's longest side to spare on each side. */
function expectAround(box, reached, slack) {
  const size = Math.max(...AXES.map((axis) => reached.max[axis] - reached.min[axis]));
  const margins = AXES.flatMap((axis) => [
    reached.min[axis] - box.min[axis],
    box.max[axis] - reached.max[axis],
  ]);
  // Skinning rounds to 32 bits.
  expect(Math.min(...margins)).toBeGreaterThanOrEqual(-1e-5 * size);
  expect(Math.max(...margins)).toBeLessThanOrEqual(slack * size);
}

test.each(['linear', 'step'])(
  "a clip's box holds a %s burst of a millisecond, and no more",
  (interpolation) => {
    const burst = channel(0, 'translation', [0, 7, 7.001, 7.002, 600], alongX(0, 0, 8, 0, 0), interpolation);
    expect(boundsOver(burst)).toEqual({ min: [0, 0, 0], max: [9, 1, 0] });
  },
);

test("a clip's box holds the value that a jump leaves", () => {
  const jump = channel(0, 'translation', [0, 1, 1.001, 1.001, 9], alongX(0, 0, 8, 0, 0));
  expect(boundsOver(jump).max[0]).toBeCloseTo(9, 2);
});

test("a clip's box holds what a spline overshoots between equal keys", () => {
  const keys = alongX(0, 0, 0, 0, 0, 2048, -2048, 0, 0, 0, 0, 0);
  const spline = channel(0, 'translation', [0, 1, 1 + 1 / 64, 9], keys, 'cubic');
  expectAround(boundsOver(spline), { min: [0, 0, 0], max: [9, 1, 0] }, 1e-3);
});

test("a clip's box holds the arc of a quick swing", () => {
  const turns = [0, 0, 170, 170].map((degrees) => turn(degrees));
  const { max } = boundsOver(channel(0, 'rotation', [0, 1, 1.01, 9], turns));
  expect(max[1]).toBeGreaterThanOrEqual(Math.SQRT2);
  expect(max[1]).toBeLessThan(Math.SQRT2 + 0.005);
});

test('one key among 50,000 widens the box of a skinned and morphed mesh', () => {
  const times = Array.from({ length: 50_000 }, (_, key) => key / 64);
  const burst = 31_337;
  const turns = times.map((_, key) => turn(key === burst ? -80 : 10 * Math.sin((key * Math.PI) / 16)));
  const weights = times.map((_, key) => (key === 777 ? 6 : 0));
  const clips = [clip('', channel(1, 'rotation', times, turns), channel(2, 'weights', times, weights))];
  const added = add({ ...dancer(), clips });
  const near = (key) => Array.from({ length: 512 }, (_, i) => (key - 16 + i / 16) / 64);
  expectAround(added.bounds(0), unionAt(added, [...near(777), ...near(burst)]), 0.02);
});

test('a clip that is too wild to resolve still ends, with a box that holds it', () => {
  const count = 2000;
  const nodes = Array.from({ length: count }, (_, node) => ({
    parent: node - 1,
    translation: [1 / count, 0, 0],
  }));
  const spin = [[0, 0, 0, 0], turn(0), [0, 0, 1e6, 0], [1e6, 0, 0, 0], turn(0), [0, 0, 0, 0]];
  const channels = nodes.map((_, node) => channel(node, 'rotation', [0, 1 + node / count], spin, 'cubic'));
  const added = add(
    model({
      meshes: [card([0, 0, 1, 1]).meshes[0].primitives],
      nodes: [...nodes, { parent: count - 1, mesh: 0 }],
      clips: [clip('', ...channels)],
    }),
  );
  const times = Array.from({ length: 50 }, (_, i) => i / 25);
  expectAround(added.bounds(0), unionAt(added, times), 4);
});

const number = (limit) => fc.integer({ min: -100, max: 100 }).map((value) => (value * limit) / 100);
const arrayOf = (item, length) => fc.array(item, { minLength: length, maxLength: length });
const vector = (limit) => arrayOf(number(limit), 3);
const quaternion = arrayOf(number(1), 4)
  .filter((values) => Math.hypot(...values) > 0.1)
  .map((values) => values.map((value) => value / Math.hypot(...values)));
const scale = arrayOf(fc.constantFrom(1, 1, 0.5, 1.5, -1), 3);

const NODES = 4;
const VALUES = { translation: vector(2), rotation: quaternion, scale, weights: arrayOf(number(2), 2) };

/** Keys lie a second apart, a blink apart, or at the same time. */
const anyChannel = fc
  .record({
    node: fc.nat(NODES - 1),
    path: fc.constantFrom('rotation', ...Object.keys(VALUES)),
    interpolation: fc.constantFrom('linear', 'step', 'cubic'),
    gaps: fc.array(fc.constantFrom(0, 1 / 64, 0.25, 0.375, 1), { minLength: 1, maxLength: 5 }),
  })
  .chain(({ node, path, interpolation, gaps }) => {
    const times = gaps.map((_, key) => gaps.slice(0, key + 1).reduce((sum, gap) => sum + gap));
    const tangent = arrayOf(number(3), { rotation: 4, weights: 2 }[path] ?? 3);
    const key = interpolation === 'cubic' ? fc.tuple(tangent, VALUES[path], tangent) : fc.tuple(VALUES[path]);
    return arrayOf(key, times.length).map((keys) =>
      channel(path === 'weights' ? NODES - 1 : node, path, times, keys.flat(), interpolation),
    );
  });

const anyModel = fc
  .record({
    nodes: arrayOf(fc.record({ translation: vector(1), rotation: quaternion, scale }), NODES),
    parents: fc.constantFrom([-1, 0, 1, 2], [-1, 0, 0, 2], [-1, -1, 1, 0]),
    kind: fc.constantFrom('rigid', 'instanced', 'morphed', 'skinned'),
    positions: arrayOf(vector(1), 6),
    targets: arrayOf(fc.record({ positions: arrayOf(vector(1), 6) }), 2),
    shares: arrayOf(fc.constantFrom(0, 0.25, 0.5, 1), 6),
    offsets: arrayOf(vector(1), NODES),
    channels: fc.array(anyChannel, { minLength: 1, maxLength: 5 }),
  })
  .map(({ nodes, parents, kind, positions, targets, shares, offsets, channels }) => {
    const matrices = offsets.map((offset, node) => translationMatrix(...offset).with(0, 1 + node / 2));
    const influences = shares.map((share, vertex) => [
      [vertex % NODES, share],
      [(vertex + 1) % NODES, 1 - share],
    ]);
    const [shape, holder] = {
      rigid: [{}, {}],
      instanced: [{ targets }, { weights: [0, 0.5], instances: matrices }],
      morphed: [{ targets }, { weights: [0, 0.5] }],
      skinned: [
        { targets, influences },
        { weights: [0, 0.5], skin: 0 },
      ],
    }[kind];
    return model({
      meshes: [[primitive({ positions, ...shape })]],
      nodes: nodes.map((node, i) => ({
        ...node,
        parent: parents[i],
        ...(i === NODES - 1 && { mesh: 0, ...holder }),
      })),
      skins: [{ joints: [...nodes.keys()], inverseBinds: matrices }],
      // Longer than its keys, so that a time can show the last of them before the clip loops.
      clips: [
        {
          name: '',
          duration: 6,
          channels: channels.filter(({ path }) => path !== 'weights' || shape.targets),
        },
      ],
    });
  });

test("a clip's box holds every pose of any model, and is little larger", () => {
  const property = fc.property(anyModel, (fixture) => {
    const keys = [...new Set([0, 6, ...fixture.clips[0].channels.flatMap(({ times }) => [...times])])].sort(
      (a, b) => a - b,
    );
    const times = keys
      .slice(1)
      .flatMap((end, i) =>
        Array.from({ length: 101 }, (_, step) => keys[i] + ((end - 2e-6 - keys[i]) * step) / 100),
      );
    const added = add(fixture);
    expectAround(added.bounds(0), unionAt(added, times), 0.01);
  });
  fc.assert(property, { seed: 11, numRuns: 300 });
});
