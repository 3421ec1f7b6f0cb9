// A buffer view whose bytes are packed by meshoptimizer. The EXT and KHR extensions have the same JSON.
import * as v from 'valibot';
import { damaged, reasonOf } from '../faults.js';
import { type Budget, checkLimit, LIMITS } from '../limits.js';
import type { GltfBufferView } from '../schema.js';
import { whole } from '../schema-parts.js';
import { defineExtension, jsonOf } from './extension.js';

const meshoptView = v.object({
  buffer: whole,
  byteOffset: v.optional(whole, 0),
  byteLength: whole,
  byteStride: v.pipe(whole, v.minValue(1), v.maxValue(256)),
  count: whole,
  mode: v.picklist(['ATTRIBUTES', 'TRIANGLES', 'INDICES']),
  filter: v.optional(v.picklist(['NONE', 'OCTAHEDRAL', 'QUATERNION', 'EXPONENTIAL', 'COLOR']), 'NONE'),
});

export type MeshoptView = v.InferOutput<typeof meshoptView>;
export type MeshoptDecoder = typeof import('meshoptimizer/decoder').MeshoptDecoder;

const schemas = { bufferView: meshoptView };
export const extMeshoptCompression = defineExtension({ name: 'EXT_meshopt_compression', schemas });
export const khrMeshoptCompression = defineExtension({ name: 'KHR_meshopt_compression', schemas });

/** Where a view's packed bytes are, and how they were packed. Undefined for a view that is stored plainly. */
export function meshoptOf(view: GltfBufferView): MeshoptView | undefined {
  return (
    jsonOf(khrMeshoptCompression, 'bufferView', view) ?? jsonOf(extMeshoptCompression, 'bufferView', view)
  );
}

export const unpackedSizeOf = ({ count, byteStride }: MeshoptView): number => count * byteStride;

/** Checks, from the JSON alone, that a view unpacks to at least `byteLength` and to no more than the limits allow. */
export function checkUnpackedSize(
  meshopt: MeshoptView,
  byteLength: number,
  total: Budget,
  owner: string,
): void {
  const bytes = unpackedSizeOf(meshopt);
  checkLimit(`the unpacked size of ${owner} in bytes`, bytes, LIMITS.fileBytes);
  total.spend(bytes);
  if (bytes < byteLength) throw damaged(`${owner} declares ${byteLength} bytes, but unpacks to ${bytes}`);
}

const FIRST_VERTEX_CODEC = 0xa0;

/** From the bit streams: each index or triangle takes a byte, and each run of unchanged bytes takes two bits. */
function mostElements({ mode, byteStride }: MeshoptView, packed: Uint8Array): number {
  if (mode !== 'ATTRIBUTES') return packed.length * (mode === 'TRIANGLES' ? 3 : 1);
  const longestRun = packed[0] === FIRST_VERTEX_CODEC ? 16 : 256;
  return Math.floor((packed.length * 4 * longestRun) / byteStride);
}

/** Refuses a view that claims more elements than its packed bytes could encode. */
export function checkElementCount(meshopt: MeshoptView, packed: Uint8Array, owner: string): void {
  const { count, byteLength } = meshopt;
  if (count <= mostElements(meshopt, packed)) return;
  throw damaged(`${owner} declares ${count} elements, which its ${byteLength} bytes cannot hold`);
}

export async function loadMeshoptDecoder(): Promise<MeshoptDecoder> {
  const { MeshoptDecoder } = await import('meshoptimizer/decoder');
  await MeshoptDecoder.ready;
  return MeshoptDecoder;
}

export function unpackMeshopt(
  decoder: MeshoptDecoder,
  meshopt: MeshoptView,
  packed: Uint8Array,
  owner: string,
): Uint8Array {
  const { count, byteStride, mode, filter } = meshopt;
  const bytes = new Uint8Array(unpackedSizeOf(meshopt));
  try {
    decoder.decodeGltfBuffer(bytes, count, byteStride, packed, mode, filter);
  } catch (error) {
    throw damaged(`${owner} cannot be unpacked (${reasonOf(error)})`);
  }
  return bytes;
}
