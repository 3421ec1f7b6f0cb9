// How a proxy fills its meshes, straight into upload memory.
import { type BufferHandle, heap, type RhiList, type Type, t } from '../../core.js';
import { refuse } from '../game/checks.js';
import type { MeshBuffers } from './mesh-api.js';

/** The type of an argument that takes what `host.addMesh` returned. */
export const componentMesh: Type<MeshBuffers, MeshBuffers> = t.struct({
  vertices: t.buffer,
  attributes: t.buffer,
  vertexCount: t.u32,
  indexCapacity: t.u32,
  vertexStride: t.u32,
  attributeStride: t.u32,
});

export function checkUpTo(name: string, count: number, most: number): number {
  return Number.isInteger(count) && count >= 0 && count <= most
    ? count
    : refuse(name, count, `a whole number from 0 to ${most}`);
}

function write<Data extends Float32Array | Uint32Array>(
  rhi: RhiList,
  buffer: BufferHandle,
  offset: number,
  type: { new (length: number): Data; readonly BYTES_PER_ELEMENT: number },
  length: number,
  fill: (data: Data) => void,
): void {
  if (length === 0) return;
  const upload = rhi.beginUpload(buffer, offset, type, length);
  try {
    fill(heap.view(upload));
  } finally {
    // One that was left open would poison the buffer, and later uploads may cover less of it.
    rhi.endUpload(upload);
  }
}

/**
 * In a proxy, replaces the first `count` vertices of a mesh. `fill` gets zeros, and writes each position, followed by
 * its normal if the mesh has normals.
 *
 * @example
 * writeVertices(rhi, mesh, (vertices) => vertices.set([0, 0, 0, 1, 0, 0, 0, 1, 0]));
 */
export function writeVertices(
  rhi: RhiList,
  mesh: MeshBuffers,
  fill: (vertices: Float32Array) => void,
  count: number = mesh.vertexCount,
): void {
  const length = checkUpTo('the count of vertices', count, mesh.vertexCount) * mesh.vertexStride;
  write<Float32Array>(rhi, mesh.vertices, 0, Float32Array, length, fill);
}

/** The same for each vertex's UV, followed by its RGBA colour, as far as the mesh has them. */
export function writeAttributes(
  rhi: RhiList,
  mesh: MeshBuffers,
  fill: (attributes: Float32Array) => void,
  count: number = mesh.vertexCount,
): void {
  if (mesh.attributeStride === 0) refuse('the mesh', mesh, 'one that was added with uvs or colors');
  const length = checkUpTo('the count of vertices', count, mesh.vertexCount) * mesh.attributeStride;
  write<Float32Array>(rhi, mesh.attributes, 0, Float32Array, length, fill);
}

/** The same for the first `count` indices. Each must be below the mesh's `vertexCount`. */
export function writeIndices(
  rhi: RhiList,
  mesh: MeshBuffers,
  fill: (indices: Uint32Array) => void,
  count: number = mesh.indexCapacity,
): void {
  const { attributes, vertexCount, attributeStride } = mesh;
  const length = checkUpTo('the count of indices', count, mesh.indexCapacity);
  write<Uint32Array>(rhi, attributes, 4 * vertexCount * attributeStride, Uint32Array, length, (indices) => {
    try {
      fill(indices);
      const at = indices.findIndex((index) => index >= vertexCount);
      if (at >= 0) refuse(`indices[${at}]`, indices[at], `a number below the mesh's ${vertexCount} vertices`);
    } catch (error) {
      // Not every device checks what a draw reads.
      indices.fill(0);
      throw error;
    }
  });
}
