// The bytes of buffer views, unpacked where meshopt packed them, and the typed arrays in them.
import { Accessor, ComponentTypeToTypedArray, type TypedArray } from '@gltf-transform/core';
import { memoize } from '../model/index.js';
import {
  checkElementCount,
  loadMeshoptDecoder,
  type MeshoptDecoder,
  type MeshoptView,
  meshoptOf,
  unpackMeshopt,
} from './extensions/meshopt-compression.js';
import type { Gltf, GltfAccessor, GltfBufferView } from './schema.js';

export interface ViewOffset {
  readonly bufferView: number;
  readonly byteOffset: number;
}

export type Layout = Pick<GltfAccessor, 'componentType' | 'type' | 'count'>;

export function arrayOf(componentType: Layout['componentType'], length: number): TypedArray {
  return new ComponentTypeToTypedArray[componentType](length);
}

export class BufferViews {
  readonly #gltf: Gltf;
  readonly #buffers: readonly Uint8Array[];
  readonly #decoder: MeshoptDecoder | undefined;
  readonly #bytesOf = memoize((index: number) => this.#unpack(index));

  private constructor(gltf: Gltf, buffers: readonly Uint8Array[], decoder: MeshoptDecoder | undefined) {
    this.#gltf = gltf;
    this.#buffers = buffers;
    this.#decoder = decoder;
  }

  /** Refuses a view that claims more than its bytes could encode. Nothing is unpacked until it is read. */
  static async open(gltf: Gltf, buffers: readonly Uint8Array[]): Promise<BufferViews> {
    let decoder: MeshoptDecoder | undefined;
    for (const [index, view] of gltf.bufferViews.entries()) {
      const meshopt = meshoptOf(view);
      if (!meshopt) continue;
      decoder ??= await loadMeshoptDecoder();
      checkElementCount(meshopt, bytesIn(buffers, meshopt), `buffer view ${index}`);
    }
    return new BufferViews(gltf, buffers, decoder);
  }

  /** Copies the elements into a new array, with no gaps between them. `checkRanges` has found the elements to lie within the view. */
  read({ bufferView, byteOffset }: ViewOffset, { componentType, type, count }: Layout): TypedArray {
    const array = arrayOf(componentType, count * Accessor.getElementSize(type));
    const size = Accessor.getElementSize(type) * array.BYTES_PER_ELEMENT;
    const stride = this.#gltf.bufferViews[bufferView].byteStride ?? size;
    const [from, to] = [this.#bytesOf(bufferView).subarray(byteOffset), new Uint8Array(array.buffer)];
    if (stride === size) to.set(from.subarray(0, to.length));
    else {
      for (let element = 0; element < count; element++) {
        for (let i = 0; i < size; i++) to[element * size + i] = from[element * stride + i];
      }
    }
    return array;
  }

  readonly isAllZero = memoize((index: number) => this.#bytesOf(index).every((byte) => byte === 0));

  #unpack(index: number): Uint8Array {
    const view = this.#gltf.bufferViews[index];
    const meshopt = meshoptOf(view);
    const stored = bytesIn(this.#buffers, meshopt ?? view);
    return meshopt
      ? unpackMeshopt(this.#decoder as MeshoptDecoder, meshopt, stored, `buffer view ${index}`)
      : stored;
  }
}

function bytesIn(
  buffers: readonly Uint8Array[],
  { buffer, byteOffset, byteLength }: GltfBufferView | MeshoptView,
): Uint8Array {
  return buffers[buffer].subarray(byteOffset, byteOffset + byteLength);
}
