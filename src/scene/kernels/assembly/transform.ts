// Products of `Transform` records. The result must not overlap the inputs.
import { LocalPose, MovingNode, Scratch, Transform } from '../layouts.js';
import { offsetAt } from './packs.js';
import { add, combine, mul, promoteAt, splatAt } from './vector.js';

/**
 * Two axes of where a transform takes the point of three doubles at `point`: x and y for `half` 0, and z for 1.
 * @inline
 */
export function movePoint(transform: usize, point: usize, half: usize): v128 {
  const x = f64x2.mul(promoteAt(transform + Transform.x + half * 8), v128.load64_splat(point));
  const y = f64x2.mul(promoteAt(transform + Transform.y + half * 8), v128.load64_splat(point + 8));
  const z = f64x2.mul(promoteAt(transform + Transform.z + half * 8), v128.load64_splat(point + 16));
  return f64x2.add(f64x2.add(f64x2.add(x, y), z), translationOf(transform, half));
}

/** @inline */
export function translationOf(transform: usize, half: usize): v128 {
  const at = transform + Transform.translation;
  return half === 0 ? v128.load(at) : v128.load64_zero(at + 16);
}

/** @inline */
export function storeTranslation(out: usize, low: v128, high: v128): void {
  v128.store(out + Transform.translation, low);
  v128.store64_lane(out + Transform.translation + 16, high, 0);
}

/** @inline */
export function multiply(out: usize, left: usize, right: usize): void {
  const x = v128.load(left + Transform.x);
  const y = v128.load(left + Transform.y);
  const z = v128.load(left + Transform.z);
  const point = right + Transform.translation;
  v128.store(out + Transform.x, combine(x, y, z, right + Transform.x));
  v128.store(out + Transform.y, combine(x, y, z, right + Transform.y));
  v128.store(out + Transform.z, combine(x, y, z, right + Transform.z));
  storeTranslation(out, movePoint(left, point, 0), movePoint(left, point, 1));
  store<i32>(
    out + Transform.mirrors,
    load<i32>(left + Transform.mirrors) ^ load<i32>(right + Transform.mirrors),
  );
}

/** @inline */
function weigh(x: v128, y: v128, z: v128, a: f32, b: f32, c: f32): v128 {
  return add(add(mul(x, f32x4.splat(a)), mul(y, f32x4.splat(b))), mul(z, f32x4.splat(c)));
}

/**
 * `parent` times a translation of doubles, a unit quaternion and a scale. Without `hasParent`, that is the identity.
 * @inline
 */
export function compose(
  out: usize,
  hasParent: bool,
  parent: usize,
  translation: usize,
  rotation: usize,
  scale: usize,
): void {
  const qx = load<f32>(rotation);
  const qy = load<f32>(rotation + 4);
  const qz = load<f32>(rotation + 8);
  const qw = load<f32>(rotation + 12);
  const x2 = qx + qx;
  const y2 = qy + qy;
  const z2 = qz + qz;
  const xx = qx * x2;
  const yy = qy * y2;
  const zz = qz * z2;
  const xy = qx * y2;
  const xz = qx * z2;
  const yz = qy * z2;
  const xw = qw * x2;
  const yw = qw * y2;
  const zw = qw * z2;
  const signs = load<i32>(scale) ^ load<i32>(scale + 4) ^ load<i32>(scale + 8);
  if (!hasParent) {
    v128.store(out + Transform.x, mul(f32x4(1 - (yy + zz), xy + zw, xz - yw, 0), splatAt(scale)));
    v128.store(out + Transform.y, mul(f32x4(xy - zw, 1 - (xx + zz), yz + xw, 0), splatAt(scale + 4)));
    v128.store(out + Transform.z, mul(f32x4(xz + yw, yz - xw, 1 - (xx + yy), 0), splatAt(scale + 8)));
    storeTranslation(out, v128.load(translation), v128.load64_zero(translation + 16));
    store<i32>(out + Transform.mirrors, signs);
    return;
  }
  const x = v128.load(parent + Transform.x);
  const y = v128.load(parent + Transform.y);
  const z = v128.load(parent + Transform.z);
  v128.store(out + Transform.x, mul(weigh(x, y, z, 1 - (yy + zz), xy + zw, xz - yw), splatAt(scale)));
  v128.store(out + Transform.y, mul(weigh(x, y, z, xy - zw, 1 - (xx + zz), yz + xw), splatAt(scale + 4)));
  v128.store(out + Transform.z, mul(weigh(x, y, z, xz + yw, yz - xw, 1 - (xx + yy)), splatAt(scale + 8)));
  storeTranslation(out, movePoint(parent, translation, 0), movePoint(parent, translation, 1));
  store<i32>(out + Transform.mirrors, load<i32>(parent + Transform.mirrors) ^ signs);
}

/**
 * Works out the transform of a `MovingNode` from the scratch's pose.
 * @inline
 */
export function composeNode(scratch: usize, node: usize): void {
  const local = scratch + offsetAt(node + MovingNode.local);
  compose(
    scratch + offsetAt(node + MovingNode.transform),
    offsetAt(node + MovingNode.parent) !== Scratch.identity,
    scratch + offsetAt(node + MovingNode.parent),
    local + LocalPose.translation,
    local + LocalPose.rotation,
    local + LocalPose.scale,
  );
}

/**
 * Stores three columns with a translation in their fourth lanes, as a `JointMatrix` and a `GpuRow` begin.
 * @inline
 */
export function storePacked(out: usize, x: v128, y: v128, z: v128, translation: v128): void {
  v128.store(out, f32x4.replace_lane(x, 3, f32x4.extract_lane(translation, 0)));
  v128.store(out + 16, f32x4.replace_lane(y, 3, f32x4.extract_lane(translation, 1)));
  v128.store(out + 32, f32x4.replace_lane(z, 3, f32x4.extract_lane(translation, 2)));
}
