import { vec3d } from 'wgpu-matrix';
import type { SceneFlags } from '../apps/setup/flags.js';
import { RenderpipeError } from '../base/errors.js';
import type { Bounds, Camera, Vector3 } from '../scene/index.js';

const DEFAULT_FOV = 35;
/** How much of the picture's width or height the box may take. */
const FILL = 0.92;
/** Radians about +Y from the front, which in glTF is +Z. A grid fills more of the picture when seen squarely. */
const YAW = { single: 0.5, grid: 0.2 };
const CENTRING_STEPS = 4;

const UNIT_BOX: Bounds = { min: [-1, -1, -1], max: [1, 1, 1] };

export const toVector = ([x, y, z]: Iterable<number>): Vector3 => [x, y, z];

export function sizeOf({ min, max }: Bounds): Vector3 {
  return toVector(max.map((high, axis) => high - min[axis]));
}

function centreOf({ min, max }: Bounds): Vector3 {
  return toVector(vec3d.lerp([...min], [...max], 0.5));
}

export function unionOf(boxes: readonly (Bounds | undefined)[]): Bounds | undefined {
  const known = boxes.filter((box) => box !== undefined);
  if (known.length === 0) return undefined;
  const extreme = (side: keyof Bounds, pick: typeof Math.min) =>
    toVector([0, 1, 2].map((axis) => pick(...known.map((box) => box[side][axis]))));
  return { min: extreme('min', Math.min), max: extreme('max', Math.max) };
}

/** A model that is much longer than it is wide, such as an animal or a car, shows more from its side. */
export function yawFor(model: Bounds, layout: keyof typeof YAW): number {
  const [width, , length] = sizeOf(model);
  return length > 1.5 * width ? Math.PI / 2 - YAW[layout] : YAW[layout];
}

/** Right, up and back. The flatter the box lies, the higher the camera stands. */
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

/** The nearest camera that sees the whole box, centred on it or else on `target`. */
function frameBox(bounds: Bounds, yaw: number, fov: number, aspect: number, target?: Vector3): Camera {
  const axes = viewAxes(bounds, yaw);
  const origin = [...(target ?? centreOf(bounds))];
  const corners = Array.from({ length: 8 }, (_, corner) => {
    const place = [0, 1, 2].map((axis) => bounds[(corner >> axis) & 1 ? 'max' : 'min'][axis] - origin[axis]);
    return axes.map((axis) => vec3d.dot(place, axis));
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
    // One direction has room to spare. Narrowing its sides to what is really seen shares that room evenly.
    let { shift } = apex(side, slope);
    for (let step = 0; step < CENTRING_STEPS; step++) {
      const seen = corners.map((at) => Math.abs(at[side] - shift) / (distance - at[2]));
      shift = apex(side, Math.max(...seen) || slope).shift;
    }
    centre = vec3d.addScaled(centre, axes[side], shift);
  });
  return { eye: toVector(vec3d.addScaled(centre, axes[2], distance)), target: toVector(centre), fov };
}

interface Subject {
  readonly bounds?: Bounds;
  readonly yaw?: number;
  readonly preset?: Camera;
}

/** The camera that the flags ask for. What they leave open comes from `preset`, or else frames the box. */
export function chooseCamera(
  flags: SceneFlags,
  { bounds = UNIT_BOX, yaw = YAW.single, preset }: Subject,
): Camera {
  const fov = flags.fov ?? preset?.fov ?? DEFAULT_FOV;
  const eye = flags.eye ?? preset?.eye;
  if (!eye) return frameBox(bounds, yaw, fov, flags.size.width / flags.size.height, flags.target);
  const target = flags.target ?? preset?.target ?? centreOf(bounds);
  if (eye.every((value, axis) => value === target[axis])) {
    throw new RenderpipeError('RP_BAD_FLAG', `--eye and --target are both at ${eye}. Move one of them.`);
  }
  return { eye, target, fov };
}
