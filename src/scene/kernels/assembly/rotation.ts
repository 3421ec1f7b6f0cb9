// Quaternions, as x, y, z and w in the lanes of a vector.
import { add, cross, mul, sumLanes } from './vector.js';

/**
 * sin(x) / x for each lane of x squared. Its Taylor series is within 4e-8 up to a right angle, which is as far apart as
 * two quaternions on the same side can be.
 * @inline
 */
function sinc(squared: v128): v128 {
  let sum = f32x4.splat(-1.0 / 39916800);
  sum = add(mul(sum, squared), f32x4.splat(1.0 / 362880));
  sum = add(mul(sum, squared), f32x4.splat(-1.0 / 5040));
  sum = add(mul(sum, squared), f32x4.splat(1.0 / 120));
  sum = add(mul(sum, squared), f32x4.splat(-1.0 / 6));
  return add(mul(sum, squared), f32x4.splat(1));
}

/**
 * Spherical interpolation, but for a factor of the angle over its sine. `shares` has 1 - t and t in its first lanes.
 * @inline
 */
export function slerp(from: v128, to: v128, shares: v128, angleSquared: v128): v128 {
  const weights = mul(shares, sinc(mul(mul(shares, shares), angleSquared)));
  return add(
    mul(from, v128.shuffle<f32>(weights, weights, 0, 0, 0, 0)),
    mul(to, v128.shuffle<f32>(weights, weights, 1, 1, 1, 1)),
  );
}

/** @inline */
export function normalizeRotation(quaternion: v128): v128 {
  const length = f32x4.sqrt(sumLanes(mul(quaternion, quaternion)));
  return f32x4.extract_lane(length, 0) === 0 ? f32x4(0, 0, 0, 1) : f32x4.div(quaternion, length);
}

/**
 * Turns a rotation toward another, along the shorter arc and at constant speed. `shares` is as for `slerp`.
 * @inline
 */
export function blendRotations(from: v128, other: v128, shares: v128): v128 {
  const cosine = f32x4.extract_lane(sumLanes(mul(from, other)), 0);
  const angle = Mathf.acos(min<f32>(abs<f32>(cosine), 1));
  return normalizeRotation(
    slerp(from, cosine < 0 ? f32x4.neg(other) : other, shares, f32x4.splat(angle * angle)),
  );
}

/** @inline */
export function invertRotation(rotation: v128): v128 {
  return mul(rotation, f32x4(-1, -1, -1, 1));
}

/**
 * `inner` turns about the axes that `outer` has left.
 * @inline
 */
export function multiplyRotations(outer: v128, inner: v128): v128 {
  const outerW = v128.shuffle<f32>(outer, outer, 3, 3, 3, 3);
  const innerW = v128.shuffle<f32>(inner, inner, 3, 3, 3, 3);
  const axis = add(add(mul(outerW, inner), mul(innerW, outer)), cross(outer, inner));
  return f32x4.replace_lane(axis, 3, f32x4.extract_lane(sumLanes(mul(invertRotation(outer), inner)), 0));
}
