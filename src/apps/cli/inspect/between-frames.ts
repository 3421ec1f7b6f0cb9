// What the game thread did between its frames, as far as spans show it. On a page, its busy time leaves that out.
import type { Frame } from './frames.js';
import { isFrame, lengthOf, outermost, parentsOf, sum } from './measures.js';
import type { Span, Trace } from './read.js';

/** From this length on, browsers call a task long, and a person notices that input is late. */
const STALL_FROM_MS = 50;

export interface Stall {
  /** The frame that it delayed. */
  readonly frame: number;
  /** Of its span. */
  readonly name: string;
  readonly ms: number;
}

/** The spans of work, by the number of the frame that follows them. Loading before the first frame is left out. */
export function workBetweenFrames({ spans }: Trace): ReadonlyMap<number, readonly Span[]> {
  const own = spans.filter(({ thread, category }) => thread === 'Game' && category !== 'sync');
  // A program's span around a frame holds that frame's wait too, so it says nothing of work.
  const parents = parentsOf(own);
  const aroundFrames = new Set<Span>();
  for (const frame of own.filter(isFrame))
    for (let outer = parents.get(frame); outer; outer = parents.get(outer)) aroundFrames.add(outer);
  const work = new Map<number, Span[]>();
  let sinceFrame: Span[] | undefined;
  for (const span of outermost(own.filter((each) => !aroundFrames.has(each)))) {
    if (isFrame(span)) {
      sinceFrame = [];
      work.set((span.count ?? 0) + 1, sinceFrame);
    } else sinceFrame?.push(span);
  }
  return work;
}

/** The trace, with that work added to the game thread's busy time where it lacks it. */
export function withGameWork(
  trace: Trace,
  frames: readonly Frame[],
  work: ReadonlyMap<number, readonly Span[]>,
): Trace {
  if (trace.gameBusy === 'all') return trace;
  const addedAt = new Map(frames.map(({ number, end }) => [end, sum(work.get(number) ?? [], lengthOf)]));
  const counters = trace.counters.map((counter) =>
    counter.name === 'Busy ms' && counter.series === 'Game'
      ? { ...counter, value: counter.value + (addedAt.get(counter.time) ?? 0) }
      : counter,
  );
  return { ...trace, counters, gameBusy: 'all' };
}

/** The longest first. */
export function findStalls(frames: readonly Frame[], work: ReadonlyMap<number, readonly Span[]>): Stall[] {
  return frames
    .flatMap(({ number }) =>
      (work.get(number) ?? []).map((span) => ({ frame: number, name: span.name, ms: lengthOf(span) })),
    )
    .filter(({ ms }) => ms >= STALL_FROM_MS)
    .sort((a, b) => b.ms - a.ms);
}
