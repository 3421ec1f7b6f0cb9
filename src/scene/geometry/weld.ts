import { attributesOf, type ModelPrimitive, pickVertices, type VertexValues } from '../../model/index.js';

/** For each vertex, the first one that equals it in every attribute. */
function findOriginals(attributes: readonly VertexValues[], vertexCount: number): Int32Array {
  const hashes = new Int32Array(vertexCount);
  for (const values of attributes) {
    const width = values.length / vertexCount;
    const bits =
      values instanceof Float32Array
        ? new Int32Array(values.buffer, values.byteOffset, values.length)
        : values;
    for (let vertex = 0, i = 0; vertex < vertexCount; vertex++) {
      let hash = hashes[vertex];
      for (const end = i + width; i < end; i++) hash = Math.imul(hash ^ (hash >>> 15) ^ bits[i], 0x2c1b3c6d);
      hashes[vertex] = hash ^ (hash >>> 16);
    }
  }
  const areEqual = (a: number, b: number) =>
    attributes.every((values) => {
      const width = values.length / vertexCount;
      for (let i = 0; i < width; i++) if (values[a * width + i] !== values[b * width + i]) return false;
      return true;
    });
  // Vertices whose hashes collide stay apart, which costs a little speed and keeps this linear.
  const firstWithHash = new Map<number, number>();
  return hashes.map((hash, vertex) => {
    const first = firstWithHash.get(hash);
    if (first === undefined) firstWithHash.set(hash, vertex);
    return first !== undefined && areEqual(first, vertex) ? first : vertex;
  });
}

/** Merges equal vertices. A mesh stored as loose triangles then has about a fifth as many to deform. */
export function weld(primitive: ModelPrimitive): ModelPrimitive {
  const { vertexCount, targets } = primitive;
  const originals = findOriginals(attributesOf(primitive), vertexCount);
  // Vertices that are equal at rest may be parted by a sparse target, so those that one moves are never merged.
  const isMoved = new Uint8Array(vertexCount);
  for (const { vertices = [] } of targets) for (const vertex of vertices) isMoved[vertex] = 1;
  const kept: number[] = [];
  const renumbered = new Uint32Array(vertexCount);
  originals.forEach((original, vertex) => {
    const isKept = original === vertex || isMoved[original] || isMoved[vertex];
    renumbered[vertex] = isKept ? kept.push(vertex) - 1 : renumbered[original];
  });
  return { ...pickVertices(primitive, kept), indices: primitive.indices.map((index) => renumbered[index]) };
}
