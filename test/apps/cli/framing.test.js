import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mat4d, vec3d } from 'wgpu-matrix';
import { chooseCamera } from '../../../dist/apps/setup/camera.js';
import { planScene } from '../../../dist/apps/setup/scene-plan.js';
import { layOutGrid } from '../../../dist/studio/grid.js';
import { card, channel, clip } from '../../scene/models.js';
import { useStudio } from '../../scene/studio.js';

const studio = useStudio('null');

const triple = (min, max) => fc.tuple(...Array(3).fill(fc.integer({ min, max })));
const boxes = fc
  .tuple(triple(-1000, 1000), triple(1, 100))
  .map(([min, size]) => ({ min, max: min.map((value, axis) => value + size[axis]) }));
const cornersOf = (box) =>
  Array.from({ length: 8 }, (_, corner) =>
    [0, 1, 2].map((axis) => box[(corner >> axis) & 1 ? 'max' : 'min'][axis]),
  );

test('the default camera sees the whole box, and no more than it must', () => {
  const sides = fc.integer({ min: 16, max: 2000 });
  const targets = fc.option(triple(-1000, 1000), { nil: undefined });
  const framed = fc.property(
    boxes,
    sides,
    sides,
    fc.integer({ min: 5, max: 120 }),
    targets,
    (box, width, height, fov, target) => {
      const camera = chooseCamera({ size: { width, height }, fov, target }, { bounds: box });
      const projection = mat4d.perspective((fov * Math.PI) / 180, width / height, 1, Infinity);
      const matrix = mat4d.multiply(projection, mat4d.lookAt(camera.eye, camera.target, [0, 1, 0]));
      const places = cornersOf(box).flatMap((corner) => [...vec3d.transformMat4(corner, matrix).slice(0, 2)]);
      const fill = Math.max(...places.map(Math.abs));
      expect(fill).toBeLessThan(0.9201);
      // The eye must stay behind a given target, however far that is from the box.
      if (target) expect(vec3d.distance(camera.target, target)).toBe(0);
      else expect(fill).toBeCloseTo(0.92, 4);
    },
  );
  fc.assert(framed, { seed: 1 });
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

/** The camera and floor that the flags give a model, and the box of all its copies at the start. */
async function framingOf(model, flags, ...rest) {
  const { scene } = studio;
  const plan = await planScene([model], { size: { width: 64, height: 64 }, time: 0, ...flags });
  let options;
  studio.reset();
  plan.build(
    {
      addModel: studio.addModel,
      add: (...args) => scene.add(...args),
      set: (given) => {
        options = given;
      },
    },
    ...rest,
  );
  return { camera: options.camera, floor: options.floor, shown: scene.bounds() };
}

test('a sequence frames a brief burst like a long one, from whichever time it starts', async () => {
  const { camera, floor } = await framingOf(swelling([0, 3, 7, 10], [1, 4, 4, 1]), { wholeClip: true });
  expect(floor).toBe(-4);
  for (const time of [0, 5])
    expect(await framingOf(BURST, { wholeClip: true, time })).toMatchObject({ camera, floor });
});

test('a single picture frames the pose that it shows, and stands it on the floor', async () => {
  expect(await framingOf(swelling([0, 10], [1, 4]), {})).toEqual(await framingOf(SQUARE, {}));
});

test('the viewer can ask for the whole clip, whatever the flags say', async () => {
  expect((await framingOf(BURST, {}, true)).floor).toBe(-4);
});

test.each([2, 7, 300])('a single picture of %i copies frames the pose of each', async (copies) => {
  const { camera, floor, shown } = await framingOf(swelling([0, 10], [1, 4]), { copies });
  const projection = mat4d.perspective((camera.fov * Math.PI) / 180, 1, 1, Infinity);
  const matrix = mat4d.multiply(projection, mat4d.lookAt(camera.eye, camera.target, [0, 1, 0]));
  const places = cornersOf(shown).flatMap((corner) => [...vec3d.transformMat4(corner, matrix).slice(0, 2)]);
  expect(Math.max(...places.map(Math.abs))).toBeLessThan(0.9201);
  expect(floor).toBeCloseTo(shown.min[1], 1);
});
