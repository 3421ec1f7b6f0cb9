// Stands a model up whose up axis is not +Y.
import type { Bounds, Camera, Vector3, Vector4 } from '../scene/index.js';
import type { Axis } from './api.js';
import { toVector } from './boxes.js';

export interface Upright {
  readonly rotation: Vector4;
  /** The same rotation, with no rounding. */
  turn(point: Vector3): Vector3;
}

const HALF = Math.SQRT1_2;

/** With +Z up, the front is -Y, as in Blender. */
export const UPRIGHTS: Readonly<Record<Axis, Upright>> = {
  y: { rotation: [0, 0, 0, 1], turn: (point) => point },
  '-y': { rotation: [0, 0, 1, 0], turn: ([x, y, z]) => [-x, -y, z] },
  z: { rotation: [-HALF, 0, 0, HALF], turn: ([x, y, z]) => [x, z, -y] },
  '-z': { rotation: [HALF, 0, 0, HALF], turn: ([x, y, z]) => [x, -z, y] },
  x: { rotation: [0, 0, HALF, HALF], turn: ([x, y, z]) => [-y, x, z] },
  '-x': { rotation: [0, 0, -HALF, HALF], turn: ([x, y, z]) => [y, -x, z] },
};

export function turnBox({ turn }: Upright, { min, max }: Bounds): Bounds {
  const [one, other] = [turn(min), turn(max)];
  const side = (pick: typeof Math.min): Vector3 => toVector(one.map((value, at) => pick(value, other[at])));
  return { min: side(Math.min), max: side(Math.max) };
}

/** Turns a transform of three rows of four. */
export function turnTransform({ turn }: Upright, rows: Float64Array): number[] {
  const [x, y, z, w] = [0, 1, 2, 3].map((at) => turn([rows[at], rows[4 + at], rows[8 + at]]));
  return [x[0], y[0], z[0], w[0], x[1], y[1], z[1], w[1], x[2], y[2], z[2], w[2]];
}

/** A camera of the world, as a model sees it that is turned so and stands at `place`. */
export function turnCameraBack({ turn }: Upright, camera: Camera, place: Vector3 = [0, 0, 0]): Camera {
  const axes = [turn([1, 0, 0]), turn([0, 1, 0]), turn([0, 0, 1])];
  const back = (point: Vector3, origin = place): Vector3 =>
    toVector(axes.map((axis) => axis.reduce((sum, share, at) => sum + share * (point[at] - origin[at]), 0)));
  const { eye, target } = camera;
  const { up = eye[0] === target[0] && eye[2] === target[2] ? [0, 0, -1] : [0, 1, 0] } = camera;
  return { ...camera, eye: back(eye), target: back(target), up: back(up, [0, 0, 0]) };
}
