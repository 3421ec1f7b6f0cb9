// Promise waits, for the game thread. One loop listens to the thread's doorbell for as long as the runtime lives.
// That alone lets the process exit; a timer keeps it alive while a wait is pending.
import { context, GAME_THREAD, requireGameThread } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { failure, hasFailed } from '../memory/fatal-error.js';
import { listen, ring, sleepAsync } from '../threads/table.js';
import { Mark, mark } from '../trace/marks.js';
import { pumpMessages } from './duties.js';
import { requireEvent } from './events.js';
import { type ErrorPolicy, throwKeptError } from './faults.js';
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

/** The game thread's pending promise waits, and the loop that settles them. */
export class PromiseWaits {
  readonly #pending = new Set<PendingWait>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isScheduled = false;
  #isClosed = false;

  /** Serves the game thread's doorbell until `close`. */
  async listen(): Promise<void> {
    while (!this.#isClosed) {
      const heard = listen();
      this.#poll();
      await sleepAsync(heard);
    }
  }

  add(wait: PendingWait): void {
    mark(Mark.runs);
    this.#pending.add(wait);
    this.schedulePoll();
  }

  /** One poll serves all the waits begun in a turn, however many they are. */
  schedulePoll(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    queueMicrotask(() => {
      this.#isScheduled = false;
      if (context.attached && !this.#isClosed) this.#poll();
    });
  }

  close(): void {
    this.#isClosed = true;
    // The loop's last sleep would otherwise keep the shared memory for ever.
    ring(GAME_THREAD);
    clearTimeout(this.#timer);
    this.#rejectAll(
      hasFailed()
        ? failure()
        : new RenderpipeError('RP_CLOSED', 'the runtime closed before this wait ended.'),
    );
  }

  #rejectAll(error: unknown): void {
    for (const wait of this.#pending) wait.reject(error);
    this.#pending.clear();
  }

  #settle(wait: PendingWait): void {
    try {
      if (!wait.isOver()) return;
      wait.resolve();
    } catch (error) {
      wait.reject(error);
    }
    this.#pending.delete(wait);
  }

  #poll(): void {
    clearTimeout(this.#timer);
    try {
      if (hasFailed()) {
        if (this.#pending.size > 0) this.#rejectAll(failure());
        return;
      }
      if (this.#pending.size > 0) mark(Mark.woke);
      while (locals.duties.pump());
      deliver();
      for (const wait of this.#pending) this.#settle(wait);
      const [oldest] = this.#pending;
      const forWaits = oldest ? Math.min(oldest.stall.check(), pumpMessages()) : Number.POSITIVE_INFINITY;
      const delay = Math.min(locals.duties.pollDelay(), forWaits);
      if (oldest !== undefined || delay < KEEP_ALIVE_MS)
        this.#timer = setTimeout(() => this.#poll(), Math.min(delay, KEEP_ALIVE_MS));
    } catch (error) {
      this.#rejectAll(error);
    }
  }
}

declare module '../base/locals.js' {
  interface Locals {
    promiseWaits: PromiseWaits;
  }
}

/** Resolves when `isOver`, which must arrange for the game thread to be rung when its answer changes. */
export function until(what: string, isOver: () => boolean): Promise<void> {
  locals.duties.publish();
  return new Promise((resolve, reject) => {
    locals.promiseWaits.add({ stall: new StallWatch(what), isOver, resolve, reject });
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
