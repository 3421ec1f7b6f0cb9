// Bakes a rig into the pack that the kernels pose. What no clip moves is worked out here, once and in doubles.
import { memoize, NO_PARENT } from '../../model/index.js';
import { AFFINE, BOX, TRS, translationAffine } from '../affine.js';
import { hiddenNodes, type NodeSet } from '../game/node-sets.js';
import type { PreparedModel } from '../geometry/prepare.js';
import { NONE, RigArray, UNKNOWN_CLIP } from '../kernels/constants.js';
import {
  Joint,
  JointMatrix,
  LocalBox,
  LocalPose,
  MovingNode,
  Part,
  PartNode,
  RigInfo,
  Scratch,
  Skin,
  Transform,
} from '../kernels/layouts.js';
import { type Pack, storePack, wholeVectors } from '../packs.js';
import { Records, writeTransform } from '../records.js';
import type { RestPose } from './rest.js';
import { deformationLengthOf, JOINT_BOX, type Rig, RigPart, weightCountOf } from './rig.js';
import { buildTracks } from './tracks.js';

/** Where things lie in a rig's scratch, in words. */
export type ScratchLayout = ReturnType<typeof layOutScratch>;

export interface BakedRig {
  readonly pack: Pack;
  readonly layout: ScratchLayout;
  readonly animatedPartCount: number;
  /** 1 for each node that a clip can move. */
  readonly isMoving: Uint8Array;
  /** The nodes that are hidden at rest, if any are. */
  readonly hidden: NodeSet | undefined;
  /** The node of each part, in draw order. */
  readonly partNodes: Int32Array;
  /** An estimate of the work of posing one instance, in skinned vertices. Each part that is placed adds `PART_COST`. */
  readonly cost: number;
}

/** Measured, in the same unit. */
const Cost = { instance: 12, movingNode: 6, joint: 4, jointBox: 1 } as const;
export const PART_COST = 9;
const IDENTITY = translationAffine([0, 0, 0]);
const CACHE_LINE_WORDS = 16;

function layOutScratch(rig: Rig) {
  const nodeCount = rig.parents.length;
  const pose = Scratch.length;
  const weights = pose + nodeCount * LocalPose.length;
  const transforms = weights + wholeVectors(weightCountOf(rig));
  const anchors = transforms + nodeCount * Transform.length;
  const deformation = anchors + rig.skinNodes.length * Transform.length;
  const sparePoses = deformation + deformationLengthOf(rig);
  const length = Math.ceil((sparePoses + 2 * (transforms - pose)) / CACHE_LINE_WORDS) * CACHE_LINE_WORDS;
  return { pose, weights, transforms, anchors, deformation, sparePoses, length };
}

/** The byte offset in the scratch of a node's transform. */
export function transformOf(layout: ScratchLayout, node: number): number {
  return 4 * (node === NO_PARENT ? Scratch.identity : layout.transforms + node * Transform.length);
}

function bakeInfo(rig: Rig, layout: ScratchLayout): Int32Array {
  const info = new Int32Array(RigInfo.length);
  info[RigInfo.toSparePose] = layout.sparePoses - layout.pose;
  info[RigInfo.poseBytes] = layout.transforms - layout.pose;
  info[RigInfo.weights] = layout.weights;
  info[RigInfo.weightBytes] = layout.transforms - layout.weights;
  info[RigInfo.deformation] = layout.deformation;
  info[RigInfo.deformationBytes] = deformationLengthOf(rig);
  info[RigInfo.deformedWeights] = rig.jointNodes.length * JointMatrix.length;
  info[RigInfo.scratchBytes] = layout.length;
  return info.map((words) => words * 4);
}

function bakeImage({ parents, restPose }: Rig, rest: RestPose, layout: ScratchLayout): Int32Array {
  const image = new Records(layout.deformation);
  const { words, floats, doubles } = image;
  writeTransform(image, Scratch.identity, IDENTITY, 0);
  words[Scratch.heldClip] = UNKNOWN_CLIP;
  for (let node = 0, from = 0; node < parents.length; node++, from += TRS.length) {
    const at = layout.pose + node * LocalPose.length;
    for (let i = 0; i < 4; i++) floats[at + LocalPose.rotation + i] = restPose[from + TRS.rotation + i];
    for (let i = 0; i < 3; i++) {
      doubles[(at + LocalPose.translation) / 2 + i] = restPose[from + TRS.translation + i];
      floats[at + LocalPose.scale + i] = restPose[from + TRS.scale + i];
    }
    writeTransform(image, transformOf(layout, node) / 4, rest.nodes, node * AFFINE);
  }
  floats.set(restPose.subarray(parents.length * TRS.length), layout.weights);
  for (let at = layout.anchors; at < layout.deformation; at += Transform.length)
    writeTransform(image, at, IDENTITY, 0);
  return words;
}

function bakeNodes(
  { parents }: Rig,
  { isMoving }: RestPose,
  layout: ScratchLayout,
  kind: 'moving' | 'still',
): Int32Array {
  const nodes = new Records();
  parents.forEach((parent, node) => {
    if (isMoving[node] !== Number(kind === 'moving')) return;
    const at = nodes.extend(MovingNode.length);
    nodes.words[at + MovingNode.local] = 4 * (layout.pose + node * LocalPose.length);
    nodes.words[at + MovingNode.parent] = transformOf(layout, parent);
    nodes.words[at + MovingNode.transform] = transformOf(layout, node);
  });
  return nodes.used;
}

function bakeSkins({ skinStarts, skinNodes, jointNodes, inverseBinds }: Rig, layout: ScratchLayout) {
  const skins = new Records();
  skinNodes.forEach((node, skin) => {
    if (node === NONE) return;
    const at = skins.extend(Skin.length);
    skins.words[at + Skin.joints] = 4 * skinStarts[skin] * Joint.length;
    skins.words[at + Skin.end] = 4 * skinStarts[skin + 1] * Joint.length;
    skins.words[at + Skin.matrices] = 4 * skinStarts[skin] * JointMatrix.length;
    skins.words[at + Skin.node] = transformOf(layout, node);
    skins.words[at + Skin.anchor] = 4 * (layout.anchors + skin * Transform.length);
  });
  const joints = new Records(jointNodes.length * Joint.length);
  jointNodes.forEach((node, joint) => {
    writeTransform(joints, joint * Joint.length + Joint.inverseBind, inverseBinds, joint * AFFINE);
    joints.words[joint * Joint.length + Joint.node] = transformOf(layout, node);
  });
  return { skins: skins.used, joints: joints.words };
}

/** The boxes, reaches and transforms that parts refer to. Each method returns a byte offset. */
class Shapes {
  readonly records = new Records();
  private readonly rig: Rig;

  constructor(rig: Rig) {
    this.rig = rig;
  }

  addTransform(affine: Float64Array, from: number): number {
    const at = this.records.extend(Transform.length);
    writeTransform(this.records, at, affine, from);
    return at * 4;
  }

  /** `key` has the start of the boxes in the rig, their count and their skin. */
  readonly addBoxes = memoize((key: string): number => {
    const [start, count, skin] = key.split(' ').map(Number);
    const { shapes, skinStarts } = this.rig;
    const first = this.records.extend(count * LocalBox.length);
    const { words, floats } = this.records;
    for (let box = 0, at = first; box < count; box++, at += LocalBox.length) {
      let from = start + box * JOINT_BOX;
      if (skin !== NONE)
        words[at + LocalBox.joint] = 4 * (skinStarts[skin] + shapes[from++]) * JointMatrix.length;
      floats.set(shapes.subarray(from, from + BOX / 2), at + LocalBox.center);
      floats.set(shapes.subarray(from + BOX / 2, from + BOX), at + LocalBox.extent);
    }
    return first * 4;
  });

  addReach(start: number, targetCount: number): number {
    const first = this.records.extend(targetCount * 4);
    for (let i = 0; i < targetCount * 3; i++)
      this.records.floats[first + i + Math.floor(i / 3)] = this.rig.shapes[start + i];
    return first * 4;
  }
}

function bakeParts(
  prepared: PreparedModel,
  rig: Rig,
  rest: RestPose,
  order: Int32Array,
  layout: ScratchLayout,
) {
  const shapes = new Shapes(rig);
  const reaches = new Map<number, number>();
  const { words, floats } = new Records(prepared.parts.length * Part.length);
  const partNodes = new Int32Array(prepared.parts.length * PartNode.length);
  const folded = new Float64Array(AFFINE);
  const animated = new Records();
  order.forEach((index, place) => {
    const { node, geometry, deformer, copy = 0 } = prepared.parts[index];
    const field = (name: keyof typeof RigPart): number => rig.parts[index * RigPart.length + RigPart[name]];
    const at = index * Part.length;
    const isSkinned = field('skin') !== NONE;
    words[at + Part.space] = isSkinned
      ? 4 * (layout.anchors + field('skin') * Transform.length)
      : transformOf(layout, node);
    words[at + Part.local] = NONE;
    if (field('local') !== NONE) words[at + Part.local] = shapes.addTransform(rig.shapes, field('local'));
    partNodes[place * PartNode.length + PartNode.node] = node;
    partNodes[place * PartNode.length + PartNode.transform] = transformOf(layout, node);
    partNodes[place * PartNode.length + PartNode.local] = words[at + Part.local];
    if (field('local') !== NONE && !rest.isMoving[node]) {
      rest.placePart(index, folded);
      words[at + Part.space] = transformOf(layout, NO_PARENT);
      if (folded.some((value, i) => value !== rig.shapes[field('local') + i]))
        words[at + Part.local] = shapes.addTransform(folded, 0);
    }
    words[at + Part.boxes] = shapes.addBoxes(`${field('boxes')} ${field('boxCount')} ${field('skin')}`);
    words[at + Part.boxesEnd] = words[at + Part.boxes] + 4 * field('boxCount') * LocalBox.length;
    words[at + Part.skinnedNode] = isSkinned ? transformOf(layout, node) : 0;
    words[at + Part.weights] = 4 * (layout.weights + field('firstWeight'));
    words[at + Part.targetCount] = field('targetCount');
    if (field('targetCount') > 0 && !reaches.has(field('reach')))
      reaches.set(field('reach'), shapes.addReach(field('reach'), field('targetCount')));
    words[at + Part.reach] = reaches.get(field('reach')) ?? 0;
    words[at + Part.order] = place;
    words[at + Part.deformer] = deformer?.index ?? 0;
    words[at + Part.stride] = geometry.stride;
    words[at + Part.output] = deformer?.output ?? 0;
    const colors = prepared.model.nodes[node].instanceColors;
    for (let i = 0; i < 3; i++) floats[at + Part.color + i] = colors?.[copy * 3 + i] ?? 1;
    if (!isSkinned && !rest.isMoving[node] && field('targetCount') === 0) return;
    const copyAt = animated.extend(Part.length);
    animated.words.set(words.subarray(at, at + Part.length), copyAt);
  });
  return { parts: words, partNodes, animatedParts: animated.used, shapes: shapes.records.used };
}

/** `order` has the indices of the parts, as they are drawn. */
export function bakeRig(prepared: PreparedModel, rig: Rig, rest: RestPose, order: Int32Array): BakedRig {
  const layout = layOutScratch(rig);
  const movingNodes = bakeNodes(rig, rest, layout, 'moving');
  const parts = bakeParts(prepared, rig, rest, order, layout);
  const { model } = prepared;
  const hidden = model.nodes.some(({ visible }) => visible === false) ? hiddenNodes(model) : undefined;
  const pack = storePack(RigArray, {
    hiddenNodes: hidden ?? new Int32Array(0),
    info: bakeInfo(rig, layout),
    image: bakeImage(rig, rest, layout),
    ...buildTracks(rig, layout),
    movingNodes,
    stillNodes: bakeNodes(rig, rest, layout, 'still'),
    lightNodes: Int32Array.from(prepared.lightNodes),
    weightNodes: Int32Array.from(
      model.nodes.flatMap(({ weights = [] }, node) => Array.from(weights, () => node)),
    ),
    ...bakeSkins(rig, layout),
    ...parts,
    lights: Int32Array.from(prepared.lightNodes, (node) => transformOf(layout, node)),
  });
  let cost = Cost.instance + (Cost.movingNode * movingNodes.length) / MovingNode.length;
  cost += Cost.joint * rig.jointNodes.length;
  for (let at = 0; at < rig.parts.length; at += RigPart.length)
    cost += Cost.jointBox * (rig.parts[at + RigPart.boxCount] - 1);
  const partNodes = order.map((part) => prepared.parts[part].node);
  return {
    pack,
    layout,
    hidden,
    partNodes,
    isMoving: rest.isMoving,
    animatedPartCount: parts.animatedParts.length / Part.length,
    cost,
  };
}
