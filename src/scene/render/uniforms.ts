// Fills the frame's uniform block. The doubles of the world become floats here, after the eye is
// subtracted and the scene's depth divided out, so a model draws the same at any size and in any place.
import { mat4d, vec3d } from 'wgpu-matrix';
import { FrameStruct, ViewStruct } from '../shaders/structs.js';
import type { Frame } from './frame.js';
import { writeLook } from './look.js';
import type { Visibility } from './visibility.js';

const { at } = FrameStruct;
const clip = mat4d.create();

/** Reversed floating-point depth is as exact near the eye as far away, so a near plane this close is free. */
const NEAR_PLANE = 2 ** -20;

export class FrameUniforms {
  readonly values = new Float32Array(FrameStruct.floats);
  /** The length in the world of one unit of render space. A power of two, so that dividing by it is exact. */
  unit = 1;
  /** Whether the rows are all that is drawn with depth, so that an orthographic camera's planes may close in on them. */
  hasOnlyRows = true;

  fill(frame: Frame, visibility: Visibility): void {
    const { values } = this;
    const { seen, whole } = visibility;
    const deepest = Math.min(frame.camera.far, -(seen.isEmpty ? whole : seen).min[2]);
    this.unit = deepest > 0 && deepest < Infinity ? 2 ** Math.ceil(Math.log2(deepest)) : 1;
    values.fill(0);
    this.writeCamera(frame, visibility);
    values.set(frame.sunDirection, at.sunDirection);
    values.set(frame.sunColor, at.sunColor);
    writeLook(values, frame);
    if (frame.fogFar < Infinity) {
      values[at.fogAndLights] = this.unit / (frame.fogFar - frame.fogNear);
      values[at.fogAndLights + 1] = -frame.fogNear / (frame.fogFar - frame.fogNear);
    }
  }

  /** Has the output pass leave its colours multiplied by their alpha. */
  keepPremultiplied(): void {
    this.values[at.fogAndLights + 3] = 1;
  }

  /** Makes one pixel of the frame fill the whole target. */
  zoomTo({ width, height }: Frame, x: number, y: number): void {
    const { values } = this;
    values.set([x, y], at.pickedPixel);
    for (let column = at.clipFromRender; column < at.clipFromRender + 16; column += 4) {
      values[column] = values[column] * width + values[column + 3] * (width - 2 * x - 1);
      values[column + 1] = values[column + 1] * height + values[column + 3] * (2 * y + 1 - height);
    }
  }

  /** Call it after `fill`, if a user's code may read the view. */
  writeView({ camera, width, height, time }: Frame): void {
    const { values, unit } = this;
    const view = ViewStruct.at;
    for (let i = 0; i < 16; i++) clip[i] = values[at.clipFromRender + i] / (i < 12 ? unit : 1);
    values.set(clip, at.view + view.clipFromRelative);
    values.set(mat4d.inverse(clip, clip), at.view + view.relativeFromClip);
    values.set(camera.eye, at.view + view.eye);
    values[at.view + view.time] = time;
    for (let i = 0; i < 3; i++) {
      values[at.view + view.right + i] = camera.viewFromWorld[i];
      values[at.view + view.up + i] = camera.viewFromWorld[4 + i];
      values[at.view + view.back + i] = camera.viewFromWorld[8 + i];
    }
    values[at.view + view.size] = width;
    values[at.view + view.size + 1] = height;
  }

  /** Sets a row of a matrix to an axis of `rotation`, scaled, and a constant. */
  private writeRow(
    matrix: number,
    row: number,
    rotation: Float64Array,
    axis: number,
    scale: number,
    constant: number,
  ): void {
    for (let i = 0; i < 3; i++) this.values[matrix + i * 4 + row] = rotation[axis * 4 + i] * scale;
    this.values[matrix + 12 + row] = constant;
  }

  private writeCamera({ camera, width, height }: Frame, { whole }: Visibility): void {
    const { values, unit } = this;
    const { viewFromWorld: view, slope, halfHeight } = camera;
    values.set(camera.eye, at.eye);
    values[at.eye + 3] = 1 / unit;
    for (let i = 0; i < 3; i++) values[at.eyeRemainder + i] = camera.eye[i] - values[at.eye + i];
    const zoom = 1 / (slope + halfHeight / unit);
    this.writeRow(at.clipFromRender, 0, view, 0, (zoom * height) / width, 0);
    this.writeRow(at.clipFromRender, 1, view, 1, zoom, 0);
    if (slope > 0) {
      const near = camera.near / unit || NEAR_PLANE;
      const tilt = near / (camera.far / unit - near);
      this.writeRow(at.clipFromRender, 2, view, 2, tilt, near * (1 + tilt));
      this.writeRow(at.clipFromRender, 3, view, 2, -1, 0);
      values[at.viewer + 3] = 1;
      return;
    }
    // The margin leaves room for the floor's shadows.
    const margin = whole.isEmpty ? unit : 2 * vec3d.distance(whole.min, whole.max) + unit * NEAR_PLANE;
    const isFitted = this.hasOnlyRows || camera.far === Infinity;
    const near = Math.max(camera.near, whole.isEmpty || !isFitted ? 0 : -whole.max[2] - margin) / unit;
    const far = Math.min(camera.far, isFitted ? Math.max(-whole.min[2], 0) + margin : Infinity) / unit;
    this.writeRow(at.clipFromRender, 2, view, 2, 1 / (far - near), far / (far - near));
    this.writeRow(at.clipFromRender, 3, view, 2, 0, 1);
    for (let i = 0; i < 3; i++) values[at.viewer + i] = view[8 + i];
  }
}
