// Makes a primitive from some of another's vertices: to drop unused ones, to split them, or to weld them.
import { type ModelPrimitive, type MorphTarget, TARGET_ATTRIBUTES, TARGET_WIDTHS } from './model.js';

/** The part of a primitive that describes its vertices and indices. */
export type PrimitiveGeometry = Omit<ModelPrimitive, 'material' | 'bounds'>;

export type VertexValues = Float32Array | Uint16Array;

/** Called with the size in bytes of each array before it is allocated. It throws to refuse the allocation. */
type CheckSize = (bytes: number) => void;

/** Every array that has values for each of the vertices. */
export function attributesOf(geometry: PrimitiveGeometry): VertexValues[] {
  const { positions, normals, tangents, colors, uvs, jointSets, targets } = geometry;
  return [
    ...[positions, normals, tangents, colors, ...uvs],
    ...jointSets.flatMap((set) => [set.joints, set.weights]),
    ...targets.flatMap((target) => (target.vertices ? [] : TARGET_ATTRIBUTES.map((name) => target[name]))),
  ].filter((values) => values !== undefined);
}

function gather<Values extends VertexValues>(
  values: Values,
  width: number,
  sources: ArrayLike<number>,
  checkSize?: CheckSize,
): Values {
  checkSize?.(sources.length * width * values.BYTES_PER_ELEMENT);
  const result = new (values.constructor as new (length: number) => Values)(sources.length * width);
  for (let to = 0; to < sources.length; to++) {
    for (let i = 0; i < width; i++) result[to * width + i] = values[sources[to] * width + i];
  }
  return result;
}

function gatherOffsets(target: MorphTarget, sources: ArrayLike<number>, checkSize?: CheckSize): MorphTarget {
  const entries = TARGET_ATTRIBUTES.flatMap((name) => {
    const values = target[name];
    return values ? [[name, gather(values, TARGET_WIDTHS[name], sources, checkSize)]] : [];
  });
  return Object.fromEntries(entries);
}

/** Gathers the morph targets. A sparse target costs time only for the vertices that it moves. */
function pickTargets(
  geometry: PrimitiveGeometry,
  kept: ArrayLike<number>,
  checkSize?: CheckSize,
): MorphTarget[] {
  if (!geometry.targets.some(({ vertices }) => vertices)) {
    return geometry.targets.map((target) => gatherOffsets(target, kept, checkSize));
  }
  // The copies of each old vertex form a chain. They are counted from 1, so that 0 ends it.
  const firstCopy = new Uint32Array(geometry.vertexCount);
  const nextCopy = new Uint32Array(kept.length + 1);
  for (let copy = kept.length; copy > 0; copy--) {
    nextCopy[copy] = firstCopy[kept[copy - 1]];
    firstCopy[kept[copy - 1]] = copy;
  }
  const entryOfCopy = new Uint32Array(kept.length);
  return geometry.targets.map((target) => {
    if (!target.vertices) return gatherOffsets(target, kept, checkSize);
    const copies: number[] = [];
    target.vertices.forEach((vertex, entry) => {
      for (let copy = firstCopy[vertex]; copy > 0; copy = nextCopy[copy]) {
        copies.push(copy - 1);
        entryOfCopy[copy - 1] = entry;
      }
    });
    const vertices = Uint32Array.from(copies).sort();
    const entries = vertices.map((copy) => entryOfCopy[copy]);
    return { ...gatherOffsets(target, entries, checkSize), vertices };
  });
}

/** A copy of the primitive whose vertex i is its old vertex `kept[i]`. The caller must renumber `indices`. */
export function pickVertices<Primitive extends PrimitiveGeometry>(
  primitive: Primitive,
  kept: ArrayLike<number>,
  checkSize?: CheckSize,
): Primitive {
  const pick = <Values extends VertexValues>(values: Values) =>
    gather(values, values.length / primitive.vertexCount, kept, checkSize);
  const { positions, normals, tangents, colors, uvs, jointSets } = primitive;
  return {
    ...primitive,
    vertexCount: kept.length,
    positions: pick(positions),
    normals: normals && pick(normals),
    tangents: tangents && pick(tangents),
    colors: colors && pick(colors),
    uvs: uvs.map(pick),
    jointSets: jointSets.map(({ joints, weights }) => ({ joints: pick(joints), weights: pick(weights) })),
    targets: pickTargets(primitive, kept, checkSize),
  };
}

/** A vertex that no index names is never drawn, so it must not count in bounds, and need not be skinned. */
export function dropUnusedVertices(geometry: PrimitiveGeometry): PrimitiveGeometry {
  const { indices, vertexCount } = geometry;
  const newIndices = new Uint32Array(vertexCount);
  const used = new Uint32Array(Math.min(vertexCount, indices.length));
  let count = 0;
  for (const vertex of indices) {
    if (newIndices[vertex] === 0) used[count++] = vertex;
    newIndices[vertex] = 1;
  }
  if (count === vertexCount) return geometry;
  const kept = used.subarray(0, count).sort();
  kept.forEach((vertex, index) => {
    newIndices[vertex] = index;
  });
  return { ...pickVertices(geometry, kept), indices: indices.map((vertex) => newIndices[vertex]) };
}
