// Finds where the parts of a posed instance are: a transform for each, and a box in the world.
import { NONE, RigArray } from '../constants.js';
import { JointMatrix, LocalBox, Part, PartNode, RigInfo, Scratch, Transform, WorldBox } from '../layouts.js';
import { arrayOf, offsetAt } from './packs.js';
import { multiply, translationOf } from './transform.js';
import { add, combine, combineLanes, fourthLanes, mul, promoteHigh, splatAt, sub, VECTOR } from './vector.js';

/**
 * How far the part's morph targets can have moved a vertex, along each axis.
 * @inline
 */
function morphReach(part: usize, shapes: usize, scratch: usize): v128 {
  let reach = f32x4.splat(0);
  for (let target: u32 = 0; target < load<u32>(part + Part.targetCount); target++) {
    const weight = f32x4.abs(splatAt(scratch + offsetAt(part + Part.weights) + target * 4));
    reach = add(reach, mul(weight, v128.load(shapes + offsetAt(part + Part.reach) + target * VECTOR)));
  }
  return reach;
}

/** @inline */
export function partNodeOf(rig: usize, part: usize): usize {
  return arrayOf(rig, RigArray.partNodes) + load<u32>(part + Part.order) * PartNode.length;
}

/**
 * Leaves a part's transform and box in the scratch.
 * @inline
 */
export function place(rig: usize, scratch: usize, part: usize): void {
  const shapes = arrayOf(rig, RigArray.shapes);
  const world = scratch + Scratch.world;
  let space = scratch + offsetAt(part + Part.space);
  if (load<i32>(part + Part.local) !== NONE) {
    let local = offsetAt(part + Part.local);
    if (load<i32>(scratch + Scratch.isAltered) !== 0) {
      // A still node's transform is baked into `local`, which then no longer holds.
      const own = partNodeOf(rig, part);
      const node = scratch + offsetAt(own + PartNode.transform);
      if (load<i32>(node + Transform.isAltered) !== 0) {
        space = node;
        local = offsetAt(own + PartNode.local);
      }
    }
    multiply(scratch + Scratch.spare, space, shapes + local);
    space = scratch + Scratch.spare;
  }
  multiply(world, scratch + Scratch.root, space);

  const reach = morphReach(part, shapes, scratch);
  let box = shapes + offsetAt(part + Part.boxes);
  let center: v128;
  let extent: v128;
  const skinnedNode = offsetAt(part + Part.skinnedNode);
  if (skinnedNode === 0) {
    center = v128.load(box + LocalBox.center);
    extent = add(v128.load(box + LocalBox.extent), reach);
  } else {
    // Nodes that share a skin share its anchor, but not their winding.
    const mirrors = load<i32>(scratch + skinnedNode + Transform.mirrors);
    store<i32>(world + Transform.mirrors, mirrors ^ load<i32>(scratch + Scratch.root + Transform.mirrors));
    // A skinned vertex is a weighted mean of where its joints take it, so it stays within the hull of their boxes.
    const deformation = scratch + offsetAt(arrayOf(rig, RigArray.info) + RigInfo.deformation);
    let low = f32x4.splat(Infinity);
    let high = f32x4.splat(-Infinity);
    for (const end = shapes + offsetAt(part + Part.boxesEnd); box < end; box += LocalBox.length) {
      const joint = deformation + offsetAt(box + LocalBox.joint);
      const x = v128.load(joint + JointMatrix.x);
      const y = v128.load(joint + JointMatrix.y);
      const z = v128.load(joint + JointMatrix.z);
      const middle = add(combine(x, y, z, box + LocalBox.center), fourthLanes(x, y, z));
      const size = add(v128.load(box + LocalBox.extent), reach);
      const half = combineLanes(f32x4.abs(x), f32x4.abs(y), f32x4.abs(z), size);
      low = f32x4.pmin(low, sub(middle, half));
      high = f32x4.pmax(high, add(middle, half));
    }
    center = mul(add(low, high), f32x4.splat(0.5));
    extent = mul(sub(high, low), f32x4.splat(0.5));
  }

  const x = v128.load(world + Transform.x);
  const y = v128.load(world + Transform.y);
  const z = v128.load(world + Transform.z);
  const offset = combineLanes(x, y, z, center);
  const out = scratch + Scratch.box;
  v128.store(out + WorldBox.center, f64x2.add(translationOf(world, 0), f64x2.promote_low_f32x4(offset)));
  v128.store(out + WorldBox.center + VECTOR, f64x2.add(translationOf(world, 1), promoteHigh(offset)));
  v128.store(out + WorldBox.extent, combineLanes(f32x4.abs(x), f32x4.abs(y), f32x4.abs(z), extent));
}

/** The same, by the part's index. */
export function placePart(rig: usize, scratch: usize, index: u32): void {
  place(rig, scratch, arrayOf(rig, RigArray.parts) + index * Part.length);
}

/** Writes where in the world the transform at that offset in the scratch is. */
export function placeSocket(scratch: usize, transform: usize, out: usize): void {
  multiply(out, scratch + Scratch.root, scratch + transform);
}
