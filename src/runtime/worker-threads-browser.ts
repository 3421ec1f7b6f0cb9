// The other threads in a browser. The game thread starts them all, since a worker does not start while its parent
// is blocked. Each asks for its setup from serve(): a message sent earlier could come while the entry was still
// loading, with nobody to hear it.
import { threadName } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { platform, scope, Worker } from '../platform/browser.js';
import { readyThreads } from '../threads/lifecycle.js';
import { failRuntime } from '../threads/table.js';
import type { ThreadSetup } from './setup.js';
import { GRACE_MS, type JoinThreads, noEntry } from './worker-threads.js';

/** The key keeps these apart from any messages of the application's own. */
interface Message {
  data?: { renderpipe?: 'serving' | 'ended' | ThreadSetup };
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

export function spawnThreads(setups: ThreadSetup[], makeWorker: unknown): JoinThreads {
  const workers: Worker[] = [];
  let isTerminated = false;
  const terminate = (): void => {
    isTerminated = true;
    for (const worker of workers) worker.terminate();
  };
  try {
    while (workers.length < setups.length) {
      const worker = typeof makeWorker === 'function' && makeWorker();
      if (!(worker instanceof Worker) || workers.includes(worker)) throw noEntry();
      workers.push(worker);
    }
  } catch (error) {
    terminate();
    throw error;
  }

  /** Those that have a setup, and so something to tidy. */
  const endings: Promise<void>[] = [];
  workers.forEach((worker, index) => {
    const setup = setups[index];
    let end = (): void => {};
    worker.addEventListener('message', ({ data }: Message) => {
      if (data?.renderpipe === 'ended') end();
      if (data?.renderpipe !== 'serving') return;
      endings.push(new Promise((resolve) => (end = resolve)));
      worker.postMessage({ renderpipe: setup }, Object.values(setup.ports));
    });
    worker.addEventListener('error', (event: WorkerError) => {
      event.preventDefault();
      if (!isTerminated) failRuntime(deathOf(setup.thread, event));
    });
  });

  return async () => {
    await new Promise((resolve) => {
      setTimeout(resolve, GRACE_MS);
      void Promise.all(endings).then(resolve);
    });
    terminate();
  };
}

/** In a worker: asks the page for this thread's setup, and passes it to `take`. */
export function awaitSetup(take: (setup: ThreadSetup, entry: string) => Promise<void>): void {
  if (!platform.mayBlock) return;
  scope.addEventListener('message', async ({ data }: Message) => {
    if (typeof data?.renderpipe !== 'object') return;
    await take(data.renderpipe, scope.location.href).catch((error) => scope.reportError(error));
    scope.postMessage({ renderpipe: 'ended' });
  });
  scope.postMessage({ renderpipe: 'serving' });
}
