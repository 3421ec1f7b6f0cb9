// Marks record what depends on what, so that `renderpipe inspect` can find a frame's longest chain of work.
//
// A strand is work that runs in order, such as a task or the render queue. A thread is in one strand at a time, and
// strands nest when it runs other work meanwhile. Each mark takes a number from one shared counter. A producer marks
// before it publishes, and a consumer after it has seen that, so the numbers put every cause before its effect.
import { platform } from '#platform';
import { locals } from '../base/locals.js';
import { now } from '../platform/clock.js';
import { categories, isTracing, nextMarkNumber, Phase } from './buffer.js';

/** Trace files have these numbers. An event's id stands for its being done, and the negative for its task's start. */
export const Mark = {
  /** Begins a strand of the task with this event: its body, or one range of its loop. */
  begin: 0,
  /** Goes on with one of the strands in `Strand`. */
  resume: 1,
  /** Begins a blocking wait. */
  block: 2,
  /** Ends the latest `begin`, `resume` or `block`. */
  end: 3,
  /** The event comes after the strand's work so far. */
  signal: 4,
  /** The event of this thread's latest `signal` comes after this one too. */
  needs: 5,
  /** The rest of the strand comes after the event. */
  after: 6,
  /** Hands over the memory at this address, until it is sent again. */
  send: 7,
  /** The rest of the strand comes after the address's latest `send`. */
  receive: 8,
  /** The game thread has been running since its last mark. One comes before each promise wait and frame. */
  runs: 9,
  /** The game thread has been in its event loop since its last mark. */
  woke: 10,
  /** The thread has just been off its core for `id` milliseconds. */
  offCore: 11,
} as const;

/** The strands that last as long as the runtime. No heap block has so low an address. */
export const Strand = { renderQueue: 1, planning: 2, submission: 3, creation: 4 } as const;

const DEPENDENCY = categories.indexOf('dependency');

export function isMarking(): boolean {
  // Without shared memory the two sides have no counter in common.
  return isTracing(DEPENDENCY) && locals.peer === null;
}

function record(kind: number, time: number, id: number): void {
  locals.trace.record(Phase.mark, DEPENDENCY, kind, time, id, nextMarkNumber(), 0);
}

/** The time, for a mark or the edge of a span. With more threads than cores, much of what lies between is no work. */
export function stamp(): number {
  const time = now();
  const offCoreMs = isMarking() ? platform.offCoreMs(time) : 0;
  if (offCoreMs > 0) record(Mark.offCore, time, offCoreMs);
  return time;
}

/** While dependencies are not traced, this is one load. */
export function mark(kind: number, id = 0): void {
  if (isMarking()) record(kind, stamp(), id);
}
