import { vec3d } from 'wgpu-matrix';
import type { Camera } from '../scene/index.js';
import { toVector } from './boxes.js';

/** Just short of straight up or down, where the view would flip. */
const MAX_PITCH = 0.499 * Math.PI;
const ZOOM_FOR_A_NOTCH = 0.88;
/** How far zooming may go, either way, so that the eye never reaches its target or infinity. */
const MAX_ZOOM = 1e4;

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

/** A camera that turns about a point, with +Y up. A drag is measured in heights of the window, right and down. */
export class Orbit {
  readonly #start: Camera;
  readonly #startDistance: number;
  #target: Float64Array;
  #yaw: number;
  #pitch: number;
  #scale = 1;

  constructor(start: Camera) {
    const [x, y, z] = vec3d.subtract([...start.eye], [...start.target]);
    this.#start = start;
    this.#startDistance = Math.hypot(x, y, z);
    this.#target = vec3d.clone([...start.target]);
    this.#yaw = Math.atan2(x, z);
    this.#pitch = clamp(Math.atan2(y, Math.hypot(x, z)), -MAX_PITCH, MAX_PITCH);
  }

  get camera(): Camera {
    const { fov, halfHeight } = this.#start;
    // An orthographic eye that came nearer would only cut into the model.
    const distance = this.#startDistance * (halfHeight === undefined ? this.#scale : 1);
    return {
      eye: toVector(vec3d.addScaled(this.#target, this.#back(), distance)),
      target: toVector(this.#target),
      fov,
      halfHeight: halfHeight && halfHeight * this.#scale,
    };
  }

  turn(right: number, down: number): void {
    this.#yaw -= Math.PI * right;
    this.#pitch = clamp(this.#pitch + Math.PI * down, -MAX_PITCH, MAX_PITCH);
  }

  /** Moves the target sideways, so that a point at the target's depth stays under the pointer. */
  pan(right: number, down: number): void {
    const { fov = 45, halfHeight = this.#startDistance * Math.tan((fov * Math.PI) / 360) } = this.#start;
    const height = 2 * halfHeight * this.#scale;
    const rightward = vec3d.create(Math.cos(this.#yaw), 0, -Math.sin(this.#yaw));
    const upward = vec3d.cross(this.#back(), rightward);
    this.#target = vec3d.addScaled(
      vec3d.addScaled(this.#target, rightward, -right * height),
      upward,
      down * height,
    );
  }

  zoom(notches: number): void {
    this.#scale = clamp(this.#scale * ZOOM_FOR_A_NOTCH ** notches, 1 / MAX_ZOOM, MAX_ZOOM);
  }

  #back(): Float64Array {
    const level = Math.cos(this.#pitch);
    return vec3d.create(level * Math.sin(this.#yaw), Math.sin(this.#pitch), level * Math.cos(this.#yaw));
  }
}
