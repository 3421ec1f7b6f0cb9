import { AFFINE } from '../affine.js';
import type { BakedRig } from './bake.js';
import { Poser } from './poser.js';
import type { Rig } from './rig.js';

/** A clip's pose at one time, as doubles, for working out what lies between two of them. */
export class ClipSample {
  readonly poser = new Poser();
  readonly clip: number;
  time = 0;
  /** The pose: see rig.ts. */
  readonly values: Float64Array;
  /** Each node's transform within the model. */
  readonly nodes: Float64Array;
  private readonly baked: BakedRig;

  constructor(rig: Rig, baked: BakedRig, clip: number) {
    this.baked = baked;
    this.clip = clip;
    this.values = new Float64Array(rig.restPose.length);
    this.nodes = new Float64Array(rig.parents.length * AFFINE);
  }

  moveTo(time: number): void {
    const { poser, nodes } = this;
    const nodeCount = nodes.length / AFFINE;
    this.time = time;
    poser.poseAt(this.baked, this.clip, time);
    poser.readPose(nodeCount, this.values);
    for (let node = 0; node < nodeCount; node++) poser.readNode(node, nodes, node * AFFINE);
  }
}
