// Small operations on vectors of four floats.

export const VECTOR: usize = 16;

/** @inline */
export function splatAt(at: usize): v128 {
  return v128.load32_splat(at);
}

/** @inline */
export function add(a: v128, b: v128): v128 {
  return f32x4.add(a, b);
}

/** @inline */
export function sub(a: v128, b: v128): v128 {
  return f32x4.sub(a, b);
}

/** @inline */
export function mul(a: v128, b: v128): v128 {
  return f32x4.mul(a, b);
}

/** @inline */
export function mix(a: v128, b: v128, share: v128): v128 {
  return add(a, mul(sub(b, a), share));
}

/** @inline */
export function mixDoubles(a: v128, b: v128, share: v128): v128 {
  return f64x2.add(a, f64x2.mul(f64x2.sub(b, a), share));
}

/**
 * The columns `x`, `y` and `z` times the three floats at an address.
 * @inline
 */
export function combine(x: v128, y: v128, z: v128, at: usize): v128 {
  return add(add(mul(x, splatAt(at)), mul(y, splatAt(at + 4))), mul(z, splatAt(at + 8)));
}

/**
 * The same, times the first three lanes of a vector.
 * @inline
 */
export function combineLanes(x: v128, y: v128, z: v128, v: v128): v128 {
  const alongX = mul(x, v128.shuffle<f32>(v, v, 0, 0, 0, 0));
  const alongY = mul(y, v128.shuffle<f32>(v, v, 1, 1, 1, 1));
  return add(add(alongX, alongY), mul(z, v128.shuffle<f32>(v, v, 2, 2, 2, 2)));
}

/**
 * The fourth lanes of three columns.
 * @inline
 */
export function fourthLanes(x: v128, y: v128, z: v128): v128 {
  return v128.shuffle<f32>(v128.shuffle<f32>(x, y, 2, 6, 3, 7), z, 2, 3, 7, 7);
}

/**
 * The sum of all four lanes, in every lane.
 * @inline
 */
export function sumLanes(v: v128): v128 {
  const pairs = add(v, v128.shuffle<f32>(v, v, 1, 0, 3, 2));
  return add(pairs, v128.shuffle<f32>(pairs, pairs, 2, 3, 0, 1));
}

/** @inline */
export function cross(a: v128, b: v128): v128 {
  const turned = sub(
    mul(a, v128.shuffle<f32>(b, b, 1, 2, 0, 3)),
    mul(v128.shuffle<f32>(a, a, 1, 2, 0, 3), b),
  );
  return v128.shuffle<f32>(turned, turned, 1, 2, 0, 3);
}

/**
 * The two floats at an address, as doubles.
 * @inline
 */
export function promoteAt(at: usize): v128 {
  return f64x2.promote_low_f32x4(v128.load64_zero(at));
}

/**
 * Two pairs of doubles, as four floats.
 * @inline
 */
export function demote(low: v128, high: v128): v128 {
  return v128.shuffle<f64>(f32x4.demote_f64x2_zero(low), f32x4.demote_f64x2_zero(high), 0, 2);
}

/** @inline */
export function promoteHigh(v: v128): v128 {
  return f64x2.promote_low_f32x4(v128.shuffle<f32>(v, v, 2, 3, 2, 3));
}

/**
 * Copies whole vectors.
 * @inline
 */
export function copyVectors(to: usize, from: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += VECTOR) v128.store(to + at, v128.load(from + at));
}
