// Turns a glyph's curves into straight edges, sorted into horizontal bands so that a pixel visits only those near it.
import type { PathCommand } from 'fontkit';

/** x and y of its start, and of its end. */
export type Edge = readonly [number, number, number, number];

/** The point at `t` of a Bézier curve along one axis, by de Casteljau's algorithm. */
function bezierAt(controls: readonly number[], t: number): number {
  const points = [...controls];
  for (let count = points.length - 1; count > 0; count--)
    for (let i = 0; i < count; i++) points[i] += (points[i + 1] - points[i]) * t;
  return points[0];
}

/** How many chords stay within `tolerance` of a Bézier curve, by Wang's formula. */
function chordCount(xs: readonly number[], ys: readonly number[], tolerance: number): number {
  const degree = xs.length - 1;
  let bend = 0;
  for (let i = 2; i <= degree; i++)
    bend = Math.max(bend, Math.hypot(xs[i] - 2 * xs[i - 1] + xs[i - 2], ys[i] - 2 * ys[i - 1] + ys[i - 2]));
  return Math.max(Math.ceil(Math.sqrt((degree * (degree - 1) * bend) / (8 * tolerance))), 1);
}

/** The edges, and `tolerance`, are in ems with y downwards. Every contour is closed. */
export function flatten(path: readonly PathCommand[], unitsPerEm: number, tolerance: number): Edge[] {
  const edges: Edge[] = [];
  let [x, y, startX, startY] = [0, 0, 0, 0];
  function lineTo(toX: number, toY: number): void {
    if (toX !== x || toY !== y) edges.push([x, y, toX, toY]);
    [x, y] = [toX, toY];
  }
  for (const { command, args } of path) {
    const xs = [x, ...args.filter((_, i) => i % 2 === 0).map((value) => value / unitsPerEm)];
    const ys = [y, ...args.filter((_, i) => i % 2 === 1).map((value) => -value / unitsPerEm)];
    if (command === 'moveTo' || command === 'closePath') {
      lineTo(startX, startY);
      if (command === 'moveTo') [x, y, startX, startY] = [xs[1], ys[1], xs[1], ys[1]];
      continue;
    }
    const count = chordCount(xs, ys, tolerance);
    for (let i = 1; i < count; i++) lineTo(bezierAt(xs, i / count), bezierAt(ys, i / count));
    lineTo(xs[xs.length - 1], ys[ys.length - 1]);
  }
  lineTo(startX, startY);
  return edges;
}

/** Left, top, right and bottom. */
export function boundsOf(edges: readonly Edge[]): Edge {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of edges)
    [left, top, right, bottom] = [
      Math.min(left, x),
      Math.min(top, y),
      Math.max(right, x),
      Math.max(bottom, y),
    ];
  return [left, top, right, bottom];
}

/** Edges are cut where they cross from one band to the next, so no part of one is in two. */
export function sortIntoBands(edges: readonly Edge[], top: number, height: number, count: number): Edge[][] {
  const bands = Array.from({ length: count }, (): Edge[] => []);
  const bandAt = (y: number): number => Math.min(Math.floor((y - top) / height), count - 1);
  for (const [x0, y0, x1, y1] of edges) {
    const last = bandAt(y1);
    const way = y1 > y0 ? 1 : -1;
    let [x, y] = [x0, y0];
    for (let band = bandAt(y0); band !== last; band += way) {
      const cutY = top + (way > 0 ? band + 1 : band) * height;
      const cutX = x0 + ((x1 - x0) * (cutY - y0)) / (y1 - y0);
      bands[band].push([x, y, cutX, cutY]);
      [x, y] = [cutX, cutY];
    }
    bands[last].push([x, y, x1, y1]);
  }
  return bands;
}
