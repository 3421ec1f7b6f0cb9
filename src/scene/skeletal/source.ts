// A *skin source* has the undeformed vertices of a model's skinned and morphed meshes. The kernels and the shaders read
// the same pack.
import { type MorphTarget, memoize, type TargetAttribute, UV_NAMES } from '../../model/index.js';
import { type Rig, weightStartsOf } from '../animation/rig.js';
import { Concatenation } from '../concatenation.js';
import { Attribute, uvBitOf } from '../geometry/attributes.js';
import { countInfluences } from '../geometry/influences.js';
import type { Geometry, PreparedModel } from '../geometry/prepare.js';
import { NONE, SourceArray } from '../kernels/constants.js';
import { Influence, JointMatrix, SourceInfo, SourceMesh, VertexRun } from '../kernels/layouts.js';
import { type Pack, storePack } from '../packs.js';
import { Records } from '../records.js';

export interface SkinSource {
  readonly pack: Pack;
  /** Its `SourceMesh` records. */
  readonly meshes: Int32Array;
  /** What deforming it needs beside the rig's scratch. */
  readonly scratchBytes: number;
  /** Over all its meshes. */
  readonly vertexCount: number;
  /** Whether a morph target changes UVs or colours, which only the vertex shader does. */
  readonly morphsSurface: boolean;
}

/** The offsets of a `SourceTarget`, in order. */
export const RECORD_ATTRIBUTES: readonly TargetAttribute[] = [
  'positions',
  'normals',
  'tangents',
  'uv0',
  'uv1',
  'colors',
];
/** Only vertex shaders read these. Their starts follow all of a mesh's `SourceTarget` records, target by target. */
export const PAIRED_UVS: readonly TargetAttribute[] = UV_NAMES.slice(2);

const TARGET_BITS: Readonly<Record<string, number>> = {
  positions: 0,
  normals: Attribute.normal,
  tangents: Attribute.tangent,
  colors: Attribute.color,
  ...Object.fromEntries(UV_NAMES.map((name, set) => [name, uvBitOf(set)])),
};

class InfluenceTables {
  readonly runs = new Records();
  readonly starts = new Records();
  readonly influences = new Records();

  /** Influences with no weight are left out, so a vertex has any number of them, but at least one. */
  readonly add = memoize(({ primitive }: Geometry) => {
    const { runs, starts, influences } = this;
    const counts = countInfluences(primitive).map((count) => Math.max(count, 1));
    const firstRun = runs.length;
    const start = starts.extend(counts.length + 1);
    counts.forEach((count, vertex) => {
      if (count !== counts[vertex - 1]) {
        const run = runs.extend(VertexRun.length);
        runs.words[run + VertexRun.influenceCount] = count;
      }
      runs.words[runs.length - VertexRun.length + VertexRun.vertexCount]++;
      let at = influences.extend(count * Influence.length);
      starts.words[start + vertex] = at;
      influences.floats[at + Influence.weight] = 1;
      for (const { joints, weights } of primitive.jointSets) {
        for (let i = vertex * 4; i < vertex * 4 + 4; i++) {
          if (weights[i] === 0) continue;
          influences.words[at + Influence.joint] = 4 * joints[i] * JointMatrix.length;
          influences.floats[at + Influence.weight] = weights[i];
          at += Influence.length;
        }
      }
    });
    starts.words[start + counts.length] = influences.length;
    return { start, firstRun, runsEnd: runs.length };
  });
}

export function storeSkinSource(
  { model, deformers }: Pick<PreparedModel, 'model' | 'deformers'>,
  rig: Rig,
): SkinSource {
  const [shapes, offsets, movedVertices] = [new Concatenation(), new Concatenation(), new Concatenation()];
  const tables = new InfluenceTables();
  const targets: number[] = [];
  let morphsSurface = false;
  const targetsOf = memoize(({ primitive, attributes }: Geometry) => {
    const start = targets.length;
    const addOffsets = (target: MorphTarget, names: readonly TargetAttribute[]): void => {
      for (const name of names) {
        const values = (attributes & TARGET_BITS[name]) === TARGET_BITS[name] ? target[name] : undefined;
        targets.push(values ? offsets.add(values) : NONE);
        if (TARGET_BITS[name] >= Attribute.uv0)
          morphsSurface ||= values?.some((offset) => offset !== 0) ?? false;
      }
    };
    for (const target of primitive.targets) {
      addOffsets(target, RECORD_ATTRIBUTES);
      const { vertices } = target;
      targets.push(vertices ? movedVertices.add(vertices) : NONE, vertices?.length ?? primitive.vertexCount);
    }
    for (const target of primitive.targets) addOffsets(target, PAIRED_UVS);
    return start;
  });

  const weightStarts = weightStartsOf(model);
  const meshes = new Int32Array(deformers.length * SourceMesh.length);
  const info = new Int32Array(SourceInfo.length);
  let morphedFloats = 0;
  deformers.forEach(({ node, geometry, skin, output }, index) => {
    const at = index * SourceMesh.length;
    const { vertexCount, targets } = geometry.primitive;
    meshes[at + SourceMesh.vertexCount] = vertexCount;
    meshes[at + SourceMesh.stride] = geometry.stride;
    meshes[at + SourceMesh.shape] = shapes.add(geometry.shape);
    meshes[at + SourceMesh.output] = output;
    meshes[at + SourceMesh.joints] = skin === undefined ? NONE : rig.skinStarts[skin] * JointMatrix.length;
    meshes[at + SourceMesh.weights] = rig.jointNodes.length * JointMatrix.length + weightStarts[node];
    meshes[at + SourceMesh.targetCount] = targets.length;
    meshes[at + SourceMesh.targets] = targetsOf(geometry);
    if (skin === undefined) return;
    const { start, firstRun, runsEnd } = tables.add(geometry);
    meshes[at + SourceMesh.influences] = start;
    meshes[at + SourceMesh.runs] = firstRun;
    meshes[at + SourceMesh.runsEnd] = runsEnd;
    if (geometry.attributes & Attribute.normal) info[SourceInfo.normalJoints] = rig.jointNodes.length;
    if (targets.length > 0) morphedFloats = Math.max(morphedFloats, geometry.shape.length);
  });
  const pack = storePack(SourceArray, {
    info,
    meshes,
    shapes: shapes.join(Float32Array),
    runs: tables.runs.used,
    influenceStarts: tables.starts.used,
    influences: tables.influences.used,
    targets: Int32Array.from(targets),
    offsets: offsets.join(Float32Array),
    movedVertices: movedVertices.join(Int32Array),
  });
  return {
    pack,
    meshes,
    scratchBytes: 4 * (info[SourceInfo.normalJoints] * JointMatrix.length + morphedFloats),
    vertexCount: deformers.reduce((sum, { geometry }) => sum + geometry.primitive.vertexCount, 0),
    morphsSurface,
  };
}
