// The camera that the flags ask for: one that they place, one that frames the scene, or one of a model's own.
import { vec3d } from 'wgpu-matrix';
import { RenderpipeError } from '../../index.js';
import type { Bounds, Camera, Instance } from '../../scene/index.js';
import { centreOf, DEFAULT_FOV, frameBox, toVector } from '../../studio/framing.js';
import type { FileCamera } from './choices.js';
import type { SceneFlags } from './flags.js';

/** What is framed in a scene that has nothing to draw. */
const UNIT_BOX: Bounds = { min: [-1, -1, -1], max: [1, 1, 1] };

interface CameraDefaults {
  readonly bounds?: Bounds;
  readonly yaw?: number;
  readonly preset?: Camera;
}

/** What `--eye`, `--target` and `--fov` leave open comes from `preset`, or else from framing `bounds`. */
export function chooseCamera(flags: SceneFlags, { bounds = UNIT_BOX, yaw, preset }: CameraDefaults): Camera {
  const fov = flags.fov ?? preset?.fov ?? DEFAULT_FOV;
  const eye = flags.eye ?? preset?.eye;
  if (!eye) {
    const aspect = flags.size.width / flags.size.height;
    return frameBox(bounds, { aspect, fov, yaw, target: flags.target });
  }
  const target = flags.target ?? preset?.target ?? centreOf(bounds);
  if (eye.every((value, axis) => value === target[axis])) {
    throw new RenderpipeError('RP_BAD_FLAG', `--eye and --target are both at ${eye}. Move one of them.`);
  }
  return { eye, target, fov };
}

/** A model's own camera, as the instance's clips have it now. */
export function cameraOn(instance: Instance, { node }: FileCamera): Camera {
  const lens = instance.nodeCamera(node);
  const matrix = instance.nodeMatrix(node);
  const [, up, back, eye] = [0, 4, 8, 12].map((column) => matrix.slice(column, column + 3));
  return {
    eye: toVector(eye),
    target: toVector(vec3d.addScaled(eye, back, -1 / vec3d.length(back))),
    up: toVector(up),
    near: lens.near > 0 ? lens.near : undefined,
    far: lens.far < Infinity ? lens.far : undefined,
    ...(lens.kind === 'perspective'
      ? { fov: (lens.fov * 180) / Math.PI }
      : { halfHeight: Math.abs(lens.halfHeight) }),
  };
}
