import type { Topology } from '../model/index.js';
import type { GltfPrimitive } from './schema.js';

/** glTF's primitive modes. */
export const MODE = {
  points: 0,
  lines: 1,
  lineLoop: 2,
  lineStrip: 3,
  triangles: 4,
  strip: 5,
  fan: 6,
} as const;

export interface Elements {
  readonly topology: Topology;
  readonly indices: Uint32Array;
}

/**
 * Converts any mode to separate points, lines or triangles. Vertices left over at the end are dropped, as a GPU would.
 */
export function toListTopology(mode: GltfPrimitive['mode'], order: Uint32Array): Elements {
  const count = order.length;
  const lines = (length: number) => gather('line-list', 2 * length, (i) => ((i + 1) >> 1) % count);
  const triangles = (corner: (triangle: number, vertex: number) => number) =>
    gather('triangle-list', 3 * (count - 2), (i) => corner(Math.floor(i / 3), i % 3));
  const gather = (topology: Topology, length: number, source: (i: number) => number): Elements => ({
    topology,
    indices: new Uint32Array(Math.max(length, 0)).map((_, i) => order[source(i)]),
  });

  switch (mode) {
    case MODE.points:
      return { topology: 'point-list', indices: order };
    case MODE.lines:
      return { topology: 'line-list', indices: order.subarray(0, count - (count % 2)) };
    case MODE.lineLoop:
      return lines(count < 2 ? 0 : count);
    case MODE.lineStrip:
      return lines(count - 1);
    case MODE.triangles:
      return { topology: 'triangle-list', indices: order.subarray(0, count - (count % 3)) };
    case MODE.strip:
      // Every other triangle swaps two corners, so that all face the same way.
      return triangles(
        (triangle, vertex) => triangle + (triangle % 2 === 1 && vertex > 0 ? 3 - vertex : vertex),
      );
    case MODE.fan:
      return triangles((triangle, vertex) => (vertex === 2 ? 0 : triangle + vertex + 1));
  }
}
