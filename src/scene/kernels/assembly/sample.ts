// Samples tracks. Nothing is remembered of earlier times, so a pose depends on the time alone.
import { Interpolation, Path } from '../constants.js';
import { RotationKey, Track } from '../layouts.js';
import { offsetAt } from './packs.js';
import { normalizeRotation, slerp } from './rotation.js';
import { demote, mix, mixDoubles, mul, promoteAt, splatAt, VECTOR } from './vector.js';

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
