// Queues a studio's calls, and hands each to a process that has room. A process that has ended is replaced when a call
// needs it.
import type { RenderpipeError } from '../../core.js';
import type { Setup } from '../protocol.js';
import type { Call } from './call.js';
import { StudioProcess } from './studio-process.js';

/** A process that is killed while it starts should not cost the waiting calls their pictures. */
const MOST_FAILED_STARTS = 2;

/** The place of one process. */
interface Slot {
  readonly setup: Setup;
  process?: StudioProcess;
  /** In a row. At the most, the slot stays empty until the studio has been idle. */
  failedStarts: number;
}

const hasFailed = ({ failedStarts }: Slot): boolean => failedStarts >= MOST_FAILED_STARTS;

export class Dispatcher {
  readonly #slots: Slot[] = [];
  /** In order, after those that are being tried again. */
  readonly #waiting = new Set<Call>();
  readonly #returned = new Set<Call>();

  /** Starts a process, and resolves to the other devices that it found. */
  async add(setup: Setup): Promise<readonly number[]> {
    const slot: Slot = { setup, failedStarts: 0 };
    this.#slots.push(slot);
    return this.#start(slot).ready;
  }

  submit(call: Call): void {
    const queued = this.#waiting.size + this.#returned.size;
    if (queued === 0 && this.#slots.every(({ process }) => !process?.callCount))
      for (const slot of this.#slots) slot.failedStarts = 0;
    this.#waiting.add(call);
    this.#dispatch();
  }

  /** Rejects a call at once, wherever it is. */
  abort(call: Call, reason: unknown): void {
    if (call.isSettled) return;
    call.reject(reason);
    if (this.#waiting.delete(call) || this.#returned.delete(call)) this.#dispatch();
    else for (const { process } of this.#slots) process?.cancel(call);
  }

  /** Call it when every call has settled. */
  async close(): Promise<void> {
    await Promise.all(this.#slots.map(({ process }) => process?.close()));
  }

  #start(slot: Slot): StudioProcess {
    slot.process = new StudioProcess(slot.setup, {
      onRoom: () => this.#dispatch(),
      onEnd: (calls, error, wasReady) => {
        slot.process = undefined;
        if (wasReady) slot.failedStarts = 0;
        else if (error) this.#failedToStart(slot, error);
        for (const call of calls) this.#takeBack(call, error);
        this.#dispatch();
      },
    });
    return slot.process;
  }

  #refill(slot: Slot): void {
    while (!slot.process && !hasFailed(slot)) {
      try {
        this.#start(slot);
      } catch (error) {
        this.#failedToStart(slot, error);
      }
    }
  }

  #failedToStart(slot: Slot, error: unknown): void {
    slot.failedStarts++;
    if (!this.#slots.every(hasFailed)) return;
    for (const queue of [this.#returned, this.#waiting]) {
      for (const call of queue) call.reject(error);
      queue.clear();
    }
  }

  #takeBack(call: Call, error: RenderpipeError | undefined): void {
    if (error && call.isSuspect) {
      call.reject(error);
      return;
    }
    if (error) call.isSuspect = true;
    call.restarts++;
    this.#returned.add(call);
  }

  #dispatch(): void {
    for (const queue of [this.#returned, this.#waiting]) {
      for (const call of queue) {
        for (const slot of this.#slots) this.#refill(slot);
        const [emptiest] = this.#slots
          .flatMap(({ process }) => (process?.hasRoomFor(call) ? process : []))
          .sort((a, b) => a.callCount - b.callCount);
        if (!emptiest) return;
        queue.delete(call);
        emptiest.take(call);
      }
    }
  }
}
