// The other threads in Node, which a supervisor thread owns.

import { spawn } from '../platform/spawn.js';
import { Worker } from '../platform/worker.js';
import { failRuntime } from '../threads/table.js';
import type { Seat } from './attach.js';
import type { SupervisorData } from './supervisor-entry.js';
import { asFatal, type Crew, GRACE_MS, noEntry } from './worker-threads.js';

const ignore = (): void => {};

export function startCrew(seats: Seat[], makeWorker: () => unknown): Crew {
  const entry = makeWorker();
  if (!(entry instanceof Worker && URL.canParse(entry.url))) throw noEntry();
  const workerData: SupervisorData = {
    seats,
    entry: entry.url,
    resourceLimits: entry.options.resourceLimits,
  };
  const supervisor = spawn(new URL('./supervisor-entry.js', import.meta.url), {
    name: 'Supervisor',
    workerData,
    transferList: seats.flatMap(({ ports }) => Object.values(ports)),
  });
  // Node pipes a worker's streams into the process's, and a pipe makes a failed write fatal, even one of console.warn.
  if (!process.stderr.listeners('error').includes(ignore)) process.stderr.on('error', ignore);
  supervisor.on('error', (error) => failRuntime(asFatal(error, 'Supervisor')));
  const exited = new Promise<void>((resolve) => supervisor.once('exit', () => resolve()));
  // Only a pending wait keeps the process alive.
  supervisor.unref();
  return {
    async ended() {
      supervisor.ref();
      const timer = setTimeout(() => supervisor.postMessage('terminate'), GRACE_MS);
      await exited;
      clearTimeout(timer);
    },
  };
}

/** Here a thread starts in thread-entry.ts, which has its seat before it loads the user's entry. */
export function awaitSeat(_take: (seat: Seat, entry: string) => Promise<void>): void {}
