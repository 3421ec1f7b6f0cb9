// The CPU skinning kernel, against three.js and against C: the same vertices, in the same poses.
import assert from 'node:assert/strict';
import { Bone, BufferAttribute, BufferGeometry, Matrix4, Skeleton, SkinnedMesh, Vector3 } from 'three';
import { SourceArray } from '../dist/scene/kernels/constants.js';
import { JointMatrix, VertexRun } from '../dist/scene/kernels/layouts.js';
import { loadCharacter } from './support/character.js';
import { compile } from './support/compile.js';
import { interleave } from './support/rounds.js';
import { skinningInputs } from './support/skinning/inputs.js';
import { createSkinner } from './support/skinning/skinner.js';
import { threadTime } from './support/thread-time.js';

/** Few enough that the results stay in the cache, so that neither side waits for memory. */
const POSES = 32;

/** The model with only its first skinned primitive, with no morph targets, and without the attributes in `dropped`. */
function firstSkinned(model, dropped) {
  const skinned = model.nodes.find((node) => node.skin !== undefined);
  const [primitive] = model.meshes[skinned.mesh].primitives;
  return {
    ...model,
    nodes: model.nodes.map((node) => ({ ...node, mesh: node === skinned ? 0 : undefined })),
    meshes: [{ name: '', primitives: [{ ...primitive, ...dropped, targets: [] }] }],
  };
}

/** Its bones hold the joints' finished matrices, so its inverse bind matrices are the identity. */
function posedMesh({ shape, primitive }, pose) {
  const bones = Array.from({ length: Math.floor(pose.length / JointMatrix.length) }, (_, joint) => {
    const [x, y, z] = ['x', 'y', 'z'].map((axis) =>
      pose.subarray(joint * JointMatrix.length + JointMatrix[axis]),
    );
    const bone = new Bone();
    bone.matrixWorld.makeBasis(...[x, y, z].map((column) => new Vector3().fromArray(column)));
    bone.matrixWorld.setPosition(x[3], y[3], z[3]);
    return bone;
  });
  const [{ joints, weights }] = primitive.jointSets;
  const mesh = new SkinnedMesh(
    new BufferGeometry()
      .setAttribute('position', new BufferAttribute(shape, 3))
      .setAttribute('skinIndex', new BufferAttribute(joints, 4))
      .setAttribute('skinWeight', new BufferAttribute(weights, 4)),
  );
  const inverses = bones.map(() => new Matrix4());
  mesh.bind(new Skeleton(bones, inverses), new Matrix4());
  return mesh;
}

function threePeer({ poses, cacheLength, vertexCount }, geometry, out) {
  const meshes = poses.map((pose) => posedMesh(geometry, pose));
  const point = new Vector3();
  return () => {
    for (let pose = 0; pose < POSES; pose++) {
      for (let vertex = 0; vertex < vertexCount; vertex++)
        meshes[pose].getVertexPosition(vertex, point).toArray(out, pose * cacheLength + vertex * 3);
    }
  };
}

/** Kept for good, so that it is not unloaded. */
let library;

function cPeer({ pack, poses, cacheLength }, { stride, shape }, out) {
  library = compile('cc', new URL('./support/skinning/skin.c', import.meta.url), ['-O3', '-march=native']);
  const skin = library.func(
    'void skin(uint32_t, void *, uint32_t, void *, void *, void *, uint32_t, uint32_t, void *, uint32_t)',
  );
  const arrayOf = (index) => pack.subarray(pack[index * 2], pack[index * 2] + pack[index * 2 + 1]);
  const [runs, influences] = [SourceArray.runs, SourceArray.influences].map(arrayOf);
  const runCount = runs.length / VertexRun.length;
  const joined = Float32Array.from(poses.flatMap((pose) => [...pose]));
  return () =>
    skin(stride, runs, runCount, influences, shape, joined, poses[0].length, POSES, out, cacheLength);
}

function checkSame(ours, peer, cacheLength, { stride, shape, primitive }) {
  const { min, max } = primitive.bounds;
  const size = Math.hypot(...max.map((value, axis) => value - min[axis]));
  for (let at = 0; at < ours.length; at++) {
    const float = at % cacheLength;
    if (float >= shape.length) continue;
    // Only the first three floats of a vertex grow with the model.
    const tolerance = 1e-5 * (float % stride < 3 ? size : 1);
    if (!(Math.abs(ours[at] - peer[at]) < tolerance))
      assert.fail(`vertex ${Math.floor(float / stride)} has ${ours[at]}, where the peer's has ${peer[at]}`);
  }
}

async function against(createPeer, { dropped, verticesEachRound }) {
  const { inputs, prepared } = await skinningInputs(firstSkinned(await loadCharacter(), dropped), POSES);
  const { cacheLength, vertexCount } = inputs;
  const [{ geometry }] = prepared.deformers;
  const { skin, vertices } = createSkinner(inputs, POSES);
  const peerVertices = new Float32Array(vertices.length);
  const repeats = Math.ceil(verticesEachRound / (POSES * vertexCount));
  const timed = (skinAll) => () => {
    const began = threadTime();
    for (let repeat = 0; repeat < repeats; repeat++) skinAll();
    return ((threadTime() - began) * 1e6) / (repeats * POSES * vertexCount);
  };
  const rounds = { rounds: 31, warmUp: 10, unit: 'ns a vertex' };
  const result = await interleave(rounds, timed(skin), timed(createPeer(inputs, geometry, peerVertices)));
  checkSame(vertices, peerVertices, cacheLength, geometry);
  return {
    ...result,
    model: prepared.model.name,
    vertices: vertexCount,
    floatsForEachVertex: geometry.stride,
  };
}

export default [
  {
    name: 'skinning',
    description: "CPU skinning of positions, against three.js's SkinnedMesh.getVertexPosition",
    run: () => against(threePeer, { dropped: { normals: undefined }, verticesEachRound: 1_000_000 }),
  },
  {
    name: 'skinning-c',
    description: 'CPU skinning, against the same in C with vectors, at -O3 -march=native',
    run: () => against(cPeer, { verticesEachRound: 10_000_000 }),
  },
];
