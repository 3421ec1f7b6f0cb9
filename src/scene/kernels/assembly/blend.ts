// Combines poses, which are named by their bases. A `mask` is the set of the nodes to change, or 0 for all.
import { RigArray } from '../constants.js';
import { LocalPose, MovingNode, RigInfo, Scratch } from '../layouts.js';
import { arrayOf, endOf, hasNode, offsetAt } from './packs.js';
import { blendRotations, invertRotation, multiplyRotations } from './rotation.js';
import { copyVectors, mix, mixDoubles, mul, VECTOR } from './vector.js';

/** @inline */
function skipsNode(mask: usize, local: usize): bool {
  return mask !== 0 && !hasNode(mask, (local - Scratch.length) / LocalPose.length);
}

/** Adds a share of the difference between two poses' morph weights. */
function addWeights(rig: usize, into: usize, from: usize, to: usize, share: f32, mask: usize): void {
  let at = offsetAt(arrayOf(rig, RigArray.info) + RigInfo.weights);
  const end = endOf(rig, RigArray.weightNodes);
  for (let node = arrayOf(rig, RigArray.weightNodes); node < end; node += 4, at += 4) {
    if (mask !== 0 && !hasNode(mask, load<u32>(node))) continue;
    const sum = load<f32>(into + at) + (load<f32>(to + at) - load<f32>(from + at)) * share;
    // The sum would round away a value that replaces a far larger one.
    store<f32>(into + at, into === from && share >= 1 ? load<f32>(to + at) : sum);
  }
}

/** Mixes a share of another pose into one. */
export function blendPoses(rig: usize, into: usize, other: usize, share: f64, mask: usize): void {
  const doubles = f64x2.splat(share);
  const floats = f32x4.splat(<f32>share);
  const shares = f32x4.replace_lane(floats, 0, <f32>(1 - share));
  const end = endOf(rig, RigArray.movingNodes);
  for (let node = arrayOf(rig, RigArray.movingNodes); node < end; node += MovingNode.length) {
    const local = offsetAt(node + MovingNode.local);
    if (skipsNode(mask, local)) continue;
    if (share >= 1) {
      copyVectors(into + local, other + local, LocalPose.length);
      continue;
    }
    for (let at = local + LocalPose.translation; at < local + LocalPose.rotation; at += VECTOR)
      v128.store(into + at, mixDoubles(v128.load(into + at), v128.load(other + at), doubles));
    const rotation = local + LocalPose.rotation;
    v128.store(
      into + rotation,
      blendRotations(v128.load(into + rotation), v128.load(other + rotation), shares),
    );
    const scale = local + LocalPose.scale;
    v128.store(into + scale, mix(v128.load(into + scale), v128.load(other + scale), floats));
  }
  addWeights(rig, into, into, other, <f32>share, mask);
}

/** Adds to a pose a share of what leads from a reference pose to another. */
export function addPoses(
  rig: usize,
  into: usize,
  reference: usize,
  other: usize,
  share: f64,
  mask: usize,
): void {
  const doubles = f64x2.splat(share);
  const floats = f32x4.splat(<f32>share);
  const shares = f32x4.replace_lane(floats, 0, <f32>(1 - share));
  const one = f32x4.splat(1);
  const end = endOf(rig, RigArray.movingNodes);
  for (let node = arrayOf(rig, RigArray.movingNodes); node < end; node += MovingNode.length) {
    const local = offsetAt(node + MovingNode.local);
    if (skipsNode(mask, local)) continue;
    for (let at = local + LocalPose.translation; at < local + LocalPose.rotation; at += VECTOR) {
      const offset = f64x2.sub(v128.load(other + at), v128.load(reference + at));
      v128.store(into + at, f64x2.add(v128.load(into + at), f64x2.mul(offset, doubles)));
    }
    const rotation = local + LocalPose.rotation;
    let turn = multiplyRotations(
      invertRotation(v128.load(reference + rotation)),
      v128.load(other + rotation),
    );
    if (share < 1) turn = blendRotations(f32x4(0, 0, 0, 1), turn, shares);
    v128.store(into + rotation, multiplyRotations(v128.load(into + rotation), turn));
    const scale = local + LocalPose.scale;
    const size = v128.load(reference + scale);
    // No factor leads away from a scale of 0.
    const factor = v128.bitselect(
      one,
      f32x4.div(v128.load(other + scale), size),
      f32x4.eq(size, f32x4.splat(0)),
    );
    v128.store(into + scale, mul(v128.load(into + scale), mix(one, factor, floats)));
  }
  addWeights(rig, into, reference, other, <f32>share, mask);
}
