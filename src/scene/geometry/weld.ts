import type { ModelPrimitive } from '../model.js';

type Attribute = Float32Array | Uint16Array;

/** The primitive with each of its vertex attributes replaced. */
function mapAttributes(
  primitive: ModelPrimitive,
  change: <Values extends Attribute>(values: Values) => Values,
): ModelPrimitive {
  const optional = (values?: Float32Array) => values && change(values);
  return {
    ...primitive,
    positions: change(primitive.positions),
    normals: optional(primitive.normals),
    tangents: optional(primitive.tangents),
    colors: optional(primitive.colors),
    uvs: primitive.uvs.map(change),
    jointSets: primitive.jointSets.map((set) => ({
      joints: change(set.joints),
      weights: change(set.weights),
    })),
    targets: primitive.targets.map((target) => ({
      positions: optional(target.positions),
      normals: optional(target.normals),
      tangents: optional(target.tangents),
    })),
  };
}

/** The primitive with only the vertices in `kept`, in that order. Its indices are left as they were. */
export function pickVertices(primitive: ModelPrimitive, kept: ArrayLike<number>): ModelPrimitive {
  const picked = mapAttributes(primitive, <Values extends Attribute>(values: Values) => {
    const width = values.length / primitive.vertexCount;
    const others = new (values.constructor as new (length: number) => Values)(kept.length * width);
    for (let i = 0; i < others.length; i++)
      others[i] = values[kept[Math.floor(i / width)] * width + (i % width)];
    return others;
  });
  return { ...picked, vertexCount: kept.length };
}

/** For each vertex, the first one that equals it in every attribute. */
function findOriginals(attributes: readonly Attribute[], vertexCount: number): Int32Array {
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
  const { vertexCount } = primitive;
  const attributes: Attribute[] = [];
  mapAttributes(primitive, (values) => {
    attributes.push(values);
    return values;
  });
  const kept: number[] = [];
  const renumbered = new Uint32Array(vertexCount);
  findOriginals(attributes, vertexCount).forEach((original, vertex) => {
    renumbered[vertex] = original === vertex ? kept.push(vertex) - 1 : renumbered[original];
  });
  return { ...pickVertices(primitive, kept), indices: primitive.indices.map((index) => renumbered[index]) };
}
