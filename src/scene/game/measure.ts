// Measures models on the game thread, for framing a camera.
import { type Block, heap } from '../../core.js';
import type { Bounds, ModelPrimitive } from '../../model/index.js';
import { Extent } from '../affine.js';
import type { BakedRig } from '../animation/bake.js';
import { Placement, Poser } from '../animation/poser.js';
import { type Rig, RigPart } from '../animation/rig.js';
import type { Part } from '../geometry/prepare.js';
import { NONE } from '../kernels/constants.js';
import { addressOf, kernels } from '../kernels/kernels.js';
import { SourceMesh } from '../kernels/layouts.js';
import type { SkinSource } from '../skeletal/source.js';
import { hasNode, type NodeSet } from './node-sets.js';

const placement = new Float64Array(Placement.length);

const isHidden = ({ parts }: Rig, part: number, hidden: NodeSet | undefined): boolean =>
  hidden !== undefined && hasNode(hidden, parts[part * RigPart.length + RigPart.node]);

/** Adds the boxes of the parts that a poser has just posed, but for those of hidden nodes. */
export function addPartBoxes(extent: Extent, poser: Poser, rig: Rig, hidden: NodeSet | undefined): void {
  for (let part = 0; part < rig.parts.length / RigPart.length; part++) {
    if (isHidden(rig, part, hidden)) continue;
    poser.place(part, placement);
    extent.addBox(placement, Placement.box);
  }
}

export interface Measurable {
  /** The rig before it was baked. */
  readonly plainRig: Rig;
  readonly rig: BakedRig;
  readonly source: SkinSource | undefined;
  /** For each part, its mesh in the skin source or NONE. */
  readonly partDeformers: Int32Array;
  readonly cacheLength: number;
}

/** One part of a posed model. The arrays are good only during the call that is given them. */
export interface PosedSurface {
  /** Its indices and UVs go with `positions`. */
  readonly primitive: ModelPrimitive;
  /** Skinned and morphed. Each vertex has `stride` floats, of which the first three are its position. */
  readonly positions: Float32Array;
  readonly stride: number;
  /** From those positions to the model's space, as three rows of four. */
  readonly transform: Float64Array;
}

/** The least and the greatest of a part's vertices. */
const CORNERS = 8;

/** Measures poses of one model. Deformed parts are measured by their vertices, which is much tighter than by their joints. */
export class PoseMeasure {
  private readonly model: Measurable;
  private readonly hidden: NodeSet | undefined;
  private readonly poser = new Poser();
  /** The corners, the vertices, and the scratch for deforming them. */
  private readonly block: Block<Float32Array>;

  constructor(model: Measurable, hidden: NodeSet | undefined) {
    this.hidden = hidden;
    this.model = model;
    this.block = heap.allocate(
      Float32Array,
      CORNERS + model.cacheLength + (model.source?.scratchBytes ?? 0) / 4,
    );
  }

  /** Whether a part is shown. */
  counts(part: number): boolean {
    return !isHidden(this.model.plainRig, part, this.hidden);
  }

  /** Calls `visit` for each part that is shown at a time within a clip. */
  visit(parts: readonly Part[], clip: number, time: number, visit: (surface: PosedSurface) => void): void {
    const deformed = this.pose(clip, time).subarray(CORNERS);
    parts.forEach(({ geometry: { primitive, shape, stride }, deformer }, part) => {
      if (!this.counts(part)) return;
      this.poser.place(part, placement);
      const positions = deformer ? deformed.subarray(deformer.output, deformer.output + shape.length) : shape;
      visit({ primitive, positions, stride, transform: placement });
    });
  }

  /** Adds the model at its own origin, at a time within a clip. */
  add(extent: Extent, clip: number, time: number): void {
    const { poser } = this;
    const { source, partDeformers } = this.model;
    const { run } = kernels();
    const corners = this.pose(clip, time);
    const vertices = corners.byteOffset + CORNERS * 4;
    partDeformers.forEach((deformer, part) => {
      if (!this.counts(part)) return;
      poser.place(part, placement);
      if (!source || deformer === NONE) {
        extent.addBox(placement, Placement.box);
        return;
      }
      const mesh = source.meshes.subarray(deformer * SourceMesh.length);
      const first = vertices + mesh[SourceMesh.output] * 4;
      run.boundVertices(
        poser.partAddress,
        first,
        mesh[SourceMesh.vertexCount],
        mesh[SourceMesh.stride],
        corners.byteOffset,
      );
      for (let axis = 0; axis < 3; axis++) {
        const origin = placement[axis * 4 + 3];
        // Comparisons pass over what is not a number, which is never drawn.
        if (origin + corners[axis] < extent.min[axis]) extent.min[axis] = origin + corners[axis];
        if (origin + corners[4 + axis] > extent.max[axis]) extent.max[axis] = origin + corners[4 + axis];
      }
    });
  }

  /** How many passes over a vertex the last `add` made: one for each part, and one for each morph target in use. */
  countVertexPasses(): number {
    const { source, partDeformers } = this.model;
    if (!source) return 0;
    const { meshes } = source;
    const { floats } = kernels();
    let count = 0;
    for (const deformer of partDeformers) {
      if (deformer !== NONE) count += meshes[deformer * SourceMesh.length + SourceMesh.vertexCount];
    }
    for (let mesh = 0; mesh < meshes.length; mesh += SourceMesh.length) {
      const weights = this.poser.deformationAddress / 4 + meshes[mesh + SourceMesh.weights];
      for (let target = 0; target < meshes[mesh + SourceMesh.targetCount]; target++) {
        if (floats[weights + target] !== 0) count += meshes[mesh + SourceMesh.vertexCount];
      }
    }
    return count;
  }

  release(): void {
    this.poser.release();
    heap.free(this.block);
  }

  /** Returns the block, with the deformed vertices in it. */
  private pose(clip: number, time: number): Float32Array {
    const { rig, source, cacheLength } = this.model;
    const block = heap.view(this.block);
    const vertices = block.byteOffset + CORNERS * 4;
    this.poser.poseAt(rig, clip, time);
    if (source) {
      const scratch = vertices + cacheLength * 4;
      kernels().run.deform(addressOf(source.pack), this.poser.deformationAddress, vertices, scratch);
    }
    return block;
  }
}

/** Where a clip that loops is at a time. It is rounded as an instance's time is. */
function timeInClip({ plainRig }: Measurable, clip: number, time: number): number {
  const duration = plainRig.durations[clip] ?? 0;
  const rounded = Math.round(time * 1e6) / 1e6;
  return duration > 0 ? rounded - Math.floor(rounded / duration) * duration : rounded;
}

/** The box of a model at one time of a clip that loops, or at rest for NONE. */
export function measurePose(
  model: Measurable,
  clip: number,
  time: number,
  hidden?: NodeSet,
): Bounds | undefined {
  const extent = new Extent();
  const measure = new PoseMeasure(model, hidden);
  try {
    measure.add(extent, clip, timeInClip(model, clip, time));
  } finally {
    measure.release();
  }
  return extent.toBounds();
}

/** Calls `visit` for each of a model's parts that is shown at one time of a clip that loops, or at rest for NONE. */
export function visitPose(
  model: Measurable & { readonly prepared: { readonly parts: readonly Part[] } },
  clip: number,
  time: number,
  hidden: NodeSet | undefined,
  visit: (surface: PosedSurface) => void,
): void {
  const measure = new PoseMeasure(model, hidden);
  try {
    measure.visit(model.prepared.parts, clip, timeInClip(model, clip, time), visit);
  } finally {
    measure.release();
  }
}
