// Applies an instance's clip layers to the scratch's pose, from the lowest up.
import { NONE, OWN_START, RigArray } from '../constants.js';
import { Extras, Fade, Layer, LayerClip, RigInfo } from '../layouts.js';
import { addPoses, blendPoses } from './blend.js';
import { copyPose, roundTime, sampleClip, timeInClip } from './clips.js';
import { arrayOf, offsetAt } from './packs.js';

function weightAt(fade: usize, time: f64): f64 {
  const seconds = load<f64>(fade + Fade.seconds);
  const elapsed = roundTime(time - load<f64>(fade + Fade.start));
  if (seconds === 0 || elapsed >= seconds) return load<f64>(fade + Fade.to);
  const from = load<f64>(fade + Fade.from);
  return from + (load<f64>(fade + Fade.to) - from) * max<f64>(elapsed / seconds, 0);
}

/** Writes a clip over a copy of the pose `below`, which so shows wherever the clip has no track. */
function sampleOver(rig: usize, out: usize, below: usize, clip: i32, time: f32): void {
  copyPose(rig, out, below);
  if (clip === NONE) return;
  sampleClip(rig, out, clip, 0, true);
  sampleClip(rig, out, clip, time, false);
}

function sampleLayerClip(rig: usize, out: usize, below: usize, playing: usize, time: f64): void {
  const clip = load<i32>(playing + LayerClip.clip);
  const clipTime = load<f64>(playing + LayerClip.origin) + load<f64>(playing + LayerClip.speed) * time;
  const loops = load<i32>(playing + LayerClip.loops) !== 0;
  sampleOver(rig, out, below, clip, timeInClip(rig, clip, clipTime, loops));
}

function sampleReference(rig: usize, out: usize, layer: usize, playing: usize): void {
  const given = load<i32>(layer + Layer.referenceClip);
  const clip = given === OWN_START ? load<i32>(playing + LayerClip.clip) : given;
  sampleOver(rig, out, arrayOf(rig, RigArray.image), clip, load<f32>(layer + Layer.referenceTime));
}

function applyLayer(rig: usize, scratch: usize, layer: usize, time: f64): void {
  const share = weightAt(layer + Layer.weight, time);
  const first = layer + Layer.length;
  const end = layer + offsetAt(layer + Layer.clipsEnd);
  let total: f64 = 0;
  for (let playing = first; playing < end; playing += LayerClip.length)
    total += weightAt(playing + LayerClip.weight, time);
  if (share <= 0 || total <= 0) return;

  const info = arrayOf(rig, RigArray.info);
  const spare = scratch + offsetAt(info + RigInfo.toSparePose);
  const sampled = spare + offsetAt(info + RigInfo.poseBytes);
  const mask = offsetAt(layer + Layer.mask) === 0 ? 0 : layer + offsetAt(layer + Layer.mask);
  const isAdditive = load<i32>(layer + Layer.isAdditive) !== 0;
  let mixed: f64 = 0;
  for (let playing = first; playing < end; playing += LayerClip.length) {
    const weight = weightAt(playing + LayerClip.weight, time);
    if (weight <= 0) continue;
    if (isAdditive) {
      sampleReference(rig, spare, layer, playing);
      sampleLayerClip(rig, sampled, spare, playing, time);
      addPoses(rig, scratch, spare, sampled, (share * weight) / max<f64>(total, 1), mask);
    } else if (mixed === 0) {
      sampleLayerClip(rig, spare, scratch, playing, time);
    } else {
      sampleLayerClip(rig, sampled, scratch, playing, time);
      blendPoses(rig, spare, sampled, weight / (mixed + weight), 0);
    }
    mixed += weight;
  }
  if (!isAdditive) blendPoses(rig, scratch, spare, share * min<f64>(total, 1), mask);
}

export function applyLayers(rig: usize, scratch: usize, extras: usize, time: f64): void {
  const end = extras + offsetAt(extras + Extras.nodes);
  for (
    let layer = extras + offsetAt(extras + Extras.layers);
    layer < end;
    layer += offsetAt(layer + Layer.next)
  )
    applyLayer(rig, scratch, layer, time);
}
