// Finalises game-side objects once no command can still refer to them.
import { onDetach, requireGameThread } from '../base/context.js';
import { setting } from '../base/settings/values.js';
import { bodyError, reportError } from '../tasks/faults.js';
import { isDone, type TaskEvent } from '../tasks/graph.js';
import { bundleFences } from './fence.js';
import { gameListsOutsideQueues, isOutsideQueues } from './list-waits.js';
import { currentRoute } from './route.js';

interface Cleanup {
  finalise(): void;
  /** Lists with earlier commands, which no fence covers until they are submitted. */
  lists: readonly number[];
}

let unfenced: Cleanup[] = [];
let fenced: { event: TaskEvent; cleanups: Cleanup[] }[] = [];

onDetach(() => {
  unfenced = [];
  fenced = [];
});

/**
 * Calls `finalise` on the game thread after every command enqueued so far has run: at the start of a later frame,
 * or in a flush or close. An aborted transaction drops it with its commands.
 */
export function deferCleanup(finalise: () => void): void {
  requireGameThread('deferCleanup()');
  const add = (): void => void unfenced.push({ finalise, lists: gameListsOutsideQueues() });
  const { held } = currentRoute();
  if (held === null) add();
  else held.push({ commit: add, abort() {} });
}

/** `event` is that of a fence that was just begun. */
export function fenceCleanups(event: TaskEvent): void {
  if (unfenced.length === 0) return;
  const cleanups: Cleanup[] = [];
  const later: Cleanup[] = [];
  for (const cleanup of unfenced) (cleanup.lists.some(isOutsideQueues) ? later : cleanups).push(cleanup);
  fenced.push({ event, cleanups });
  unfenced = later;
}

function runBatch(cleanups: readonly Cleanup[]): boolean {
  if (cleanups.length === 0) return false;
  const finaliseAll = (): void => {
    for (const { finalise } of cleanups) {
      try {
        finalise();
      } catch (error) {
        reportError(bodyError(error, 'cleanup', finalise.name));
      }
    }
  };
  if (setting('cleanup.bundle')) bundleFences(finaliseAll);
  else finaliseAll();
  return true;
}

export function runDueCleanups(): void {
  const firstPending = fenced.findIndex(({ event }) => !isDone(event));
  runBatch(
    fenced.splice(0, firstPending < 0 ? fenced.length : firstPending).flatMap(({ cleanups }) => cleanups),
  );
}

/** For close, once every queue is drained. Returns whether there were any. */
export function runAllCleanups(): boolean {
  return runBatch([...fenced.splice(0).flatMap(({ cleanups }) => cleanups), ...unfenced.splice(0)]);
}
