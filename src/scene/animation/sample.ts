// Samples clips. Nothing is remembered between calls, so a pose depends on the time alone.
import { TRS } from '../affine.js';
import { Channel, Interpolation, NONE, type Rig } from './rig.js';

/** What is playing, as numbers in an array: passing doubles between functions would allocate. */
export const Playback = {
  /** A clip's index or NONE, and the time within it. */
  clip: 0,
  time: 1,
  /** What is fading out, likewise. */
  oldClip: 2,
  oldTime: 3,
  /** The share of `clip` in the pose. At 1 the old clip is not read. */
  weight: 4,
  length: 5,
} as const;

/** The share of the second value, for `mixRotations`. */
const share = new Float64Array(1);

export function normalizeRotation(pose: Float64Array, at: number): void {
  const length = Math.sqrt(pose[at] ** 2 + pose[at + 1] ** 2 + pose[at + 2] ** 2 + pose[at + 3] ** 2);
  if (length === 0) pose[at + 3] = 1;
  else for (let i = 0; i < 4; i++) pose[at + i] /= length;
}

/** Turns the rotation in `pose` toward another, along the shorter arc and at constant speed. */
function mixRotations(
  pose: Float64Array,
  at: number,
  other: Float32Array | Float64Array,
  from: number,
): void {
  let cosine = 0;
  for (let i = 0; i < 4; i++) cosine += pose[at + i] * other[from + i];
  let second = share[0];
  let first = 1 - second;
  if (Math.abs(cosine) < 0.9999) {
    const angle = Math.acos(Math.abs(cosine));
    first = Math.sin(first * angle);
    second = Math.sin(second * angle);
  }
  if (cosine < 0) second = -second;
  for (let i = 0; i < 4; i++) pose[at + i] = pose[at + i] * first + other[from + i] * second;
  normalizeRotation(pose, at);
}

function sampleClip(rig: Rig, playback: Float64Array, isOld: boolean, pose: Float64Array): void {
  const { channels, keys } = rig;
  pose.set(rig.restPose);
  const clip = playback[isOld ? Playback.oldClip : Playback.clip] | 0;
  if (clip === NONE) return;
  // Keys are 32-bit: a time of 0.1 must land on a key at 0.1, not just before it.
  const time = Math.fround(playback[isOld ? Playback.oldTime : Playback.time]);
  let searched = NONE;
  let key = 0;
  let span = 0;
  let along = 0;
  const end = rig.clipStarts[clip + 1] * Channel.length;
  for (let at = rig.clipStarts[clip] * Channel.length; at < end; at += Channel.length) {
    const times = channels[at + Channel.times];
    // Neighbouring channels usually share their times.
    if (times !== searched) {
      searched = times;
      const last = channels[at + Channel.keyCount] - 1;
      key = 0;
      for (let high = last; key < high; ) {
        const middle = (key + high + 1) >> 1;
        if (keys[times + middle] <= time) key = middle;
        else high = middle - 1;
      }
      const isBetween = key < last && time > keys[times + key];
      span = isBetween ? keys[times + key + 1] - keys[times + key] : 0;
      along = isBetween ? (time - keys[times + key]) / span : 0;
    }

    const target = channels[at + Channel.target];
    const width = channels[at + Channel.width];
    const interpolation = channels[at + Channel.interpolation];
    const isRotation = channels[at + Channel.isRotation] === 1;
    const isCubic = interpolation === Interpolation.cubic;
    const value = channels[at + Channel.values] + (isCubic ? key * 3 + 1 : key) * width;
    for (let i = 0; i < width; i++) pose[target + i] = keys[value + i];

    if (along === 0 || interpolation === Interpolation.step) {
      if (isRotation) normalizeRotation(pose, target);
    } else if (isCubic) {
      const ease = along * along * (3 - 2 * along);
      const leaving = span * along * (1 - along) * (1 - along);
      const arriving = span * along * along * (along - 1);
      for (let i = 0; i < width; i++) {
        const outTangent = keys[value + width + i];
        const inTangent = keys[value + 2 * width + i];
        const next = keys[value + 3 * width + i];
        pose[target + i] += (next - pose[target + i]) * ease + outTangent * leaving + inTangent * arriving;
      }
      if (isRotation) normalizeRotation(pose, target);
    } else if (isRotation) {
      share[0] = along;
      mixRotations(pose, target, keys, value + width);
    } else {
      for (let i = 0; i < width; i++)
        pose[target + i] += (keys[value + width + i] - pose[target + i]) * along;
    }
  }
}

/** Fills `pose`. `spare` is as long, and is overwritten during a cross-fade. */
export function samplePose(rig: Rig, playback: Float64Array, pose: Float64Array, spare: Float64Array): void {
  sampleClip(rig, playback, false, pose);
  const oldShare = 1 - playback[Playback.weight];
  if (oldShare === 0) return;
  sampleClip(rig, playback, true, spare);
  share[0] = oldShare;
  const nodesEnd = rig.parents.length * TRS.length;
  for (let at = 0; at < rig.restPose.length; at++) {
    if (at < nodesEnd && at % TRS.length === TRS.rotation) {
      mixRotations(pose, at, spare, at);
      at += 3;
    } else {
      pose[at] += (spare[at] - pose[at]) * oldShare;
    }
  }
}
