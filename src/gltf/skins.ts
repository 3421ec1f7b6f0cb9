import type { ModelMesh, ModelSkin } from '../model/index.js';
import type { Accessors } from './accessors.js';
import { damaged, describe, follow } from './faults.js';
import type { Hierarchy } from './hierarchy.js';
import { checkLimit, LIMITS } from './limits.js';
import type { Nodes } from './nodes.js';
import type { Gltf } from './schema.js';

export function readSkin(
  gltf: Gltf,
  index: number,
  { modelIndices }: Hierarchy,
  accessors: Accessors,
): ModelSkin {
  const skin = gltf.skins[index];
  const owner = describe('skin', index, skin);
  const count = skin.joints.length;
  if (count === 0) throw damaged(`${owner} has no joints`);
  checkLimit(`the number of joints of ${owner}`, count, LIMITS.jointsInSkin);
  for (const joint of skin.joints) follow(gltf.nodes, joint, 'node', owner);

  const matrices =
    skin.inverseBindMatrices === undefined
      ? new Float32Array(16 * count).map((_, i) => ((i % 16) % 5 === 0 ? 1 : 0))
      : accessors.floats(skin.inverseBindMatrices, 'MAT4', `the inverse bind matrices of ${owner}`);
  if (matrices.length < 16 * count) {
    throw damaged(`${owner} has ${count} joints, but only ${matrices.length / 16} inverse bind matrices`);
  }
  return {
    name: skin.name,
    joints: Uint32Array.from(skin.joints, (joint) => modelIndices[joint]),
    inverseBindMatrices: matrices.subarray(0, 16 * count),
  };
}

/** A mesh meets its skin only at a node, so this is checked once both have been read. */
export function checkJoints(
  gltf: Gltf,
  { nodes, meshSources, skinSources }: Nodes,
  meshes: ModelMesh[],
): void {
  const highestJoints = meshes.map(({ primitives }) =>
    primitives
      .flatMap(({ jointSets }) => jointSets)
      .reduce((highest, { joints }) => joints.reduce((a, b) => Math.max(a, b), highest), 0),
  );
  for (const { mesh, skin } of nodes) {
    if (mesh === undefined || skin === undefined) continue;
    const [meshSource, skinSource] = [meshSources[mesh], skinSources[skin]];
    const count = gltf.skins[skinSource].joints.length;
    if (highestJoints[mesh] < count) continue;
    throw damaged(
      `${describe('mesh', meshSource, gltf.meshes[meshSource])} uses joint ${highestJoints[mesh]}, ` +
        `past the ${count} joints of ${describe('skin', skinSource, gltf.skins[skinSource])}`,
    );
  }
}
