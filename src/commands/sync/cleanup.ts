// Finalises game-side objects once no command can still refer to them.
import { context, onDetach, requireGameThread } from '../../base/context.js';
import { setting } from '../../base/settings/values.js';
import { hasFailed } from '../../memory/fatal-error.js';
import { bodyError, reportError } from '../../tasks/faults.js';
import { type TaskEvent, watch } from '../../tasks/graph.js';
import { scheduleService } from '../../tasks/wait-async.js';
import { gameListsOutsideQueues, isOutsideQueues } from '../lists/waits.js';
import { currentRoute } from '../routing/route.js';
import { afterBlockingWait, bundleFences, StreamFence } from './fence.js';

interface Cleanup {
  finalise(): void;
  /** Lists with earlier commands, which no fence covers until they are submitted. */
  lists: readonly number[];
}

let unfenced: Cleanup[] = [];
let fenced: { event: TaskEvent; cleanups: Cleanup[]; isFrameless: boolean }[] = [];
let isFenceScheduled = false;
let isFinalising = false;

onDetach(() => {
  unfenced = [];
  fenced = [];
});

/**
 * Calls `finalise` on the game thread after every command enqueued so far has run: at the start of a later frame,
 * or in a flush or close. Outside frames, also from the event loop and after a blocking wait for a fence.
 * An aborted transaction drops it with its commands.
 */
export function deferCleanup(finalise: () => void): void {
  requireGameThread('deferCleanup()');
  const add = (): void => {
    unfenced.push({ finalise, lists: gameListsOutsideQueues() });
    // One that defers itself again would otherwise never let the event loop turn.
    if (isFinalising) return;
    if (!isFenceScheduled) queueMicrotask(fenceFrameless);
    isFenceScheduled = true;
  };
  const { held } = currentRoute();
  if (held === null) add();
  else held.push({ commit: add, abort() {} });
}

/** For the cleanups that no frame or flush has taken care of, since none need ever come. */
function fenceFrameless(): void {
  isFenceScheduled = false;
  if (unfenced.length === 0 || !context.attached || context.isClosing || hasFailed()) return;
  fenceCleanups(StreamFence.begin('render').event, true);
  scheduleService();
}

/** They run in no bundler, which would stop the pipes at a moment that the program did not choose. */
export function runFramelessCleanups(): void {
  if (context.isClosing) return;
  const due = fenced.findLastIndex(({ event, isFrameless }) => isFrameless && watch(event));
  if (due < 0) return;
  isFinalising = true;
  finaliseAll(takeDue(due + 1));
  isFinalising = false;
}

afterBlockingWait(() => {
  const { held, lists } = currentRoute();
  if (held !== null || lists.length > 0) return;
  runFramelessCleanups();
  fenceFrameless();
});

/** `event` is that of a fence that was just begun. */
export function fenceCleanups(event: TaskEvent, isFrameless = false): void {
  if (unfenced.length === 0) return;
  const cleanups: Cleanup[] = [];
  const later: Cleanup[] = [];
  for (const cleanup of unfenced) (cleanup.lists.some(isOutsideQueues) ? later : cleanups).push(cleanup);
  fenced.push({ event, cleanups, isFrameless });
  unfenced = later;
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
  const firstPending = fenced.findIndex(({ event }, place) => place === most || !watch(event));
  return fenced.splice(0, firstPending < 0 ? most : firstPending).flatMap(({ cleanups }) => cleanups);
}

export function runDueCleanups(): void {
  runBatch(takeDue(fenced.length));
}

/** For close, once every queue is drained. Returns whether there were any. */
export function runAllCleanups(): boolean {
  return runBatch([...fenced.splice(0).flatMap(({ cleanups }) => cleanups), ...unfenced.splice(0)]);
}
