// How often each frame took the heap's lock, and had to wait for it.
import { type Frame, readings } from './frames.js';
import { sum } from './measures.js';
import type { Trace } from './read.js';

/** Null for a trace that has no such counts. The later half of the frames stands for a steady state. */
export function heapLockOf(trace: Trace, frames: readonly Frame[]) {
  const byTime = (name: string) => new Map(readings(trace, name).map(({ time, value }) => [time, value]));
  const [locksAt, waitsAt] = [byTime('Heap locks'), byTime('Heap lock waits')];
  const each = frames
    .filter(({ end }) => locksAt.has(end))
    .map(({ number, end }) => ({
      frame: number,
      locks: locksAt.get(end) ?? 0,
      waits: waitsAt.get(end) ?? 0,
    }));
  if (each.length === 0) return null;
  const totalsOf = (some: typeof each) => ({
    locks: sum(some, ({ locks }) => locks),
    waits: sum(some, ({ waits }) => waits),
  });
  const later = each.slice(each.length >> 1);
  return { ...totalsOf(each), steady: { frames: later.length, ...totalsOf(later) }, frames: each };
}
