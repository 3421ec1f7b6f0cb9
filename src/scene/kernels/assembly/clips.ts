// Writes clips into poses. A pose is named by a *base*, to which the scratch's offsets are added.
import { NONE, RigArray } from '../constants.js';
import { Clip, LocalPose, MovingNode, RigInfo } from '../layouts.js';
import { arrayOf, endOf, offsetAt } from './packs.js';
import { sampleTracks } from './sample.js';
import { copyVectors } from './vector.js';

/** Copies all that clips can change. */
export function copyPose(rig: usize, to: usize, from: usize): void {
  const info = arrayOf(rig, RigArray.info);
  const end = endOf(rig, RigArray.movingNodes);
  for (let node = arrayOf(rig, RigArray.movingNodes); node < end; node += MovingNode.length) {
    const local = offsetAt(node + MovingNode.local);
    copyVectors(to + local, from + local, LocalPose.length);
  }
  const weights = offsetAt(info + RigInfo.weights);
  copyVectors(to + weights, from + weights, offsetAt(info + RigInfo.weightBytes));
}

/** Puts all that clips can change back at rest, and then writes the tracks that one clip holds still. */
export function holdClip(rig: usize, base: usize, clip: i32): void {
  copyPose(rig, base, arrayOf(rig, RigArray.image));
  if (clip !== NONE) sampleClip(rig, base, clip, 0, true);
}

/** @inline */
export function sampleClip(rig: usize, base: usize, clip: i32, time: f32, isConstant: bool): void {
  const record = arrayOf(rig, RigArray.clips) + clip * Clip.length;
  const tracks = arrayOf(rig, RigArray.tracks);
  const first = tracks + offsetAt(record + (isConstant ? Clip.constants : Clip.tracks));
  const end = tracks + offsetAt(record + (isConstant ? Clip.tracks : Clip.end));
  sampleTracks(first, end, arrayOf(rig, RigArray.keys), time, base);
}

/**
 * To the microsecond, so that sums of frame times give the same pose as the time they add up to.
 * @inline
 */
export function roundTime(time: f64): f64 {
  return floor<f64>(time * 1e6 + 0.5) / 1e6;
}

/**
 * Keys are 32-bit, and so is the result: a time of 0.1 must land on a key at 0.1, not just before it.
 * @inline
 */
export function timeInClip(rig: usize, clip: i32, unrounded: f64, loops: bool): f32 {
  if (clip === NONE) return 0;
  const duration = load<f64>(arrayOf(rig, RigArray.clips) + clip * Clip.length + Clip.duration);
  const time = roundTime(unrounded);
  return <f32>(loops && duration > 0 ? time - floor<f64>(time / duration) * duration : time);
}
