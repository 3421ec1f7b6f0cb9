// Lays copies of a model out on the ground, each at its own point of the animation.
import type { Bounds, Vector3 } from '../scene/index.js';
import { sizeOf, toVector } from './boxes.js';

export interface Grid {
  /** The box around all the copies. */
  readonly bounds: Bounds;
  offsetOf(copy: number): Vector3;
}

const SPACING = 1.15;

/** Rows that make a square on the ground, from the front, centred on where a single copy would stand. */
export function layOutGrid(one: Bounds, count: number): Grid {
  const [width, height, depth] = sizeOf(one);
  // A thin model would otherwise stand too close to its neighbours to be seen.
  const least = 0.4 * Math.max(width, height, depth) || 1;
  const [across, along] = [width, depth].map((side) => SPACING * Math.max(side, least));
  const square = Math.min(count, Math.max(2, Math.round(Math.sqrt((count * along) / across))));
  const columns =
    [square, square + 1, square - 1].find((tried) => tried > 1 && count % tried === 0) ?? square;
  const rows = Math.ceil(count / columns);
  const half = [((columns - 1) * across) / 2, 0, ((rows - 1) * along) / 2];
  return {
    bounds: {
      min: toVector(one.min.map((value, axis) => value - half[axis])),
      max: toVector(one.max.map((value, axis) => value + half[axis])),
    },
    offsetOf: (copy) => [
      (copy % columns) * across - half[0],
      0,
      half[2] - Math.floor(copy / columns) * along,
    ],
  };
}

/** How far into its clip a copy starts, from 0 up to 1. Steps of the golden ratio spread any number of copies evenly. */
export function phaseOf(copy: number): number {
  return (copy * (Math.sqrt(1.25) - 0.5)) % 1;
}
