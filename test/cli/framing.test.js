import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mat4d, vec3d } from 'wgpu-matrix';
import { chooseCamera } from '../../dist/stage/framing.js';
import { layOutGrid } from '../../dist/stage/grid.js';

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
