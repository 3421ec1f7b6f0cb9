// The other threads in Node, which a supervisor thread owns.

import { workerData as ownData } from 'node:worker_threads';
import { RenderpipeError } from '../base/errors.js';
import { spawn } from '../platform/spawn.js';
import { Worker } from '../platform/worker.js';
import { resolveWorkerEntry } from '../platform/worker-entry.js';
import { asFatal, failRuntime } from '../threads/table.js';
import type { ThreadSetup } from './setup.js';
import type { SupervisorData } from './supervisor-entry.js';
import { GRACE_MS, type JoinThreads, noEntry } from './worker-threads.js';

const ignore = (): void => {};

export function needsModule(): RenderpipeError {
  return new RenderpipeError(
    'RP_THREAD_FAILED',
    'a TypeScript worker entry must be an ES module. Name your files .mts, or put "type": "module" in package.json.',
  );
}

/** `option` is the `worker` that `start` was given. */
export function spawnThreads(setups: ThreadSetup[], option: unknown): JoinThreads {
  const isFile = typeof option === 'string' || option instanceof URL;
  const worker = isFile ? new Worker(option as URL) : typeof option === 'function' && option();
  const entry = worker instanceof Worker && resolveWorkerEntry(worker.url);
  if (!entry) throw noEntry();
  // A second copy of this package does not know that its start() should serve, and would spawn threads without end.
  if (isFile && ownData?.setup !== undefined && ownData.entry === entry) throw needsModule();
  const workerData: SupervisorData = {
    setups,
    entry,
    argv: isFile ? process.argv : undefined,
    resourceLimits: worker.options.resourceLimits,
  };
  const supervisor = spawn(new URL('./supervisor-entry.js', import.meta.url), {
    name: 'Supervisor',
    workerData,
    transferList: setups.flatMap(({ ports }) => Object.values(ports)),
  });
  // Node pipes a worker's streams into the process's, and a pipe makes a failed write fatal, even one of console.warn.
  if (!process.stderr.listeners('error').includes(ignore)) process.stderr.on('error', ignore);
  supervisor.on('error', (error) => failRuntime(asFatal(error, 'Supervisor')));
  const exited = new Promise<void>((resolve) => supervisor.once('exit', () => resolve()));
  // Only a pending wait keeps the process alive.
  supervisor.unref();
  return async () => {
    supervisor.ref();
    const timer = setTimeout(() => supervisor.postMessage('terminate'), GRACE_MS);
    await exited;
    clearTimeout(timer);
  };
}

/** Here a thread starts in thread-entry.ts, which has its setup before it loads the user's entry. */
export function awaitSetup(_take: (setup: ThreadSetup, entry: string) => Promise<void>): void {}
