import { type PrimitiveGeometry, pickVertices } from '../model/index.js';
import type { Budget } from './limits.js';

const NONE = -1;

/** Adds the MikkTSpace tangents that glTF prescribes. A vertex is split where its corners disagree. */
export async function withTangents(
  geometry: PrimitiveGeometry,
  normals: Float32Array,
  uvs: Float32Array,
  splits: Budget,
): Promise<PrimitiveGeometry> {
  const { MeshoptTangents } = await import('meshoptimizer/tangents');
  await MeshoptTangents.ready;
  const { positions, vertexCount } = geometry;
  const corners = MeshoptTangents.generateTangents(geometry.indices, positions, 3, normals, 3, uvs, 2, [
    'Compatible',
  ]);
  const sameTangent = (a: number, b: number) =>
    corners[4 * a] === corners[4 * b] &&
    corners[4 * a + 1] === corners[4 * b + 1] &&
    corners[4 * a + 2] === corners[4 * b + 2] &&
    corners[4 * a + 3] === corners[4 * b + 3];

  // The copies of each old vertex form a chain, newest first.
  const newestCopy = new Int32Array(vertexCount).fill(NONE);
  const olderCopy: number[] = [];
  const cornerOfCopy: number[] = [];
  const indices = geometry.indices.map((vertex, corner) => {
    for (let copy = newestCopy[vertex]; copy !== NONE; copy = olderCopy[copy]) {
      if (sameTangent(cornerOfCopy[copy], corner)) return copy;
    }
    olderCopy.push(newestCopy[vertex]);
    newestCopy[vertex] = cornerOfCopy.push(corner) - 1;
    return newestCopy[vertex];
  });

  const tangents = new Float32Array(4 * cornerOfCopy.length);
  cornerOfCopy.forEach((corner, copy) => {
    for (let i = 0; i < 3; i++) tangents[4 * copy + i] = corners[4 * corner + i];
    // glTF's V runs down the image, while a normal map's green points up it.
    tangents[4 * copy + 3] = -corners[4 * corner + 3];
  });
  const sources = cornerOfCopy.map((corner) => geometry.indices[corner]);
  const addedShare = 1 - vertexCount / sources.length;
  const split = pickVertices(geometry, sources, (bytes) => splits.spend(Math.floor(bytes * addedShare)));
  return { ...split, indices, tangents };
}
