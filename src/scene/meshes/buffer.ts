// A mesh's arrays on the device: one buffer with its shape, its surface and its indices, each with room to grow.
import { type BufferHandle, BufferUsage, deferCleanup, device, enqueue, heap } from '../../core.js';
import { SHAPE_STREAM, SURFACE_STREAM, strideOf, surfaceArrays } from '../geometry/attributes.js';
import type { Uploads } from '../materials/library.js';
import type { Mesh } from '../render/proxies.js';
import { Region, type StoredArrays } from './arrays.js';
import { replaceMesh, setIndexCount, writeMesh } from './commands.js';

const USAGE = BufferUsage.VERTEX | BufferUsage.INDEX | BufferUsage.STORAGE | BufferUsage.COPY_DST;
const FEWEST = 64;

/** A mesh that has grown once is likely to again, and one that has lost most of its size gives the memory back. */
function roomFor(count: number, room: number): number {
  if (count > room) return Math.max(count, Math.ceil(room * 1.5), FEWEST);
  return Math.max(count * 4 < room ? count * 2 : room, FEWEST);
}

/** Writes each vertex's values side by side. */
export function interleaveInto(
  out: Float32Array,
  vertexCount: number,
  attributes: readonly (ArrayLike<number> | undefined)[],
): void {
  const stride = out.length / vertexCount;
  let first = 0;
  for (const values of attributes) {
    if (values === undefined) continue;
    const width = values.length / vertexCount;
    for (let from = 0, at = first; from < values.length; from += width, at += stride)
      for (let i = 0; i < width; i++) out[at + i] = values[from + i];
    first += width;
  }
}

/** Has the render thread write `length` words, which `fill` provides. */
export function sendWords(
  buffer: BufferHandle,
  offset: number,
  length: number,
  fill: (words: Uint32Array) => void,
): void {
  if (length === 0) return;
  const data = heap.allocate(Uint32Array, length);
  try {
    fill(heap.view(data));
    enqueue(writeMesh, { buffer, offset, data });
  } finally {
    deferCleanup(() => heap.free(data));
  }
}

export class MeshBuffer implements Uploads {
  /** The regions that the device has yet to get. */
  changed: number = Region.all;

  private readonly target: { readonly scene: number; readonly model: number };
  private readonly name: string;
  private readonly arrays: StoredArrays;
  /** As the render thread has it. */
  private mesh: Mesh | undefined;
  private vertexRoom = 0;
  private indexRoom = 0;

  constructor(scene: number, model: number, name: string, arrays: StoredArrays) {
    this.target = { scene, model };
    this.name = name;
    this.arrays = arrays;
  }

  send(all: boolean): void {
    const { vertexCount, attributes, positions, normals, indices } = this.arrays;
    const mesh = this.fit(all);
    const sendStream = (offset: number, stride: number, values: (Float32Array | undefined)[]): void =>
      sendWords(mesh.buffer, offset, vertexCount * stride, ({ buffer, byteOffset, length }) =>
        interleaveInto(new Float32Array(buffer, byteOffset, length), vertexCount, values),
      );
    if (this.changed & Region.shape) sendStream(0, strideOf(SHAPE_STREAM, attributes), [positions, normals]);
    if (this.changed & Region.surface)
      sendStream(mesh.surfaceOffset, strideOf(SURFACE_STREAM, attributes), surfaceArrays(this.arrays));
    if (this.changed & Region.indices)
      sendWords(mesh.buffer, mesh.indexOffset, indices.length, (words) => words.set(indices));
    if (mesh.indexCount !== indices.length) enqueue(setIndexCount, { ...this.target, count: indices.length });
    mesh.indexCount = indices.length;
    this.changed = 0;
  }

  release(): void {
    const buffer = this.mesh?.buffer;
    if (buffer) deferCleanup(() => device.release(buffer));
  }

  /** Replaces the buffer if the arrays do not suit it. */
  private fit(renews: boolean): Mesh {
    const { vertexCount, attributes, indices, topology } = this.arrays;
    const vertexRoom = roomFor(vertexCount, this.vertexRoom);
    const indexRoom = roomFor(indices.length, this.indexRoom);
    const isSameSize = vertexRoom === this.vertexRoom && indexRoom === this.indexRoom;
    if (!renews && isSameSize && this.mesh?.attributes === attributes) return this.mesh;
    const surfaceOffset = 4 * vertexRoom * strideOf(SHAPE_STREAM, attributes);
    const indexOffset = surfaceOffset + 4 * vertexRoom * strideOf(SURFACE_STREAM, attributes);
    const size = indexOffset + 4 * indexRoom;
    const buffer = device.createBuffer({ label: `${this.name}: geometry`, usage: USAGE, size });
    const mesh: Mesh = {
      ...{ topology, attributes, buffer, surfaceOffset, indexOffset },
      material: 0,
      alphaMode: 'opaque',
      shapeOffset: 0,
      indexFormat: 'uint32',
      indexCount: indices.length,
      shape: 'shared',
      deformer: 0,
      output: 0,
    };
    try {
      enqueue(replaceMesh, { ...this.target, mesh });
    } catch (error) {
      device.release(buffer);
      throw error;
    }
    this.release();
    Object.assign(this, { mesh, vertexRoom, indexRoom, changed: Region.all });
    return mesh;
  }
}
