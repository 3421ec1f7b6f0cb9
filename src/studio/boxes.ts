import type { Bounds, Vector3 } from '../scene/index.js';

export const toVector = ([x, y, z]: Iterable<number>): Vector3 => [x, y, z];

export function sizeOf({ min, max }: Bounds): Vector3 {
  return toVector(max.map((high, axis) => high - min[axis]));
}

export function centreOf({ min, max }: Bounds): Vector3 {
  return toVector(max.map((high, axis) => (high + min[axis]) / 2));
}

export function cornersOf(box: Bounds): Vector3[] {
  return Array.from({ length: 8 }, (_, corner) =>
    toVector([0, 1, 2].map((axis) => box[(corner >> axis) & 1 ? 'max' : 'min'][axis])),
  );
}

export function unionOf(boxes: readonly (Bounds | undefined)[]): Bounds | undefined {
  const known = boxes.filter((box) => box !== undefined);
  if (known.length === 0) return undefined;
  const extreme = (side: keyof Bounds, pick: typeof Math.min) =>
    toVector([0, 1, 2].map((axis) => pick(...known.map((box) => box[side][axis]))));
  return { min: extreme('min', Math.min), max: extreme('max', Math.max) };
}
