// The kernels against reference.js, on generated models.
import { fence, flush, heap } from 'renderpipe';
import { expect, test } from 'vitest';
import { Placement } from '../../dist/scene/animation/poser.js';
import { addressOf, kernels } from '../../dist/scene/kernels/kernels.js';
import { model, primitive } from './models.js';
import { forRandom, randomModel, randomPlay, randomTransform } from './random-models.js';
import {
  blendPoses,
  boxAround,
  cross,
  deformedParts,
  dot,
  matrixOf,
  moveDirection,
  moveNormal,
  movePoint,
  poseOf,
  unit,
  worldMatrices,
} from './reference.js';
import { backends, expectNear, useStudio } from './studio.js';

const studio = useStudio('logging', { threads: 'none', workers: 0 });
const TOLERANCE = 1e-4;

/** Each run has an empty scene. */
const check = (seed, runs, body) =>
  forRandom(seed, runs, async (random) => {
    studio.reset();
    await body(random);
    await flush();
    backends.logging.takeLog();
  });

/** Returns the instance, and its matrix. */
function addAnywhere(random, added, distance = 0) {
  const { rotation, scale } = randomTransform(random, 'mirrored');
  const position = random.vector(1 + distance);
  const instance = studio.scene.add(added, { position, rotation, scale });
  return [instance, matrixOf({ translation: position, rotation, scale })];
}

function expectNodes(instance, pose, root) {
  const actual = pose.flatMap((_, node) => [...instance.nodeMatrix(node)]);
  expectNear(actual, worldMatrices(pose, root).flat(), TOLERANCE);
}

test('every node is where its clip and its parents put it, whatever was posed before', () =>
  check(1, 40, (random) => {
    const made = randomModel(random);
    const added = studio.addModel(made);
    const start = random.time(-5, 5);
    studio.scene.time = start;
    const players = random.list(3, () => [...addAnywhere(random, added, 1e9), randomPlay(random)]);
    for (const [instance, , play] of players) instance.play(...play);
    for (const elapsed of random.list(3, () => random.time(-4, 4))) {
      studio.scene.time = start + elapsed;
      for (const [instance, root, play] of players)
        expectNodes(instance, poseOf(made, ...play, elapsed), root);
    }
  }));

/** Plays two clips in turn, and goes to a time around their cross-fade. Returns the pose there. */
function crossFade(random, instance) {
  const { scene } = studio;
  const [first, [clip, options]] = [randomPlay(random), randomPlay(random)];
  const [start, fade, elapsed] = [random.time(0, 3), random.time(0.5, 2), random.time(0, 2)];
  scene.time = 0;
  instance.play(...first);
  scene.time = start;
  instance.play(clip, { ...options, fade });
  scene.time = start + elapsed;
  const made = instance.model.model;
  const share = Math.min(elapsed / fade, 1);
  return blendPoses(poseOf(made, ...first, start + elapsed), poseOf(made, clip, options, elapsed), share);
}

test('a cross-fade blends the two poses, and leaves nothing of it to the next instance', () =>
  check(2, 30, (random) => {
    const made = randomModel(random);
    const added = studio.addModel(made);
    const [[fading, fadingRoot], [plain, plainRoot]] = random.list(2, () => addAnywhere(random, added));
    const pose = crossFade(random, fading);
    for (const clip of [0, 1, null]) {
      plain.play(clip);
      expectNodes(fading, pose, fadingRoot);
      expectNodes(plain, poseOf(made, clip), plainRoot);
    }
  }));

/** What the kernels make of each corner of each deformed part, which no public call gives. */
function deformedCorners(instance) {
  const { source, cacheLength, prepared } = instance.model;
  if (!source) return [];
  const length = cacheLength + source.scratchBytes / 4;
  const block = heap.from(new Float32Array(length + 4).fill(Number.NaN));
  const floats = heap.view(block);
  const poser = instance.pose();
  const { byteOffset } = floats;
  kernels().run.deform(
    addressOf(source.pack),
    poser.deformationAddress,
    byteOffset,
    byteOffset + cacheLength * 4,
  );
  const written = [...floats];
  heap.free(block);
  expect(written.slice(length), 'the floats past the scratch').toEqual(Array(4).fill(Number.NaN));
  return prepared.parts.map(({ deformer, geometry: { primitive, stride } }, part) => {
    if (!deformer) return undefined;
    const rows = new Float64Array(Placement.length);
    poser.place(part, rows);
    const matrix = [0, 1, 2, 3].flatMap((column) => [rows[column], rows[4 + column], rows[8 + column], 0]);
    const read = (offset, length) =>
      Array.from(primitive.indices, (vertex) => {
        const at = deformer.output + vertex * stride + offset;
        return written.slice(at, at + length);
      });
    return {
      positions: read(0, 3).flatMap((point) => movePoint(matrix, point)),
      normals: stride > 3 && read(3, 3).flatMap((normal) => moveNormal(matrix, normal)),
      tangents: stride > 6 && read(6, 3).flatMap((tangent) => moveDirection(matrix, tangent)),
    };
  });
}

test('positions, normals and tangents are morphed and then skinned, by up to eight joints of any scale', () =>
  check(3, 50, (random) => {
    const made = randomModel(random);
    const instance = studio.add(made);
    const expected = deformedParts(made, crossFade(random, instance));
    deformedCorners(instance).forEach((actual, part) => {
      for (const name of ['positions', 'normals', 'tangents']) {
        const { [name]: values, primitive } = expected[part];
        if (!actual || !values) continue;
        const corners = [...primitive.indices].flatMap((vertex) => values[vertex]);
        // Joints that are almost evenly scaled turn normals by their own matrices.
        expectNear(actual[name], corners, name === 'normals' ? 10 * TOLERANCE : TOLERANCE);
      }
    });
  }));

function expectWithin(inner, outer) {
  const union = boxAround([inner.min, inner.max, outer.min, outer.max]);
  expectNear([...union.min, ...union.max], [...outer.min, ...outer.max], TOLERANCE);
}

test('the boxes of an instance and of its model hold every deformed vertex', () =>
  check(4, 40, (random) => {
    // Small morphs would stay within the slack of a box that has been turned.
    const made = randomModel(random, { morphSize: random.pick(0.4, 10) });
    const added = studio.addModel(made);
    const pointsOf = (pose) => deformedParts(made, pose).flatMap(({ positions }) => positions);
    const [instance, root] = addAnywhere(random, added, 1e9);
    const pose = crossFade(random, instance);
    expectWithin(boxAround(pointsOf(pose).map((point) => movePoint(root, point))), studio.scene.bounds());

    const time = random.time(-3, 3);
    const [exact, measured] = [boxAround(pointsOf(poseOf(made, 1, { time }))), added.bounds(1, time)];
    expectWithin(exact, measured);
    // Rigid parts are measured by their boxes, and the others by their vertices.
    if (made.nodes.every(({ mesh, skin, weights }) => mesh === undefined || skin !== undefined || weights))
      expectWithin(measured, exact);
  }));

const CUBE_CORNERS = [-1, 1].flatMap((x) => [-1, 1].flatMap((y) => [-1, 1].map((z) => [x, y, z])));
const cube = model({
  meshes: [[primitive({ positions: CUBE_CORNERS, indices: [0, 1, 2, 3, 4, 5, 6, 7, 0] })]],
});

/** The instances that each pass of a frame draws, by its label. */
async function countDrawn() {
  await studio.runtime.frame(() => studio.scene.render());
  await fence({ depth: 'gpu' }).wait();
  const counts = { Base: 0, 'Shadow map': 0 };
  let pass;
  for (const line of backends.logging.takeLog()) {
    if (line.startsWith('beginRenderPass')) pass = line.split('"')[1];
    if (line.startsWith('drawIndexed')) counts[pass] += Number(/instanceCount=(\d+)/.exec(line)[1]);
  }
  return counts;
}

/** A camera and a picture's size, with a function that says how far a point lies outside each of its six planes. */
function randomView({ integer, number, pick, vector }) {
  const eye = vector(pick(10, 1e9));
  const forward = unit(vector(1));
  const right = unit(cross(forward, [0, 1, 0]));
  const up = cross(right, forward);
  const [width, height] = [integer(2, 6), integer(2, 6)];
  const lens = pick({ fov: number(20, 120) }, { halfHeight: number(2, 8) });
  const [near, far] = [number(0.1, 4), pick(number(8, 15), undefined)];
  const target = eye.map((value, axis) => value + 100 * forward[axis]);
  const slope = Math.tan(((lens.fov ?? 0) * Math.PI) / 360);
  const distancesOutside = (point) => {
    const offset = point.map((value, axis) => value - eye[axis]);
    const depth = dot(offset, forward);
    const sides = (along, stretch) =>
      [1, -1].map(
        (sign) =>
          (sign * dot(offset, along) - stretch * ((lens.halfHeight ?? 0) + slope * depth)) /
          Math.hypot(1, stretch * slope),
      );
    return [near - depth, depth - (far ?? Infinity), ...sides(up, 1), ...sides(right, width / height)];
  };
  const around = () => eye.map((value, axis) => value + 7 * forward[axis] + number(-10, 10));
  return {
    options: { width, height, camera: { eye, target, near, far, ...lens } },
    distancesOutside,
    around,
  };
}

test.each([16_384, 8])(
  'culling in tasks of %i rows keeps what shows, and drops what is well outside',
  async (rows) => {
    studio.runtime.set('scene.skinTaskVertices', rows);
    const totals = { shown: 0, outside: 0 };
    await check(rows, 15, async (random) => {
      const { options, distancesOutside, around } = randomView(random);
      studio.scene.set({ ...options, view: 'base-color' });
      const added = studio.addModel(cube);
      let shown = 0;
      for (let left = random.integer(1, 90); left > 0; left--) {
        const [position, rotation, scale] = [around(), random.rotation(), random.vector(random.pick(0.1, 1))];
        const matrix = matrixOf({ translation: position, rotation, scale });
        const shows = CUBE_CORNERS.some(
          (corner) => Math.max(...distancesOutside(movePoint(matrix, corner))) < -1e-3,
        );
        // A box grows when it is aligned to the world, and again when it is aligned to the view.
        const isOutside = Math.max(...distancesOutside(position)) > 3 * Math.hypot(...scale);
        if (shows || isOutside) studio.scene.add(added, { position, rotation, scale });
        shown += Number(shows);
        totals.outside += Number(isOutside);
      }
      totals.shown += shown;
      expect((await countDrawn()).Base).toBe(shown);
    });
    expect(Math.min(totals.shown, totals.outside)).toBeGreaterThan(50);
  },
);

test('the shadow map has each caster between the sun and what is seen, and none far beside it', () =>
  check(5, 12, async (random) => {
    const center = random.vector(random.pick(1, 1e9));
    const direction = unit(random.vector(1));
    const from = (way, distance) => center.map((value, axis) => value + way[axis] * distance);
    studio.scene.set({
      view: 'lit',
      width: 4,
      height: 4,
      camera: { eye: from(unit(random.vector(1)), 5), target: center, far: 8 },
      lights: [{ kind: 'directional', direction, intensity: 1, shadows: true }],
    });
    const added = studio.addModel(cube);
    studio.scene.add(added, { position: center, castsShadows: false });
    let casters = 0;
    for (let left = random.integer(1, 20); left > 0; left--) {
      const sunward = from(direction, -random.number(2, 1000));
      const beside = from(unit(cross(direction, random.vector(1))), random.number(30, 1000));
      const [position, castsShadows] = [random.pick(sunward, beside), random.pick(true, true, false)];
      studio.scene.add(added, { position, castsShadows });
      casters += Number(castsShadows && position === sunward);
    }
    expect((await countDrawn())['Shadow map']).toBe(casters);
  }));
