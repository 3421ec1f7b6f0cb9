// Fits the sun's shadow map around the casters whose shadows the camera can see.
import { setting } from '../../core.js';
import { BOX, Extent, facingAffine, transformBox } from '../affine.js';
import { kernels } from '../kernels/kernels.js';
import { Frustum } from '../kernels/layouts.js';
import { Culler } from './culler.js';
import type { Frame } from './frame.js';
import type { Visibility } from './visibility.js';

/** Texels at each edge that stay empty, wider than any filter. */
const BORDER = 8;
/** The map's width takes one of this many values for each doubling, so it stays put while casters move. */
const WIDTHS_PER_OCTAVE = 6;

/** At least as many texels as the picture has pixels. */
function sizeFor({ width, height }: Frame): number {
  return Math.min(Math.max(2 ** Math.ceil(Math.log2(width * height) / 2), 256), 4096);
}

export class ShadowFit {
  readonly culler = new Culler('casters');
  /** A rotation into a space where the sun shines along -Z. The members below are in that space. */
  sunFromWorld: Float64Array = new Float64Array(0);
  readonly eye = new Float64Array(3);
  centerX = 0;
  centerY = 0;
  width = 1;
  nearZ = 0;
  depth = 1;
  /** In texels. 1 when nothing casts a shadow. */
  size = 1;

  /** The direction that `sunFromWorld` was made for. */
  private readonly faced = new Float64Array(3).fill(Number.NaN);
  private readonly box = new Float64Array(BOX);
  private readonly covered = new Extent();
  private readonly viewed = new Extent();

  /** Returns whether there can be casters. If so, call `fit` once the culler has run. */
  aim(frame: Frame, visibility: Visibility): boolean {
    this.size = 1;
    if (frame.view !== 'lit' || !frame.hasShadows || visibility.whole.isEmpty) return false;
    this.faceSun(frame.sunDirection);
    this.measureView(frame, visibility);
    this.aimAtView(frame);
    return true;
  }

  fit(frame: Frame): void {
    const size = setting('scene.shadowSize') || sizeFor(frame);
    const { covered, viewed, eye } = this;
    this.culler.measure(covered);
    for (let axis = 0; axis < 3; axis++) {
      covered.min[axis] += eye[axis];
      covered.max[axis] += eye[axis];
    }
    const left = Math.max(covered.min[0], viewed.min[0]);
    const bottom = Math.max(covered.min[1], viewed.min[1]);
    const right = Math.min(covered.max[0], viewed.max[0]);
    const top = Math.min(covered.max[1], viewed.max[1]);
    const needed = Math.max(right - left, top - bottom) / (1 - (2 * BORDER) / size);
    if (!(needed > 0)) return;
    this.width = 2 ** (Math.ceil(Math.log2(needed) * WIDTHS_PER_OCTAVE) / WIDTHS_PER_OCTAVE);
    // Moving by whole texels keeps the edges of still shadows from crawling.
    const texel = this.width / size;
    this.centerX = Math.round((left + right) / 2 / texel) * texel;
    this.centerY = Math.round((bottom + top) / 2 / texel) * texel;
    const span = covered.max[2] - covered.min[2];
    const margin = 0.05 * Math.max(span, this.width);
    this.nearZ = covered.max[2] + margin;
    this.depth = span + 2 * margin;
    this.size = size;
  }

  private faceSun(direction: ArrayLike<number>): void {
    const { faced } = this;
    if (direction[0] === faced[0] && direction[1] === faced[1] && direction[2] === faced[2]) return;
    this.sunFromWorld = facingAffine(direction, [0, 1, 0]);
    faced.set(direction);
  }

  /** Finds the box, in the sun's space, around the slice of the view that can receive shadows. */
  private measureView(
    { camera, width, height, floor, floorShadow, fogFar }: Frame,
    { whole, seen }: Visibility,
  ): void {
    const { viewFromWorld: view, eye, slope, halfHeight } = camera;
    const hasFloor = floor !== undefined && floorShadow === 'hard';
    const receivers = hasFloor ? whole : seen;
    // A low sun throws shadows on the floor well beyond the scene.
    const spill = hasFloor ? 2 * whole.diagonal : 0;
    const nearest = Math.max(camera.near, -receivers.max[2] - spill);
    const farthest = Math.min(camera.far, fogFar, -receivers.min[2] + spill);
    const { box, viewed } = this;
    viewed.clear();
    if (!(nearest <= farthest)) return;
    box.fill(0);
    for (let corner = 0; corner < 8; corner++) {
      const depth = corner & 4 ? farthest : nearest;
      const reach = halfHeight + slope * depth;
      const x = (corner & 1 ? reach : -reach) * (width / height);
      const y = corner & 2 ? reach : -reach;
      for (let axis = 0; axis < 3; axis++) {
        box[axis] = eye[axis] + view[axis] * x + view[4 + axis] * y - view[8 + axis] * depth;
      }
      transformBox(box, 0, this.sunFromWorld, 0, box, 0);
      viewed.addPoint(box, 0);
    }
  }

  /** The kernel works around the eye, where floats are enough. */
  private aimAtView(frame: Frame): void {
    const { culler, viewed, sunFromWorld } = this;
    const { eye } = frame.camera;
    const { floats } = kernels();
    const at = culler.aim(eye, sunFromWorld, frame);
    const origin = this.eye;
    for (let axis = 0, row = 0; axis < 3; axis++, row += 4) {
      origin[axis] =
        sunFromWorld[row] * eye[0] + sunFromWorld[row + 1] * eye[1] + sunFromWorld[row + 2] * eye[2];
      floats[at + Frustum.min + axis] = viewed.min[axis] - origin[axis];
      floats[at + Frustum.max + axis] = viewed.max[axis] - origin[axis];
    }
  }
}
