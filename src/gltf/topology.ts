import type { Topology } from '../model/model.js';
import type { GltfPrimitive } from './schema.js';

export const MODE = {
  points: 0,
  lines: 1,
  lineLoop: 2,
  lineStrip: 3,
  triangles: 4,
  strip: 5,
  fan: 6,
} as const;

export interface ElementList {
  readonly topology: Topology;
  readonly indices: Uint32Array;
}

/** Turns any of glTF's modes into a list. Vertices left over at the end are dropped, as a GPU would. */
export function toList(mode: GltfPrimitive['mode'], order: Uint32Array): ElementList {
  const count = order.length;
  const lines = (length: number) => gather('line-list', 2 * length, (i) => ((i + 1) >> 1) % count);
  const triangles = (corner: (triangle: number, place: number) => number) =>
    gather('triangle-list', 3 * (count - 2), (i) => corner(Math.floor(i / 3), i % 3));
  const gather = (topology: Topology, length: number, source: (i: number) => number): ElementList => ({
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
      return triangles((triangle, place) => triangle + (triangle % 2 === 1 && place > 0 ? 3 - place : place));
    case MODE.fan:
      return triangles((triangle, place) => (place === 2 ? 0 : triangle + place + 1));
  }
}
