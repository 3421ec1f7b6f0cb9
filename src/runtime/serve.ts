// The life of every thread but the game's.
import { platform } from '#platform';
import { awaitSetup } from '#worker-threads';
import { AUX_THREAD, context, FIRST_WORKER, RHI_THREAD } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { KnownKeys } from '../base/keys.js';
import { locals } from '../base/locals.js';
import { setting } from '../base/settings/values.js';
import { hasFailed } from '../memory/fatal-error.js';
import type { WorkerLink } from '../non-isolated/worker-link.js';
import type { Backend } from '../rhi/host.js';
import { runNext } from '../tasks/run.js';
import { markReady, Phase, shareRhiState } from '../threads/lifecycle.js';
import { asFatal, failRuntime } from '../threads/table.js';
import type { ThreadSetup } from './setup.js';
import { attachThread, detachThread, loadRhi, phaseToAttachRhi, requireOneCopy } from './wiring.js';
import { workInEventLoopUntil, workUntil } from './work-loop.js';
import { workerEntry } from './worker-threads.js';

export interface ServeOptions {
  /** The back end that `start` was given. */
  backend?: Backend;
}

const serveKeys = new KnownKeys<ServeOptions>({ backend: true });

/**
 * Call it in the worker entry, which must also import every module that declares commands, tasks or pipes.
 *
 * @example
 * import './commands.js';
 *
 * serve({ backend: vulkan() });
 */
export function serve(options: ServeOptions = {}): void {
  serveKeys.check(options, 'serve()');
  if (workerEntry.options === undefined) awaitSetup(runThread);
  workerEntry.options = options;
}

async function prepare({ plan }: ThreadSetup, entry: string): Promise<void> {
  const served = workerEntry.options;
  if (served === undefined || (served.backend === undefined && plan.backend !== undefined)) {
    const call =
      plan.backend !== undefined ? 'serve({ backend }), with the back end that start() has' : 'serve()';
    throw new RenderpipeError('RP_THREAD_FAILED', `the worker entry ${quote(entry)} must call ${call}.`);
  }
  if (setting('pinThreads') && context.thread !== RHI_THREAD) {
    await platform.pinThread(context.thread === AUX_THREAD ? 'auxiliary' : 'recorder');
  }
  if (plan.backend === undefined) return;
  const { rhi, attach } = await loadRhi(served.backend as Backend);
  if (!plan.isShared) shareRhiState(rhi.create());
  workUntil(phaseToAttachRhi(plan), () => false);
  if (!hasFailed()) await attach(plan);
}

function needsEventLoop({ thread, plan }: ThreadSetup): boolean {
  return platform.needsEventLoop || (plan.deviceUsesEventLoop && thread === plan.executor);
}

export async function runThread(setup: ThreadSetup, entry: string): Promise<void> {
  const nonIsolated = setup.ports.link && (await import('./wiring-non-isolated.js'));
  let link: WorkerLink | undefined;
  try {
    if (nonIsolated) requireOneCopy(nonIsolated.context);
    nonIsolated?.preferWebAssembly(setup);
    attachThread(setup);
    link = nonIsolated?.linkToPage(setup);
    await prepare(setup, entry);
    await link?.open();
    markReady(setup.thread);
    if (setup.thread >= FIRST_WORKER) workUntil(Phase.ended, runNext);
    else if (needsEventLoop(setup)) await workInEventLoopUntil(Phase.ended, link?.pump ?? locals.duties.pump);
    else workUntil(Phase.ended, locals.duties.pump);
  } catch (error) {
    // With no link yet, only the worker's "error" event can tell the page.
    if (nonIsolated !== undefined && link === undefined) throw error;
    failRuntime(asFatal(error, context.threadName));
  }
  link?.close();
  detachThread();
}
