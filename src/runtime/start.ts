import { context } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { resolveSettings, type Settings } from '../base/settings/table.js';
import { failRuntime } from '../memory/threads.js';
import { Worker } from '../platform/worker.js';
import type { Backend } from '../rhi/host.js';
import { listenForErrors } from '../tasks/faults.js';
import { listenForStalls } from '../tasks/stall.js';
import { serveGameThread, until } from '../tasks/wait-async.js';
import { attachRhi, attachThread, phaseToAttachRhi } from './attach.js';
import { type Crew, makeSeats, startCrew } from './crew.js';
import { markReady, phase, readyThreads, shareRhiState } from './lifecycle.js';
import { type Plan, planThreads } from './plan.js';
import { RunningRuntime, type Runtime, tearDown } from './runtime.js';
import { asFatal } from './serve.js';

export interface StartOptions {
  /** Names the entry of every other thread. It is not needed when there are none. */
  worker?: () => Worker;
  /** Without one there is no RHI, and no RHI thread. */
  backend?: Backend;
  settings?: Partial<Settings>;
  /** Gets each error that a body throws. Without it, such an error rejects the game thread's next wait. */
  onError?(error: RenderpipeError): void;
  /** Gets the report of a wait that has made no progress for `stallMs`. Default: `console.warn`. */
  onStall?(report: string): void;
}

function entryOf({ worker }: StartOptions): Worker {
  const entry = typeof worker === 'function' ? worker() : undefined;
  if (entry instanceof Worker && URL.canParse(entry.url)) return entry;
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    'start() needs the entry of its threads. Import Worker from "renderpipe", and pass ' +
      "worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }).",
  );
}

async function bringUp(plan: Plan, backend: Backend | undefined): Promise<void> {
  if (backend !== undefined) {
    const rhi = await backend.load();
    shareRhiState(rhi.create());
    await until('the device to open', () => phase() >= phaseToAttachRhi(plan));
    await attachRhi(rhi, plan);
  }
  markReady(context.thread);
  await until('the threads to start', () => readyThreads() === plan.present);
}

/** Makes the calling thread the game thread, and resolves when all the others are running. */
export async function start(options: StartOptions = {}): Promise<Runtime> {
  if (context.attached) {
    throw new RenderpipeError(
      'RP_ALREADY_STARTED',
      'this thread has a runtime already. Await its close() first.',
    );
  }
  const settings = resolveSettings(options.settings);
  const plan = planThreads(settings, options.backend !== undefined);
  const entry = plan.present === 1 ? undefined : entryOf(options);
  const memory = new SharedArrayBuffer(settings['heap.bytes'] & ~7);
  const [own, ...others] = makeSeats({ memory, settings, plan });
  let crew: Crew | undefined;
  try {
    attachThread(own);
    listenForErrors(options.onError);
    listenForStalls(options.onStall);
    void serveGameThread();
    crew = entry && startCrew(others, entry);
    await bringUp(plan, options.backend);
    return new RunningRuntime(plan, crew);
  } catch (error) {
    failRuntime(asFatal(error, context.threadName));
    await tearDown(crew);
    throw error;
  }
}
