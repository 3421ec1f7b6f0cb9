import { vec3d } from 'wgpu-matrix';
import { RenderpipeError } from '../base/errors.js';
import type { Bounds, Camera, Vector3 } from '../scene/index.js';
import type { SceneFlags } from './flags.js';

const DEFAULT_FOV = 35;
/** How much of the picture's width or height the box may take. */
const FILL = 0.92;
/** Radians about +Y from the front, which in glTF is +Z. */
const YAW = 0.5;

const UNIT_BOX: Bounds = { min: [-1, -1, -1], max: [1, 1, 1] };

export const toVector = ([x, y, z]: Iterable<number>): Vector3 => [x, y, z];

export function sizeOf({ min, max }: Bounds): Vector3 {
  return toVector(max.map((high, axis) => high - min[axis]));
}

export function unionOf(boxes: readonly (Bounds | undefined)[]): Bounds | undefined {
  const known = boxes.filter((box) => box !== undefined);
  if (known.length === 0) return undefined;
  const extreme = (side: keyof Bounds, pick: typeof Math.min) =>
    toVector([0, 1, 2].map((axis) => pick(...known.map((box) => box[side][axis]))));
  return { min: extreme('min', Math.min), max: extreme('max', Math.max) };
}

/** Right, up and back for a three-quarter view. The flatter the box lies, the higher the camera stands. */
function viewAxes(bounds: Bounds): Float64Array[] {
  const [width, height, depth] = sizeOf(bounds);
  const flatness = 1 - Math.min(height / Math.min(width, depth) || 0, 1);
  const pitch = 0.26 + 0.3 * flatness;
  const back = vec3d.create(
    Math.sin(YAW) * Math.cos(pitch),
    Math.sin(pitch),
    Math.cos(YAW) * Math.cos(pitch),
  );
  const right = vec3d.create(Math.cos(YAW), 0, -Math.sin(YAW));
  return [right, vec3d.cross(back, right), back];
}

/** The nearest camera that sees the whole box, centred on it or else on `target`. */
function frameBox(bounds: Bounds, fov: number, aspect: number, target?: Vector3): Camera {
  const axes = viewAxes(bounds);
  const back = axes[2];
  const origin = target ? [...target] : vec3d.lerp([...bounds.min], [...bounds.max], 0.5);
  const corners = Array.from({ length: 8 }, (_, corner) =>
    vec3d.subtract(
      [0, 1, 2].map((axis) => bounds[(corner >> axis) & 1 ? 'max' : 'min'][axis]),
      origin,
    ),
  );

  // Each pair of opposite sides of the frustum is pushed in until both touch a corner.
  const verticalSlope = FILL * Math.tan((fov * Math.PI) / 360);
  let distance = 0;
  let centre = vec3d.clone(origin);
  [verticalSlope * aspect, verticalSlope].forEach((slope, side) => {
    const reach = (sign: number) =>
      Math.max(
        ...corners.map((corner) => sign * vec3d.dot(corner, axes[side]) + slope * vec3d.dot(corner, back)),
      );
    const shift = target ? 0 : (reach(1) - reach(-1)) / 2;
    distance = Math.max(distance, (reach(1) - shift) / slope, (reach(-1) + shift) / slope);
    centre = vec3d.addScaled(centre, axes[side], shift);
  });
  return { eye: toVector(vec3d.addScaled(centre, back, distance || 1)), target: toVector(centre), fov };
}

/** The camera that the flags ask for. What they leave open comes from `preset`, or else frames the box. */
export function chooseCamera(flags: SceneFlags, bounds = UNIT_BOX, preset?: Camera): Camera {
  const fov = flags.fov ?? preset?.fov ?? DEFAULT_FOV;
  const eye = flags.eye ?? preset?.eye;
  if (!eye) return frameBox(bounds, fov, flags.size.width / flags.size.height, flags.target);
  const target =
    flags.target ?? preset?.target ?? toVector(vec3d.lerp([...bounds.min], [...bounds.max], 0.5));
  if (eye.every((value, axis) => value === target[axis])) {
    throw new RenderpipeError('RP_BAD_FLAG', `--eye and --target are both at ${eye}. Move one of them.`);
  }
  return { eye, target, fov };
}
