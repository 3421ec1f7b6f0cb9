import { platform, type Worker } from '#platform';
import { startCrew } from '#worker-threads';
import { context } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { KnownKeys } from '../base/keys.js';
import { resolveSettings, type Settings } from '../base/settings/table.js';
import { nextFirstGeneration } from '../memory/generations.js';
import type { Backend } from '../rhi/host.js';
import { listenForErrors } from '../tasks/faults.js';
import { listenForStalls } from '../tasks/stall.js';
import { serveGameThread, until } from '../tasks/wait-async.js';
import { failRuntime } from '../threads/table.js';
import { attachThread, loadRhi, phaseToAttachRhi } from './attach.js';
import { markReady, phase, readyThreads, shareRhiState } from './lifecycle.js';
import { type Plan, planThreads } from './plan.js';
import { reserveHeaps } from './reserve.js';
import { RunningRuntime, type Runtime, tearDown } from './runtime.js';
import { serve, workerEntry } from './serve.js';
import { asFatal, type Crew, makeSeats } from './worker-threads.js';

export interface StartOptions {
  /**
   * The module that every other thread loads. It is not needed when there are none.
   *
   * In Node it may be the calling file itself, as `import.meta.url` or `__filename`. Each thread then runs that file
   * as far as `start`, which there serves commands and never returns. A page needs the form that bundlers recognise:
   * `() => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' })`.
   */
  worker?: (() => Worker | { terminate(): void }) | string | URL;
  /** Without one there is no RHI, and no RHI thread. */
  backend?: Backend;
  settings?: Partial<Settings>;
  /** Gets each error that a body throws. Without it, such an error rejects the game thread's next wait. */
  onError?(error: RenderpipeError): void;
  /** Gets the report of a wait that has made no progress for `stallMs`. Default: `console.warn`. */
  onStall?(report: string): void;
}

const startKeys = new KnownKeys<StartOptions>({
  worker: true,
  backend: true,
  settings: true,
  onError: true,
  onStall: true,
});

async function bringUp(plan: Plan, backend: Backend | undefined): Promise<void> {
  if (backend !== undefined) {
    const { rhi, attach } = await loadRhi(backend);
    shareRhiState(rhi.create());
    await until('the device to open', () => phase() >= phaseToAttachRhi(plan));
    await attach(plan);
  }
  markReady(context.thread);
  await until('the threads to start', () => readyThreads() === plan.present);
}

/** Makes the calling thread the game thread, and resolves when all the others are running. */
export async function start(options: StartOptions = {}): Promise<Runtime> {
  startKeys.check(options, 'start()');
  if (workerEntry.onStart !== undefined) {
    serve({ backend: options.backend });
    workerEntry.onStart();
    return new Promise(() => {});
  }
  const unshared = platform.canShareMemory() ? undefined : await import('../non-isolated/page-side.js');
  const makingRoom = platform.makeRoom();
  if (makingRoom) await makingRoom;
  if (context.attached) {
    throw new RenderpipeError(
      'RP_ALREADY_STARTED',
      'this thread has a runtime already. Await its close() first.',
    );
  }
  const asked = resolveSettings(options.settings);
  const plan = planThreads(asked, options.backend);
  const { worker } = options;
  const { settings, heaps } = reserveHeaps(asked, options.settings ?? {}, plan, options.backend);
  const memory = plan.isShared ? (heaps[0] as SharedArrayBuffer) : undefined;
  const seats = makeSeats({ memory, settings, plan, firstGeneration: nextFirstGeneration() });
  if (!plan.isShared) for (const seat of seats) seat.ports.heap = heaps.pop() as ArrayBuffer;
  const [own, ...others] = seats;
  let crew: Crew | undefined;
  try {
    attachThread(own);
    const link = unshared?.openPageSide(own);
    listenForErrors(options.onError);
    listenForStalls(options.onStall);
    void serveGameThread();
    if (others.length > 0) crew = startCrew(others, worker);
    if (link !== undefined) crew = link.command(crew as Crew);
    await (link?.bringUp(plan.hasBackend) ?? bringUp(plan, options.backend));
    return new RunningRuntime(plan, crew);
  } catch (error) {
    failRuntime(asFatal(error, context.threadName));
    await tearDown(crew);
    throw error;
  }
}
