import type { MorphTarget } from '../model/index.js';
import type { Accessors, SparseFloats } from './accessors.js';
import type { Gltf } from './schema.js';

/** A target that moves more of the vertices than this is stored for all of them, which is faster to apply. */
export const SPARSE_SHARE = 1 / 4;

export function targetCount({ primitives }: Gltf['meshes'][number]): number {
  return primitives.reduce((most, { targets }) => Math.max(most, targets.length), 0);
}

/** `sources` are the accessors of its positions, normals and tangents, each a VEC3 for every vertex. */
export function readTarget(
  accessors: Accessors,
  sources: readonly (number | undefined)[],
  vertexCount: number,
  owner: string,
): MorphTarget {
  const sparse = sources.map((source) => (source === undefined ? undefined : accessors.sparseFloats(source)));
  const isSparse = sources.every((source, i) => source === undefined || sparse[i]);
  const vertices = isSparse ? unionOf(sparse) : undefined;
  if (vertices && vertices.length <= vertexCount * SPARSE_SHARE) {
    const [positions, normals, tangents] = sparse.map((offsets) => offsets && spreadOver(vertices, offsets));
    return { vertices, positions, normals, tangents };
  }
  const [positions, normals, tangents] = sources.map((source) =>
    source === undefined ? undefined : accessors.floatsWithoutNaN(source, 'VEC3', owner),
  );
  return { positions, normals, tangents };
}

function unionOf(sparse: readonly (SparseFloats | undefined)[]): Uint32Array {
  const all = new Uint32Array(sparse.reduce((sum, offsets) => sum + (offsets?.elements.length ?? 0), 0));
  let end = 0;
  for (const offsets of sparse) {
    if (offsets) all.set(offsets.elements, end);
    end += offsets?.elements.length ?? 0;
  }
  return all.sort().filter((vertex, i) => i === 0 || vertex !== all[i - 1]);
}

/** Three floats for each of `vertices`, which ascend and include every one of `elements`. */
function spreadOver(vertices: Uint32Array, { elements, values }: SparseFloats): Float32Array {
  const offsets = new Float32Array(3 * vertices.length);
  elements.forEach((vertex, entry) => {
    let low = 0;
    for (let high = vertices.length - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (vertices[middle] < vertex) low = middle + 1;
      else high = middle;
    }
    for (let axis = 0; axis < 3; axis++) offsets[3 * low + axis] = values[3 * entry + axis];
  });
  return offsets;
}
