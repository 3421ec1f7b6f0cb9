import { platform } from '#platform';
import { GAME_THREAD, threadName } from '../base/context.js';
import { RENDER_SLOT } from '../commands/queue/format.js';
import { pipeName, pipeOrder, Slot, slotRecord } from '../commands/queue/slots.js';
import { heapBytesInUse } from '../memory/heap.js';
import { f64 } from '../memory/views.js';
import { now } from '../platform/clock.js';
import { idleMs, presentThreads, threadsIn } from '../threads/table.js';

/** Totals since the runtime started. */
export interface Statistics {
  readonly frames: number;
  readonly wallMs: number;
  /** Bytes of the shared heap that are allocated now. */
  readonly heapBytes: number;
  /** `busyMs` is wall time that the thread did not spend waiting. */
  readonly threads: readonly { readonly name: string; readonly busyMs: number }[];
  /** The render thread's queue, named `Render`, and then the pipes. A command counts where it ran. */
  readonly queues: readonly {
    readonly name: string;
    readonly commands: number;
    readonly batches: number;
    /** How long the render thread stood at joins for this pipe. */
    readonly joinWaitMs: number;
  }[];
}

/** The game thread also waits through promises. A page cannot tell how long, so there only its frames count. */
function restMs(thread: number, framesMs: number): number {
  if (thread !== GAME_THREAD) return idleMs(thread);
  return idleMs(thread) + (platform.eventLoopIdleMs() ?? now() - framesMs);
}

/** For a trace's reader: what the game thread's busy time covers. */
export const gameBusyScope = (): 'all' | 'frames' =>
  platform.eventLoopIdleMs() === undefined ? 'frames' : 'all';

/** Only the difference between two readings means anything. */
export const gameBusyMs = (framesMs: number): number => now() - restMs(GAME_THREAD, framesMs);

export class StatisticsClock {
  readonly origin = now();
  readonly #idleAtOrigin = new Map(threadsIn(presentThreads()).map((thread) => [thread, restMs(thread, 0)]));

  read({ count: frames, openMs }: { count: number; openMs: number }): Statistics {
    const wallMs = now() - this.origin;
    const threads = [...this.#idleAtOrigin].map(([thread, before]) => ({
      name: threadName(thread),
      busyMs: Math.min(Math.max(wallMs - (restMs(thread, openMs) - before), 0), wallMs),
    }));
    const queues = [RENDER_SLOT, ...pipeOrder()].map((slot) => {
      const total = (counter: number): number => f64[(slotRecord(slot) + counter) >> 1];
      return {
        name: slot === RENDER_SLOT ? 'Render' : pipeName(slot),
        commands: total(Slot.commands),
        batches: total(Slot.batches),
        joinWaitMs: total(Slot.joinWaitMs),
      };
    });
    return { frames, wallMs, heapBytes: heapBytesInUse(), threads, queues };
  }
}
