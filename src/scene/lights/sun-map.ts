// Fits one shadow map of the sun around the casters whose shadows fall in a slice of the view.
import { Extent } from '../affine.js';
import { kernels } from '../kernels/kernels.js';
import { Frustum } from '../kernels/layouts.js';
import { Culler } from '../render/culler.js';
import { PassList } from '../render/draw-lists.js';
import type { Frame } from '../render/frame.js';
import { SUN_MAP_MARGIN } from '../shaders/shadows.js';
import { CORNERS, quantize, viewCorners } from './geometry.js';

/** Texels at each edge that no shadow in view needs: the margin where nothing is looked up, and a filter's reach. */
const BORDER = 2 * SUN_MAP_MARGIN;
const WIDTHS_PER_OCTAVE = 6;

/** Its lengths are the world's, around the eye, in a space where the sun shines along -Z. */
export class SunMap {
  readonly culler = new Culler('casters');
  readonly casters = new PassList('shadow');
  /** Around all casters, in view or not. */
  readonly all = new Extent();
  centerX = 0;
  centerY = 0;
  width = 1;
  farZ = 0;
  depth = 1;
  /** In texels. */
  size = 1;
  /** The depth in the view at which its slice ends. */
  end = 0;

  private readonly covered = new Extent();
  private readonly viewed = new Extent();
  private readonly corners = new Float64Array(CORNERS * 3);

  get texel(): number {
    return this.width / this.size;
  }

  /** Call `fit` once the culler has run. */
  aim(frame: Frame, sunFromWorld: Float64Array, start: number, end: number): Culler {
    const { culler, viewed, corners } = this;
    this.end = end;
    viewed.clear();
    viewCorners(frame, start, end, sunFromWorld, corners);
    for (let corner = 0; corner < CORNERS; corner++) viewed.addPoint(corners, corner * 3);
    const { floats } = kernels();
    const at = culler.aim(frame.camera.eye, sunFromWorld, frame);
    floats.set(viewed.min, at + Frustum.min);
    floats.set(viewed.max, at + Frustum.max);
    return culler;
  }

  /** Returns whether it has casters. `eye` is in the sun's space. Without a `span` to cover, it covers no more than it must. */
  fit(eye: Float64Array, size: number, span?: number): boolean {
    const { covered, viewed } = this;
    this.culler.measure(covered, this.all);
    const left = Math.max(covered.min[0], viewed.min[0]);
    const bottom = Math.max(covered.min[1], viewed.min[1]);
    const right = Math.min(covered.max[0], viewed.max[0]);
    const top = Math.min(covered.max[1], viewed.max[1]);
    const needed = Math.max(right - left, top - bottom);
    if (!(needed > 0)) return false;
    this.size = size;
    this.width = quantize((span ?? needed) / (1 - (2 * BORDER) / size), WIDTHS_PER_OCTAVE);
    // Moving by whole texels of the world keeps the edges of still shadows from crawling.
    const { texel } = this;
    this.centerX = Math.round((eye[0] + (left + right) / 2) / texel) * texel - eye[0];
    this.centerY = Math.round((eye[1] + (bottom + top) / 2) / texel) * texel - eye[1];
    const deep = covered.max[2] - covered.min[2];
    const margin = 0.05 * Math.max(deep, this.width);
    this.farZ = covered.min[2] - margin;
    this.depth = deep + 2 * margin;
    return true;
  }

  /** Writes the matrix from render space to its clip space, where depth is 1 nearest the sun. */
  writeMatrix(out: Float32Array, at: number, sunFromWorld: Float64Array, unit: number): void {
    const { width, depth } = this;
    for (let i = 0; i < 3; i++) {
      out[at + i * 4] = (sunFromWorld[i] * 2 * unit) / width;
      out[at + i * 4 + 1] = (sunFromWorld[4 + i] * 2 * unit) / width;
      out[at + i * 4 + 2] = (sunFromWorld[8 + i] * unit) / depth;
      out[at + i * 4 + 3] = 0;
    }
    out[at + 12] = (-2 * this.centerX) / width;
    out[at + 13] = (-2 * this.centerY) / width;
    out[at + 14] = -this.farZ / depth;
    out[at + 15] = 1;
  }
}
