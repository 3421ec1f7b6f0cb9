// The camera that the options ask for: one that they place, one that frames the subject, or one of a model's own.
import { vec3d } from 'wgpu-matrix';
import type { Camera, Instance, Vector3 } from '../scene/index.js';
import { turned } from '../scene/studio-lights.js';
import { centreOf, toVector } from './boxes.js';
import { DEFAULT_FOV, frame, type OrbitAngles, radians } from './framing.js';
import { badOption, type CheckedOptions } from './options.js';
import { type Subject, sweep } from './subject.js';
import { UPRIGHTS } from './upright.js';

/** A camera that may go around a vertical axis. */
export interface Viewpoint {
  /** The camera when it has gone around by so many degrees. */
  cameraAt(degrees: number): Camera;
}

function orbitOf(eye: Vector3, target: Vector3): OrbitAngles {
  const [x, y, z] = eye.map((value, axis) => value - target[axis]);
  return [Math.atan2(x, z) / radians(1), Math.atan2(y, Math.hypot(x, z)) / radians(1)];
}

function around(camera: Camera, pivot: Vector3): Viewpoint {
  return {
    cameraAt(degrees) {
      if (degrees === 0) return camera;
      const move = (point: Vector3): Vector3 => {
        const offset = turned(toVector(vec3d.subtract([...point], [...pivot])), radians(degrees));
        return toVector(vec3d.add([...pivot], [...offset]));
      };
      const { eye, target, up } = camera;
      return { ...camera, eye: move(eye), target: move(target), up: up && turned(up, radians(degrees)) };
    },
  };
}

/** What `eye`, `target` and `fov` leave open comes from framing the subject, from `orbit` unless the options have one. */
export function chooseViewpoint(options: CheckedOptions, subject: Subject, orbit: OrbitAngles): Viewpoint {
  const { size, margin, halfHeight, turntable } = options;
  const orthographic = options.orthographic || halfHeight !== undefined;
  const [eye, given] = [options.eye, options.target].map((at) => at && UPRIGHTS[options.up ?? 'y'].turn(at));
  const pivot = given ?? centreOf(subject.bounds);
  const fov = orthographic ? 0 : (options.fov ?? DEFAULT_FOV);
  const framed = (from: OrbitAngles, target: Vector3 | undefined): Camera => {
    const seen = turntable === undefined ? subject : sweep(subject, pivot);
    const camera = frame(seen, { aspect: size.width / size.height, orbit: from, fov, margin, target });
    return halfHeight === undefined ? camera : { ...camera, halfHeight };
  };
  if (!eye) return around(framed(options.orbit ?? orbit, given), pivot);
  if (eye.every((value, axis) => value === pivot[axis]))
    throw badOption(`\`eye\` and \`target\` are both at ${options.eye}. Move one of them.`);
  const lens = orthographic
    ? { halfHeight: halfHeight ?? framed(orbitOf(eye, pivot), pivot).halfHeight }
    : { fov };
  return around({ eye, target: pivot, ...lens }, pivot);
}

/** The same view, with its target as far off as `point` is. A camera that looks away from it stays as it is. */
export function focusedOn(camera: Camera, point: Vector3): Camera {
  const eye = [...camera.eye];
  const forward = vec3d.normalize(vec3d.subtract([...camera.target], eye));
  const depth = vec3d.dot(vec3d.subtract([...point], eye), forward);
  return depth > 0 ? { ...camera, target: toVector(vec3d.addScaled(eye, forward, depth)) } : camera;
}

/** A model's own camera, as the instance's clips have it now. */
export function cameraOn(instance: Instance, node: number): Camera {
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
