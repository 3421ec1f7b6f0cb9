// What every thread but the game's does all its life: work while there is any, and sleep otherwise.

import { platform } from '#platform';
import { context } from '../base/context.js';
import { locals } from '../base/locals.js';
import { hasFailed } from '../memory/fatal-error.js';
import { i32 } from '../memory/views.js';
import { now } from '../platform/clock.js';
import { createEvent, NO_EVENT, signal, type TaskEvent } from '../tasks/events.js';
import { phase } from '../threads/lifecycle.js';
import { listen, sleep, sleepInEventLoop, Thread, threadRecord } from '../threads/table.js';

/** The longest that one batch follows another with no turn of the event loop between them. */
const SLICE_MS = 1;
/** A message or a turn on its way wakes the thread with no help from another, so it must not count as parked. */
const EXPECTING_MS = 1000;
const KEEP_ALIVE_MS = 60_000;

/** Works until the runtime reaches a phase or fails. */
export function workUntil(last: number, work: () => boolean): void {
  for (;;) {
    const heard = listen();
    if (phase() >= last || hasFailed()) return;
    if (!work()) sleep(heard, locals.duties.pollDelay());
  }
}

declare module '../base/locals.js' {
  interface Locals {
    /** Whether this thread works from its event loop, and whether the render queue has stopped for a turn of that. */
    eventLoop: { isInUse: boolean; isAwaitingTurn: boolean };
  }
}

/** How long a thread in its event loop may sleep without being rung. */
export function delayInEventLoop(): number {
  const isExpecting = locals.eventLoop.isAwaitingTurn || locals.transfers.isAwaited;
  return Math.min(locals.duties.pollDelay(), isExpecting ? EXPECTING_MS : Infinity);
}

async function yieldUntil(woken: Promise<void>): Promise<void> {
  const yields = threadRecord(context.thread) + Thread.yields;
  i32[yields]++;
  await woken;
  i32[yields]++;
}

/** Like `workUntil`, for a thread whose messages, promises and canvas need its event loop. */
export async function workInEventLoopUntil(last: number, work: () => boolean): Promise<void> {
  // Node ends a thread that has nothing pending but Atomics.waitAsync.
  const keepAlive = setInterval(() => {}, KEEP_ALIVE_MS);
  locals.eventLoop.isInUse = true;
  try {
    for (let turned = now(); ; ) {
      const heard = listen();
      if (phase() >= last || hasFailed()) return;
      if (!work()) await yieldUntil(sleepInEventLoop(heard, delayInEventLoop()));
      // Also after a sleep, which is no turn when the doorbell had rung already.
      if (now() - turned < SLICE_MS) continue;
      await yieldUntil(platform.nextTurn());
      turned = now();
    }
  } finally {
    locals.eventLoop.isInUse = false;
    clearInterval(keepAlive);
  }
}

/** An event that is done once this thread's event loop has had a turn, if the thread uses it at all. */
export function eventOfNextTurn(): TaskEvent {
  const { eventLoop } = locals;
  if (!eventLoop.isInUse) return NO_EVENT;
  const event = createEvent();
  eventLoop.isAwaitingTurn = true;
  void platform.nextTurn().then(() => {
    eventLoop.isAwaitingTurn = false;
    if (context.attached) signal(event);
  });
  return event;
}
