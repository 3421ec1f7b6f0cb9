// The bytes of buffer views, unpacked where meshopt packed them, and the typed arrays that they hold.
import { Accessor, ComponentTypeToTypedArray, type TypedArray } from '@gltf-transform/core';
import { memoize } from '../model/memoize.js';
import { damaged, reasonOf } from './faults.js';
import type { Gltf, GltfAccessor, GltfMeshopt } from './schema.js';

type MeshoptDecoder = typeof import('meshoptimizer/decoder').MeshoptDecoder;

export interface PlaceInView {
  readonly bufferView: number;
  readonly byteOffset: number;
}

export type Layout = Pick<GltfAccessor, 'componentType' | 'type' | 'count'>;

const FIRST_VERTEX_CODEC = 0xa0;

/** From the bit streams: each index or triangle takes a byte, and each run of unchanged bytes takes two bits. */
function mostElements({ mode, byteStride }: GltfMeshopt, packed: Uint8Array): number {
  if (mode !== 'ATTRIBUTES') return packed.length * (mode === 'TRIANGLES' ? 3 : 1);
  const longestRun = packed[0] === FIRST_VERTEX_CODEC ? 16 : 256;
  return Math.floor((packed.length * 4 * longestRun) / byteStride);
}

export function arrayOf(componentType: Layout['componentType'], length: number): TypedArray {
  return new ComponentTypeToTypedArray[componentType](length);
}

export class Views {
  readonly #gltf: Gltf;
  readonly #buffers: readonly Uint8Array[];
  readonly #decoder: MeshoptDecoder | undefined;
  readonly #bytesOf = memoize((index: number) => this.#unpack(index));

  private constructor(gltf: Gltf, buffers: readonly Uint8Array[], decoder: MeshoptDecoder | undefined) {
    this.#gltf = gltf;
    this.#buffers = buffers;
    this.#decoder = decoder;
  }

  /** Refuses a view that claims more than its bytes could hold. Nothing is unpacked until it is read. */
  static async open(gltf: Gltf, buffers: readonly Uint8Array[]): Promise<Views> {
    let decoder: MeshoptDecoder | undefined;
    for (const [index, { meshopt }] of gltf.bufferViews.entries()) {
      if (!meshopt) continue;
      decoder ??= (await import('meshoptimizer/decoder')).MeshoptDecoder;
      const { count, byteLength } = meshopt;
      if (count <= mostElements(meshopt, bytesIn(buffers, meshopt))) continue;
      throw damaged(
        `buffer view ${index} declares ${count} elements, which its ${byteLength} bytes cannot hold`,
      );
    }
    await decoder?.ready;
    return new Views(gltf, buffers, decoder);
  }

  /** A packed copy. `checkRanges` has found the elements to lie within the view. */
  read({ bufferView, byteOffset }: PlaceInView, { componentType, type, count }: Layout): TypedArray {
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
    const stored = bytesIn(this.#buffers, view.meshopt ?? view);
    if (!view.meshopt) return stored;
    const { count, byteStride, mode, filter } = view.meshopt;
    const bytes = new Uint8Array(count * byteStride);
    try {
      this.#decoder?.decodeGltfBuffer(bytes, count, byteStride, stored, mode, filter);
    } catch (error) {
      throw damaged(`buffer view ${index} cannot be unpacked (${reasonOf(error)})`);
    }
    return bytes;
  }
}

function bytesIn(
  buffers: readonly Uint8Array[],
  { buffer, byteOffset, byteLength }: Gltf['bufferViews'][number] | GltfMeshopt,
): Uint8Array {
  return buffers[buffer].subarray(byteOffset, byteOffset + byteLength);
}
