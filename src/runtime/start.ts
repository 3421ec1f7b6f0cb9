import { platform, type Worker } from '#platform';
import { spawnThreads } from '#worker-threads';
import { context } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { KnownKeys } from '../base/keys.js';
import { locals } from '../base/locals.js';
import { resolveSettings, type Settings } from '../base/settings/table.js';
import { nextFirstGeneration } from '../memory/generations.js';
import type { Backend } from '../rhi/host.js';
import { until } from '../tasks/wait-async.js';
import { markReady, phase, readyThreads, shareRhiState } from '../threads/lifecycle.js';
import { asFatal, failRuntime } from '../threads/table.js';
import { type Plan, planThreads } from './plan.js';
import { reserveHeaps } from './reserve.js';
import { RunningRuntime, type Runtime, tearDown } from './runtime.js';
import { makeSetups, type ThreadSetup } from './setup.js';
import { attachThread, loadRhi, phaseToAttachRhi } from './wiring.js';
import { type JoinThreads, workerEntry } from './worker-threads.js';

/** What `start` takes. */
export interface StartOptions {
  /**
   * The module that every other thread loads. It is not needed when there are none.
   *
   * In Node it may be the calling file itself, as `import.meta.url` or `__filename`. Each thread then runs that file
   * too. There `start` serves commands and never returns, so only the game thread runs what comes after awaiting it.
   * A page needs the form that bundlers recognise:
   * `() => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' })`.
   */
  worker?: (() => Worker | { terminate(): void }) | string | URL;
  /** Without one there is no RHI, and no RHI thread. */
  backend?: Backend;
  /** Any of those in `settingsTable`. */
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

function planSetups({ settings: given = {}, backend }: StartOptions): ThreadSetup[] {
  const asked = resolveSettings(given);
  const plan = planThreads(asked, backend);
  const { settings, memory, workerHeap } = reserveHeaps(asked, given, plan, backend);
  const setups = makeSetups({ memory, settings, plan, firstGeneration: nextFirstGeneration() });
  if (workerHeap) setups[1].memory = setups[1].ports.heap = workerHeap;
  return setups;
}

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

/**
 * Makes the calling thread the game thread, and resolves when all the others are running.
 *
 * @example
 * const runtime = await start({ worker: import.meta.url, backend: vulkan() });
 * await runtime.frame(() => enqueue(drawScene));
 * await runtime.close();
 */
export async function start(options: StartOptions = {}): Promise<Runtime> {
  startKeys.check(options, 'start()');
  if (workerEntry.onStart !== undefined && !context.attached) {
    workerEntry.options ??= options;
    workerEntry.onStart();
    return new Promise(() => {});
  }
  const nonIsolated = platform.canShareMemory() ? undefined : await import('./wiring-non-isolated.js');
  const makingRoom = platform.makeRoom();
  if (makingRoom) await makingRoom;
  if (context.attached) {
    throw new RenderpipeError(
      'RP_ALREADY_STARTED',
      'this thread has a runtime already. Await its close() first.',
    );
  }
  const [own, ...others] = planSetups(options);
  let join: JoinThreads | undefined;
  try {
    attachThread(own);
    const link = nonIsolated?.linkToWorker(own);
    locals.faults.listener = options.onError;
    locals.onStall = options.onStall ?? console.warn;
    void locals.promiseWaits.listen();
    if (others.length > 0) {
      const joinOthers = spawnThreads(others, options.worker);
      join = link ? () => link.close(joinOthers) : joinOthers;
    }
    await (link
      ? nonIsolated?.startPage(link, options.backend !== undefined)
      : bringUp(own.plan, options.backend));
    return new RunningRuntime(own.plan, join);
  } catch (error) {
    failRuntime(asFatal(error, context.threadName));
    await tearDown(join);
    throw error;
  }
}
