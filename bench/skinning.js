// CPU skinning of positions, against three.js's SkinnedMesh.getVertexPosition: the same vertices, in the same pose.
import { Bone, BufferAttribute, BufferGeometry, Matrix4, Skeleton, SkinnedMesh, Vector3 } from 'three';
import { matrixFromAffine, translationAffine } from '../dist/scene/affine.js';
import { Placement, Poser } from '../dist/scene/animation/poser.js';
import { buildRig } from '../dist/scene/animation/rig.js';
import { Playback } from '../dist/scene/animation/sample.js';
import { prepareModel } from '../dist/scene/geometry/prepare.js';
import { deform } from '../dist/scene/skeletal/deform.js';
import { buildSkinSource } from '../dist/scene/skeletal/source.js';
import { loadCharacter } from './support/character.js';

const ROUNDS = 9;
const VERTICES_A_ROUND = 1_000_000;

/** The model with only the positions of its first skinned primitive. */
function positionsOnly(model) {
  const skinned = model.nodes.find((node) => node.skin !== undefined);
  const [primitive] = model.meshes[skinned.mesh].primitives;
  return {
    ...model,
    nodes: model.nodes.map((node) => ({ ...node, mesh: node === skinned ? 0 : undefined })),
    meshes: [{ name: '', primitives: [{ ...primitive, normals: undefined, targets: [] }] }],
  };
}

function posedPeer({ model, deformers: [{ geometry, skin }] }, poser) {
  const { positions, jointSets } = geometry.primitive;
  const { joints, inverseBindMatrices } = model.skins[skin];
  const bones = Array.from(joints, (node) => {
    const bone = new Bone();
    bone.matrixWorld.fromArray(matrixFromAffine(poser.nodes, node * 12));
    return bone;
  });
  const inverses = bones.map((_, joint) => new Matrix4().fromArray(inverseBindMatrices, joint * 16));
  const mesh = new SkinnedMesh(
    new BufferGeometry()
      .setAttribute('position', new BufferAttribute(positions, 3))
      .setAttribute('skinIndex', new BufferAttribute(jointSets[0].joints, 4))
      .setAttribute('skinWeight', new BufferAttribute(jointSets[0].weights, 4)),
  );
  mesh.bind(new Skeleton(bones, inverses), new Matrix4());
  return mesh;
}

async function run() {
  const prepared = prepareModel(positionsOnly(await loadCharacter()));
  const rig = buildRig(prepared);
  const source = buildSkinSource(prepared, rig);
  const poser = new Poser();
  poser.root.set(translationAffine([0, 0, 0]));
  poser.playback[Playback.time] = 0.3;
  poser.playback[Playback.weight] = 1;
  poser.pose(rig);
  const mesh = posedPeer(prepared, poser);

  const vertices = prepared.deformedFloats / 3;
  const results = { ours: new Float32Array(vertices * 3), peer: new Float32Array(vertices * 3) };
  const point = new Vector3();
  const skin = {
    ours: () => deform(source, poser.deformation, 0, results.ours, 0),
    peer() {
      for (let vertex = 0; vertex < vertices; vertex++)
        mesh.getVertexPosition(vertex, point).toArray(results.peer, vertex * 3);
    },
  };
  const repeats = Math.ceil(VERTICES_A_ROUND / vertices);
  const best = { ours: Infinity, peer: Infinity };
  for (let round = 0; round < ROUNDS; round++) {
    for (const who of ['ours', 'peer']) {
      const began = performance.now();
      for (let repeat = 0; repeat < repeats; repeat++) skin[who]();
      best[who] = Math.min(best[who], ((performance.now() - began) * 1e6) / (repeats * vertices));
    }
  }

  // Ours are relative to the first joint, which the part's placement puts back.
  const placement = new Float64Array(Placement.length);
  poser.place(rig, 0, placement, 0);
  const toModel = new Matrix4().fromArray(matrixFromAffine(placement, 0));
  const size = Math.hypot(...placement.subarray(Placement.box + 3));
  for (let at = 0; at < vertices * 3; at += 3) {
    const error = point
      .fromArray(results.ours, at)
      .applyMatrix4(toModel)
      .distanceTo(new Vector3().fromArray(results.peer, at));
    if (!(error < size * 1e-5)) throw new Error(`vertex ${at / 3} differs from the peer's by ${error}`);
  }
  const influences = source.influenceWeights.length / vertices;
  return {
    ratio: best.peer / best.ours,
    ...best,
    unit: 'ns a vertex',
    model: prepared.model.name,
    vertices,
    influences,
  };
}

export default [
  {
    name: 'skinning',
    description: "CPU skinning of positions, against three.js's SkinnedMesh.getVertexPosition",
    run,
  },
];
