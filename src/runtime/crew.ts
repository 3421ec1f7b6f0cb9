// The game thread's hold on the other threads, in Node.
import { GAME_THREAD } from '../base/context.js';
import type { ParcelPorts } from '../commands/parcels.js';
import { failRuntime, threadsIn } from '../memory/threads.js';
import { createChannel } from '../platform/ports.js';
import { spawn } from '../platform/spawn.js';
import type { Worker } from '../platform/worker.js';
import type { Seat } from './attach.js';
import { asFatal } from './serve.js';
import type { SupervisorData } from './supervisor-entry.js';

/** After a failure, how long threads get to end by themselves. Stopping one inside a native call is a last resort. */
const GRACE_MS = 1000;

export interface Crew {
  /** Resolves when the threads have ended. They must have been told to. */
  ended(): Promise<void>;
}

/** One seat for each thread, the game thread's first. */
export function makeSeats(shared: Omit<Seat, 'thread' | 'ports'>): Seat[] {
  const { render, executor, present } = shared.plan;
  const [toRender, fromGame] = createChannel();
  const [toRhi, fromRender] = createChannel();
  return threadsIn(present).map((thread) => {
    const ports: ParcelPorts = {
      ...(thread === GAME_THREAD && { toRender }),
      ...(thread === render && { fromGame, toRhi }),
      ...(thread === executor && { fromRender }),
    };
    return { ...shared, thread, ports };
  });
}

export function startCrew(seats: Seat[], { url, options }: Worker): Crew {
  const workerData: SupervisorData = { seats, entry: url, resourceLimits: options.resourceLimits };
  const supervisor = spawn(new URL('./supervisor-entry.js', import.meta.url), {
    name: 'Supervisor',
    workerData,
    transferList: seats.flatMap(({ ports }) => Object.values(ports)),
  });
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

/** Calls `close` when the process has nothing left to do. Returns how to cancel that. */
export function beforeExit(close: () => void): () => void {
  process.once('beforeExit', close);
  return () => void process.off('beforeExit', close);
}
