import { NO_PARENT } from '../../model/index.js';
import {
  AFFINE,
  BOX,
  composeAffine,
  Extent,
  isMirrored,
  multiplyAffine,
  TRS,
  transformBox,
} from '../affine.js';
import { withRoom } from '../growable.js';
import { deformationLengthOf, JOINT_BOX, NONE, type Rig, RigPart, weightCountOf } from './rig.js';
import { Playback, samplePose } from './sample.js';

/**
 * A *placement* is where a part (one primitive of one node) is in the world: its transform, and then a box around it.
 */
export const Placement = { transform: 0, box: AFFINE, length: AFFINE + BOX } as const;

/** Poses one instance at a time, in arrays that it reuses. Fill `playback` and `root`, then call `pose`. */
export class Poser {
  readonly playback = new Float64Array(Playback.length);
  /** The instance's transform. */
  readonly root = new Float64Array(AFFINE);
  /** The pose: see rig.ts. */
  values: Float64Array = new Float64Array(0);
  /** Each node's transform within the model. */
  nodes: Float64Array = new Float64Array(0);
  deformation: Float32Array = new Float32Array(0);

  private spare: Float64Array = new Float64Array(0);
  /** For each skin, the transform from the space that its vertices are skinned into to the model's. */
  private anchors: Float64Array = new Float64Array(0);
  private readonly joint = new Float64Array(AFFINE);
  private readonly box = new Float64Array(BOX);
  private readonly reach = new Float64Array(3);
  private readonly extent = new Extent();

  pose(rig: Rig): void {
    const { parents } = rig;
    this.values = withRoom(this.values, rig.restPose.length);
    this.spare = withRoom(this.spare, rig.restPose.length);
    this.nodes = withRoom(this.nodes, parents.length * AFFINE);
    this.anchors = withRoom(this.anchors, rig.skinStarts.length * AFFINE);
    this.deformation = withRoom(this.deformation, deformationLengthOf(rig));
    const { values, nodes, deformation } = this;

    samplePose(rig, this.playback, values, this.spare);
    for (let node = 0, at = 0; node < parents.length; node++, at += AFFINE) {
      composeAffine(nodes, at, values, node * TRS.length);
      if (parents[node] !== NO_PARENT) multiplyAffine(nodes, at, nodes, parents[node] * AFFINE, nodes, at);
    }
    for (let skin = 0; skin < rig.skinStarts.length - 1; skin++) this.poseSkin(rig, skin);
    for (let i = 0, count = weightCountOf(rig); i < count; i++) {
      deformation[rig.jointNodes.length * AFFINE + i] = values[parents.length * TRS.length + i];
    }
  }

  /** Writes the placement of one part of the rig that was posed last. */
  place(rig: Rig, index: number, out: Float64Array, at: number): void {
    const { parts, shapes } = rig;
    const { box, extent } = this;
    const part = index * RigPart.length;
    const skin = parts[part + RigPart.skin];
    this.measureMorphs(rig, part);
    if (skin === NONE) {
      multiplyAffine(out, at, this.root, 0, this.nodes, parts[part + RigPart.node] * AFFINE);
      if (parts[part + RigPart.local] !== NONE)
        multiplyAffine(out, at, out, at, shapes, parts[part + RigPart.local]);
      this.loadBox(shapes, parts[part + RigPart.boxes]);
    } else {
      multiplyAffine(out, at, this.root, 0, this.anchors, skin * AFFINE);
      extent.clear();
      for (let i = 0; i < parts[part + RigPart.boxCount]; i++) {
        const entry = parts[part + RigPart.boxes] + i * JOINT_BOX;
        this.loadBox(shapes, entry + 1);
        transformBox(box, 0, this.deformation, (rig.skinStarts[skin] + (shapes[entry] | 0)) * AFFINE, box, 0);
        extent.addBox(box, 0);
      }
      extent.writeBox(box, 0);
    }
    transformBox(out, at + Placement.box, out, at, box, 0);
  }

  /**
   * Vertices are skinned relative to the first joint, so that 32 bits are enough wherever it walks. glTF winds
   * a mesh by its own node even when it is skinned, so the anchor mirrors where that node does.
   */
  private poseSkin(rig: Rig, skin: number): void {
    const { nodes, anchors, joint, deformation } = this;
    const first = rig.skinStarts[skin];
    const anchor = skin * AFFINE;
    for (let index = first; index < rig.skinStarts[skin + 1]; index++) {
      multiplyAffine(joint, 0, nodes, rig.jointNodes[index] * AFFINE, rig.inverseBinds, index * AFFINE);
      if (index === first) {
        anchors[anchor] = isMirrored(nodes, rig.skinNodes[skin] * AFFINE) ? -1 : 1;
        anchors[anchor + 5] = anchors[anchor + 10] = 1;
        for (let i = 3; i < AFFINE; i += 4) anchors[anchor + i] = joint[i];
      }
      for (let i = 3; i < AFFINE; i += 4) joint[i] -= anchors[anchor + i];
      for (let i = 0; i < 4; i++) joint[i] *= anchors[anchor];
      for (let i = 0; i < AFFINE; i++) deformation[index * AFFINE + i] = joint[i];
    }
  }

  private measureMorphs({ parts, shapes, parents }: Rig, part: number): void {
    const weights = parents.length * TRS.length + parts[part + RigPart.firstWeight];
    for (let axis = 0; axis < 3; axis++) {
      let reach = 0;
      for (let target = 0; target < parts[part + RigPart.targetCount]; target++) {
        reach +=
          Math.abs(this.values[weights + target]) * shapes[parts[part + RigPart.reach] + target * 3 + axis];
      }
      this.reach[axis] = reach;
    }
  }

  private loadBox(shapes: Float64Array, at: number): void {
    for (let axis = 0; axis < 3; axis++) {
      this.box[axis] = shapes[at + axis];
      this.box[3 + axis] = shapes[at + 3 + axis] + this.reach[axis];
    }
  }
}
