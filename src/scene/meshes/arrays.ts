// The game thread's copy of a mesh's arrays. An update of the same size reuses them.
import { quote } from '../../core.js';
import { MAX_UV_SETS, type Topology } from '../../model/index.js';
import { Attribute, surfaceAttributes } from '../geometry/attributes.js';
import type { MeshArrays } from './api.js';
import { checkElements, checkFloats, checkIndices, checkLength, misfit } from './check.js';
import { smoothNormals } from './normals.js';

/** The regions of a mesh's buffer, as bits of a mask. */
export const Region = { shape: 1, surface: 2, indices: 4, all: 7 } as const;

const WIDTHS = { normals: [3], uvs: [2], colors: [3, 4] } as const;

type Uvs = NonNullable<MeshArrays['uvs']>;

function uvSetsOf(uvs: Uvs): readonly ArrayLike<number>[] {
  return Array.isArray(uvs) && typeof uvs[0] === 'object' ? uvs : [uvs as ArrayLike<number>];
}

function sized(old: Float32Array | undefined, length: number): Float32Array {
  return old?.length === length ? old : new Float32Array(length);
}

function copied(old: Float32Array | undefined, values: ArrayLike<number>): Float32Array {
  const copy = sized(old, values.length);
  copy.set(values);
  return copy;
}

/** RGBA, from RGB or RGBA. */
export function copiedColors(
  old: Float32Array | undefined,
  colors: ArrayLike<number>,
  count: number,
): Float32Array {
  if (colors.length === count * 4) return copied(old, colors);
  const copy = sized(old, count * 4);
  for (let i = 0; i < copy.length; i++) copy[i] = (i & 3) === 3 ? 1 : colors[i - (i >> 2)];
  return copy;
}

export class StoredArrays {
  readonly topology: Topology;
  positions: Float32Array = new Float32Array(0);
  indices = new Uint32Array(0);
  normals: Float32Array | undefined;
  uvs: readonly Float32Array[] = [];
  colors: Float32Array | undefined;

  private readonly owner: string;
  private isIndexed = false;
  private isSmooth = false;

  constructor(name: string, topology: Topology) {
    this.owner = `mesh ${quote(name)}`;
    this.topology = topology;
  }

  get vertexCount(): number {
    return this.positions.length / 3;
  }

  get attributes(): number {
    return (this.normals ? Attribute.normal : 0) | surfaceAttributes(this);
  }

  /** Returns the regions that it has changed. If it throws, it has changed none. */
  update(given: Partial<MeshArrays>): number {
    this.check(given);
    const { positions, indices, normals, uvs, colors } = given;
    let changed = 0;
    if (positions) this.positions = copied(this.positions, positions);
    const count = this.vertexCount;
    if (indices !== undefined) this.isIndexed = indices !== null;
    if (indices !== undefined || (!this.isIndexed && this.indices.length !== count)) {
      const length = indices?.length ?? count;
      if (this.indices.length !== length) this.indices = new Uint32Array(length);
      if (indices) this.indices.set(indices);
      else for (let i = 0; i < length; i++) this.indices[i] = i;
      changed |= Region.indices;
    }
    if (normals !== undefined) this.isSmooth = normals === 'smooth';
    if (normals !== undefined && normals !== 'smooth')
      this.normals = normals ? copied(this.normals, normals) : undefined;
    if (positions || normals !== undefined || (this.isSmooth && indices !== undefined))
      changed |= Region.shape;
    if (this.isSmooth && changed & Region.shape) {
      this.normals = sized(this.normals, count * 3);
      smoothNormals(this.positions, this.indices, this.normals);
    }
    if (uvs !== undefined)
      this.uvs = uvs ? uvSetsOf(uvs).map((set, index) => copied(this.uvs[index], set)) : [];
    if (colors !== undefined) this.colors = colors ? copiedColors(this.colors, colors, count) : undefined;
    return uvs !== undefined || colors !== undefined ? changed | Region.surface : changed;
  }

  private check(given: Partial<MeshArrays>): void {
    const { owner, topology } = this;
    const { positions = this.positions, indices } = given;
    if (given.positions !== undefined) checkFloats(owner, 'positions', positions);
    if (positions.length % 3 !== 0)
      misfit(owner, `has ${positions.length} numbers in its positions. Give 3 for each vertex`);
    const count = positions.length / 3;
    for (const name of ['normals', 'uvs', 'colors'] as const) {
      const values = given[name];
      if (name === 'normals' && values === 'smooth') {
        if (topology !== 'triangle-list')
          misfit(owner, `is a ${topology}. Only triangles have smooth normals`);
      } else if (values === undefined) {
        const isKept = name === 'uvs' ? this.uvs.length > 0 : this[name] !== undefined;
        if (isKept && count !== this.vertexCount && !(name === 'normals' && this.isSmooth))
          misfit(
            owner,
            `would have ${count} vertices, but ${name} for ${this.vertexCount}. Give new ones, or null`,
          );
      } else if (values !== null) {
        const sets = name === 'uvs' ? uvSetsOf(values as Uvs) : [values as ArrayLike<number>];
        if (sets.length > MAX_UV_SETS)
          misfit(
            owner,
            `has ${sets.length} sets of uvs, and the limit is ${MAX_UV_SETS}. Give one flat array for each set`,
          );
        for (const [index, set] of sets.entries()) {
          const label = set === values ? name : `${name}[${index}]`;
          checkFloats(owner, label, set);
          checkLength(owner, label, set, count, WIDTHS[name]);
        }
      }
    }
    if (indices !== undefined && indices !== null) checkIndices(owner, indices, count, topology);
    else if (indices === null || !this.isIndexed)
      checkElements(owner, 'vertices and no indices', count, topology);
    else if (count < this.vertexCount) checkIndices(owner, this.indices, count, topology);
  }
}
