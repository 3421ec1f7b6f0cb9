// Sums, groups and sweeps over spans that are sorted by time.
import type { Span } from './read.js';

export const lengthOf = (span: Span): number => span.end - span.begin;
export const sum = <Item>(items: readonly Item[], amount: (item: Item) => number): number =>
  items.reduce((total, item) => total + amount(item), 0);
export const largest = <Item>(items: readonly Item[], amount: (item: Item) => number): number =>
  items.reduce((most, item) => Math.max(most, amount(item)), 0);
export const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);
export const median = (values: readonly number[]): number =>
  Float64Array.from(values).sort()[values.length >> 1];

export const isSync = (name: string) => (span: Span) => span.category === 'sync' && span.name === name;
export const isFrame = (span: Span): boolean => span.category === 'frame' && span.name === 'Frame';

export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return groups;
}

/** For each span, the innermost of the others on its thread that contains it. */
export function parentsOf(spans: readonly Span[]): Map<Span, Span> {
  const parents = new Map<Span, Span>();
  const latest = new Map<string, Span>();
  for (const span of spans) {
    let outer = latest.get(span.thread);
    while (outer !== undefined && (outer.end < span.end || outer.end <= span.begin))
      outer = parents.get(outer);
    if (outer !== undefined) parents.set(span, outer);
    latest.set(span.thread, span);
  }
  return parents;
}

export function outermost(spans: readonly Span[]): Span[] {
  const parents = parentsOf(spans);
  return spans.filter((span) => !parents.has(span));
}

/** Each span's length, less that of the others inside it. */
export function ownTimes(spans: readonly Span[]): Map<Span, number> {
  const own = new Map(spans.map((span) => [span, lengthOf(span)]));
  for (const [inner, outer] of parentsOf(spans)) own.set(outer, (own.get(outer) ?? 0) - lengthOf(inner));
  return own;
}

/** The total time for which spans of `work` ran beside another span, whether of `work` or of `others`. */
export function overlapOf(work: readonly Span[], others: readonly Span[]): number {
  const edgesOf = (spans: readonly Span[], weight: number) =>
    spans.flatMap(({ begin, end }) => [
      { time: begin, running: 1, working: weight },
      { time: end, running: -1, working: -weight },
    ]);
  const edges = edgesOf(work, 1).concat(edgesOf(others, 0));
  let [overlap, since, running, working] = [0, 0, 0, 0];
  for (const edge of edges.sort((a, b) => a.time - b.time)) {
    if (running > 1) overlap += working * (edge.time - since);
    since = edge.time;
    running += edge.running;
    working += edge.working;
  }
  return overlap;
}
