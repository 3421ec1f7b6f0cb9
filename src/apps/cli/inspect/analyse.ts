// What a trace says about where the time went. The manual's page on tracing defines each figure.
import { findStalls, withGameWork, workBetweenFrames } from './between-frames.js';
import { chainsOf } from './chain.js';
import { findFlushes } from './flushes.js';
import { framesOf, readings, renderThreadOf } from './frames.js';
import { heapLockOf } from './heap-lock.js';
import {
  groupBy,
  isSync,
  largest,
  lengthOf,
  median,
  outermost,
  overlapOf,
  ownTimes,
  share,
  sum,
} from './measures.js';
import { pipeModesOf } from './pipe-modes.js';
import type { Span, Trace } from './read.js';

/** A body this short costs about as much to hand to a pipe as to run. */
const LIGHT_COMMAND_US = 2;
/** A batch this short costs about as much to wake a worker for as to run. */
const LIGHT_BATCH_US = 20;
/** Fewer commands than this cost nothing worth a remark, and prove little. */
const ENOUGH_COMMANDS = 20;
const COSTLIEST = 10;

export type Analysis = ReturnType<typeof analyse>;

function spreadOf(values: readonly number[]) {
  if (values.length === 0) return null;
  const mean = sum(values, (value) => value) / values.length;
  return { mean, median: median(values), max: largest(values, (value) => value) };
}

/** Totals for the first join of every frame, for the second, and so on. `place` is that number. */
function joinsOf(spans: readonly Span[], frameEnds: readonly number[]) {
  let [frame, next] = [0, 1];
  const placed = spans.filter(isSync('Join')).map((span) => {
    for (; frameEnds[frame] <= span.begin; frame++) next = 1;
    return { span, place: frameEnds.length > 0 ? next++ : 1 };
  });
  return [...groupBy(placed, ({ place }) => place)].map(([place, joins]) => {
    const waits = joins.map(({ span }) => span).filter(({ pipe }) => pipe !== undefined);
    const heldBy = [...groupBy(waits, ({ pipe }) => pipe as string)]
      .map(([pipe, own]) => ({ pipe, times: own.length, waitMs: sum(own, lengthOf) }))
      .sort((a, b) => b.waitMs - a.waitMs);
    return {
      place,
      times: joins.length,
      waitMs: sum(waits, lengthOf),
      maxMs: largest(waits, lengthOf),
      heldBy,
    };
  });
}

function pipesOf(spans: readonly Span[], renderThread: string) {
  const batches = groupBy(
    spans.filter(({ category }) => category === 'pipe'),
    ({ name }) => name,
  );
  const ownerOf = (span: Span) => (span.category === 'pipe' ? span.name : span.pipe);
  // Where a pipe is off, its commands and their tasks are the render thread's work, not a pipe's.
  const isPipeWork = (span: Span) =>
    span.category === 'pipe' || (span.category === 'task' && batches.has(span.pipe as string));
  const running = outermost(spans.filter(({ category }) => ['pipe', 'task', 'command'].includes(category)));
  const work = running.filter(isPipeWork);
  const rendering = running.filter((span) => span.thread === renderThread && !isPipeWork(span));
  const workOf = groupBy(work, ownerOf);
  const waitsOf = groupBy(spans.filter(isSync('Join')), ({ pipe }) => pipe);

  const pipes = [...batches].map(([name, own]) => {
    const commands = sum(own, ({ count = 0 }) => count);
    const workMs = sum(workOf.get(name) ?? [], lengthOf);
    const usPerCommand = share(workMs * 1000, commands);
    // Tracing may have begun in the middle of a batch.
    const begun = Math.max(own.filter(({ resumed }) => !resumed).length, 1);
    const isLight = usPerCommand < LIGHT_COMMAND_US || (workMs * 1000) / begun < LIGHT_BATCH_US;
    return {
      name,
      commands,
      batches: begun,
      commandsPerBatch: commands / begun,
      workMs,
      usPerCommand,
      joinWaitMs: sum(waitsOf.get(name) ?? [], lengthOf),
      tooLight: isLight && commands >= ENOUGH_COMMANDS,
    };
  });
  const [workMs, overlappedMs] = [sum(work, lengthOf), overlapOf(work, rendering)];
  return {
    pipes: pipes.sort((a, b) => b.workMs - a.workMs),
    overlap: { workMs, overlappedMs, share: share(overlappedMs, workMs) },
    retractedMs: sum(work, (span) => (span.thread === renderThread ? lengthOf(span) : 0)),
  };
}

function costliestOf(spans: readonly Span[], category: string) {
  const own = ownTimes(spans.filter((span) => span.category === 'command' || span.category === 'task'));
  const timeOf = (span: Span) => own.get(span) ?? 0;
  const byName = groupBy(
    spans.filter((span) => span.category === category),
    ({ name }) => name,
  );
  return [...byName]
    .map(([name, runs]) => ({
      name,
      runs: runs.length,
      totalMs: sum(runs, timeOf),
      maxMs: largest(runs, timeOf),
    }))
    .sort((a, b) => b.totalMs - a.totalMs)
    .slice(0, COSTLIEST);
}

/**
 * The thread that limits the frame rate, if one is busy over half of the time. The render thread can do nothing else at a
 * join, so its sleep there counts as busy. The pipe work that it ran there itself, `retractedMs`, is busy time already.
 */
function boundOf(
  threads: readonly { name: string; busyMs: number }[],
  wallMs: number,
  { pipes, retractedMs }: ReturnType<typeof pipesOf>,
): { thread: string; share: number; pipe: string | null } | null {
  const joinsMs = sum(pipes, ({ joinWaitMs }) => joinWaitMs);
  const [busiest] = threads
    .map(({ name, busyMs }) => ({
      name,
      ms: busyMs + (name === 'Render' ? Math.max(joinsMs - retractedMs, 0) : 0),
    }))
    .sort((a, b) => b.ms - a.ms);
  if (busiest === undefined || busiest.ms <= wallMs / 2) return null;
  const [slowest] = [...pipes].sort((a, b) => b.joinWaitMs - a.joinWaitMs);
  const pipe = busiest.name === 'Render' && joinsMs > busiest.ms / 2 ? slowest.name : null;
  return { thread: busiest.name, share: Math.min(share(busiest.ms, wallMs), 1), pipe };
}

/** Times are totals over the frames; loading before them and closing after them are left out. */
export function analyse(recorded: Trace) {
  const frames = framesOf(recorded);
  const betweenFrames = workBetweenFrames(recorded);
  const trace = withGameWork(recorded, frames, betweenFrames);
  const [from, until] = [frames[0]?.begin ?? -Infinity, frames.at(-1)?.end ?? Infinity];
  const spans = trace.spans.filter((span) => span.end > from && span.begin < until);
  const lengths = readings(trace, 'Frame ms').map(({ value }) => value);
  const wallMs = sum(lengths, (length) => length);
  const busy = groupBy(readings(trace, 'Busy ms'), ({ series }) => series);
  const threads = trace.threads
    .filter((name) => busy.has(name))
    .map((name) => ({ name, busyMs: sum(busy.get(name) ?? [], ({ value }) => value) }));
  const piped = pipesOf(spans, renderThreadOf(trace));
  return {
    mode: trace.mode,
    pipeModes: pipeModesOf(trace, frames),
    droppedEvents: trace.droppedEvents,
    frames: frames.length,
    wallMs,
    frameMs: spreadOf(lengths),
    latencyMs: spreadOf(frames.map(({ latencyMs }) => latencyMs)),
    slowestFrame: frames[lengths.indexOf(largest(lengths, (length) => length))]?.number ?? null,
    bound: boundOf(threads, wallMs, piped),
    threads,
    chain: chainsOf(trace, frames),
    heapLock: heapLockOf(trace, frames),
    joins: joinsOf(
      spans,
      frames.map(({ end }) => end),
    ),
    overlap: piped.overlap,
    pipes: piped.pipes,
    commands: costliestOf(spans, 'command'),
    tasks: costliestOf(spans, 'task'),
    flushes: findFlushes(trace.spans),
    stalls: findStalls(frames, betweenFrames),
  };
}
