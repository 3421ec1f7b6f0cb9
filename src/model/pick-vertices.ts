// Copies a choice of a primitive's vertices.
import type { ModelPrimitive, MorphTarget } from './model.js';

/** The part of a primitive that describes its shape. */
export type Shape = Omit<ModelPrimitive, 'material' | 'bounds'>;

export type VertexValues = Float32Array | Uint16Array;

/** Is told the size in bytes of each array before it is made, and throws to refuse it. */
type Admit = (bytes: number) => void;

/** Every array that has values for each of the vertices. */
export function attributesOf(shape: Shape): VertexValues[] {
  const { positions, normals, tangents, colors, uvs, jointSets, targets } = shape;
  return [
    ...[positions, normals, tangents, colors, ...uvs],
    ...jointSets.flatMap((set) => [set.joints, set.weights]),
    ...targets.flatMap((target) =>
      target.vertices ? [] : [target.positions, target.normals, target.tangents],
    ),
  ].filter((values) => values !== undefined);
}

function gather<Values extends VertexValues>(
  values: Values,
  width: number,
  sources: ArrayLike<number>,
  admit?: Admit,
): Values {
  admit?.(sources.length * width * values.BYTES_PER_ELEMENT);
  const result = new (values.constructor as new (length: number) => Values)(sources.length * width);
  for (let to = 0; to < sources.length; to++) {
    for (let i = 0; i < width; i++) result[to * width + i] = values[sources[to] * width + i];
  }
  return result;
}

function gatherOffsets(target: MorphTarget, sources: ArrayLike<number>, admit?: Admit): MorphTarget {
  const [positions, normals, tangents] = [target.positions, target.normals, target.tangents].map(
    (values) => values && gather(values, 3, sources, admit),
  );
  return { positions, normals, tangents };
}

/** Takes time for the vertices that each sparse target moves, and not for all vertices in each. */
function pickTargets(shape: Shape, kept: ArrayLike<number>, admit?: Admit): MorphTarget[] {
  if (!shape.targets.some(({ vertices }) => vertices)) {
    return shape.targets.map((target) => gatherOffsets(target, kept, admit));
  }
  // The copies of each old vertex form a chain. They are counted from 1, so that 0 ends it.
  const firstCopy = new Uint32Array(shape.vertexCount);
  const nextCopy = new Uint32Array(kept.length + 1);
  for (let copy = kept.length; copy > 0; copy--) {
    nextCopy[copy] = firstCopy[kept[copy - 1]];
    firstCopy[kept[copy - 1]] = copy;
  }
  const entryOfCopy = new Uint32Array(kept.length);
  return shape.targets.map((target) => {
    if (!target.vertices) return gatherOffsets(target, kept, admit);
    const copies: number[] = [];
    target.vertices.forEach((vertex, entry) => {
      for (let copy = firstCopy[vertex]; copy > 0; copy = nextCopy[copy]) {
        copies.push(copy - 1);
        entryOfCopy[copy - 1] = entry;
      }
    });
    const vertices = Uint32Array.from(copies).sort();
    const entries = vertices.map((copy) => entryOfCopy[copy]);
    return { ...gatherOffsets(target, entries, admit), vertices };
  });
}

/** The primitive over new vertices, of which number i is a copy of number `kept[i]`. Its indices are left as they were. */
export function pickVertices<Primitive extends Shape>(
  primitive: Primitive,
  kept: ArrayLike<number>,
  admit?: Admit,
): Primitive {
  const pick = <Values extends VertexValues>(values: Values) =>
    gather(values, values.length / primitive.vertexCount, kept, admit);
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
    targets: pickTargets(primitive, kept, admit),
  };
}

/** A vertex that no index names is never drawn, so it must not count in bounds, and need not be skinned. */
export function dropUnusedVertices(shape: Shape): Shape {
  const { indices, vertexCount } = shape;
  const places = new Uint32Array(vertexCount);
  const used = new Uint32Array(Math.min(vertexCount, indices.length));
  let count = 0;
  for (const vertex of indices) {
    if (places[vertex] === 0) used[count++] = vertex;
    places[vertex] = 1;
  }
  if (count === vertexCount) return shape;
  const kept = used.subarray(0, count).sort();
  kept.forEach((vertex, place) => {
    places[vertex] = place;
  });
  return { ...pickVertices(shape, kept), indices: indices.map((vertex) => places[vertex]) };
}
