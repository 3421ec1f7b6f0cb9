// Poses one instance at a time for the game thread's own questions, with the kernels that pose it for drawing.
import { type Block, heap } from '../../core.js';
import { AFFINE, BOX, multiplyAffine, TRS } from '../affine.js';
import { addressOf, alignedAddressOf, kernels, SCRATCH_SLACK } from '../kernels/kernels.js';
import { InstancePlace, InstancePlay, LocalPose, Scratch, Transform } from '../kernels/layouts.js';
import { type Records, readTransform, readWorldBox } from '../records.js';
import { type BakedRig, transformOf } from './bake.js';

/**
 * A *placement* is where a part (one primitive of one node) is in the world: its transform, and then a box around it.
 */
export const Placement = { transform: 0, box: AFFINE, length: AFFINE + BOX } as const;

interface InstanceRecords {
  readonly places: Records;
  readonly plays: Records;
}

const RECORD_WORDS = InstancePlace.length + InstancePlay.length;
const root = new Float64Array(AFFINE);

export class Poser {
  private readonly kernels = kernels();
  private block: Block<Int32Array> | undefined;
  private capacity = 0;
  /** Word addresses. The instance's records come just before the scratch, and its parent and extras after it. */
  private scratch = 0;
  private rigAddress = 0;
  private rig: BakedRig | undefined;

  /** The byte address of the last pose's deformation. */
  get deformationAddress(): number {
    return 4 * (this.scratch + (this.rig as BakedRig).layout.deformation);
  }

  /** The byte address of the transform of the part that was placed last. */
  get partAddress(): number {
    return 4 * (this.scratch + Scratch.world);
  }

  /** Poses the model at its own origin, at a time within a clip. */
  poseAt(rig: BakedRig, clip: number, time: number): void {
    this.load(rig);
    this.kernels.run.poseAt(this.rigAddress, this.scratch * 4, clip, time);
  }

  /** Poses an instance from its records, at the scene's time. `parent` is what `readSocket` gave for its parent. */
  poseInstance(
    rig: BakedRig,
    { places, plays }: InstanceRecords,
    slot: number,
    time: number,
    extras?: Int32Array,
    parent?: Int32Array,
  ): void {
    this.load(rig, extras ? Transform.length + extras.length : 0);
    const { words, run } = this.kernels;
    const place = this.scratch - RECORD_WORDS;
    const play = place + InstancePlace.length;
    for (let i = 0; i < InstancePlace.length; i++)
      words[place + i] = places.words[slot * InstancePlace.length + i];
    for (let i = 0; i < InstancePlay.length; i++)
      words[play + i] = plays.words[slot * InstancePlay.length + i];
    const parentAt = this.scratch + rig.layout.length;
    const extrasAt = parentAt + Transform.length;
    if (parent) words.set(parent, parentAt);
    if (extras) words.set(extras, extrasAt);
    run.poseInstance(
      this.rigAddress,
      this.scratch * 4,
      place * 4,
      play * 4,
      extras ? extrasAt * 4 : 0,
      parent ? parentAt * 4 : 0,
      time,
    );
  }

  /** Writes the `Transform` that children of a node hang from, exactly as the pipe finds it. */
  readSocket(node: number, out: Int32Array): void {
    const { words, run } = this.kernels;
    const at = this.scratch + Scratch.spare;
    run.placeSocket(this.scratch * 4, transformOf((this.rig as BakedRig).layout, node), at * 4);
    for (let i = 0; i < Transform.length; i++) out[i] = words[at + i];
  }

  /** Writes the placement of one part of the last pose. */
  place(part: number, out: Float64Array): void {
    this.kernels.run.placePart(this.rigAddress, this.scratch * 4, part);
    readTransform(this.kernels, this.scratch + Scratch.world, out, Placement.transform);
    readWorldBox(this.kernels, this.scratch + Scratch.box, out, Placement.box);
  }

  /** Writes a node's transform within the model. */
  readNode(node: number, out: Float64Array, at: number): void {
    readTransform(this.kernels, this.scratch + transformOf((this.rig as BakedRig).layout, node) / 4, out, at);
  }

  /** Writes a node's transform in the world, or for NO_PARENT the instance's own. */
  placeNode(node: number, out: Float64Array): void {
    readTransform(this.kernels, this.scratch + Scratch.root, root, 0);
    this.readNode(node, out, 0);
    multiplyAffine(out, 0, root, 0, out, 0);
  }

  /** Fills a pose as rig.ts lays it out. */
  readPose(nodeCount: number, out: Float64Array): void {
    const { floats, doubles } = this.kernels;
    let from = this.scratch + (this.rig as BakedRig).layout.pose;
    let at = 0;
    for (; at < nodeCount * TRS.length; at += TRS.length, from += LocalPose.length) {
      for (let i = 0; i < 4; i++) out[at + TRS.rotation + i] = floats[from + LocalPose.rotation + i];
      for (let i = 0; i < 3; i++) {
        out[at + TRS.translation + i] = doubles[(from + LocalPose.translation) / 2 + i];
        out[at + TRS.scale + i] = floats[from + LocalPose.scale + i];
      }
    }
    while (at < out.length) out[at++] = floats[from++];
  }

  readDeformation(out: Float32Array): void {
    const first = this.deformationAddress / 4;
    out.set(this.kernels.floats.subarray(first, first + out.length));
  }

  /** Frees its scratch. It takes another if it is used again. */
  release(): void {
    if (this.block !== undefined) heap.free(this.block);
    this.block = this.rig = undefined;
    this.capacity = 0;
  }

  private load(rig: BakedRig, wordsAfter = 0): void {
    const length = rig.layout.length + wordsAfter;
    if (length > this.capacity) {
      this.release();
      this.block = heap.allocate(Int32Array, SCRATCH_SLACK / 4 + RECORD_WORDS + length);
      this.capacity = length;
      this.scratch = alignedAddressOf(this.block) / 4 + RECORD_WORDS;
    }
    if (rig === this.rig) return;
    this.rig = rig;
    this.rigAddress = addressOf(rig.pack);
    this.kernels.run.loadRig(this.rigAddress, this.scratch * 4);
  }
}
