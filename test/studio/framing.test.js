import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mat4d, vec3d } from 'wgpu-matrix';
import { planScene } from '../../dist/apps/setup/scene-plan.js';
import { chooseViewpoint } from '../../dist/studio/camera.js';
import { layOutGrid } from '../../dist/studio/grid.js';
import { resolvePicture } from '../../dist/studio/options.js';
import { card, channel, clip } from '../scene/models.js';
import { useStudio } from '../scene/studio.js';

const studio = useStudio('null');

const triple = (min, max) => fc.tuple(...Array(3).fill(fc.integer({ min, max })));
const boxes = fc
  .tuple(triple(-1000, 1000), triple(1, 100))
  .map(([min, size]) => ({ min, max: min.map((value, axis) => value + size[axis]) }));
const cornersOf = (box) =>
  Array.from({ length: 8 }, (_, corner) =>
    [0, 1, 2].map((axis) => box[(corner >> axis) & 1 ? 'max' : 'min'][axis]),
  );

/** Where the points are in the picture, from -1 to 1, by matrices that the studio does not use. */
function project({ eye, target, up = [0, 1, 0], fov, halfHeight }, aspect, points) {
  const projection = halfHeight
    ? mat4d.ortho(-aspect * halfHeight, aspect * halfHeight, -halfHeight, halfHeight, 0, 1e6)
    : mat4d.perspective((fov * Math.PI) / 180, aspect, 1, Infinity);
  const matrix = mat4d.multiply(projection, mat4d.lookAt(eye, target, up));
  const places = points.map((point) => vec3d.transformMat4(point, matrix));
  const [left, right, bottom, top] = [0, 1].flatMap((axis) =>
    [Math.min, Math.max].map((pick) => pick(...places.map((place) => place[axis]))),
  );
  return { left, right, bottom, top, fill: Math.max(-left, right, -bottom, top) };
}

function subjectOf(points) {
  const [min, max] = [Math.min, Math.max].map((pick) =>
    [0, 1, 2].map((axis) => pick(...points.map((point) => point[axis]))),
  );
  return { bounds: { min, max }, visit: (visitor) => points.map((point) => visitor(...point)) };
}

const clouds = fc
  .tuple(
    triple(-1000, 1000),
    fc.uniqueArray(triple(-50, 50), { minLength: 12, maxLength: 40, selector: String }),
  )
  .map(([centre, points]) => points.map((point) => point.map((value, axis) => value + centre[axis])));
const side = fc.integer({ min: 200, max: 600 });
const framings = fc.record({
  size: fc.tuple(side, side),
  orbit: fc.tuple(fc.integer({ min: -360, max: 360 }), fc.integer({ min: -90, max: 90 })),
  margin: fc.constantFrom(0, 0.06, 0.3),
  lens: fc.oneof(fc.record({ fov: fc.integer({ min: 5, max: 70 }) }), fc.constant({ orthographic: true })),
});

test('the camera stands where it is asked to, and leaves just the margin around a centred model', () => {
  const framed = fc.property(clouds, framings, (points, { lens, ...options }) => {
    const { size, orbit, margin } = options;
    const camera = chooseViewpoint(resolvePicture({ ...options, ...lens }), subjectOf(points)).cameraAt(0);
    const { left, right, bottom, top, fill } = project(camera, size[0] / size[1], points);
    expect(fill).toBeCloseTo(1 - 2 * margin, 3);
    expect(Math.max(Math.abs(left + right), Math.abs(bottom + top))).toBeLessThan(0.005);
    const [yaw, pitch] = orbit.map((degrees) => (degrees * Math.PI) / 180);
    const back = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
    expect(vec3d.dot(vec3d.normalize(vec3d.subtract(camera.eye, camera.target)), back)).toBeCloseTo(1, 9);
  });
  fc.assert(framed, { seed: 1 });
});

test('a given target stays in the middle, with the whole model in sight', () => {
  const framed = fc.property(
    clouds,
    framings,
    triple(-1000, 1000),
    (points, { lens, ...options }, target) => {
      const checked = resolvePicture({ ...options, ...lens, target });
      const camera = chooseViewpoint(checked, subjectOf(points)).cameraAt(0);
      expect(vec3d.distance(camera.target, target)).toBe(0);
      const { fill } = project(camera, options.size[0] / options.size[1], points);
      expect(fill).toBeLessThan(1.0001 - 2 * options.margin);
    },
  );
  fc.assert(framed, { seed: 1 });
});

test('a turntable keeps the whole model in sight, and comes near the margin', () => {
  const framed = fc.property(clouds, framings, (points, { lens, ...options }) => {
    const viewpoint = chooseViewpoint(
      resolvePicture({ ...options, ...lens, turntable: 8 }),
      subjectOf(points),
    );
    const fills = Array.from(
      { length: 72 },
      (_, step) => project(viewpoint.cameraAt(5 * step), options.size[0] / options.size[1], points).fill,
    );
    const share = Math.max(...fills) / (1 - 2 * options.margin);
    expect(share).toBeLessThan(1.001);
    expect(share).toBeGreaterThan(0.96);
  });
  fc.assert(framed, { seed: 1, numRuns: 25 });
});

test('copies in a grid never overlap, and all lie inside its box', () => {
  const apart = fc.property(boxes, fc.integer({ min: 2, max: 40 }), (box, count) => {
    const grid = layOutGrid(box, count);
    const offsets = Array.from({ length: count }, (_, copy) => grid.offsetOf(copy));
    const overlap = (a, b) =>
      [0, 2].every((axis) => Math.abs(a[axis] - b[axis]) < box.max[axis] - box.min[axis]);
    const inside = (offset) =>
      offset.every(
        (value, axis) =>
          box.min[axis] + value > grid.bounds.min[axis] - 1e-6 &&
          box.max[axis] + value < grid.bounds.max[axis] + 1e-6,
      );
    expect(offsets.some((a, copy) => offsets.slice(0, copy).some((b) => overlap(a, b)))).toBe(false);
    expect(offsets.every(inside)).toBe(true);
  });
  fc.assert(apart, { seed: 1 });
});

const SQUARE = card([-1, -1, 1, 1]);

/** A square whose scale has these values at these times. */
function swelling(times, scales) {
  return {
    ...SQUARE,
    clips: [
      clip(
        '',
        channel(
          0,
          'scale',
          times,
          scales.map((scale) => [scale, scale, scale]),
        ),
      ),
    ],
  };
}

const BURST = swelling([0, 4.9, 5, 5.1, 10], [1, 1, 4, 1, 1]);

/** The camera and floor that the options give a model, and the box of all its copies at the start. */
async function framingOf(model, options) {
  const { scene } = studio;
  const plan = await planScene([model], resolvePicture({ size: 64, ...options }));
  const set = {};
  studio.reset();
  plan.build({
    addModel: studio.addModel,
    add: (...args) => scene.add(...args),
    set: (given) => Object.assign(set, given),
  });
  return { camera: set.camera, floor: set.floor, shown: scene.bounds() };
}

test('a sequence frames a brief burst like a long one, from whichever time it starts', async () => {
  const { camera, floor } = await framingOf(swelling([0, 3, 7, 10], [1, 4, 4, 1]), { frames: 2 });
  expect(floor).toBe(-4);
  for (const time of [0, 5]) expect(await framingOf(BURST, { time })).toMatchObject({ camera, floor });
});

test('a single picture frames the pose that it shows, and stands it on the floor', async () => {
  expect(await framingOf(swelling([0, 10], [1, 4]), {})).toEqual(await framingOf(SQUARE, {}));
});

test('a part that is scaled to nothing is not framed', async () => {
  const [node] = SQUARE.nodes;
  const nodes = [node, { ...node, translation: [50, -9, 0], scale: [0, 0, 0] }];
  const { camera, floor } = await framingOf(SQUARE, {});
  expect(await framingOf({ ...SQUARE, nodes }, {})).toMatchObject({ camera, floor });
});

test('a line that is seen from its end stays a point', () => {
  const line = [
    [0, 0, 0],
    [0, 1, 0],
  ];
  const options = resolvePicture({ orbit: 'top', orthographic: true });
  expect(project(chooseViewpoint(options, subjectOf(line)).cameraAt(0), 1, line).fill).toBeLessThan(1e-6);
});

test('a turntable frames the pose that it holds, unless a clip is asked for', async () => {
  expect((await framingOf(BURST, { turntable: 4 })).floor).toBe(-1);
  expect((await framingOf(BURST, { turntable: 4, animation: 0 })).floor).toBe(-4);
});

test.each([
  ['x', 1, 2],
  ['-X', -2, -1],
  ['+Y', 3, 5],
  ['-y', -5, -3],
  ['Z', 7, 7],
  ['-z', -7, -7],
])('with %s up, that axis of the model is the vertical, and the model is framed', async (up, bottom, top) => {
  const square = card([1, 3, 2, 5]);
  const model = { ...square, nodes: square.nodes.map((node) => ({ ...node, translation: [0, 0, 7] })) };
  const { camera, floor, shown } = await framingOf(model, { up });
  expect([floor, shown.min[1], shown.max[1]]).toEqual([bottom, bottom, top].map((y) => expect.closeTo(y, 4)));
  expect(project(camera, 1, cornersOf(shown)).fill).toBeCloseTo(0.88, 3);
});

test.each([2, 7, 300])('a single picture of %i copies frames the pose of each', async (copies) => {
  const { camera, floor, shown } = await framingOf(swelling([0, 10], [1, 4]), { copies });
  expect(project(camera, 1, cornersOf(shown)).fill).toBeLessThan(0.8801);
  expect(floor).toBeCloseTo(shown.min[1], 1);
});

test('halfHeight fixes the scale of an orthographic camera, framed or placed', () => {
  const subject = subjectOf([
    [0, 0, 0],
    [1, 1, 1],
  ]);
  const cameraOf = (options) => chooseViewpoint(resolvePicture(options), subject, [30, 20]).cameraAt(0);
  expect(cameraOf({ halfHeight: 7 })).toEqual({ ...cameraOf({ orthographic: true }), halfHeight: 7 });
  expect(cameraOf({ halfHeight: 7, eye: [0, 0, 9], target: [0, 0, 0] })).toEqual({
    eye: [0, 0, 9],
    target: [0, 0, 0],
    halfHeight: 7,
  });
  expect(() => cameraOf({ halfHeight: 7, fov: 30 })).toThrow(/`halfHeight` cannot be used with `fov`/);
});
