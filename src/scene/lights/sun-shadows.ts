// Chooses the sun's shadow maps for a view: one, or cascades where the view is so deep that one would be coarse up close.
//
// The depths at which cascades end, and so their widths, follow from the scene and the lens alone. A camera that moves or
// turns then only slides each map by whole texels, and drops those that have nothing to show.
import { setting } from '../../core.js';
import { facingAffine } from '../affine.js';
import { RowFlag } from '../kernels/constants.js';
import { kernels } from '../kernels/kernels.js';
import { RowBounds } from '../kernels/layouts.js';
import type { Culler } from '../render/culler.js';
import type { Frame } from '../render/frame.js';
import type { Visibility } from '../render/visibility.js';
import { CASCADE_BLEND, MAX_CASCADES } from '../shaders/shadows.js';
import { quantize } from './geometry.js';
import { SunMap } from './sun-map.js';

/** So that four, and the lamps' maps, fit in a texture of WebGPU's default limit. */
const LARGEST_CASCADE = 2048;
/** Cascades draw casters more than once, so they must make the nearest texels at least this much finer. */
const LEAST_GAIN = 1.5;
/** The ratios that one cascade's end may have to the one before. */
const RATIOS = [2.8, 4, 8];
/** The first cascade should reach about this many times the size of a usual caster. */
const CASTERS_IN_FIRST = 4;
const SAMPLED_ROWS = 255;

/** At least as many texels as the picture has pixels. */
export function shadowSizeFor({ width, height }: Pick<Frame, 'width' | 'height'>): number {
  return (
    setting('scene.shadowSize') ||
    Math.min(Math.max(2 ** Math.ceil(Math.log2(width * height) / 2), 256), 4096)
  );
}

/** The diameter of the least sphere around a perspective view up to a depth of 1. It is the same whichever way that faces. */
function diameterOf({ camera, width, height }: Frame): number {
  const square = camera.slope ** 2 * (1 + (width / height) ** 2);
  return square < 1 ? 1 + square : 2 * Math.sqrt(square);
}

/** Where the rows' boxes are in the heap, and how many there are. */
export interface RowBoxes {
  readonly address: number;
  readonly count: number;
}

/** The median of the longest sides of some of the casters' boxes. */
function usualCasterSize({ address, count }: RowBoxes): number {
  const { words, floats } = kernels();
  const sizes: number[] = [];
  const samples = Math.min(count, SAMPLED_ROWS);
  for (let sample = 0; sample < samples; sample++) {
    const row = Math.floor((sample * count) / samples);
    const at = address / 4 + (row >> 2) * RowBounds.length + (row & 3);
    const half = Math.max(
      floats[at + RowBounds.extentX],
      floats[at + RowBounds.extentY],
      floats[at + RowBounds.extentZ],
    );
    if (words[at + RowBounds.flags] & RowFlag.castsShadows && half > 0) sizes.push(2 * half);
  }
  return sizes.sort((a, b) => a - b)[(sizes.length - 1) >> 1] ?? 0;
}

export class SunShadows {
  /** A rotation into a space where the sun shines along -Z. */
  sunFromWorld: Float64Array = new Float64Array(0);
  /** The one map that would cover the view. */
  readonly whole = new SunMap();
  /** Those to draw, from the nearest. */
  readonly maps: SunMap[] = [];
  /** All that were ever made. */
  readonly made = [this.whole];

  private readonly eye = new Float64Array(3);
  /** The direction that `sunFromWorld` was made for. */
  private readonly faced = new Float64Array(3).fill(Number.NaN);
  /** The depths between which shadows can be seen. */
  private nearest = 0;
  private farthest = -1;
  /** The width that each cascade which has been aimed must cover. */
  private readonly spans: number[] = [];

  /** The first of three steps. Each may add cullers, which must have run before the next. */
  aim(frame: Frame, { whole, seen }: Visibility, cullers: Culler[]): void {
    const { camera } = frame;
    this.maps.length = this.spans.length = 0;
    this.farthest = -1;
    if (frame.view !== 'lit' || !frame.hasShadows || whole.isEmpty) return;
    const hasFloor = frame.floor !== undefined && frame.floorShadow === 'hard';
    const receivers = hasFloor ? whole : seen;
    // A low sun throws shadows on the floor well beyond the scene.
    const spill = hasFloor ? 2 * whole.diagonal : 0;
    this.nearest = Math.max(camera.near, -receivers.max[2] - spill);
    this.farthest = Math.min(camera.far, frame.fogFar, -receivers.min[2] + spill);
    if (!(this.nearest <= this.farthest)) return;
    this.faceSun(frame);
    cullers.push(this.whole.aim(frame, this.sunFromWorld, this.nearest, this.farthest));
  }

  aimCascades(frame: Frame, rows: RowBoxes, cullers: Culler[]): void {
    const { whole, nearest, farthest, made, spans } = this;
    if (!(nearest <= farthest) || !whole.fit(this.eye, shadowSizeFor(frame))) return;
    this.maps.push(whole);
    const diameter = diameterOf(frame);
    const longestWorthwhile = (whole.texel * Math.min(whole.size, LARGEST_CASCADE)) / LEAST_GAIN / diameter;
    if (frame.camera.slope === 0 || nearest >= longestWorthwhile) return;
    const { min, max } = whole.all;
    const widest = Math.max(max[0] - min[0], max[1] - min[1]);
    const ends = this.endsFor(Math.min(widest / diameter, frame.camera.far, frame.fogFar), rows);
    if (ends.length < 2 || ends[0] > longestWorthwhile) return;
    for (const [index, end] of ends.entries()) {
      made[index + 1] ??= new SunMap();
      const start = Math.max((ends[index - 1] ?? 0) * (1 - CASCADE_BLEND), nearest);
      cullers.push(made[index + 1].aim(frame, this.sunFromWorld, start, Math.min(end, farthest)));
      spans.push(Math.min(end * diameter, widest));
    }
  }

  fitCascades(): void {
    const { whole, maps, spans, eye } = this;
    if (spans.length === 0) return;
    const size = Math.min(whole.size, LARGEST_CASCADE);
    // Where a slice has no casters nothing is in shadow, and any other map says so too.
    const cascades = this.made
      .slice(1, spans.length + 1)
      .filter((map, index) => map.fit(eye, size, spans[index]));
    if (cascades[0]?.texel * LEAST_GAIN <= whole.texel) maps.splice(0, 1, ...cascades);
  }

  /** The depths at which cascades end. One that ended at `reach` would be as wide as any need be. */
  private endsFor(reach: number, rows: RowBoxes): number[] {
    const { nearest, farthest } = this;
    const longest = quantize(reach, 1) / 4;
    const wanted = Math.sqrt(longest / (CASTERS_IN_FIRST * usualCasterSize(rows)));
    const ratio = RATIOS.findLast((each) => each <= wanted) ?? RATIOS[0];
    const ends = Array.from(
      { length: MAX_CASCADES - 1 },
      (_, index) => longest / ratio ** (MAX_CASCADES - 2 - index),
    );
    const last = Math.min(quantize(farthest, 1), ends.find((end) => end >= farthest) ?? Infinity);
    return [...ends.filter((end) => end > nearest && end < farthest), Math.max(last, farthest)];
  }

  private faceSun({ sunDirection: direction, camera: { eye } }: Frame): void {
    const { faced } = this;
    if (direction[0] !== faced[0] || direction[1] !== faced[1] || direction[2] !== faced[2]) {
      this.sunFromWorld = facingAffine(direction, [0, 1, 0]);
      faced.set(direction);
    }
    const { sunFromWorld: sun } = this;
    for (let axis = 0, row = 0; axis < 3; axis++, row += 4)
      this.eye[axis] = sun[row] * eye[0] + sun[row + 1] * eye[1] + sun[row + 2] * eye[2];
  }
}
