// The life of every thread but the game's.

import { platform } from '#platform';
import { awaitSeat } from '#worker-threads';
import { AUX_THREAD, context, FIRST_WORKER, RHI_THREAD } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { KnownKeys } from '../base/keys.js';
import { setting } from '../base/settings/values.js';
import { hasFailed } from '../memory/fatal-error.js';
import type { RenderLink } from '../non-isolated/render-side.js';
import type { Port } from '../platform/platform.js';
import type { Backend } from '../rhi/host.js';
import { hooks } from '../tasks/hooks.js';
import { runNext } from '../tasks/run.js';
import { failRuntime } from '../threads/table.js';
import { attachThread, detachThread, loadRhi, phaseToAttachRhi, type Seat } from './attach.js';
import { markReady, Phase, shareRhiState } from './lifecycle.js';
import { workInEventLoopUntil, workUntil } from './work-loop.js';
import { asFatal } from './worker-threads.js';

export interface ServeOptions {
  /** The back end that `start` was given. */
  backend?: Backend;
}

const serveKeys = new KnownKeys<ServeOptions>({ backend: true });

/** What the worker entry has told this thread. */
export const workerEntry: {
  options?: ServeOptions;
  /** Set on a thread whose entry may be the program's own file. `start` then serves, and calls this. */
  onStart?(): void;
} = {};

/** Call it in the worker entry, which must also import every module that declares commands, tasks or pipes. */
export function serve(options: ServeOptions = {}): void {
  serveKeys.check(options, 'serve()');
  workerEntry.options = options;
  awaitSeat(runThread);
}

async function prepare({ plan }: Seat, entry: string): Promise<void> {
  const served = workerEntry.options;
  if (served === undefined || (served.backend === undefined && plan.hasBackend)) {
    const call = plan.hasBackend ? 'serve({ backend }), with the back end that start() has' : 'serve()';
    throw new RenderpipeError('RP_THREAD_FAILED', `the worker entry ${quote(entry)} must call ${call}.`);
  }
  if (setting('pinThreads') && context.thread !== RHI_THREAD) {
    await platform.pinThread(context.thread === AUX_THREAD ? 'auxiliary' : 'recorder');
  }
  if (!plan.hasBackend) return;
  const { rhi, attach } = await loadRhi(served.backend as Backend);
  if (!plan.isShared) shareRhiState(rhi.create());
  workUntil(phaseToAttachRhi(plan), () => false);
  if (!hasFailed()) await attach(plan);
}

function needsEventLoop({ thread, plan }: Seat): boolean {
  return platform.needsEventLoop || (plan.deviceUsesEventLoop && thread === plan.executor);
}

export async function runThread(seat: Seat, entry: string): Promise<void> {
  const unshared = seat.ports.link && (await import('../non-isolated/render-side.js'));
  let link: RenderLink | undefined;
  try {
    attachThread(seat);
    link = unshared && new unshared.RenderLink(seat.ports.link as Port);
    await prepare(seat, entry);
    await link?.open();
    markReady(seat.thread);
    if (seat.thread >= FIRST_WORKER) workUntil(Phase.ended, runNext);
    else if (needsEventLoop(seat)) await workInEventLoopUntil(Phase.ended, link?.pump ?? hooks.pump);
    else workUntil(Phase.ended, hooks.pump);
  } catch (error) {
    // With no link yet, only the worker's "error" event can tell the page.
    if (unshared !== undefined && link === undefined) throw error;
    failRuntime(asFatal(error, context.threadName));
  }
  link?.close();
  detachThread();
}
