// The life of every thread but the game's.
import { AUX_THREAD, context, FIRST_WORKER, RHI_THREAD } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { setting } from '../base/settings/values.js';
import { hasFailed } from '../memory/failure.js';
import { failRuntime, listen, sleep } from '../memory/threads.js';
import { pinThread } from '../platform/affinity.js';
import type { Backend } from '../rhi/host.js';
import { hooks } from '../tasks/hooks.js';
import { runNext } from '../tasks/run.js';
import { attachRhi, attachThread, detachThread, phaseToAttachRhi, type Seat } from './attach.js';
import { markReady, Phase, phase } from './lifecycle.js';

export interface ServeOptions {
  /** The back end that `start` was given. */
  backend?: Backend;
}

let served: ServeOptions | undefined;

/** Call it in the worker entry, which must also import every module that declares commands, tasks or pipes. */
export function serve(options: ServeOptions = {}): void {
  served = options;
}

/** Does `work` whenever there is some, and sleeps otherwise, until the runtime reaches a phase or fails. */
function workUntil(last: number, work: () => boolean): void {
  for (;;) {
    const heard = listen();
    if (phase() >= last || hasFailed()) return;
    if (!work()) sleep(heard, hooks.pollDelay());
  }
}

async function prepare({ plan }: Seat, entry: string): Promise<void> {
  if (served === undefined || (served.backend === undefined && plan.hasBackend)) {
    const call = plan.hasBackend ? 'serve({ backend }), with the back end that start() has' : 'serve()';
    throw new RenderpipeError('RP_THREAD_FAILED', `the worker entry ${quote(entry)} must call ${call}.`);
  }
  if (setting('pinThreads') && context.thread !== RHI_THREAD) {
    await pinThread(context.thread === AUX_THREAD ? 'auxiliary' : 'recorder');
  }
  if (!plan.hasBackend) return;
  const rhi = await (served.backend as Backend).load();
  workUntil(phaseToAttachRhi(plan), () => false);
  if (!hasFailed()) await attachRhi(rhi, plan);
}

export async function runThread(seat: Seat, entry: string): Promise<void> {
  try {
    attachThread(seat);
    await prepare(seat, entry);
    markReady(seat.thread);
    workUntil(Phase.ended, seat.thread >= FIRST_WORKER ? runNext : hooks.pump);
  } catch (error) {
    failRuntime(asFatal(error, context.threadName));
  }
  detachThread();
}

/** Our own errors, such as a missing driver, already say all that there is to say. */
export function asFatal(error: unknown, thread: string): RenderpipeError {
  if (error instanceof RenderpipeError) return error;
  const cause = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return new RenderpipeError(
    'RP_THREAD_FAILED',
    `thread ${quote(thread)} failed, so the runtime has stopped: ${cause}`,
  );
}
