// Promise waits, for the game thread. One loop listens to the thread's bell for as long as the runtime lives.
// That alone lets the process exit; a timer keeps it alive while a wait is pending.
import { context, GAME_THREAD, onDetach, requireGameThread } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { failure, hasFailed } from '../memory/fatal-error.js';
import { listen, ring, sleepAsync } from '../threads/table.js';
import { type ErrorPolicy, throwKeptError } from './faults.js';
import { requireEvent } from './graph.js';
import { hooks } from './hooks.js';
import type { TaskEvent } from './node.js';
import { StallWatch } from './stall.js';
import { deliver, isGameWaitOver } from './wait.js';

interface PendingWait {
  stall: StallWatch;
  isOver(): boolean;
  resolve(): void;
  reject(error: unknown): void;
}

const KEEP_ALIVE_MS = 60_000;
const pending = new Set<PendingWait>();
let timer: ReturnType<typeof setTimeout> | undefined;
let runtimeSerial = 0;

onDetach(() => {
  runtimeSerial++;
  // The loop's last sleep would otherwise keep the shared memory for ever.
  ring(GAME_THREAD);
  clearTimeout(timer);
  rejectAll(
    hasFailed() ? failure() : new RenderpipeError('RP_CLOSED', 'the runtime closed before this wait ended.'),
  );
});

function rejectAll(error: unknown): void {
  for (const wait of pending) wait.reject(error);
  pending.clear();
}

function settle(wait: PendingWait): void {
  try {
    if (!wait.isOver()) return;
    wait.resolve();
  } catch (error) {
    wait.reject(error);
  }
  pending.delete(wait);
}

function service(): void {
  clearTimeout(timer);
  try {
    if (hasFailed()) {
      if (pending.size > 0) rejectAll(failure());
      return;
    }
    while (hooks.pump());
    deliver();
    for (const wait of pending) settle(wait);
    const [oldest] = pending;
    const forWaits = oldest ? Math.min(oldest.stall.check(), hooks.pumpWindows()) : Number.POSITIVE_INFINITY;
    const delay = Math.min(hooks.pollDelay(), forWaits);
    if (oldest !== undefined || delay < KEEP_ALIVE_MS)
      timer = setTimeout(service, Math.min(delay, KEEP_ALIVE_MS));
  } catch (error) {
    rejectAll(error);
  }
}

/** Serves the game thread's bell until the runtime closes. */
export async function serveGameThread(): Promise<void> {
  for (const serial = runtimeSerial; serial === runtimeSerial; ) {
    const heard = listen();
    service();
    await sleepAsync(heard);
  }
}

/** Resolves when `isOver`, which must arrange for the game thread to be rung when its answer changes. */
export function until(what: string, isOver: () => boolean): Promise<void> {
  hooks.publish();
  return new Promise((resolve, reject) => {
    const wait = { stall: new StallWatch(what), isOver, resolve, reject };
    pending.add(wait);
    scheduleService();
  });
}

let isServiceScheduled = false;

/** One pass serves all the waits begun in a turn, however many they are. */
export function scheduleService(): void {
  if (isServiceScheduled) return;
  isServiceScheduled = true;
  queueMicrotask(() => {
    isServiceScheduled = false;
    if (context.attached) service();
  });
}

/** A promise wait of the game thread, which rejects with an error that nobody has seen yet. */
export function gameWait(event: TaskEvent, what: string, policy: ErrorPolicy = 'usual'): Promise<void> {
  return until(what, () => {
    if (!isGameWaitOver(event, policy)) return false;
    throwKeptError(policy);
    return true;
  });
}

/** Resolves when the event is done. Other threads have no event loop to return to, and use `waitSync`. */
export async function wait(event: TaskEvent): Promise<void> {
  requireGameThread('wait()');
  requireEvent(event, 'wait()');
  await gameWait(event, 'a task or event', 'eager');
}
