// Adds up what a model would take in memory, from the JSON alone, so that a false claim is refused before any is taken.
import { Accessor } from '@gltf-transform/core';
import type { ModelMesh, ModelNode } from '../model/index.js';
import { dracoOf } from './extensions/draco-mesh-compression.js';
import { instanceAttributesOf } from './extensions/mesh-gpu-instancing.js';
import { meshoptOf, unpackedSizeOf } from './extensions/meshopt-compression.js';
import { damaged, describe, follow } from './faults.js';
import { Budget, checkLimit, LIMITS } from './limits.js';
import type { Gltf, GltfAccessor, GltfPrimitive } from './schema.js';
import { SPARSE_SHARE, targetCount } from './targets.js';
import { MODE } from './topology.js';

/** Roughly what the scene takes for each primitive that it draws, and for each vertex that it deforms. */
const PART_BYTES = 1024;
const DEFORMED_VERTEX_BYTES = 40;
/** An instance is a matrix and a colour. */
const INSTANCE_NUMBERS = 19;

const sizeOf = ({ type }: GltfAccessor) => Accessor.getElementSize(type);
const storedIn = ({ bufferView, count, sparse }: GltfAccessor) =>
  bufferView === undefined ? (sparse?.count ?? 0) : count;

/** Checks the fixed limits, and returns the bytes that all but Draco's data would be unpacked to. */
export function measureGeometry(gltf: Gltf): number {
  const packed = gltf.bufferViews.map(meshoptOf).map((meshopt) => (meshopt ? unpackedSizeOf(meshopt) : 0));
  const numbers = numbersInAccessors(gltf) + numbersInMeshes(gltf) + numbersInNodes(gltf);
  return packed.reduce((sum, bytes) => sum + bytes, 4 * numbers);
}

function numbersInAccessors({ accessors, meshes }: Gltf): number {
  const targets = meshes.flatMap((mesh) => mesh.primitives).flatMap((primitive) => primitive.targets);
  const keptSparse = new Set(targets.flatMap(Object.values));
  const all = new Budget('the count of numbers in all accessors', LIMITS.numbers);
  let stored = 0;
  accessors.forEach((accessor, index) => {
    checkLimit(`the count of ${describe('accessor', index, accessor)}`, accessor.count, LIMITS.accessorCount);
    all.spend(sizeOf(accessor) * (keptSparse.has(index) ? storedIn(accessor) : accessor.count));
    stored += sizeOf(accessor) * storedIn(accessor);
  });
  return stored;
}

/** Many primitives may name the same accessors, so the geometry can be far larger than the file. */
function numbersInMeshes(gltf: Gltf): number {
  const all = new Budget('the count of numbers in all meshes', LIMITS.numbers);
  let inDraco = 0;
  gltf.meshes.forEach((mesh, index) => {
    const owner = describe('mesh', index, mesh);
    const accessor = (source: number) => follow(gltf.accessors, source, 'accessor', owner);
    const targets = targetCount(mesh);
    checkLimit(`the number of morph targets of ${owner}`, targets, LIMITS.morphTargets);
    for (const primitive of mesh.primitives) {
      const draco = dracoOf(primitive);
      const order = primitive.indices ?? primitive.attributes.POSITION;
      const corners = order === undefined ? 0 : accessor(order).count;
      // A vertex that no index names is dropped.
      const used = (count: number) => (draco ? count : Math.min(count, corners));
      const indices = corners * (primitive.mode >= MODE.strip ? 3 : 1);
      all.spend(indices + 16 * targets);
      if (draco && order !== undefined && accessor(order).bufferView === undefined) inDraco += indices;
      for (const [name, source] of Object.entries(primitive.attributes)) {
        const numbers = used(accessor(source).count) * sizeOf(accessor(source));
        all.spend(numbers);
        if (draco && Object.hasOwn(draco.attributes, name)) inDraco += numbers;
      }
      for (const target of primitive.targets) {
        const offsets = Object.values(target).map(accessor);
        const stored = offsets.reduce((sum, each) => sum + storedIn(each), 0);
        for (const each of offsets) {
          const moved = used(Math.min(each.count, stored / SPARSE_SHARE));
          all.spend(moved * sizeOf(each) + (each.sparse?.count ?? 0));
        }
      }
    }
  });
  return all.spent - inDraco;
}

function instanceAccessors(gltf: Gltf, index: number): GltfAccessor[] {
  const node = gltf.nodes[index];
  const attributes = instanceAttributesOf(node) ?? {};
  return Object.values(attributes).map((source) =>
    follow(gltf.accessors, source, 'accessor', describe('node', index, node)),
  );
}

function numbersInNodes(gltf: Gltf): number {
  const all = new Budget('the count of numbers in all instances and morph weights', LIMITS.numbers);
  const targetCounts = gltf.meshes.map(targetCount);
  gltf.nodes.forEach(({ mesh }, index) => {
    if (mesh === undefined) return;
    const copies = instanceAccessors(gltf, index).reduce((most, { count }) => Math.max(most, count), 0);
    all.spend(INSTANCE_NUMBERS * copies + (targetCounts[mesh] ?? 0));
  });
  return all.spent;
}

/**
 * Refuses counts that no stored data backs. An accessor with no buffer view is all zeros, however many it declares.
 * That is of use where other data sets the count, as for a morph target. But vertices, instances or keys with nothing
 * stored for them are all alike, and only take memory.
 */
export function checkBacking(gltf: Gltf): void {
  const tally = (kind: string, limit: number) => {
    let unbacked = 0;
    return (group: GltfAccessor[], owner: string) => {
      const claimed = group.reduce((most, { count }) => Math.max(most, count), 0);
      const stored = group.reduce((sum, accessor) => sum + storedIn(accessor), 0);
      if (stored >= claimed * SPARSE_SHARE) return;
      unbacked += claimed;
      if (unbacked <= limit) return;
      const others = unbacked > claimed ? ', as do other parts' : '';
      throw damaged(`${owner} declares ${claimed} ${kind} with data for only ${stored}${others}`);
    };
  };
  const [vertices, instances, keys] = [
    tally('vertices', LIMITS.verticesWithoutData),
    tally('instances', LIMITS.instancesWithoutData),
    tally('keys', LIMITS.keysWithoutData),
  ];
  const accessorsOf = ({ attributes, targets, indices }: GltfPrimitive) =>
    [attributes, ...targets, indices === undefined ? {} : { indices }]
      .flatMap(Object.values)
      .map((source) => gltf.accessors[source]);

  gltf.meshes.forEach((mesh, index) => {
    for (const primitive of mesh.primitives) {
      if (dracoOf(primitive)) continue;
      vertices(accessorsOf(primitive), describe('mesh', index, mesh));
    }
  });
  gltf.nodes.forEach((node, index) => {
    if (node.mesh !== undefined) instances(instanceAccessors(gltf, index), describe('node', index, node));
  });
  gltf.animations.forEach((animation, index) => {
    const owner = describe('animation', index, animation);
    for (const { input } of animation.samplers) keys(gltf.accessors.slice(input, input + 1), owner);
  });
}

/** What a scene will take for one copy of the model, beyond the meshes that its nodes share. */
export function measureNodeMemory(nodes: readonly ModelNode[], meshes: readonly ModelMesh[]): number {
  const vertexCounts = meshes.map(({ primitives }) =>
    primitives.reduce((sum, each) => sum + each.vertexCount, 0),
  );
  let bytes = 0;
  for (const { mesh, skin, weights, instances } of nodes) {
    if (mesh === undefined) continue;
    bytes += PART_BYTES * meshes[mesh].primitives.length * (instances ? instances.length / 16 : 1);
    if (skin !== undefined || weights) bytes += DEFORMED_VERTEX_BYTES * vertexCounts[mesh];
  }
  return bytes;
}
