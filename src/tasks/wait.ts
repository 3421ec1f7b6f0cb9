// Blocking waits. A waiting thread keeps up its other duties and runs what it waits for, so that a wait never
// depends on a thread that is itself stuck waiting.

import { platform } from '#platform';
import {
  context,
  FIRST_WORKER,
  GAME_THREAD,
  isGameThread,
  RENDER_THREAD,
  requireRuntime,
} from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { throwIfFailed } from '../memory/fatal-error.js';
import { i32, regions } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { intern } from '../threads/names.js';
import { listen, presentThreads, ring, ringAll, sleep, Thread, threadRecord } from '../threads/table.js';
import { Mark, mark } from '../trace/marks.js';
import { pumpMessages } from './duties.js';
import { requireEvent, watch } from './events.js';
import { deliverErrors, type ErrorPolicy, hasKeptError, throwKeptError } from './faults.js';
import { Graph, type TaskEvent } from './node.js';
import { retract, runOneMadeReady } from './run.js';
import { StallWatch } from './stall.js';

export { retract };

/** Changes each time that the closing runtime gives up on the waits in progress. */
const ABANDONED = regions.tasks + Graph.abandoned;

/** Fails the waits that are in progress on other threads. For close, once nothing can end them. */
export function abandonWaits(): void {
  atomics.add(i32, ABANDONED, 1);
  ringAll(presentThreads());
}

const BLOCKED_WORKERS = regions.tasks + Graph.blockedWorkers;

/** Whether every worker sleeps inside a task's wait. Batches then have only the render thread to run them. */
export function isPoolBlocked(): boolean {
  const blocked = atomics.load(i32, BLOCKED_WORKERS);
  return blocked !== 0 && blocked >>> FIRST_WORKER === presentThreads() >>> FIRST_WORKER;
}

function sleepBlocked(heard: number, timeoutMs: number): void {
  const worker = context.thread >= FIRST_WORKER ? 1 << context.thread : 0;
  if (worker !== 0) {
    atomics.or(i32, BLOCKED_WORKERS, worker);
    if (isPoolBlocked()) ring(RENDER_THREAD);
  }
  sleep(heard, timeoutMs);
  if (worker !== 0) atomics.and(i32, BLOCKED_WORKERS, ~worker);
}

/**
 * Blocks until `isOver`, which must arrange for this thread to be rung when its answer changes. `help` does
 * some of the awaited work, and says whether there was any.
 */
export function blockUntil(what: string, isOver: () => boolean, help: () => boolean): void {
  locals.duties.publish();
  const waitingFor = threadRecord(context.thread) + Thread.waitingFor;
  const outer = i32[waitingFor];
  const abandoned = atomics.load(i32, ABANDONED);
  let stall: StallWatch | undefined;
  context.waits++;
  mark(Mark.block);
  try {
    for (;;) {
      const heard = listen();
      throwIfFailed();
      if (isOver()) return;
      i32[waitingFor] = outer;
      if (help() || runOneMadeReady() || locals.duties.pump()) continue;
      if (atomics.load(i32, ABANDONED) !== abandoned) {
        throw new RenderpipeError('RP_CLOSED', `the runtime closed while this code waited for ${what}.`);
      }
      const whyNoWake = locals.duties.whyNoWake();
      if (whyNoWake !== undefined && listen() !== heard) continue;
      if (whyNoWake !== undefined) {
        throw new RenderpipeError(
          'RP_WOULD_DEADLOCK',
          `blocking for ${what} would never end: ${whyNoWake}. Use a promise wait, or launch a task after the event.`,
        );
      }
      if (context.thread === GAME_THREAD) stall ??= new StallWatch(what);
      i32[waitingFor] = intern('label', what);
      const delay = Math.min(locals.duties.pollDelay(), pumpMessages());
      sleepBlocked(heard, Math.min(delay, stall?.check() ?? Number.POSITIVE_INFINITY));
    }
  } finally {
    mark(Mark.end);
    context.waits--;
    i32[waitingFor] = outer;
  }
}

/** Blocks until an event of the runtime's own is done. It reports no errors of other code. */
export function blockOn(event: TaskEvent, what: string): void {
  blockUntil(
    what,
    () => watch(event),
    () => retract(event),
  );
  mark(Mark.after, event);
}

/** On the game thread: hands out the errors and results that have come back. */
export function deliver(): void {
  deliverErrors();
  locals.duties.deliver();
}

export function isGameWaitOver(event: TaskEvent, policy: ErrorPolicy): boolean {
  // Read first: what was posted before the event completed is then sure to be delivered.
  const done = watch(event);
  if (done) mark(Mark.after, event);
  deliver();
  return done || (policy === 'eager' && hasKeptError());
}

/** A blocking wait of the game thread, which throws an error that nobody has seen yet. */
export function gameWaitSync(event: TaskEvent, what: string, policy: ErrorPolicy = 'usual'): void {
  blockUntil(
    what,
    () => isGameWaitOver(event, policy),
    () => retract(event),
  );
  throwKeptError(policy);
}

export function requireMayBlock(action: string, promiseForm: string): void {
  if (platform.mayBlock) return;
  throw new RenderpipeError(
    'RP_CANNOT_BLOCK',
    `${action} would block the page. Await ${promiseForm} instead.`,
  );
}

/** Blocks until the event is done, running the tasks that it waits for if nobody has started them. A page cannot call it. */
export function waitSync(event: TaskEvent): void {
  requireRuntime('waitSync()');
  requireEvent(event, 'waitSync()');
  if (isGameThread()) requireMayBlock('waitSync()', 'wait()');
  if (isGameThread()) gameWaitSync(event, 'a task or event', 'eager');
  else blockOn(event, 'a task or event');
}
