// The thread that owns all the others. A game thread that is blocked in a wait receives no "exit" event, so this
// one receives them, and turns a death into a failure that every wait can see.
import { parentPort, type ResourceLimits, workerData } from 'node:worker_threads';
import { threadName } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { i32, useMemory } from '../memory/views.js';
import { spawn } from '../platform/spawn.js';
import { Phase, phase, readyThreads } from '../threads/lifecycle.js';
import { nameOf } from '../threads/names.js';
import { failRuntime, Thread, threadRecord } from '../threads/table.js';
import type { ThreadSetup } from './setup.js';

export interface SupervisorData {
  setups: ThreadSetup[];
  entry: string;
  /** The game thread's arguments, for an entry that may be the program's own file. */
  argv: string[] | undefined;
  resourceLimits: ResourceLimits | undefined;
}

/** Left alone, V8 keeps enlarging it over thousands of frames, on every thread, however little survives. */
const YOUNG_GENERATION_MB = 12;

const { setups, entry, argv, resourceLimits } = workerData as SupervisorData;
useMemory(setups[0].memory);

function reportDeath(thread: number, cause: string): void {
  if (phase() === Phase.ended) return;
  const running = i32[threadRecord(thread) + Thread.running];
  const during = running === 0 ? '' : ` while running ${quote(nameOf(running))}`;
  const what = readyThreads() & (1 << thread) ? `died${during}` : `failed to start from ${quote(entry)}`;
  const message = `thread ${quote(threadName(thread))} ${what}, so the runtime has stopped: ${cause}`;
  failRuntime(new RenderpipeError('RP_THREAD_FAILED', message));
}

const workers = setups.map((setup) =>
  spawn(new URL('./thread-entry.js', import.meta.url), {
    name: threadName(setup.thread),
    workerData: { setup, entry, argv },
    transferList: Object.values(setup.ports),
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB, ...resourceLimits },
  })
    .on('error', (error) => reportDeath(setup.thread, String(error?.stack ?? error)))
    .on('exit', (code) => reportDeath(setup.thread, `it exited with code ${code}.`)),
);

// The one message there is: give up on the threads that have not ended by themselves.
parentPort?.on('message', () => {
  for (const worker of workers) void worker.terminate();
});
parentPort?.unref();
