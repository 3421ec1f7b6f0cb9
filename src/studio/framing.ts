// Places a camera so that a box fills the picture.
import { vec3d } from 'wgpu-matrix';
import type { Bounds, Camera, Vector3 } from '../scene/index.js';

/** In degrees, from top to bottom. */
export const DEFAULT_FOV = 35;
/** How much of the picture's width or height the box may take. */
const FILL = 0.92;
/** Radians about +Y from the front, which in glTF is +Z. A grid fills more of the picture when seen squarely. */
const YAW = { single: 0.5, grid: 0.2 };
const CENTRING_STEPS = 4;

export const toVector = ([x, y, z]: Iterable<number>): Vector3 => [x, y, z];

export function sizeOf({ min, max }: Bounds): Vector3 {
  return toVector(max.map((high, axis) => high - min[axis]));
}

export function centreOf({ min, max }: Bounds): Vector3 {
  return toVector(vec3d.lerp([...min], [...max], 0.5));
}

export function unionOf(boxes: readonly (Bounds | undefined)[]): Bounds | undefined {
  const known = boxes.filter((box) => box !== undefined);
  if (known.length === 0) return undefined;
  const extreme = (side: keyof Bounds, pick: typeof Math.min) =>
    toVector([0, 1, 2].map((axis) => pick(...known.map((box) => box[side][axis]))));
  return { min: extreme('min', Math.min), max: extreme('max', Math.max) };
}

/**
 * The side to look from. A model that is much longer than it is wide, such as an animal or a car, shows more from
 * its side.
 */
export function yawFor(model: Bounds, layout: keyof typeof YAW): number {
  const [width, , length] = sizeOf(model);
  return length > 1.5 * width ? Math.PI / 2 - YAW[layout] : YAW[layout];
}

/** The camera's right, up and back directions. The flatter the box lies, the higher the camera stands. */
function viewAxes(bounds: Bounds, yaw: number): Float64Array[] {
  const [width, height, depth] = sizeOf(bounds);
  const flatness = 1 - Math.min(height / Math.min(width, depth) || 0, 1);
  const pitch = 0.26 + 0.36 * flatness;
  const back = vec3d.create(
    Math.sin(yaw) * Math.cos(pitch),
    Math.sin(pitch),
    Math.cos(yaw) * Math.cos(pitch),
  );
  const right = vec3d.create(Math.cos(yaw), 0, -Math.sin(yaw));
  return [right, vec3d.cross(back, right), back];
}

export interface Framing {
  /** The picture's width over its height. */
  readonly aspect: number;
  /** In degrees, from top to bottom. */
  readonly fov: number;
  /** The side to look from, as `yawFor` gives it. */
  readonly yaw?: number;
  /** The point in the middle of the picture. By default, the one that centres the box. */
  readonly target?: Vector3;
}

/** The nearest camera that sees the whole box. */
export function frameBox(bounds: Bounds, { aspect, fov, yaw = YAW.single, target }: Framing): Camera {
  const axes = viewAxes(bounds, yaw);
  const origin = [...(target ?? centreOf(bounds))];
  const corners = Array.from({ length: 8 }, (_, corner) => {
    const offset = [0, 1, 2].map((axis) => bounds[(corner >> axis) & 1 ? 'max' : 'min'][axis] - origin[axis]);
    return axes.map((axis) => vec3d.dot(offset, axis));
  });

  /** Pushes two opposite sides of a frustum in until both touch a corner, and gives where they meet. */
  const apex = (side: number, slope: number) => {
    const [high, low] = [1, -1].map((sign) =>
      Math.max(...corners.map((at) => sign * at[side] + slope * at[2])),
    );
    const shift = target ? 0 : (high - low) / 2;
    return { shift, distance: Math.max(high - shift, low + shift) / slope };
  };
  const slopes = [aspect, 1].map((stretch) => stretch * FILL * Math.tan((fov * Math.PI) / 360));
  const distance = Math.max(0, ...slopes.map((slope, side) => apex(side, slope).distance)) || 1;

  let centre = vec3d.clone(origin);
  slopes.forEach((slope, side) => {
    // The box fills only the width or only the height. In the other direction, narrowing the frustum to the box
    // and moving to its apex leaves equal margins.
    let { shift } = apex(side, slope);
    for (let step = 0; step < CENTRING_STEPS; step++) {
      const seen = corners.map((at) => Math.abs(at[side] - shift) / (distance - at[2]));
      shift = apex(side, Math.max(...seen) || slope).shift;
    }
    centre = vec3d.addScaled(centre, axes[side], shift);
  });
  return { eye: toVector(vec3d.addScaled(centre, axes[2], distance)), target: toVector(centre), fov };
}
