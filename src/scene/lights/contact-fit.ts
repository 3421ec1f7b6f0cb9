// Fits the map of the floor's soft shadow around the casters that stand over the part of the floor in view.
import { Extent } from '../affine.js';
import { kernels } from '../kernels/kernels.js';
import { Frustum } from '../kernels/layouts.js';
import { Culler } from '../render/culler.js';
import type { Frame } from '../render/frame.js';
import type { Visibility } from '../render/visibility.js';
import { CONTACT_LAYERS } from '../shaders/contact.js';
import { CORNERS, EDGES, quantize, viewCorners } from './geometry.js';

/** The floor's space has the world's X and -Z, and then the height. Its origin is the eye. */
const FLOOR_FROM_WORLD = Float64Array.of(1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0);

/** These two are shares of the scale: how far the widest blur carries, and the width of a texel, at which the narrowest is about one. */
export const REACH = 2.5 * CONTACT_LAYERS.blurs[3];
const TEXEL = 1.3 * CONTACT_LAYERS.blurs[0];
/** The sides of the map grow in steps of this, so that its textures stay while casters move. */
const SIDE_STEP = 16;
const BORDER = 4;
/** A blurred shadow needs only a texel for this many pixels across. */
const PIXELS_IN_TEXEL = 3;
/**
 * A view deep into a wide scene would have coarse texels up close. It gets a larger map, with texels of that share of the
 * scale, which ends at the farther of these multiples: of the scale, and of the distance to the nearest casters.
 */
const DEEP = { texel: 0.03, scales: 32, distances: 8, mostTexels: 1536 };

/** The same map serves wherever the camera is, so these are in the world. */
export interface ContactMap {
  readonly centerX: number;
  readonly centerZ: number;
  readonly floor: number;
  /** In texels. */
  readonly columns: number;
  readonly rows: number;
  readonly texel: number;
  /** The length that heights and blurs are shares of. */
  readonly scale: number;
  /** How far under the floor the casters begin. */
  readonly sunk: number;
}

/** Rounds away what the floats of a cull differ by from one eye to the next. */
const steady = (length: number): number => quantize(length, 32);

export class ContactFit {
  readonly culler = new Culler('casters');
  /** None when there is no shadow to see. */
  map: ContactMap | undefined;
  /** How far along the floor from the eye the shadow has faded out. */
  range = Infinity;
  /** Around all casters, in the floor's space. */
  readonly all = new Extent();

  private readonly passed = new Extent();
  private readonly viewed = new Extent();
  private readonly corners = new Float64Array(CORNERS * 3);

  /** Returns whether there can be casters. If so, call `fit` once the culler has run. */
  aim(frame: Frame, { whole }: Visibility): boolean {
    const { floor, camera } = frame;
    this.map = undefined;
    if (floor === undefined || frame.floorShadow !== 'soft' || frame.view !== 'lit' || whole.isEmpty)
      return false;
    const isFromBelow = camera.slope > 0 ? camera.eye[1] <= floor : camera.viewFromWorld[9] <= 0;
    if (isFromBelow) return false;
    // The scale is known only after the cull, and is less than this.
    const spill = REACH * 2 * whole.diagonal;
    this.measureView(frame, floor - camera.eye[1], spill - whole.min[2]);
    const { viewed } = this;
    if (viewed.isEmpty) return false;
    const { floats } = kernels();
    const at = this.culler.aim(camera.eye, FLOOR_FROM_WORLD, frame);
    // Bounds on the casters' height and top, from the box in the camera's space.
    let [height, top] = [0, 0];
    for (let axis = 0; axis < 3; axis++) {
      const up = camera.viewFromWorld[axis * 4 + 1];
      height += Math.abs(up) * (whole.max[axis] - whole.min[axis]);
      top += Math.max(up * whole.min[axis], up * whole.max[axis]);
    }
    const margin = REACH * scaleOf(height, whole.diagonal, top - viewed.min[2]);
    floats.set(
      [viewed.min[0] - margin, viewed.min[1] - margin, viewed.min[2] - margin / 256],
      at + Frustum.min,
    );
    floats.set([viewed.max[0] + margin, viewed.max[1] + margin], at + Frustum.max);
    return true;
  }

  fit(frame: Frame): void {
    const {
      camera: { eye },
      floor = 0,
    } = frame;
    const { all, passed, viewed } = this;
    this.culler.measure(passed, all);
    if (passed.isEmpty) return;
    const level = floor - eye[1];
    const [wide, deep] = [all.max[0] - all.min[0], all.max[1] - all.min[1]];
    const scale = steady(
      scaleOf(all.max[2] - Math.max(all.min[2], level), Math.max(wide, deep), all.min[2] - level),
    );
    if (!(scale > 0) || passed.min[2] - level >= scale * CONTACT_LAYERS.heights[3]) return;
    const reach = REACH * scale;
    const low = [0, 1].map((axis) => Math.max(passed.min[axis], viewed.min[axis] - reach) - reach);
    const high = [0, 1].map((axis) => Math.min(passed.max[axis], viewed.max[axis] + reach) + reach);
    if (!(low[0] < high[0] && low[1] < high[1])) return;
    const texel = quantize(this.chooseTexel(frame, scale, level, low, high), 4);
    const [[left, front], [right, back]] = [low, high];
    const sideFor = (length: number): number => {
      const side = Math.ceil((length / texel + 2 * BORDER) / SIDE_STEP) * SIDE_STEP;
      // Lavapipe would compile three shaders again for a side that is a power of two.
      return Number.isInteger(Math.log2(side)) ? side + 2 : side;
    };
    // Moving by whole texels keeps the shadows of still casters from crawling.
    const snap = (place: number): number => Math.round(place / texel) * texel;
    this.map = {
      centerX: snap(eye[0] + (left + right) / 2),
      centerZ: snap(eye[2] - (front + back) / 2),
      floor,
      columns: sideFor(right - left),
      rows: sideFor(back - front),
      texel,
      scale,
      sunk: quantize(Math.max(level - passed.min[2], 0) + scale / 3, 1),
    };
  }

  /** For the rectangle between `low` and `high`, which it may cut short. */
  private chooseTexel(
    { camera, width, height }: Frame,
    scale: number,
    level: number,
    low: number[],
    high: number[],
  ): number {
    const longest = (): number => Math.max(high[0] - low[0], high[1] - low[1]);
    const side = Math.min(Math.max(Math.sqrt(width * height) / PIXELS_IN_TEXEL, 96), 1024);
    const texel = Math.max(TEXEL * scale, longest() / side);
    const distance = Math.hypot(Math.max(low[0], -high[0], 0), Math.max(low[1], -high[1], 0), level);
    const wanted = Math.max(DEEP.texel * scale, (PIXELS_IN_TEXEL * 2 * camera.slope * distance) / height);
    this.range = Infinity;
    if (camera.slope === 0 || texel < 2 * wanted) return texel;
    this.range = Math.max(DEEP.scales * scale, DEEP.distances * distance);
    for (const axis of [0, 1]) {
      low[axis] = Math.max(low[axis], -this.range);
      high[axis] = Math.min(high[axis], this.range);
    }
    return Math.max(wanted, longest() / Math.min(3 * side, DEEP.mostTexels));
  }

  /** Finds the rectangle around the floor that the camera sees up to a depth, from where the view's edges meet it. */
  private measureView(frame: Frame, level: number, deepest: number): void {
    const { viewed, corners } = this;
    const far = Math.min(frame.camera.far, frame.fogFar, deepest);
    viewed.clear();
    if (!(frame.camera.near < far)) return;
    viewCorners(frame, frame.camera.near, far, FLOOR_FROM_WORLD, corners);
    for (const [from, to] of EDGES) {
      const share = (level - corners[from * 3 + 2]) / (corners[to * 3 + 2] - corners[from * 3 + 2]);
      if (!(share >= 0 && share <= 1)) continue;
      const along = (axis: number): number =>
        corners[from * 3 + axis] + share * (corners[to * 3 + axis] - corners[from * 3 + axis]);
      viewed.addPoint(Float64Array.of(along(0), along(1), level), 0);
    }
  }
}

/**
 * Mostly the casters' own height, so that a crowd has the shadows of its members. What is low and wide gets more, and the
 * more so the larger the gap under it.
 */
function scaleOf(height: number, width: number, gap: number): number {
  return Math.max(height, Math.min(width / 2, 1.5 * height + 6 * Math.max(gap, 0)), width / 512);
}
