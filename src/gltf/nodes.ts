import { type ModelCamera, type ModelNode, NO_PARENT } from '../model/index.js';
import type { Accessors } from './accessors.js';
import { readNodeLight } from './extensions/lights-punctual.js';
import { instanceAttributesOf, readInstances } from './extensions/mesh-gpu-instancing.js';
import { readVisibility } from './extensions/node-visibility.js';
import { describe, follow } from './faults.js';
import type { Hierarchy } from './hierarchy.js';
import type { Gltf, GltfNode } from './schema.js';
import { targetCount } from './targets.js';
import { transformOf } from './transforms.js';
import { UsedParts } from './used-parts.js';
import type { Warnings } from './warnings.js';

export interface Nodes {
  readonly nodes: ModelNode[];
  /** The file's index of each mesh and skin that the nodes use. */
  readonly meshSources: readonly number[];
  readonly skinSources: readonly number[];
}

export function readNodes(gltf: Gltf, hierarchy: Hierarchy, accessors: Accessors, warnings: Warnings): Nodes {
  const meshes = new UsedParts();
  const skins = new UsedParts();
  const targetCounts = gltf.meshes.map(targetCount);

  /** What a node draws: its mesh, with its skin, morph weights and instances. */
  function readDrawn(node: GltfNode, mirrored: number, owner: string): Partial<ModelNode> {
    if (node.mesh === undefined) return {};
    const resting = node.weights ?? follow(gltf.meshes, node.mesh, 'mesh', owner).weights;
    const targets = follow(targetCounts, node.mesh, 'mesh', owner);
    const weights = targets > 0 ? new Float32Array(targets).map((_, i) => resting[i] ?? 0) : undefined;

    const instancing = instanceAttributesOf(node);
    if (node.skin !== undefined) {
      follow(gltf.skins, node.skin, 'skin', owner);
      if (instancing)
        warnings.add('RP_INSTANCES_IGNORED', 'a skinned mesh cannot have instances, and is drawn once.');
      // A posed skin has one winding, so nodes that differ in mirroring each get a copy of it.
      return { mesh: meshes.use(node.mesh), skin: skins.use(2 * node.skin + mirrored), weights };
    }
    const copies = instancing && readInstances(accessors, instancing, owner);
    return copies?.instances?.length === 0 ? {} : { mesh: meshes.use(node.mesh), weights, ...copies };
  }

  const nodes = hierarchy.order.map((index): ModelNode => {
    const node = gltf.nodes[index];
    const parent = hierarchy.parents[index];
    const placed = {
      name: node.name,
      parent: parent === NO_PARENT ? NO_PARENT : hierarchy.modelIndices[parent],
      ...transformOf(node),
      ...readVisibility(node),
    };
    if (!hierarchy.shown[index]) return placed;

    const owner = describe('node', index, node);
    const { camera } = node;
    if (camera !== undefined) follow(gltf.cameras, camera, 'camera', owner);
    const light = readNodeLight(gltf, node, owner);
    return { ...placed, ...readDrawn(node, hierarchy.mirrored[index], owner), camera, light };
  });
  return { nodes, meshSources: meshes.sources, skinSources: skins.sources.map((source) => source >> 1) };
}

export function readCameras(gltf: Gltf): ModelCamera[] {
  return gltf.cameras.map((camera) => {
    const { znear, zfar } = camera.type === 'perspective' ? camera.perspective : camera.orthographic;
    const common = { name: camera.name, near: znear, far: zfar ?? Infinity };
    return camera.type === 'perspective'
      ? { ...common, kind: 'perspective', fov: camera.perspective.yfov }
      : { ...common, kind: 'orthographic', halfHeight: camera.orthographic.ymag };
  });
}
