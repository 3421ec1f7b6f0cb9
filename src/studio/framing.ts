// Places a camera so that a subject fills the picture.
import { vec3d } from 'wgpu-matrix';
import type { Bounds, Camera, Vector3 } from '../scene/index.js';
import { centreOf, cornersOf, sizeOf, toVector } from './boxes.js';
import type { Subject } from './subject.js';

/** In degrees, from top to bottom. */
export const DEFAULT_FOV = 35;
const DEFAULT_MARGIN = 0.06;
/** Degrees about +Y from the front, which in glTF is +Z. A grid fills more of the picture when seen squarely. */
export const AZIMUTH = { single: 35, grid: 12 };
const ELEVATION = { standing: 15, lying: 40 };
/** A subject stands when it is this many times as high as its narrower side. A cube so shows its top. */
const STANDING = 1.6;
const CENTRING_STEPS = 6;
/** Only the outermost points of each of this many slices in depth are kept. */
const SLICES = 256;

export type OrbitAngles = readonly [azimuth: number, elevation: number];

export const radians = (degrees: number): number => (degrees * Math.PI) / 180;

/**
 * Where a model shows best. One that is much longer than it is wide, such as an animal or a car, shows more from its
 * side. The flatter the whole subject lies, the higher the camera stands.
 */
export function orbitFor(model: Bounds, whole: Bounds, layout: keyof typeof AZIMUTH): OrbitAngles {
  const [modelWidth, , modelLength] = sizeOf(model);
  const [width, height, depth] = sizeOf(whole);
  const flatness = 1 - Math.min(height / (STANDING * Math.min(width, depth)) || 0, 1);
  return [
    modelLength > 1.5 * modelWidth ? 90 - AZIMUTH[layout] : AZIMUTH[layout],
    ELEVATION.standing + (ELEVATION.lying - ELEVATION.standing) * flatness,
  ];
}

/** The camera's right, up and back directions. */
function viewAxes([azimuth, elevation]: OrbitAngles): Float64Array[] {
  const [yaw, pitch] = [radians(azimuth), radians(elevation)];
  const back = vec3d.create(
    Math.sin(yaw) * Math.cos(pitch),
    Math.sin(pitch),
    Math.cos(yaw) * Math.cos(pitch),
  );
  const right = vec3d.create(Math.cos(yaw), 0, -Math.sin(yaw));
  return [right, vec3d.cross(back, right), back];
}

/**
 * The few points, along the camera's axes from `origin`, that can touch a side of a frustum with these slopes across and
 * up. They nearly decide a narrower frustum too, since they come from every depth.
 */
function outline(subject: Subject, origin: Vector3, axes: Float64Array[], slopes: number[]): Vector3[] {
  const depths = cornersOf(subject.bounds).map((at) =>
    vec3d.dot(vec3d.subtract([...at], [...origin]), axes[2]),
  );
  const [farthest, nearest] = [Math.min(...depths), Math.max(...depths)];
  const slicesInUnit = SLICES / (nearest - farthest) || 0;
  const [[rightX, rightY, rightZ], [upX, upY, upZ], [backX, backY, backZ]] = axes;
  const [originX, originY, originZ] = origin;
  const [slopeAcross, slopeUp] = slopes;
  const reaches = new Float64Array(4 * SLICES).fill(-Infinity);
  const points = new Float64Array(3 * reaches.length);
  const offer = (slot: number, reach: number, across: number, up: number, back: number): void => {
    if (!(reach > reaches[slot] && reach < Infinity)) return;
    reaches[slot] = reach;
    points[3 * slot] = across;
    points[3 * slot + 1] = up;
    points[3 * slot + 2] = back;
  };
  subject.visit((worldX, worldY, worldZ) => {
    const x = worldX - originX;
    const y = worldY - originY;
    const z = worldZ - originZ;
    const across = rightX * x + rightY * y + rightZ * z;
    const up = upX * x + upY * y + upZ * z;
    const back = backX * x + backY * y + backZ * z;
    const slot = 4 * Math.max(0, Math.min(Math.floor((back - farthest) * slicesInUnit) || 0, SLICES - 1));
    offer(slot, slopeAcross * back + across, across, up, back);
    offer(slot + 1, slopeAcross * back - across, across, up, back);
    offer(slot + 2, slopeUp * back + up, across, up, back);
    offer(slot + 3, slopeUp * back - up, across, up, back);
  });
  const used = [...reaches.keys()].filter((slot) => reaches[slot] > -Infinity);
  return used.map((slot) => toVector(points.subarray(3 * slot)));
}

export interface Framing {
  /** The picture's width over its height. */
  readonly aspect: number;
  readonly orbit: OrbitAngles;
  /** In degrees, from top to bottom. 0 makes the camera orthographic. */
  readonly fov: number;
  /** The share of the width or height that stays free on each side. */
  readonly margin?: number;
  /** The point in the middle of the picture. By default, the one that centres the subject. */
  readonly target?: Vector3;
}

/** The nearest camera that sees the whole subject. */
export function frame(
  subject: Subject,
  { aspect, orbit, fov, margin = DEFAULT_MARGIN, target }: Framing,
): Camera {
  const axes = viewAxes(orbit);
  const origin = target ?? centreOf(subject.bounds);
  const fills = [aspect, 1].map((stretch) => stretch * (1 - 2 * margin));
  const slopes = fills.map((fill) => fill * Math.tan(radians(fov) / 2));
  const points = outline(subject, origin, axes, slopes);
  const nearest = Math.max(...points.map(([, , back]) => back));
  const diagonal = Math.hypot(...sizeOf(subject.bounds)) || 1;

  /** Pushes two opposite sides of a frustum in until both touch a point. Gives their middle, and their reach from it. */
  const enclose = (side: number, slope: number): { shift: number; reach: number } => {
    const [high, low] = [1, -1].map((sign) =>
      Math.max(...points.map((at) => sign * at[side] + slope * at[2])),
    );
    const shift = target ? 0 : (high - low) / 2;
    return { shift, reach: Math.max(high - shift, low + shift) };
  };
  const fits = slopes.map((slope, side) => enclose(side, slope));
  const shifts = fits.map(({ shift }) => shift);
  const isFlat = fov === 0;
  const fitted = isFlat
    ? nearest + diagonal
    : Math.max(...fits.map(({ reach }, side) => reach / slopes[side]));
  // A needle that points at the eye would otherwise touch it, and a target may lie in front of the whole subject.
  const distance = Math.max(fitted, Math.max(nearest, 0) + diagonal / 100);

  // The subject fills only the width or only the height. In the other direction, narrowing the frustum to it and moving
  // to the apex leaves equal margins.
  for (let step = 0; step < (isFlat ? 0 : CENTRING_STEPS); step++) {
    for (const side of [0, 1]) {
      const seen = points.map((at) => Math.abs(at[side] - shifts[side]) / (distance - at[2]));
      shifts[side] = enclose(side, Math.max(...seen)).shift;
    }
  }
  const centre = vec3d.addScaled(vec3d.addScaled([...origin], axes[0], shifts[0]), axes[1], shifts[1]);
  // A line that is seen from its end has only rounding errors for a size.
  const halfHeight = Math.max(...fits.map(({ reach }, side) => reach / fills[side]), diagonal / 1e6);
  return {
    eye: toVector(vec3d.addScaled(centre, axes[2], distance)),
    target: toVector(centre),
    up: toVector(axes[1]),
    ...(isFlat ? { halfHeight } : { fov }),
  };
}
