// What is known of a rig before it plays: where its nodes stand at rest, and which of them can ever move.
import { NO_PARENT } from '../../model/index.js';
import { AFFINE, composeAffine, multiplyAffine, TRS } from '../affine.js';
import { NONE } from '../kernels/constants.js';
import { Channel, type Rig, RigPart } from './rig.js';

export class RestPose {
  /** Each node's transform within the model. */
  readonly nodes: Float64Array;
  /** 1 for a node that a clip drives, or that hangs from one. */
  readonly isMoving: Uint8Array;
  private readonly rig: Rig;

  constructor(rig: Rig) {
    const { parents, restPose, channels } = rig;
    this.rig = rig;
    this.nodes = new Float64Array(parents.length * AFFINE);
    this.isMoving = new Uint8Array(parents.length);
    const { nodes, isMoving } = this;
    for (let at = 0; at < channels.length; at += Channel.length) {
      const node = Math.floor(channels[at + Channel.target] / TRS.length);
      if (node < parents.length) isMoving[node] = 1;
    }
    parents.forEach((parent, node) => {
      composeAffine(nodes, node * AFFINE, restPose, node * TRS.length);
      if (parent === NO_PARENT) return;
      multiplyAffine(nodes, node * AFFINE, nodes, parent * AFFINE, nodes, node * AFFINE);
      isMoving[node] |= isMoving[parent];
    });
  }

  /** Writes the transform within the model of a part that is not skinned. */
  placePart(index: number, out: Float64Array): void {
    const { parts, shapes } = this.rig;
    const node = parts[index * RigPart.length + RigPart.node] * AFFINE;
    const local = parts[index * RigPart.length + RigPart.local];
    if (local !== NONE) multiplyAffine(out, 0, this.nodes, node, shapes, local);
    else for (let i = 0; i < AFFINE; i++) out[i] = this.nodes[node + i];
  }
}
