import type { ModelPrimitive } from '../model.js';

/** The part of a primitive that describes its shape. */
export type Geometry = Omit<ModelPrimitive, 'material' | 'bounds'>;

/** The same geometry over new vertices, of which number i is a copy of the old number `sources[i]`. */
export function copyVertices(geometry: Geometry, sources: readonly number[], indices: Uint32Array): Geometry {
  const copy = <Values extends Float32Array | Uint16Array>(values: Values): Values => {
    const size = values.length / geometry.vertexCount;
    const result = new (values.constructor as new (length: number) => Values)(sources.length * size);
    for (let vertex = 0; vertex < sources.length; vertex++) {
      for (let i = 0; i < size; i++) result[vertex * size + i] = values[sources[vertex] * size + i];
    }
    return result;
  };
  const copyIfAny = (values?: Float32Array) => values && copy(values);
  return {
    topology: geometry.topology,
    vertexCount: sources.length,
    indices,
    positions: copy(geometry.positions),
    normals: copyIfAny(geometry.normals),
    tangents: copyIfAny(geometry.tangents),
    uvs: geometry.uvs.map(copy),
    colors: copyIfAny(geometry.colors),
    jointSets: geometry.jointSets.map(({ joints, weights }) => ({
      joints: copy(joints),
      weights: copy(weights),
    })),
    targets: geometry.targets.map(({ positions, normals, tangents }) => ({
      positions: copyIfAny(positions),
      normals: copyIfAny(normals),
      tangents: copyIfAny(tangents),
    })),
  };
}

/** For primitives that each draw a small part of one shared vertex list, and would each skin all of it. */
export function dropUnusedVertices(geometry: Geometry): Geometry {
  const sources = [
    ...geometry.indices.toSorted().filter((vertex, i, all) => i === 0 || vertex !== all[i - 1]),
  ];
  const places = new Map(sources.map((vertex, place) => [vertex, place]));
  const indices = geometry.indices.map((vertex) => places.get(vertex) as number);
  return copyVertices(geometry, sources, indices);
}
