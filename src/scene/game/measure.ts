// Measures models and instances on the game thread, for framing a camera.

import type { Bounds } from '../../model/index.js';
import { Extent, translationAffine } from '../affine.js';
import { Placement, Poser } from '../animation/poser.js';
import { NONE, type Rig } from '../animation/rig.js';
import { Playback } from '../animation/sample.js';
import type { PreparedModel } from '../geometry/prepare.js';
import { deform } from '../skeletal/deform.js';
import { type SkinSource, SourceMesh } from '../skeletal/source.js';
import { wrapTime } from './instance-table.js';

/** Apart from the one that sends changes, which may be in use when the game thread helps with a task. */
export const gamePoser = new Poser();

const IDENTITY = translationAffine([0, 0, 0]);

const placement = new Float64Array(Placement.length);

/** Adds the boxes of the parts that `gamePoser` has just posed. */
export function addPartBoxes(extent: Extent, rig: Rig, partCount: number): void {
  for (let part = 0; part < partCount; part++) {
    gamePoser.place(rig, part, placement, 0);
    extent.addBox(placement, Placement.box);
  }
}

/** What measuring needs to keep of a prepared model: for each part, its mesh in the skin source or NONE. */
export function partDeformersOf({ parts, deformers }: PreparedModel): Int32Array {
  const indices = new Map(deformers.map((deformer, index) => [deformer, index]));
  return Int32Array.from(parts, ({ deformer }) => (deformer && indices.get(deformer)) ?? NONE);
}

export interface Measurable {
  readonly rig: Rig;
  readonly source: SkinSource | undefined;
  readonly partDeformers: Int32Array;
  readonly deformedFloats: number;
}

/** Poses the model at its own origin, at a time within the clip. */
export function poseAt(poser: Poser, rig: Rig, clip: number, time: number): void {
  poser.root.set(IDENTITY);
  poser.playback[Playback.clip] = clip;
  poser.playback[Playback.time] = time;
  poser.playback[Playback.weight] = 1;
  poser.pose(rig);
}

/** Adds vertices as `placement` transforms them. Measuring a clip spends most of its time here and in skinning. */
function addVertices(
  { min, max }: Extent,
  vertices: Float32Array,
  first: number,
  end: number,
  stride: number,
): void {
  for (let axis = 0; axis < 3; axis++) {
    const x = placement[axis * 4];
    const y = placement[axis * 4 + 1];
    const z = placement[axis * 4 + 2];
    const w = placement[axis * 4 + 3];
    let low = min[axis];
    let high = max[axis];
    for (let at = first; at < end; at += stride) {
      const value = x * vertices[at] + y * vertices[at + 1] + z * vertices[at + 2] + w;
      if (value < low) low = value;
      if (value > high) high = value;
    }
    min[axis] = low;
    max[axis] = high;
  }
}

/**
 * Adds the model as `gamePoser` has just posed it. Deformed parts are measured by their vertices, which is much
 * tighter than by their joints. `vertices` is room for them.
 */
export function addPose(
  extent: Extent,
  { rig, source, partDeformers }: Measurable,
  vertices: Float32Array,
): void {
  if (source) deform(source, gamePoser.deformation, 0, vertices, 0);
  partDeformers.forEach((deformer, part) => {
    gamePoser.place(rig, part, placement, 0);
    if (!source || deformer === NONE) {
      extent.addBox(placement, Placement.box);
      return;
    }
    const mesh = deformer * SourceMesh.length;
    const stride = source.meshes[mesh + SourceMesh.stride];
    const first = source.meshes[mesh + SourceMesh.output];
    addVertices(
      extent,
      vertices,
      first,
      first + stride * source.meshes[mesh + SourceMesh.vertexCount],
      stride,
    );
  });
}

/** How many passes over a vertex `addPose` makes in all: one for each part, and one for each morph target in use. */
export function countVertexPasses({ source, partDeformers }: Measurable): number {
  if (!source) return 0;
  const { meshes } = source;
  let count = 0;
  for (const deformer of partDeformers) {
    if (deformer !== NONE) count += meshes[deformer * SourceMesh.length + SourceMesh.vertexCount];
  }
  for (let mesh = 0; mesh < meshes.length; mesh += SourceMesh.length) {
    for (let target = 0; target < meshes[mesh + SourceMesh.targetCount]; target++) {
      const weight = gamePoser.deformation[meshes[mesh + SourceMesh.weights] + target];
      if (weight !== 0) count += meshes[mesh + SourceMesh.vertexCount];
    }
  }
  return count;
}

/** The box of a model at one time of a clip that loops, or at rest for NONE. */
export function measurePose(model: Measurable, clip: number, time: number): Bounds | undefined {
  const wrapped = Float64Array.of(time);
  wrapTime(model.rig, clip, true, wrapped, 0);
  poseAt(gamePoser, model.rig, clip, wrapped[0]);
  const extent = new Extent();
  addPose(extent, model, new Float32Array(model.deformedFloats));
  return extent.toBounds();
}
