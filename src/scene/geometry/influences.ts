import { type ModelPrimitive, pickVertices } from '../../model/index.js';

/** How many joints move each vertex. */
export function countInfluences({ vertexCount, jointSets }: ModelPrimitive): Int32Array {
  const counts = new Int32Array(vertexCount);
  for (const { weights } of jointSets) {
    for (let i = 0; i < weights.length; i++) if (weights[i] !== 0) counts[i >> 2]++;
  }
  return counts;
}

/** Puts the vertices that have the same number of joints side by side, so that skinning takes no branch for each. */
export function groupByInfluences(primitive: ModelPrimitive): ModelPrimitive {
  const counts = countInfluences(primitive);
  if (counts.every((count) => count === counts[0])) return primitive;
  const starts = new Int32Array(primitive.jointSets.length * 4 + 2);
  for (const count of counts) starts[count + 1]++;
  for (let count = 1; count < starts.length; count++) starts[count] += starts[count - 1];
  const kept = new Uint32Array(counts.length);
  const renumbered = counts.map((count, vertex) => {
    kept[starts[count]] = vertex;
    return starts[count]++;
  });
  return { ...pickVertices(primitive, kept), indices: primitive.indices.map((index) => renumbered[index]) };
}
