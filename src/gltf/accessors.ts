import { Accessor, MathUtils, type TypedArray } from '@gltf-transform/core';
import { memoize } from '../model/index.js';
import { arrayOf, type BufferViews } from './buffer-views.js';
import { damaged, describe, follow } from './faults.js';
import type { Budget } from './limits.js';
import type { Gltf, GltfAccessor } from './schema.js';
import type { Warnings } from './warnings.js';

type ElementType = GltfAccessor['type'];
type Unsigned = Uint8Array | Uint16Array | Uint32Array;

interface Floats {
  readonly values: Float32Array;
  readonly wasFinite: boolean;
}

/** The elements of an accessor that may be other than zero. */
export interface SparseFloats {
  /** Their indices. */
  readonly elements: Unsigned;
  readonly values: Float32Array;
}

const NO_ELEMENTS: SparseFloats = { elements: new Uint8Array(), values: new Float32Array() };

/** The file's accessors. Each is unpacked when first asked for. `use` says what it is read as, for error messages. */
export class Accessors {
  /** The file's accessors, and after them those of `add`. */
  readonly #all: (GltfAccessor & { readonly source: number; array?: TypedArray })[];
  readonly #views: BufferViews;
  readonly #zeros: Budget;
  readonly #warnings: Warnings;
  readonly #floats = memoize((index: number) => toFloats(this.#array(index), this.#all[index]));

  /** `zeros` is spent on the bytes of elements that the file leaves out. */
  constructor(gltf: Gltf, views: BufferViews, zeros: Budget, warnings: Warnings) {
    this.#all = gltf.accessors.map((accessor, source) => ({ ...accessor, source }));
    this.#views = views;
    this.#zeros = zeros;
    this.#warnings = warnings;
  }

  /** Adds an accessor for what a Draco stream decoded to in place of accessor `source`, and returns its index. */
  add(source: number, type: ElementType, array: TypedArray): number {
    const count = array.length / Accessor.getElementSize(type);
    return this.#all.push({ ...this.#all[source], source, type, count, array }) - 1;
  }

  type(index: number, use: string): ElementType {
    return follow(this.#all, index, 'accessor', use).type;
  }

  count(index: number, type: ElementType, use: string): number {
    const found = this.type(index, use);
    if (found !== type) throw this.#fault(index, use, `must be ${type}, and is ${found}`);
    return this.#all[index].count;
  }

  /** The count of elements, whatever their type. */
  length(index: number): number {
    return this.#all[index].count;
  }

  /** Whether there is such an accessor, with `count` elements of `type`. */
  holds(index: number | undefined, type: ElementType, count: number): boolean {
    const accessor = index === undefined ? undefined : this.#all[index];
    return accessor?.type === type && accessor.count === count;
  }

  /** Refuses a number that is not finite. For values that 0 cannot stand in for: positions, matrices and keys. */
  floats(index: number, type: ElementType, use: string): Float32Array {
    this.count(index, type, use);
    const { values, wasFinite } = this.#floats(index);
    if (!wasFinite) throw this.#fault(index, use, 'holds a number that is not finite');
    return values;
  }

  /**
   * Reads a number that is not finite as 0, with a warning. Exporters leave NaNs in the normals and UVs of degenerate
   * triangles.
   */
  floatsWithoutNaN(index: number, type: ElementType, use: string): Float32Array {
    this.count(index, type, use);
    return this.#warnIfNotFinite(this.#floats(index));
  }

  /** Like `floatsWithoutNaN`, with no memory for the zeros. Undefined for an accessor that stores every element. */
  readonly sparseFloats = memoize((index: number): SparseFloats | undefined => {
    const accessor = this.#all[index];
    if (accessor.bufferView !== undefined && !this.#views.isAllZero(accessor.bufferView)) return undefined;
    const sparse = this.#readSparse(index);
    return sparse
      ? { ...sparse, values: this.#warnIfNotFinite(toFloats(sparse.values, accessor)) }
      : NO_ELEMENTS;
  });

  unsigned(index: number, type: ElementType, use: string): Unsigned {
    this.count(index, type, use);
    const array = this.#array(index);
    if (array instanceof Uint8Array || array instanceof Uint16Array || array instanceof Uint32Array)
      return array;
    throw this.#fault(index, use, 'must hold unsigned integers');
  }

  /** Like `unsigned`, but also takes whole floats, which is how older converters store joints. */
  joints(index: number, use: string): Unsigned {
    this.count(index, 'VEC4', use);
    const array = this.#array(index);
    const isWhole = array instanceof Float32Array && array.every((joint) => joint >>> 0 === joint);
    return isWhole ? new Uint32Array(array) : this.unsigned(index, 'VEC4', use);
  }

  #fault(index: number, use: string, cause: string): Error {
    return damaged(`${use} (accessor ${this.#all[index].source}) ${cause}`);
  }

  #warnIfNotFinite({ values, wasFinite }: Floats): Float32Array {
    if (!wasFinite)
      this.#warnings.add('RP_NOT_FINITE', 'some vertex attributes are not finite, and are read as 0.');
    return values;
  }

  #array(index: number): TypedArray {
    const accessor = this.#all[index];
    if (accessor.array) return accessor.array;
    const { bufferView, byteOffset, componentType, count } = accessor;
    const size = Accessor.getElementSize(accessor.type);
    if (bufferView === undefined) this.#zeros.spend(4 * size * (count - (accessor.sparse?.count ?? 0)));
    const array =
      bufferView === undefined
        ? arrayOf(componentType, count * size)
        : this.#views.read({ bufferView, byteOffset }, accessor);
    const sparse = this.#readSparse(index);
    sparse?.elements.forEach((element, entry) => {
      for (let i = 0; i < size; i++) array[element * size + i] = sparse.values[entry * size + i];
    });
    accessor.array = array;
    return array;
  }

  #readSparse(index: number): { elements: Unsigned; values: TypedArray } | undefined {
    const accessor = this.#all[index];
    if (!accessor.sparse) return undefined;
    const { count, indices, values } = accessor.sparse;
    const elements = this.#views.read(indices, { ...indices, type: 'SCALAR', count }) as Unsigned;
    const stray = elements.find((element) => element >= accessor.count);
    if (stray === undefined) return { elements, values: this.#views.read(values, { ...accessor, count }) };
    const owner = describe('accessor', index, accessor);
    throw damaged(`${owner} has the sparse index ${stray}, past its ${accessor.count} elements`);
  }
}

/** What is not finite becomes 0. An array of floats is changed in place. */
function toFloats(array: TypedArray, { normalized, componentType }: GltfAccessor): Floats {
  const values = array instanceof Float32Array ? array : new Float32Array(array);
  const isScaled = normalized && values !== array && componentType !== Accessor.ComponentType.UNSIGNED_INT;
  let wasFinite = true;
  for (let i = 0; i < values.length; i++) {
    if (isScaled) values[i] = MathUtils.decodeNormalizedInt(values[i], componentType);
    if (Number.isFinite(values[i])) continue;
    values[i] = 0;
    wasFinite = false;
  }
  return { values, wasFinite };
}
