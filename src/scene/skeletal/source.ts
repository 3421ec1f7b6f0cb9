// The undeformed vertices of a model's skinned and morphed meshes, as flat arrays of 32-bit numbers.

import { memoize } from '../../model/index.js';
import { AFFINE } from '../affine.js';
import { NONE, type Rig, weightStartsOf } from '../animation/rig.js';
import { Attribute } from '../geometry/attributes.js';
import type { Geometry, PreparedModel } from '../geometry/prepare.js';
import { Concatenation } from '../growable.js';

export const SourceMesh = {
  vertexCount: 0,
  /** Floats for each vertex: 3 for a position, 6 with a normal, 10 with a tangent. */
  stride: 1,
  /** Start in `shapes`, and among the deformed floats. */
  shape: 2,
  output: 3,
  /** Start of its skin's transforms in the deformation, or NONE. */
  joints: 4,
  /** Start in `influenceStarts`, which has one entry for each vertex and a last one. */
  influences: 5,
  /** Start of its morph weights in the deformation. */
  weights: 6,
  targetCount: 7,
  /** Start in `targets`, which has a SourceTarget for each. */
  targets: 8,
  length: 9,
} as const;

export const SourceTarget = {
  /** Three starts in `offsets`, or NONE: for positions, normals and tangents. */
  offsets: 0,
  /** Start in `movedVertices`, or NONE when every vertex has offsets. */
  vertices: 3,
  /** How many vertices have offsets. */
  count: 4,
  length: 5,
} as const;

export type SkinSource = {
  readonly meshes: Int32Array;
  readonly shapes: Float32Array;
  /** Influences with no weight are left out, so a vertex has any number of them. */
  readonly influenceStarts: Int32Array;
  /** Where the joint's transform starts within its skin's. */
  readonly influenceJoints: Int32Array;
  readonly influenceWeights: Float32Array;
  readonly targets: Int32Array;
  readonly offsets: Float32Array;
  /** The vertices of each sparse target, ascending. */
  readonly movedVertices: Int32Array;
};

export const SOURCE_ARRAYS = [
  'meshes',
  'shapes',
  'influenceStarts',
  'influenceJoints',
  'influenceWeights',
  'targets',
  'offsets',
  'movedVertices',
] as const satisfies readonly (keyof SkinSource)[];

export function buildSkinSource(
  { model, deformers }: Pick<PreparedModel, 'model' | 'deformers'>,
  rig: Rig,
): SkinSource {
  const shapes = new Concatenation();
  const offsets = new Concatenation();
  const movedVertices = new Concatenation();
  const influenceStarts: number[] = [];
  const influenceJoints: number[] = [];
  const influenceWeights: number[] = [];
  const targets: number[] = [];

  const influencesOf = memoize(({ primitive }: Geometry) => {
    const start = influenceStarts.length;
    for (let vertex = 0; vertex < primitive.vertexCount; vertex++) {
      influenceStarts.push(influenceJoints.length);
      for (const { joints, weights } of primitive.jointSets) {
        for (let i = vertex * 4; i < vertex * 4 + 4; i++) {
          if (weights[i] === 0) continue;
          influenceJoints.push(joints[i] * AFFINE);
          influenceWeights.push(weights[i]);
        }
      }
    }
    influenceStarts.push(influenceJoints.length);
    return start;
  });
  const targetsOf = memoize(({ primitive, attributes }: Geometry) => {
    const start = targets.length;
    for (const { vertices, positions, normals, tangents } of primitive.targets) {
      for (const values of [positions, normals, attributes & Attribute.tangent ? tangents : undefined]) {
        targets.push(values ? offsets.add(values) : NONE);
      }
      targets.push(vertices ? movedVertices.add(vertices) : NONE, vertices?.length ?? primitive.vertexCount);
    }
    return start;
  });

  const weightStarts = weightStartsOf(model);
  const meshes = new Int32Array(deformers.length * SourceMesh.length);
  deformers.forEach(({ node, geometry, skin, output }, index) => {
    const at = index * SourceMesh.length;
    meshes[at + SourceMesh.vertexCount] = geometry.primitive.vertexCount;
    meshes[at + SourceMesh.stride] = geometry.stride;
    meshes[at + SourceMesh.shape] = shapes.add(geometry.shape);
    meshes[at + SourceMesh.output] = output;
    meshes[at + SourceMesh.joints] = skin === undefined ? NONE : rig.skinStarts[skin] * AFFINE;
    meshes[at + SourceMesh.influences] = skin === undefined ? NONE : influencesOf(geometry);
    meshes[at + SourceMesh.weights] = rig.jointNodes.length * AFFINE + weightStarts[node];
    meshes[at + SourceMesh.targetCount] = geometry.primitive.targets.length;
    meshes[at + SourceMesh.targets] = targetsOf(geometry);
  });
  return {
    meshes,
    shapes: shapes.join(Float32Array),
    influenceStarts: Int32Array.from(influenceStarts),
    influenceJoints: Int32Array.from(influenceJoints),
    influenceWeights: Float32Array.from(influenceWeights),
    targets: Int32Array.from(targets),
    offsets: offsets.join(Float32Array),
    movedVertices: movedVertices.join(Int32Array),
  };
}
