// Measures models and instances on the game thread, for framing a camera.
import { AFFINE, Extent, transformBox, translationAffine } from '../affine.js';
import { Placement, Poser } from '../animation/poser.js';
import { NONE, type Rig } from '../animation/rig.js';
import { Playback } from '../animation/sample.js';
import type { PreparedModel } from '../geometry/prepare.js';
import type { Bounds } from '../model.js';
import { deform } from '../skeletal/deform.js';
import { type SkinSource, SourceMesh } from '../skeletal/source.js';
import { wrapTime } from './instance-table.js';

/** Apart from the one that sends changes, which may be in use when the game thread helps with a task. */
export const gamePoser = new Poser();

const placement = new Float64Array(Placement.length);

/** The most poses of a clip that are measured, and the work that they may add up to. */
const MAX_POSES = 48;
const MIN_POSES = 4;
const MEASURING_BUDGET = 8e6;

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

/** Deformed parts are measured by their vertices, which is much tighter than by their joints. */
function addPose(extent: Extent, { rig, source, partDeformers }: Measurable, vertices: Float32Array): void {
  const point = new Float64Array(AFFINE);
  gamePoser.pose(rig);
  if (source) deform(source, gamePoser.deformation, 0, vertices, 0);
  partDeformers.forEach((deformer, part) => {
    gamePoser.place(rig, part, placement, 0);
    if (!source || deformer === NONE) {
      extent.addBox(placement, Placement.box);
      return;
    }
    const mesh = deformer * SourceMesh.length;
    const stride = source.meshes[mesh + SourceMesh.stride];
    let at = source.meshes[mesh + SourceMesh.output];
    for (let left = source.meshes[mesh + SourceMesh.vertexCount]; left > 0; left--, at += stride) {
      for (let axis = 0; axis < 3; axis++) point[axis] = vertices[at + axis];
      transformBox(point, 0, placement, 0, point, 0);
      extent.addPoint(point, 0);
    }
  });
}

export function measureModel(model: Measurable, clip: number, time: number | undefined): Bounds | undefined {
  const { rig, deformedFloats } = model;
  const { playback, root } = gamePoser;
  const affordable = Math.floor(MEASURING_BUDGET / (deformedFloats + rig.restPose.length + rig.parts.length));
  const poses =
    clip === NONE || time !== undefined ? 1 : Math.min(Math.max(affordable, MIN_POSES), MAX_POSES);
  const vertices = new Float32Array(deformedFloats);
  const extent = new Extent();
  root.set(translationAffine([0, 0, 0]));
  playback[Playback.clip] = clip;
  playback[Playback.weight] = 1;
  for (let pose = 0; pose < poses; pose++) {
    playback[Playback.time] = poses === 1 ? (time ?? 0) : (rig.durations[clip] * pose) / (poses - 1);
    wrapTime(rig, clip, poses === 1, playback, Playback.time);
    addPose(extent, model, vertices);
  }
  return extent.toBounds();
}
