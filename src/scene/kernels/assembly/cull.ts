// Culls rows, four at a time. Each gets a byte: its `RowFlag`s if it passed, and otherwise 0. Centres become floats only
// after the eye is subtracted. Every comparison is written so that a box which is not a number fails it.
import { LAYER_SHIFT, RowFlag } from '../constants.js';
import { CullResult, Frustum, RowBounds } from '../layouts.js';
import { add, combine, demote, mul, splatAt, sub, VECTOR } from './vector.js';

/** @inline */
function fromEye(centers: usize, eye: usize): v128 {
  const origin = v128.load64_splat(eye);
  return demote(f64x2.sub(v128.load(centers), origin), f64x2.sub(v128.load(centers + VECTOR), origin));
}

/**
 * NaN in the lanes that are not wanted, which `pmin` and `pmax` pass over in their second argument.
 * @inline
 */
function unless(isUnwanted: v128, value: v128): v128 {
  return v128.or(value, isUnwanted);
}

function storeLeast(out: usize, v: v128): void {
  const pairs = f32x4.pmin(v, v128.shuffle<f32>(v, v, 1, 0, 3, 2));
  v128.store32_lane(out, f32x4.pmin(pairs, v128.shuffle<f32>(pairs, pairs, 2, 3, 0, 1)), 0);
}

function storeGreatest(out: usize, v: v128): void {
  const pairs = f32x4.pmax(v, v128.shuffle<f32>(v, v, 1, 0, 3, 2));
  v128.store32_lane(out, f32x4.pmax(pairs, v128.shuffle<f32>(pairs, pairs, 2, 3, 0, 1)), 0);
}

/**
 * It is inlined with `isView` and `isPyramid` as constants.
 * @inline
 */
function cull(
  isView: bool,
  isPyramid: bool,
  frustum: usize,
  bounds: usize,
  begin: u32,
  end: u32,
  passed: usize,
  result: usize,
): void {
  const zero = i32x4.splat(0);
  const wanted = i32x4.splat(isView ? RowFlag.live : RowFlag.castsShadows);
  const layers = i32x4.splat(load<i32>(frustum + Frustum.layers) << LAYER_SHIFT);
  const margin = splatAt(frustum + Frustum.margin);
  let wholeMinX = f32x4.splat(Infinity);
  let wholeMinY = wholeMinX;
  let wholeMinZ = wholeMinX;
  let seenMinX = wholeMinX;
  let seenMinY = wholeMinX;
  let seenMinZ = wholeMinX;
  let wholeMaxX = f32x4.splat(-Infinity);
  let wholeMaxY = wholeMaxX;
  let wholeMaxZ = wholeMaxX;
  let seenMaxX = wholeMaxX;
  let seenMaxY = wholeMaxX;
  let seenMaxZ = wholeMaxX;
  for (let index = begin; index < end; index++) {
    const group = bounds + index * RowBounds.length;
    const flags = v128.load(group + RowBounds.flags);
    const isUnused = v128.or(
      i32x4.eq(v128.and(flags, wanted), zero),
      i32x4.eq(v128.and(flags, layers), zero),
    );
    const worldX = unless(isUnused, fromEye(group + RowBounds.centerX, frustum + Frustum.eye));
    const worldY = fromEye(group + RowBounds.centerY, frustum + Frustum.eye + 8);
    const worldZ = fromEye(group + RowBounds.centerZ, frustum + Frustum.eye + 16);
    const x = combine(worldX, worldY, worldZ, frustum + Frustum.rotation);
    const y = combine(worldX, worldY, worldZ, frustum + Frustum.rotation + 12);
    const z = combine(worldX, worldY, worldZ, frustum + Frustum.rotation + 24);
    const extentX = add(v128.load(group + RowBounds.extentX), margin);
    const extentY = add(v128.load(group + RowBounds.extentY), margin);
    const extentZ = add(v128.load(group + RowBounds.extentZ), margin);
    const halfX = combine(extentX, extentY, extentZ, frustum + Frustum.absolute);
    const halfY = combine(extentX, extentY, extentZ, frustum + Frustum.absolute + 12);
    const halfZ = combine(extentX, extentY, extentZ, frustum + Frustum.absolute + 24);
    const minX = sub(x, halfX);
    const minY = sub(y, halfY);
    const minZ = sub(z, halfZ);
    const maxX = add(x, halfX);
    const maxY = add(y, halfY);
    const maxZ = add(z, halfZ);

    wholeMinX = f32x4.pmin(wholeMinX, minX);
    wholeMinY = f32x4.pmin(wholeMinY, minY);
    wholeMinZ = f32x4.pmin(wholeMinZ, minZ);
    wholeMaxX = f32x4.pmax(wholeMaxX, maxX);
    wholeMaxY = f32x4.pmax(wholeMaxY, maxY);
    wholeMaxZ = f32x4.pmax(wholeMaxZ, maxZ);

    let passes: v128;
    if (isPyramid) {
      const deepest = f32x4.neg(minZ);
      const reach = add(
        splatAt(frustum + Frustum.halfHeight),
        mul(splatAt(frustum + Frustum.slope), deepest),
      );
      passes = v128.and(
        v128.and(
          f32x4.gt(deepest, splatAt(frustum + Frustum.near)),
          f32x4.lt(f32x4.neg(maxZ), splatAt(frustum + Frustum.far)),
        ),
        v128.and(
          f32x4.le(sub(f32x4.abs(x), halfX), mul(reach, splatAt(frustum + Frustum.aspect))),
          f32x4.le(sub(f32x4.abs(y), halfY), reach),
        ),
      );
    } else {
      const low = frustum + Frustum.min;
      const high = frustum + Frustum.max;
      passes = v128.and(
        v128.and(
          v128.and(f32x4.ge(maxX, splatAt(low)), f32x4.le(minX, splatAt(high))),
          v128.and(f32x4.ge(maxY, splatAt(low + 4)), f32x4.le(minY, splatAt(high + 4))),
        ),
        f32x4.ge(maxZ, splatAt(low + 8)),
      );
    }
    const fails = v128.not(passes);
    seenMinZ = f32x4.pmin(seenMinZ, unless(fails, minZ));
    seenMaxZ = f32x4.pmax(seenMaxZ, unless(fails, maxZ));
    // Of what a camera sees, only the depth is needed.
    if (isView) {
      passes = v128.or(passes, v128.and(splatAt(frustum + Frustum.keepsAll), f32x4.eq(minZ, minZ)));
    } else {
      seenMinX = f32x4.pmin(seenMinX, unless(fails, minX));
      seenMinY = f32x4.pmin(seenMinY, unless(fails, minY));
      seenMaxX = f32x4.pmax(seenMaxX, unless(fails, maxX));
      seenMaxY = f32x4.pmax(seenMaxY, unless(fails, maxY));
    }
    const halves = i16x8.narrow_i32x4_s(v128.and(v128.and(flags, i32x4.splat(0xff)), passes), zero);
    v128.store32_lane(passed + index * 4, i8x16.narrow_i16x8_s(halves, zero), 0);
  }
  storeLeast(result + CullResult.wholeMin, wholeMinX);
  storeLeast(result + CullResult.wholeMin + 4, wholeMinY);
  storeLeast(result + CullResult.wholeMin + 8, wholeMinZ);
  storeGreatest(result + CullResult.wholeMax, wholeMaxX);
  storeGreatest(result + CullResult.wholeMax + 4, wholeMaxY);
  storeGreatest(result + CullResult.wholeMax + 8, wholeMaxZ);
  storeLeast(result + CullResult.seenMin, seenMinX);
  storeLeast(result + CullResult.seenMin + 4, seenMinY);
  storeLeast(result + CullResult.seenMin + 8, seenMinZ);
  storeGreatest(result + CullResult.seenMax, seenMaxX);
  storeGreatest(result + CullResult.seenMax + 4, seenMaxY);
  storeGreatest(result + CullResult.seenMax + 8, seenMaxZ);
}

/** Finds the rows that a camera sees, in the groups of four from `begin` up to `end`. */
export function cullView(
  frustum: usize,
  bounds: usize,
  begin: u32,
  end: u32,
  passed: usize,
  result: usize,
): void {
  cull(true, true, frustum, bounds, begin, end, passed, result);
}

/** Finds the rows that cast a shadow along -Z: into the frustum's box, or if it has a slope, within its pyramid. */
export function cullCasters(
  frustum: usize,
  bounds: usize,
  begin: u32,
  end: u32,
  passed: usize,
  result: usize,
): void {
  if (load<f32>(frustum + Frustum.slope) > 0) cull(false, true, frustum, bounds, begin, end, passed, result);
  else cull(false, false, frustum, bounds, begin, end, passed, result);
}
