// Carries the deviations of channels (see channel-deviation.ts) down the hierarchy, to the vertices.
//
// Each step is a product of two values that change, such as a parent's matrix and its child's translation:
//   deviation(a b) <= change(a) change(b) / 4 + deviation(a) size(b) + peak(a) deviation(b)
// Here `change` is the length of the chord, `size` is the larger of the two ends, and `peak` bounds all between.
// Halving a smooth interval quarters the result.

import { NO_PARENT } from '../../model/index.js';
import { AFFINE, BOX, stretchOf, TRS, transformBox } from '../affine.js';
import { NONE } from '../kernels/constants.js';
import { ChannelDeviations } from './channel-deviation.js';
import type { ClipSample } from './clip-sample.js';
import { JOINT_BOX, type Rig, RigPart } from './rig.js';

/** What is known of a node's transform in the model: of its matrix, and its position's deviation on each axis. */
const Motion = { change: 0, peak: 1, deviation: 2, position: 3, length: 6 } as const;

const lengthOf = (x: number, y: number, z: number) => Math.sqrt(x * x + y * y + z * z);

export class VertexDeviations {
  readonly channels: ChannelDeviations;
  /** After `measurePart`: on each axis, the deviation of any vertex of that part. */
  readonly part = new Float64Array(3);

  private readonly rig: Rig;
  private readonly start: ClipSample;
  private readonly end: ClipSample;
  /** Starts with the motion of NO_PARENT, which stands still. */
  private readonly motions: Float64Array;
  private readonly difference = new Float64Array(AFFINE);
  private readonly box = new Float64Array(BOX);

  /** The samples are at the two ends of each interval. */
  constructor(rig: Rig, start: ClipSample, end: ClipSample) {
    this.rig = rig;
    this.start = start;
    this.end = end;
    this.channels = new ChannelDeviations(rig, start, end);
    this.motions = new Float64Array(motionOf(rig.parents.length));
    this.motions[motionOf(NO_PARENT) + Motion.peak] = 1;
  }

  measureNodes(): void {
    this.channels.measure();
    for (let node = 0; node < this.rig.parents.length; node++) {
      this.measureMatrix(node);
      this.measurePosition(node);
    }
  }

  /** A skinned vertex is a weighted mean over its joints, so it deviates no more than by the worst of them. */
  measurePart(index: number): void {
    const { parts, shapes, parents, skinStarts, jointNodes, inverseBinds } = this.rig;
    const { box, motions } = this;
    const part = index * RigPart.length;
    const first = this.start.values;
    const last = this.end.values;
    let morphSize = 0;
    let morphChange = 0;
    let morphDeviation = 0;
    for (let target = 0; target < parts[part + RigPart.targetCount]; target++) {
      const weight = parents.length * TRS.length + parts[part + RigPart.firstWeight] + target;
      const at = parts[part + RigPart.reach] + target * 3;
      const reach = lengthOf(shapes[at], shapes[at + 1], shapes[at + 2]);
      morphSize += reach * Math.max(Math.abs(first[weight]), Math.abs(last[weight]));
      morphChange += reach * Math.abs(last[weight] - first[weight]);
      morphDeviation += reach * this.channels.values[weight];
    }

    this.part.fill(0);
    const skin = parts[part + RigPart.skin];
    for (let i = 0; i < parts[part + RigPart.boxCount]; i++) {
      // The box goes into the space of the node that moves it.
      let node = parts[part + RigPart.node];
      let transforms = shapes;
      let transform = parts[part + RigPart.local];
      let at = parts[part + RigPart.boxes];
      if (skin !== NONE) {
        at += i * JOINT_BOX;
        const joint = skinStarts[skin] + shapes[at++];
        node = jointNodes[joint];
        transforms = inverseBinds;
        transform = joint * AFFINE;
      }
      for (let j = 0; j < BOX; j++) box[j] = shapes[at + j];
      if (transform !== NONE) transformBox(box, 0, transforms, transform, box, 0);
      const stretch =
        transform === NONE || morphSize + morphDeviation === 0 ? 1 : stretchOf(transforms, transform);
      const size = lengthOf(Math.abs(box[0]) + box[3], Math.abs(box[1]) + box[4], Math.abs(box[2]) + box[5]);
      const motion = motionOf(node);
      const deviation = this.product(
        motion,
        stretch * morphChange,
        size + stretch * morphSize,
        stretch * morphDeviation,
      );
      for (let axis = 0; axis < 3; axis++) {
        this.part[axis] = Math.max(this.part[axis], motions[motion + Motion.position + axis] + deviation);
      }
    }
  }

  /** The deviation of a node's matrix times a value. */
  private product(motion: number, change: number, size: number, deviation: number): number {
    const { motions } = this;
    return (
      (motions[motion + Motion.change] * change) / 4 +
      motions[motion + Motion.deviation] * size +
      motions[motion + Motion.peak] * deviation
    );
  }

  private measureMatrix(node: number): void {
    const { motions, difference, start, end } = this;
    const deviations = this.channels.values;
    const first = start.values;
    const last = end.values;
    const rotation = node * TRS.length + TRS.rotation;
    const scale = node * TRS.length + TRS.scale;
    // A quaternion and its negative are the same rotation.
    let apart = 0;
    let opposed = 0;
    for (let i = rotation; i < rotation + 4; i++) {
      apart += (last[i] - first[i]) ** 2;
      opposed += (last[i] + first[i]) ** 2;
    }
    const turn = 2 * Math.sqrt(Math.min(apart, opposed));
    let size = 0;
    let growth = 0;
    let scaleDeviation = 0;
    for (let i = scale; i < scale + 3; i++) {
      size = Math.max(size, Math.abs(first[i]), Math.abs(last[i]));
      growth = Math.max(growth, Math.abs(last[i] - first[i]));
      scaleDeviation = Math.max(scaleDeviation, deviations[i]);
    }
    const parent = motionOf(this.rig.parents[node]);
    const ownDeviation = (turn * growth) / 4 + deviations[rotation] * size + scaleDeviation;
    const deviation = this.product(parent, turn * size + growth, size, ownDeviation);

    const at = node * AFFINE;
    for (let i = 0; i < AFFINE; i++) difference[i] = end.nodes[at + i] - start.nodes[at + i];
    const wholeSize = Math.max(stretchOf(start.nodes, at), stretchOf(end.nodes, at));
    // Each of these bounds limits the other, so that neither grows without end down a long chain.
    const peak = Math.min(wholeSize + deviation, motions[parent + Motion.peak] * (size + scaleDeviation));
    const motion = motionOf(node);
    motions[motion + Motion.change] = stretchOf(difference, 0);
    motions[motion + Motion.peak] = peak;
    motions[motion + Motion.deviation] = Math.min(deviation, wholeSize + peak);
  }

  /** The translation's own deviation is kept on its axes, so that sliding along a floor adds nothing below it. */
  private measurePosition(node: number): void {
    const { motions, start, end } = this;
    const own = this.channels.values;
    const first = start.values;
    const last = end.values;
    const at = node * TRS.length + TRS.translation;
    const parentNode = this.rig.parents[node];
    const parent = motionOf(parentNode);
    const change = lengthOf(last[at] - first[at], last[at + 1] - first[at + 1], last[at + 2] - first[at + 2]);
    const peak =
      Math.max(
        lengthOf(first[at], first[at + 1], first[at + 2]),
        lengthOf(last[at], last[at + 1], last[at + 2]),
      ) + lengthOf(own[at], own[at + 1], own[at + 2]);
    const carried = this.product(parent, change, peak, 0);
    for (let axis = 0; axis < 3; axis++) {
      let deviation = parentNode === NO_PARENT ? own[at + axis] : 0;
      for (let i = 0; i < 3 && parentNode !== NO_PARENT; i++) {
        const entry = parentNode * AFFINE + axis * 4 + i;
        deviation += own[at + i] * Math.max(Math.abs(start.nodes[entry]), Math.abs(end.nodes[entry]));
      }
      motions[motionOf(node) + Motion.position + axis] =
        motions[parent + Motion.position + axis] + carried + deviation;
    }
  }
}

function motionOf(node: number): number {
  return (node - NO_PARENT) * Motion.length;
}
