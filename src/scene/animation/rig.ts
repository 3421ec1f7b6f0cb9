// A rig is all that posing a model needs, as flat arrays. bake.ts turns it into what the kernels read.
//
// A *pose* is an array of numbers: translation, rotation and scale for each node, then all morph weights.
// A *deformation* is what skinning needs of it: a transform for each joint, then the same weights.

import { type ClipChannel, type Model, memoize } from '../../model/index.js';
import { AFFINE, affineFromMatrix, BOX, Extent, multiplyAffine, TRS, translationAffine } from '../affine.js';
import { Concatenation } from '../concatenation.js';
import type { Geometry, Part, PreparedModel } from '../geometry/prepare.js';
import { Interpolation, NONE } from '../kernels/constants.js';
import { wholeVectors } from '../packs.js';

export const Channel = {
  /** The first number of the pose that it drives, and how many. */
  target: 0,
  width: 1,
  isRotation: 2,
  interpolation: 3,
  /** Starts in `keys`. */
  times: 4,
  values: 5,
  keyCount: 6,
  length: 7,
} as const;

export const RigPart = {
  node: 0,
  /** Start in `shapes` of a transform to apply before the node's, or NONE. */
  local: 1,
  /** Index of its skin, or NONE. */
  skin: 2,
  /** Start in `shapes` of its box. A skinned part has one for each joint that moves it, after the joint's index. */
  boxes: 3,
  boxCount: 4,
  /** Index of its first morph weight. */
  firstWeight: 5,
  targetCount: 6,
  /** Start in `shapes` of how far each morph target moves a vertex along each axis. */
  reach: 7,
  length: 8,
} as const;

export const JOINT_BOX = 1 + BOX;

export type Rig = {
  readonly parents: Int32Array;
  readonly restPose: Float64Array;
  readonly durations: Float64Array;
  /** The first channel of each clip, and the end of the last. */
  readonly clipStarts: Int32Array;
  readonly channels: Int32Array;
  readonly keys: Float32Array;
  /** The first joint of each skin, and the end of the last. A skin that poses nothing has none. */
  readonly skinStarts: Int32Array;
  /** For each skin, a node whose mesh it poses. */
  readonly skinNodes: Int32Array;
  readonly jointNodes: Int32Array;
  readonly inverseBinds: Float64Array;
  readonly parts: Int32Array;
  readonly shapes: Float64Array;
};

export function weightCountOf(rig: Rig): number {
  return rig.restPose.length - rig.parents.length * TRS.length;
}

export function deformationLengthOf(rig: Rig): number {
  return rig.jointNodes.length * AFFINE + wholeVectors(weightCountOf(rig));
}

/** Where each of the items starts when they are laid end to end, and where the last ends. */
function startsOf(lengths: readonly number[]): Int32Array {
  const starts = new Int32Array(lengths.length + 1);
  for (let i = 0; i < lengths.length; i++) starts[i + 1] = starts[i] + lengths[i];
  return starts;
}

/** The index of each node's first morph weight. */
export function weightStartsOf(model: Model): Int32Array {
  return startsOf(model.nodes.map((node) => node.weights?.length ?? 0));
}

function buildClips(model: Model, weightStarts: Int32Array) {
  const keys = new Concatenation();
  const all = model.clips.flatMap((clip) => clip.channels);
  const channels = new Int32Array(all.length * Channel.length);
  const targetOf = ({ node, path }: ClipChannel) =>
    path === 'weights'
      ? [model.nodes.length * TRS.length + weightStarts[node], weightStarts[node + 1] - weightStarts[node]]
      : [node * TRS.length + TRS[path], path === 'rotation' ? 4 : 3];
  all.forEach((channel, index) => {
    const at = index * Channel.length;
    [channels[at + Channel.target], channels[at + Channel.width]] = targetOf(channel);
    channels[at + Channel.isRotation] = Number(channel.path === 'rotation');
    channels[at + Channel.interpolation] = Interpolation[channel.interpolation];
    channels[at + Channel.times] = keys.add(channel.times);
    channels[at + Channel.values] = keys.add(channel.values);
    channels[at + Channel.keyCount] = channel.times.length;
  });
  return {
    durations: Float64Array.from(model.clips, (clip) => clip.duration),
    clipStarts: startsOf(model.clips.map((clip) => clip.channels.length)),
    channels,
    keys: keys.join(Float32Array),
  };
}

function buildSkins({ model, deformers, skinOrigin }: PreparedModel) {
  const used = new Map(deformers.map(({ skin, node }) => [skin, node]));
  const skinNodes = Int32Array.from(model.skins, (_, skin) => used.get(skin) ?? NONE);
  const skinStarts = startsOf(model.skins.map((skin, index) => (used.has(index) ? skin.joints.length : 0)));
  const jointNodes = new Int32Array(skinStarts[model.skins.length]);
  const inverseBinds = new Float64Array(jointNodes.length * AFFINE);
  const toOrigin = translationAffine(skinOrigin);
  model.skins.forEach(({ joints, inverseBindMatrices }, skin) => {
    for (let joint = skinStarts[skin], own = 0; joint < skinStarts[skin + 1]; joint++, own++) {
      jointNodes[joint] = joints[own];
      const inverseBind = affineFromMatrix(inverseBindMatrices, own * 16);
      multiplyAffine(inverseBinds, joint * AFFINE, inverseBind, 0, toOrigin, 0);
    }
  });
  return { skinStarts, skinNodes, jointNodes, inverseBinds };
}

function boxOf({ shape, stride }: Geometry): Float64Array {
  const extent = new Extent();
  for (let at = 0; at < shape.length; at += stride) extent.addPoint(shape, at);
  const box = new Float64Array(BOX);
  extent.writeBox(box, 0);
  return box;
}

/** A skinned vertex is a weighted mean of where its joints take it, so it stays within these boxes' hull. */
function jointBoxesOf({ primitive, shape, stride }: Geometry): Float64Array {
  const extents = new Map<number, Extent>();
  for (const { joints, weights } of primitive.jointSets) {
    for (let i = 0; i < joints.length; i++) {
      if (weights[i] === 0) continue;
      const extent = extents.get(joints[i]) ?? new Extent();
      extents.set(joints[i], extent);
      extent.addPoint(shape, (i >> 2) * stride);
    }
  }
  const boxes = new Float64Array(extents.size * JOINT_BOX);
  [...extents].forEach(([joint, extent], index) => {
    boxes[index * JOINT_BOX] = joint;
    extent.writeBox(boxes, index * JOINT_BOX + 1);
  });
  return boxes;
}

function morphReachOf({ primitive }: Geometry): Float64Array {
  const reach = new Float64Array(primitive.targets.length * 3);
  primitive.targets.forEach(({ positions = [] }, target) => {
    for (let i = 0; i < positions.length; i++) {
      const at = target * 3 + (i % 3);
      reach[at] = Math.max(reach[at], Math.abs(positions[i]));
    }
  });
  return reach;
}

function localTransformOf(model: Model, { node, geometry, copy }: Part): Float64Array | undefined {
  const { instances } = model.nodes[node];
  if (!instances && geometry.origin.every((value) => value === 0)) return undefined;
  const local = translationAffine(geometry.origin);
  if (instances) multiplyAffine(local, 0, affineFromMatrix(instances, (copy ?? 0) * 16), 0, local, 0);
  return local;
}

function buildParts({ model, parts: modelParts }: PreparedModel, weightStarts: Int32Array) {
  const shapes = new Concatenation();
  const [box, jointBoxes, morphReach] = [boxOf, jointBoxesOf, morphReachOf].map((make) => memoize(make));
  const parts = new Int32Array(modelParts.length * RigPart.length);
  modelParts.forEach((part, index) => {
    const at = index * RigPart.length;
    const { node, geometry } = part;
    const skin = part.deformer?.skin ?? NONE;
    const local = skin === NONE ? localTransformOf(model, part) : undefined;
    parts[at + RigPart.node] = node;
    parts[at + RigPart.local] = local ? shapes.add(local) : NONE;
    parts[at + RigPart.skin] = skin;
    parts[at + RigPart.boxes] = shapes.add(skin === NONE ? box(geometry) : jointBoxes(geometry));
    parts[at + RigPart.boxCount] = skin === NONE ? 1 : jointBoxes(geometry).length / JOINT_BOX;
    parts[at + RigPart.firstWeight] = weightStarts[node];
    parts[at + RigPart.targetCount] = geometry.primitive.targets.length;
    parts[at + RigPart.reach] = shapes.add(morphReach(geometry));
  });
  return { parts, shapes: shapes.join(Float64Array) };
}

export function buildRig(prepared: PreparedModel): Rig {
  const { model } = prepared;
  const { nodes } = model;
  const weightStarts = weightStartsOf(model);
  const restPose = new Float64Array(nodes.length * TRS.length + weightStarts[nodes.length]);
  nodes.forEach(({ translation, rotation, scale, weights }, node) => {
    restPose.set([...translation, ...rotation, ...scale], node * TRS.length);
    if (weights) restPose.set(weights, nodes.length * TRS.length + weightStarts[node]);
  });
  return {
    parents: Int32Array.from(nodes, (node) => node.parent),
    restPose,
    ...buildClips(model, weightStarts),
    ...buildSkins(prepared),
    ...buildParts(prepared, weightStarts),
  };
}
