// Samples and blends clips. Nothing is remembered of earlier times, so a pose depends on the time alone.
import { Interpolation, Path, RigArray } from '../constants.js';
import { LocalPose, MovingNode, RigInfo, RotationKey, Track } from '../layouts.js';
import { arrayOf, endOf, offsetAt } from './packs.js';
import { add, demote, mix, mul, promoteAt, splatAt, sumLanes, VECTOR } from './vector.js';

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
function slerp(from: v128, to: v128, shares: v128, angleSquared: v128): v128 {
  const weights = mul(shares, sinc(mul(mul(shares, shares), angleSquared)));
  return add(
    mul(from, v128.shuffle<f32>(weights, weights, 0, 0, 0, 0)),
    mul(to, v128.shuffle<f32>(weights, weights, 1, 1, 1, 1)),
  );
}

function normalizeRotation(quaternion: v128): v128 {
  const length = f32x4.sqrt(sumLanes(mul(quaternion, quaternion)));
  return f32x4.extract_lane(length, 0) === 0 ? f32x4(0, 0, 0, 1) : f32x4.div(quaternion, length);
}

/**
 * The last key at or before the time, or the first.
 * @inline
 */
function findKey(times: usize, count: u32, time: f32): u32 {
  let key: u32 = 0;
  for (let left = count; left > 1; ) {
    const half = left >> 1;
    key += select<u32>(half, 0, load<f32>(times + (key + half) * 4) <= time);
    left -= half;
  }
  return key;
}

/**
 * Two numbers of a Hermite segment, in doubles. A key has an in-tangent, a value and an out-tangent, each `width` bytes.
 * @inline
 */
function hermite(value: usize, width: usize, along: f64, seconds: f64): v128 {
  const first = promoteAt(value);
  if (along === 0) return first;
  const ease = f64x2.splat(along * along * (3 - 2 * along));
  const leaving = f64x2.splat(seconds * along * (1 - along) * (1 - along));
  const arriving = f64x2.splat(seconds * along * along * (along - 1));
  const rise = f64x2.mul(f64x2.sub(promoteAt(value + 3 * width), first), ease);
  const tangents = f64x2.add(
    f64x2.mul(promoteAt(value + width), leaving),
    f64x2.mul(promoteAt(value + 2 * width), arriving),
  );
  return f64x2.add(first, f64x2.add(rise, tangents));
}

function sampleCubic(track: usize, values: usize, key: u32, along: f64, seconds: f64, target: usize): void {
  const path = load<i32>(track + Track.path);
  const width = offsetAt(track + Track.width) * 4;
  const value = values + (key * 3 + 1) * width;
  if (path === Path.weights) {
    for (let at: usize = 0; at < width; at += 4)
      store<f32>(target + at, <f32>f64x2.extract_lane(hermite(value + at, width, along, seconds), 0));
    return;
  }
  const low = hermite(value, width, along, seconds);
  const high = hermite(value + 8, width, along, seconds);
  if (path === Path.translation) {
    v128.store(target, low);
    v128.store64_lane(target + VECTOR, high, 0);
  } else
    v128.store(target, path === Path.rotation ? normalizeRotation(demote(low, high)) : demote(low, high));
}

/** @inline */
function mixDoubles(a: v128, b: v128, share: v128): v128 {
  return f64x2.add(a, f64x2.mul(f64x2.sub(b, a), share));
}

/** Writes the tracks between two addresses into the pose whose targets are offsets from `base`. */
export function sampleTracks(first: usize, end: usize, keys: usize, time: f32, base: usize): void {
  let searched: usize = 0;
  let key: u32 = 0;
  let seconds: f64 = 0;
  let along: f64 = 0;
  let shares = f32x4.splat(0);
  for (let track = first; track < end; track += Track.length) {
    const times = keys + offsetAt(track + Track.times);
    // Tracks that share their times lie side by side.
    if (times !== searched) {
      searched = times;
      const count = load<u32>(track + Track.keyCount);
      key = findKey(times, count, time);
      const before = <f64>load<f32>(times + key * 4);
      along = 0;
      if (key + 1 < count && time > before) {
        seconds = load<f32>(times + key * 4 + 4) - before;
        along = (time - before) / seconds;
        shares = f32x4.replace_lane(f32x4.splat(<f32>along), 0, <f32>(1 - along));
      }
    }
    const path = load<i32>(track + Track.path);
    const interpolation = load<i32>(track + Track.interpolation);
    const values = keys + offsetAt(track + Track.values);
    const target = base + offsetAt(track + Track.target);
    const holds = along === 0 || interpolation === Interpolation.step;
    if (interpolation === Interpolation.cubic) {
      sampleCubic(track, values, key, along, seconds, target);
    } else if (path === Path.rotation) {
      const at = values + key * RotationKey.length;
      let rotation = v128.load(at);
      if (!holds) {
        const next = v128.load(at + RotationKey.length);
        rotation = slerp(rotation, next, shares, splatAt(at + RotationKey.angleSquared));
        rotation = mul(rotation, splatAt(at + RotationKey.stretch));
      }
      v128.store(target, rotation);
    } else if (path === Path.translation) {
      const at = values + key * 12;
      const next = holds ? at : at + 12;
      const share = f64x2.splat(along);
      v128.store(target, mixDoubles(promoteAt(at), promoteAt(next), share));
      v128.store64_lane(target + VECTOR, mixDoubles(promoteAt(at + 8), promoteAt(next + 8), share), 0);
    } else if (path === Path.scale) {
      const at = values + key * 12;
      v128.store(
        target,
        holds ? v128.load(at) : mix(v128.load(at), v128.load(at + 12), f32x4.splat(<f32>along)),
      );
    } else {
      const width = offsetAt(track + Track.width) * 4;
      const at = values + key * width;
      const next = holds ? at : at + width;
      for (let i: usize = 0; i < width; i += 4)
        store<f32>(target + i, load<f32>(at + i) + (load<f32>(next + i) - load<f32>(at + i)) * <f32>along);
    }
  }
}

/** Turns a rotation toward another, along the shorter arc and at constant speed. */
function blendRotations(from: v128, other: v128, shares: v128): v128 {
  const cosine = f32x4.extract_lane(sumLanes(mul(from, other)), 0);
  const angle = Mathf.acos(min<f32>(abs<f32>(cosine), 1));
  return normalizeRotation(
    slerp(from, cosine < 0 ? f32x4.neg(other) : other, shares, f32x4.splat(angle * angle)),
  );
}

/** Mixes a share of the pose that is fading out into the scratch's pose. */
export function blendPoses(rig: usize, scratch: usize, share: f64): void {
  const info = arrayOf(rig, RigArray.info);
  const toOld = offsetAt(info + RigInfo.toOldPose);
  const doubles = f64x2.splat(share);
  const floats = f32x4.splat(<f32>share);
  const shares = f32x4.replace_lane(floats, 0, <f32>(1 - share));
  const end = endOf(rig, RigArray.movingNodes);
  for (let node = arrayOf(rig, RigArray.movingNodes); node < end; node += MovingNode.length) {
    const local = scratch + offsetAt(node + MovingNode.local);
    for (let at = local + LocalPose.translation; at < local + LocalPose.rotation; at += VECTOR)
      v128.store(at, mixDoubles(v128.load(at), v128.load(at + toOld), doubles));
    const rotation = local + LocalPose.rotation;
    v128.store(rotation, blendRotations(v128.load(rotation), v128.load(rotation + toOld), shares));
    const scale = local + LocalPose.scale;
    v128.store(scale, mix(v128.load(scale), v128.load(scale + toOld), floats));
  }
  const weights = scratch + offsetAt(info + RigInfo.weights);
  for (let at = weights; at < weights + offsetAt(info + RigInfo.weightBytes); at += VECTOR)
    v128.store(at, mix(v128.load(at), v128.load(at + toOld), floats));
}
