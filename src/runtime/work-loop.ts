// What every thread but the game's does all its life: work while there is any, and sleep otherwise.
import { platform } from '#platform';
import { context } from '../base/context.js';
import { isAwaitingParcel } from '../commands/parcels.js';
import { hasFailed } from '../memory/failure.js';
import { listen, sleep, sleepInEventLoop } from '../memory/threads.js';
import { now } from '../platform/clock.js';
import { createEvent, NO_EVENT, signal, type TaskEvent } from '../tasks/graph.js';
import { hooks } from '../tasks/hooks.js';
import { phase } from './lifecycle.js';

/** The longest that one batch follows another with no turn of the event loop between them. */
const SLICE_MS = 1;
/** A message on its way wakes the thread without a ring, so the thread must not count as parked. */
const PARCEL_DELAY_MS = 1000;
const KEEP_ALIVE_MS = 60_000;

/** Works until the runtime reaches a phase or fails. */
export function workUntil(last: number, work: () => boolean): void {
  for (;;) {
    const heard = listen();
    if (phase() >= last || hasFailed()) return;
    if (!work()) sleep(heard, hooks.pollDelay());
  }
}

let isInEventLoop = false;

/** The same, for a thread whose messages, promises and canvas need its event loop. */
export async function workInEventLoopUntil(last: number, work: () => boolean): Promise<void> {
  // Node ends a thread that has nothing pending but Atomics.waitAsync.
  const keepAlive = setInterval(() => {}, KEEP_ALIVE_MS);
  isInEventLoop = true;
  try {
    for (let turned = now(); ; ) {
      const heard = listen();
      if (phase() >= last || hasFailed()) return;
      if (!work()) {
        const timeoutMs = Math.min(hooks.pollDelay(), isAwaitingParcel() ? PARCEL_DELAY_MS : Infinity);
        await sleepInEventLoop(heard, timeoutMs);
      }
      // Also after a sleep, which is no turn when the bell had rung already.
      if (now() - turned < SLICE_MS) continue;
      await platform.nextTurn();
      turned = now();
    }
  } finally {
    isInEventLoop = false;
    clearInterval(keepAlive);
  }
}

/** An event that is done once this thread's event loop has had a turn, if the thread uses it at all. */
export function eventOfNextTurn(): TaskEvent {
  if (!isInEventLoop) return NO_EVENT;
  const event = createEvent();
  void platform.nextTurn().then(() => context.attached && signal(event));
  return event;
}
