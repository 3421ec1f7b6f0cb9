// The other threads in a browser. The game thread starts them all, since a worker does not start while its parent
// is blocked. Each calls for its seat from serve(): a message sent earlier could come while the entry was still
// loading, with nobody to hear it.
import { threadName } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { platform, scope, Worker } from '../platform/browser.js';
import { failRuntime } from '../threads/table.js';
import type { Seat } from './attach.js';
import { readyThreads } from './lifecycle.js';
import { type Crew, GRACE_MS, noEntry } from './worker-threads.js';

/** The key keeps these apart from any messages of the application's own. */
interface Note {
  data?: { renderpipe?: 'serving' | 'ended' | Seat };
}

interface WorkerError {
  message?: string;
  filename?: string;
  lineno?: number;
  preventDefault(): void;
}

function deathOf(thread: number, { message, filename, lineno }: WorkerError): RenderpipeError {
  const what = readyThreads() & (1 << thread) ? 'died' : 'failed to start';
  // Browsers give no cause for a script that could not be fetched.
  const cause = message
    ? `${message} (${filename}:${lineno})`
    : 'its entry, or a module that it imports, could not be loaded. Check its URL, the content security policy, ' +
      "and that it is served with the page's Cross-Origin-Embedder-Policy header.";
  return new RenderpipeError(
    'RP_THREAD_FAILED',
    `thread ${quote(threadName(thread))} ${what}, so the runtime has stopped: ${cause}`,
  );
}

export function startCrew(seats: Seat[], makeWorker: unknown): Crew {
  const workers: Worker[] = [];
  let isDismissed = false;
  const dismiss = (): void => {
    isDismissed = true;
    for (const worker of workers) worker.terminate();
  };
  try {
    while (workers.length < seats.length) {
      const worker = typeof makeWorker === 'function' && makeWorker();
      if (!(worker instanceof Worker) || workers.includes(worker)) throw noEntry();
      workers.push(worker);
    }
  } catch (error) {
    dismiss();
    throw error;
  }

  /** Those that have a seat, and so something to tidy. */
  const endings: Promise<void>[] = [];
  workers.forEach((worker, place) => {
    const seat = seats[place];
    let end = (): void => {};
    worker.addEventListener('message', ({ data }: Note) => {
      if (data?.renderpipe === 'ended') end();
      if (data?.renderpipe !== 'serving') return;
      endings.push(new Promise((resolve) => (end = resolve)));
      worker.postMessage({ renderpipe: seat }, Object.values(seat.ports));
    });
    worker.addEventListener('error', (event: WorkerError) => {
      event.preventDefault();
      if (!isDismissed) failRuntime(deathOf(seat.thread, event));
    });
  });

  return {
    async ended() {
      await new Promise((resolve) => {
        setTimeout(resolve, GRACE_MS);
        void Promise.all(endings).then(resolve);
      });
      dismiss();
    },
  };
}

let isAwaitingSeat = false;

export function awaitSeat(take: (seat: Seat, entry: string) => Promise<void>): void {
  if (!platform.mayBlock || isAwaitingSeat) return;
  isAwaitingSeat = true;
  scope.addEventListener('message', async ({ data }: Note) => {
    if (typeof data?.renderpipe !== 'object') return;
    await take(data.renderpipe, scope.location.href).catch((error) => scope.reportError(error));
    scope.postMessage({ renderpipe: 'ended' });
  });
  scope.postMessage({ renderpipe: 'serving' });
}
