// Finalises game-side objects once no command can still refer to them.

import { context, requireGameThread } from '../../base/context.js';
import { locals } from '../../base/locals.js';
import { setting } from '../../base/settings/values.js';
import { hasFailed } from '../../memory/fatal-error.js';
import { type TaskEvent, watch } from '../../tasks/events.js';
import { bodyError, reportError } from '../../tasks/faults.js';
import { gameListsOutsideQueues, isOutsideQueues } from '../lists/waits.js';
import { routingScope } from '../routing/scope.js';
import { bundleFences, StreamFence } from './stream-fence.js';

interface Cleanup {
  finalise(): void;
  /** Lists with earlier commands, which no fence covers until they are submitted. */
  lists: readonly number[];
}

/** A cleanup waits first for a fence to be begun, usually at the end of the frame, and then for that fence. */
export class CleanupQueue {
  unfenced: Cleanup[] = [];
  /** Oldest first. `isFrameless`: the fence was begun for these cleanups, since no frame or flush had come. */
  readonly fenced: { event: TaskEvent; cleanups: Cleanup[]; isFrameless: boolean }[] = [];
  isFenceScheduled = false;
  isFinalising = false;
}

declare module '../../base/locals.js' {
  interface Locals {
    cleanups: CleanupQueue;
  }
}

/**
 * Calls `finalise` on the game thread after every command enqueued so far has run: at the start of a later frame,
 * or in a flush or close. Outside frames, also from the event loop and after a blocking wait for a fence.
 * An aborted transaction drops it with its commands.
 *
 * @example
 * enqueue(upload, { positions });
 * deferCleanup(() => heap.free(positions));
 */
export function deferCleanup(finalise: () => void): void {
  requireGameThread('deferCleanup()');
  const { cleanups } = locals;
  const add = (): void => {
    cleanups.unfenced.push({ finalise, lists: gameListsOutsideQueues() });
    // One that defers itself again would otherwise never let the event loop turn.
    if (cleanups.isFinalising) return;
    if (!cleanups.isFenceScheduled) queueMicrotask(fenceFrameless);
    cleanups.isFenceScheduled = true;
  };
  const { transaction } = routingScope();
  if (transaction === null) add();
  else transaction.push({ commit: add, abort() {} });
}

/** For the cleanups that no frame or flush has taken care of, since none need ever come. */
function fenceFrameless(): void {
  locals.cleanups.isFenceScheduled = false;
  if (locals.cleanups.unfenced.length === 0 || !context.attached || context.isClosing || hasFailed()) return;
  fenceCleanups(StreamFence.begin('render').event, true);
  locals.promiseWaits.schedulePoll();
}

/** Runs those that `fenceFrameless` fenced. They run in no bundler, which would stop the pipes at a moment that the program did not choose. */
export function runFramelessCleanups(): void {
  if (context.isClosing) return;
  const due = locals.cleanups.fenced.findLastIndex(({ event, isFrameless }) => isFrameless && watch(event));
  if (due < 0) return;
  locals.cleanups.isFinalising = true;
  finaliseAll(takeDue(due + 1));
  locals.cleanups.isFinalising = false;
}

/** A program that only ever blocks gives the event loop no turn, so its waits for fences run the cleanups. */
export function runCleanupsAfterWait(): void {
  const { transaction, lists } = routingScope();
  if (transaction !== null || lists.length > 0) return;
  runFramelessCleanups();
  fenceFrameless();
}

/** `event` is that of a fence that was just begun. */
export function fenceCleanups(event: TaskEvent, isFrameless = false): void {
  const queue = locals.cleanups;
  if (queue.unfenced.length === 0) return;
  const cleanups: Cleanup[] = [];
  const later: Cleanup[] = [];
  for (const cleanup of queue.unfenced)
    (cleanup.lists.some(isOutsideQueues) ? later : cleanups).push(cleanup);
  queue.fenced.push({ event, cleanups, isFrameless });
  queue.unfenced = later;
}

function finaliseAll(cleanups: readonly Cleanup[]): void {
  for (const { finalise } of cleanups) {
    try {
      finalise();
    } catch (error) {
      reportError(bodyError(error, 'cleanup', finalise.name));
    }
  }
}

function runBatch(cleanups: readonly Cleanup[]): boolean {
  if (cleanups.length === 0) return false;
  if (setting('cleanup.bundle')) bundleFences(() => finaliseAll(cleanups));
  else finaliseAll(cleanups);
  return true;
}

/** The cleanups of the first `most` fences, as far as those are done. */
function takeDue(most: number): Cleanup[] {
  const { fenced } = locals.cleanups;
  const firstPending = fenced.findIndex(({ event }, index) => index === most || !watch(event));
  return fenced.splice(0, firstPending < 0 ? most : firstPending).flatMap(({ cleanups }) => cleanups);
}

export function runDueCleanups(): void {
  runBatch(takeDue(locals.cleanups.fenced.length));
}

/** For close, once every queue is drained. Returns whether there were any. */
export function runAllCleanups(): boolean {
  const { fenced, unfenced } = locals.cleanups;
  return runBatch([...fenced.splice(0).flatMap(({ cleanups }) => cleanups), ...unfenced.splice(0)]);
}
