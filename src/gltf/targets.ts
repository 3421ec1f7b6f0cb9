import { Accessor } from '@gltf-transform/core';
import { type MorphTarget, TARGET_WIDTHS, type TargetAttribute } from '../model/index.js';
import type { Accessors, SparseFloats } from './accessors.js';
import type { Gltf, GltfAccessor } from './schema.js';

/** A target that moves more of the vertices than this is stored for all of them, which is faster to apply. */
export const SPARSE_SHARE = 1 / 4;

export function targetCount({ primitives }: Gltf['meshes'][number]): number {
  return primitives.reduce((most, { targets }) => Math.max(most, targets.length), 0);
}

/** The accessor of one attribute of a target, which has an element for every vertex. */
export interface TargetSource {
  readonly attribute: TargetAttribute;
  readonly accessor: number;
  readonly type: GltfAccessor['type'];
}

export function readTarget(
  accessors: Accessors,
  sources: readonly TargetSource[],
  vertexCount: number,
  owner: string,
): MorphTarget {
  const sparse = sources.map(({ accessor }) => accessors.sparseFloats(accessor));
  const moved = sparse.every(Boolean) ? unionOf(sparse) : undefined;
  const vertices = moved && moved.length <= vertexCount * SPARSE_SHARE ? moved : undefined;
  const entries = sources.map(({ attribute, accessor, type }, index) => {
    const width = Accessor.getElementSize(type);
    const offsets = vertices
      ? spreadOver(vertices, sparse[index] as SparseFloats, width)
      : accessors.floatsWithoutNaN(accessor, type, owner);
    return [attribute, withWidth(offsets, width, TARGET_WIDTHS[attribute])];
  });
  return { ...(vertices && { vertices }), ...Object.fromEntries(entries) };
}

/** A colour may have no alpha, and converters pass on a third texture coordinate. */
function withWidth(values: Float32Array, width: number, wanted: number): Float32Array {
  if (width === wanted) return values;
  return new Float32Array((values.length / width) * wanted).map((_, i) =>
    i % wanted < width ? values[Math.floor(i / wanted) * width + (i % wanted)] : 0,
  );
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

/** `width` floats for each of `vertices`, which ascend and include every one of `elements`. */
function spreadOver(vertices: Uint32Array, { elements, values }: SparseFloats, width: number): Float32Array {
  const offsets = new Float32Array(width * vertices.length);
  elements.forEach((vertex, entry) => {
    let low = 0;
    for (let high = vertices.length - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (vertices[middle] < vertex) low = middle + 1;
      else high = middle;
    }
    for (let i = 0; i < width; i++) offsets[width * low + i] = values[width * entry + i];
  });
  return offsets;
}
