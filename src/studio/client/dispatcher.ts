// Queues a studio's calls, and hands each to a process that has room. A process that has ended is replaced when a call
// needs it.
import type { RenderpipeError } from '../../core.js';
import type { Setup } from '../protocol.js';
import type { Call } from './call.js';
import { StudioProcess } from './studio-process.js';

/** The place of one process. */
interface Slot {
  readonly setup: Setup;
  process?: StudioProcess;
  /** Its latest process did not start. It is tried again only when no other is left, or the studio has been idle. */
  hasFailed?: boolean;
}

export class Dispatcher {
  readonly #slots: Slot[] = [];
  /** In order, after those that are being tried again. */
  readonly #waiting = new Set<Call>();
  readonly #returned = new Set<Call>();

  /** Starts a process, and resolves to the other devices that it found. */
  add(setup: Setup): Promise<readonly number[]> {
    const slot: Slot = { setup };
    this.#slots.push(slot);
    return this.#start(slot).ready;
  }

  submit(call: Call): void {
    if (this.#slots.every(({ process }) => !process?.callCount))
      for (const slot of this.#slots) slot.hasFailed = false;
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
        if (error && !wasReady) this.#failedToStart(slot, error);
        for (const call of calls) this.#takeBack(call, error);
        this.#dispatch();
      },
    });
    return slot.process;
  }

  #failedToStart(slot: Slot, error: unknown): void {
    slot.hasFailed = true;
    if (!this.#slots.every(({ hasFailed }) => hasFailed)) return;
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
    this.#returned.add(call);
  }

  #dispatch(): void {
    for (const queue of [this.#returned, this.#waiting]) {
      for (const call of queue) {
        for (const slot of this.#slots) if (!slot.process && !slot.hasFailed) this.#start(slot);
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
