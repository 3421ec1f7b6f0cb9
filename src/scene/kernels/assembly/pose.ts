// Poses one instance in a scratch: its clips, then its settings, then its hierarchy, then its joints.
import { Loops, NONE, RigArray, UNKNOWN_CLIP } from '../constants.js';
import {
  Extras,
  InstancePlace,
  InstancePlay,
  Joint,
  JointMatrix,
  MovingNode,
  RigInfo,
  Scratch,
  Skin,
  Transform,
} from '../layouts.js';
import { blendPoses } from './blend.js';
import { holdClip, roundTime, sampleClip, timeInClip } from './clips.js';
import { applyLayers } from './layers.js';
import { arrayOf, endOf, offsetAt } from './packs.js';
import { applySettings } from './settings.js';
import { compose, composeNode, movePoint, storePacked, storeTranslation } from './transform.js';
import { combine, copyVectors, demote, mul } from './vector.js';

/** Readies a scratch for posing a rig, any number of times. */
export function loadRig(rig: usize, scratch: usize): void {
  const image = arrayOf(rig, RigArray.image);
  copyVectors(scratch, image, endOf(rig, RigArray.image) - image);
}

/** @inline */
function samplePose(rig: usize, scratch: usize, clip: i32, time: f32): void {
  // Neighbours in a crowd mostly play the same clip.
  if (load<i32>(scratch + Scratch.heldClip) !== clip) {
    holdClip(rig, scratch, clip);
    store<i32>(scratch + Scratch.heldClip, clip);
  }
  if (clip !== NONE) sampleClip(rig, scratch, clip, time, false);
}

function fadeOldClip(rig: usize, scratch: usize, play: usize, time: f64): void {
  const faded =
    roundTime(time - load<f64>(play + InstancePlay.fadeStart)) / load<f64>(play + InstancePlay.fadeLength);
  if (faded >= 1) return;
  const clip = load<i32>(play + InstancePlay.oldClip);
  const base = scratch + offsetAt(arrayOf(rig, RigArray.info) + RigInfo.toSparePose);
  const oldTime = load<f64>(play + InstancePlay.oldOrigin) + load<f64>(play + InstancePlay.oldSpeed) * time;
  const loops = (load<i32>(play + InstancePlay.flags) & Loops.oldClip) !== 0;
  holdClip(rig, base, clip);
  if (clip !== NONE) sampleClip(rig, base, clip, timeInClip(rig, clip, oldTime, loops), false);
  blendPoses(rig, scratch, base, 1 - max<f64>(faded, 0), 0);
  store<i32>(scratch + Scratch.heldClip, UNKNOWN_CLIP);
}

/** @inline */
function sampleRecord(rig: usize, scratch: usize, play: usize, time: f64): void {
  const clip = load<i32>(play + InstancePlay.clip);
  const clipTime = load<f64>(play + InstancePlay.origin) + load<f64>(play + InstancePlay.speed) * time;
  const loops = (load<i32>(play + InstancePlay.flags) & Loops.clip) !== 0;
  samplePose(rig, scratch, clip, timeInClip(rig, clip, clipTime, loops));
  if (load<f64>(play + InstancePlay.fadeLength) > 0) fadeOldClip(rig, scratch, play, time);
}

/**
 * Vertices are skinned relative to the first joint, so that 32 bits are enough wherever it walks. glTF winds a mesh by
 * its own node even when it is skinned, so the anchor mirrors where that node does.
 */
function poseSkin(skin: usize, joints: usize, scratch: usize, deformation: usize): void {
  const first = joints + offsetAt(skin + Skin.joints);
  const end = joints + offsetAt(skin + Skin.end);
  const anchor = scratch + offsetAt(skin + Skin.anchor);
  const firstNode = scratch + offsetAt(first + Joint.node);
  const anchorLow = movePoint(firstNode, first + Joint.inverseBind + Transform.translation, 0);
  const anchorHigh = movePoint(firstNode, first + Joint.inverseBind + Transform.translation, 1);
  const mirrors = load<i32>(scratch + offsetAt(skin + Skin.node) + Transform.mirrors);
  const side: f32 = mirrors < 0 ? -1 : 1;
  store<f32>(anchor + Transform.x, side);
  store<i32>(anchor + Transform.mirrors, mirrors);
  storeTranslation(anchor, anchorLow, anchorHigh);
  const flip = f32x4(side, 1, 1, 1);
  let out = deformation + offsetAt(skin + Skin.matrices);
  for (let joint = first; joint < end; joint += Joint.length, out += JointMatrix.length) {
    const node = scratch + offsetAt(joint + Joint.node);
    const bind = joint + Joint.inverseBind;
    const x = mul(v128.load(node + Transform.x), flip);
    const y = mul(v128.load(node + Transform.y), flip);
    const z = mul(v128.load(node + Transform.z), flip);
    const low = f64x2.sub(movePoint(node, bind + Transform.translation, 0), anchorLow);
    const high = f64x2.sub(movePoint(node, bind + Transform.translation, 1), anchorHigh);
    storePacked(
      out,
      combine(x, y, z, bind + Transform.x),
      combine(x, y, z, bind + Transform.y),
      combine(x, y, z, bind + Transform.z),
      mul(demote(low, high), flip),
    );
  }
}

/** From the scratch's pose to its transforms and deformation. Nodes that no clip moves keep those of the rig. */
function poseHierarchy(rig: usize, scratch: usize): void {
  const nodesEnd = endOf(rig, RigArray.movingNodes);
  for (let node = arrayOf(rig, RigArray.movingNodes); node < nodesEnd; node += MovingNode.length)
    composeNode(scratch, node);
  const info = arrayOf(rig, RigArray.info);
  if (offsetAt(info + RigInfo.deformationBytes) === 0) return;
  const deformation = scratch + offsetAt(info + RigInfo.deformation);
  const skinsEnd = endOf(rig, RigArray.skins);
  for (let skin = arrayOf(rig, RigArray.skins); skin < skinsEnd; skin += Skin.length)
    poseSkin(skin, arrayOf(rig, RigArray.joints), scratch, deformation);
  copyVectors(
    deformation + offsetAt(info + RigInfo.deformedWeights),
    scratch + offsetAt(info + RigInfo.weights),
    offsetAt(info + RigInfo.weightBytes),
  );
}

/** Poses the model at its own origin, at exactly this time of a clip. */
export function poseAt(rig: usize, scratch: usize, clip: i32, time: f32): void {
  if (load<i32>(scratch + Scratch.isAltered) !== 0) loadRig(rig, scratch);
  copyVectors(scratch + Scratch.root, scratch + Scratch.identity, Transform.length);
  samplePose(rig, scratch, clip, time);
  poseHierarchy(rig, scratch);
}

/** Poses an instance from its two records, at the scene's time. Its extras, and its parent's transform, may be 0. */
export function poseInstance(
  rig: usize,
  scratch: usize,
  place: usize,
  play: usize,
  extras: usize,
  parent: usize,
  time: f64,
): void {
  if (load<i32>(scratch + Scratch.isAltered) !== 0) loadRig(rig, scratch);
  compose(
    scratch + Scratch.root,
    parent !== 0,
    parent,
    place + InstancePlace.position,
    place + InstancePlace.rotation,
    place + InstancePlace.scale,
  );
  sampleRecord(rig, scratch, play, time);
  if (extras !== 0 && offsetAt(extras + Extras.layers) < offsetAt(extras + Extras.sockets)) {
    applyLayers(rig, scratch, extras, time);
    applySettings(rig, scratch, extras);
    store<i32>(scratch + Scratch.heldClip, UNKNOWN_CLIP);
  }
  poseHierarchy(rig, scratch);
}

/** Writes only the weights that neighbouring instances get from their clips. `extras` has the layers of all, or is 0. */
export function sampleWeights(
  rig: usize,
  scratch: usize,
  plays: usize,
  count: u32,
  extras: usize,
  time: f64,
  out: usize,
): void {
  const info = arrayOf(rig, RigArray.info);
  const bytes = offsetAt(info + RigInfo.weightBytes);
  store<i32>(scratch + Scratch.heldClip, UNKNOWN_CLIP);
  for (let index: u32 = 0; index < count; index++) {
    sampleRecord(rig, scratch, plays + index * InstancePlay.length, time);
    if (extras !== 0) {
      applyLayers(rig, scratch, extras, time);
      store<i32>(scratch + Scratch.heldClip, UNKNOWN_CLIP);
    }
    copyVectors(out + index * bytes, scratch + offsetAt(info + RigInfo.weights), bytes);
  }
}
