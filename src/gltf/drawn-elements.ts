// The limit on the triangles, lines and points that a model draws.
import { dracoOf } from './extensions/draco-mesh-compression.js';
import { instanceCountOf } from './extensions/mesh-gpu-instancing.js';
import type { Hierarchy } from './hierarchy.js';
import { Budget } from './limits.js';
import type { ResolvedLimits } from './model-limits.js';
import type { Gltf, GltfPrimitive } from './schema.js';
import { elementCount, MODE } from './topology.js';

/** A running total of what is drawn. Hidden nodes count, since a clip can show them. */
export class DrawnElements {
  /** For each mesh of the file, how many times the scene's nodes and their instances place it. */
  readonly #placements: Float64Array;
  readonly #triangles: Budget;
  readonly #others: Budget;

  constructor(gltf: Gltf, { shown }: Hierarchy, limits: ResolvedLimits) {
    this.#placements = new Float64Array(gltf.meshes.length);
    gltf.nodes.forEach((node, index) => {
      if (shown[index] && node.mesh !== undefined) this.#placements[node.mesh] += instanceCountOf(gltf, node);
    });
    this.#triangles = Budget.of(limits, 'triangles', 'the count of triangles that it draws');
    this.#others = Budget.of(limits, 'triangles', 'the count of lines and points that it draws');
  }

  /** Adds a primitive of a mesh of the file, which has `corners` indices, or as many vertices and no indices. */
  add(mesh: number, mode: GltfPrimitive['mode'], corners: number): void {
    const total = mode >= MODE.triangles ? this.#triangles : this.#others;
    total.spend(this.#placements[mesh] * elementCount(mode, corners));
  }
}

/** From the JSON alone. Only a Draco stream can hold more than this, so meshes are counted again as they are read. */
export function checkDeclaredElements(gltf: Gltf, hierarchy: Hierarchy, limits: ResolvedLimits): void {
  const drawn = new DrawnElements(gltf, hierarchy, limits);
  gltf.meshes.forEach(({ primitives }, mesh) => {
    for (const primitive of primitives) {
      const { attributes, indices, mode } = primitive;
      if (attributes.POSITION === undefined) continue;
      // Draco stores separate triangles, also for what was a strip or a fan.
      const isList = mode >= MODE.triangles && dracoOf(primitive) !== undefined;
      drawn.add(mesh, isList ? MODE.triangles : mode, gltf.accessors[indices ?? attributes.POSITION].count);
    }
  });
}
