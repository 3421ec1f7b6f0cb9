// Each frame's total work, and its longest chain of dependent work, which no number of cores could shorten.
import type { Frame } from './frames.js';
import { median, share, sum } from './measures.js';
import type { Part, Path } from './paths.js';
import type { Trace } from './read.js';
import { BETWEEN_FRAMES, type FrameWork, followStrands, hasProcessorTime } from './strands.js';

interface Measured {
  readonly frame: number;
  readonly workMs: number;
  readonly chainMs: number;
  readonly work: ReadonlyMap<Part, number>;
  readonly chain: ReadonlyMap<Part, number>;
}

function partsAlong(last: Path): Map<Part, number> {
  const parts = new Map<Part, number>();
  for (let path = last; path.part !== undefined && path.before !== undefined; path = path.before)
    parts.set(path.part, (parts.get(path.part) ?? 0) + path.lengthMs - path.before.lengthMs);
  return parts;
}

/** With only wall time, the game thread's busy time that no mark accounts for is taken to come before all else in the frame. */
function measure(frame: number, { workMs, longest, gameThreadMs }: FrameWork, gameBusyMs: number): Measured {
  const [work, chain] = [new Map(workMs), partsAlong(longest)];
  if (gameBusyMs > gameThreadMs)
    for (const parts of [work, chain]) parts.set(BETWEEN_FRAMES, gameBusyMs - gameThreadMs);
  const total = (parts: Map<Part, number>) => sum([...parts.values()], (ms) => ms);
  return { frame, workMs: total(work), chainMs: total(chain), work, chain };
}

/** Means over the middle half of the frames. Medians of the parts would not add up, and a slow start would skew all. */
function typicalParts(frames: readonly Measured[]) {
  const quarter = frames.length >> 2;
  const middle = [...frames].sort((a, b) => a.chainMs - b.chainMs).slice(quarter, frames.length - quarter);
  return [...new Set(middle.flatMap(({ chain }) => [...chain.keys()]))]
    .map((part) => ({
      ...part,
      chainMs: sum(middle, ({ chain }) => chain.get(part) ?? 0) / middle.length,
      workMs: sum(middle, ({ work }) => work.get(part) ?? 0) / middle.length,
    }))
    .sort((a, b) => b.chainMs - a.chainMs);
}

/** Medians over the frames whose dependencies are all in the trace, or null when there are none. */
export function chainsOf(trace: Trace, frames: readonly Frame[]) {
  const followed = followStrands(trace);
  const clock = hasProcessorTime(trace) ? 'processor' : 'wall';
  const gameBusyAt = new Map(
    trace.counters
      .filter(({ name, series }) => clock === 'wall' && name === 'Busy ms' && series === 'Game')
      .map(({ time, value }) => [time, value]),
  );
  const measured = frames.flatMap(({ number, end }) => {
    const work = followed.get(number);
    return work === undefined || work.markedUntil < end
      ? []
      : measure(number, work, gameBusyAt.get(end) ?? 0);
  });
  if (measured.length === 0) return null;
  const each = measured.map(({ frame, workMs, chainMs }) => ({
    frame,
    workMs,
    chainMs,
    parallelism: share(workMs, chainMs),
  }));
  return {
    clock,
    workMs: median(each.map(({ workMs }) => workMs)),
    chainMs: median(each.map(({ chainMs }) => chainMs)),
    parallelism: median(each.map(({ parallelism }) => parallelism)),
    parts: typicalParts(measured),
    frames: each,
  };
}
