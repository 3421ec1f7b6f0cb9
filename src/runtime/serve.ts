// The life of every thread but the game's.

import { awaitSeat } from '#crew';
import { platform } from '#platform';
import { AUX_THREAD, context, FIRST_WORKER, RHI_THREAD } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { setting } from '../base/settings/values.js';
import { hasFailed } from '../memory/failure.js';
import { failRuntime } from '../memory/threads.js';
import type { Backend } from '../rhi/host.js';
import { hooks } from '../tasks/hooks.js';
import { runNext } from '../tasks/run.js';
import { attachRhi, attachThread, detachThread, phaseToAttachRhi, type Seat } from './attach.js';
import { asFatal } from './crew.js';
import { markReady, Phase } from './lifecycle.js';
import { workInEventLoopUntil, workUntil } from './work-loop.js';

export interface ServeOptions {
  /** The back end that `start` was given. */
  backend?: Backend;
}

let served: ServeOptions | undefined;

/** Call it in the worker entry, which must also import every module that declares commands, tasks or pipes. */
export function serve(options: ServeOptions = {}): void {
  served = options;
  awaitSeat(runThread);
}

async function prepare({ plan }: Seat, entry: string): Promise<void> {
  if (served === undefined || (served.backend === undefined && plan.hasBackend)) {
    const call = plan.hasBackend ? 'serve({ backend }), with the back end that start() has' : 'serve()';
    throw new RenderpipeError('RP_THREAD_FAILED', `the worker entry ${quote(entry)} must call ${call}.`);
  }
  if (setting('pinThreads') && context.thread !== RHI_THREAD) {
    await platform.pinThread(context.thread === AUX_THREAD ? 'auxiliary' : 'recorder');
  }
  if (!plan.hasBackend) return;
  const rhi = await (served.backend as Backend).load();
  workUntil(phaseToAttachRhi(plan), () => false);
  if (!hasFailed()) await attachRhi(rhi, plan);
}

function needsEventLoop({ thread, plan }: Seat): boolean {
  return (
    platform.needsEventLoop ||
    (plan.hasBackend && thread === plan.executor && served?.backend?.usesEventLoop === true)
  );
}

export async function runThread(seat: Seat, entry: string): Promise<void> {
  try {
    attachThread(seat);
    await prepare(seat, entry);
    markReady(seat.thread);
    if (seat.thread >= FIRST_WORKER) workUntil(Phase.ended, runNext);
    else if (needsEventLoop(seat)) await workInEventLoopUntil(Phase.ended, hooks.pump);
    else workUntil(Phase.ended, hooks.pump);
  } catch (error) {
    failRuntime(asFatal(error, context.threadName));
  }
  detachThread();
}
