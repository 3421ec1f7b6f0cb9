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

/** The points, lines or triangles that `count` indices make. */
export function elementCount(mode: GltfPrimitive['mode'], count: number): number {
  switch (mode) {
    case MODE.points:
      return count;
    case MODE.lines:
      return Math.floor(count / 2);
    case MODE.lineLoop:
      return count < 2 ? 0 : count;
    case MODE.lineStrip:
      return Math.max(count - 1, 0);
    case MODE.triangles:
      return Math.floor(count / 3);
    case MODE.strip:
    case MODE.fan:
      return Math.max(count - 2, 0);
  }
}

/**
 * Converts any mode to separate points, lines or triangles. Vertices left over at the end are dropped, as a GPU would.
 */
export function toListTopology(mode: GltfPrimitive['mode'], order: Uint32Array): Elements {
  const count = order.length;
  const elements = elementCount(mode, count);
  const triangles = (corner: (triangle: number, vertex: number) => number) =>
    gather('triangle-list', 3 * elements, (i) => corner(Math.floor(i / 3), i % 3));
  const gather = (topology: Topology, length: number, source: (i: number) => number): Elements => ({
    topology,
    indices: new Uint32Array(length).map((_, i) => order[source(i)]),
  });

  switch (mode) {
    case MODE.points:
      return { topology: 'point-list', indices: order };
    case MODE.lines:
      return { topology: 'line-list', indices: order.subarray(0, 2 * elements) };
    case MODE.lineLoop:
    case MODE.lineStrip:
      return gather('line-list', 2 * elements, (i) => ((i + 1) >> 1) % count);
    case MODE.triangles:
      return { topology: 'triangle-list', indices: order.subarray(0, 3 * elements) };
    case MODE.strip:
      // Every other triangle swaps two corners, so that all face the same way.
      return triangles(
        (triangle, vertex) => triangle + (triangle % 2 === 1 && vertex > 0 ? 3 - vertex : vertex),
      );
    case MODE.fan:
      return triangles((triangle, vertex) => (vertex === 2 ? 0 : triangle + vertex + 1));
  }
}
