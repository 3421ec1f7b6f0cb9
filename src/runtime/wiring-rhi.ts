// The part of the wiring that joins a back end to the command core. It is loaded with the back end.
import { context, GAME_THREAD } from '../base/context.js';
import { locals } from '../base/locals.js';
import { Flag, Header } from '../commands/queue/format.js';
import { runAtOnce } from '../commands/queue/replay.js';
import { immediateSource } from '../commands/queue/rhi-access.js';
import { System } from '../commands/queue/system.js';
import { dropKept, keepForEarlierCommands, runRelease } from '../commands/sync/release.js';
import { type Address, i32 } from '../memory/views.js';
import type { RhiHost } from '../rhi/host.js';
import { NO_EVENT, type TaskEvent } from '../tasks/events.js';
import { enterPhase, Phase, phase, rhiState, shutDownEvent } from '../threads/lifecycle.js';
import { areParked } from '../threads/table.js';
import type { Plan } from './plan.js';

function shutDownWhenAsked(rhi: RhiHost): () => boolean {
  let wasAsked = false;
  return () => {
    if (wasAsked || phase() !== Phase.shuttingDown) return false;
    wasAsked = true;
    rhi.shutDown(shutDownEvent() as TaskEvent);
    return true;
  };
}

/** Runs a command from `enqueueOnRhiThread`. Returns false when its transferred arguments have yet to arrive. */
function runCall(call: Address): boolean {
  if (i32[call + Header.tag] & Flag.objects && locals.transfers.toRhi.next() !== NO_EVENT) return false;
  runAtOnce(call, immediateSource, 'rhi');
  return true;
}

export { context } from '../base/context.js';

/** Has this thread's commands use `rhi`. */
export function useRhi(rhi: RhiHost): void {
  locals.rhi = rhi;
  locals.systemCommands[System.release] = runRelease;
  locals.dropKept = dropKept;
}

export { keepForEarlierCommands };

export async function attachRhi(rhi: RhiHost, plan: Plan): Promise<void> {
  const { thread } = context;
  const render = thread === plan.render;
  const executor = thread === plan.executor;
  const creator = thread === plan.creator;
  useRhi(rhi);
  await rhi.attach(rhiState(), {
    render,
    executor,
    creator,
    executorThread: plan.executor,
    creatorThread: plan.creator,
    runCall,
    keepForEarlierCommands,
  });

  const { duties } = locals;
  const { pump, pollDelay, whyNoWake } = duties;
  const pumps = [
    ...(render ? [pump, shutDownWhenAsked(rhi)] : []),
    ...(executor || creator ? [() => rhi.pump()] : []),
  ];
  duties.pump = () => {
    let didWork = false;
    for (const pump of pumps) didWork = pump() || didWork;
    return didWork;
  };
  if (executor || creator) duties.pollDelay = () => Math.min(pollDelay(), rhi.pollDelay());
  if (executor && thread === GAME_THREAD && plan.deviceUsesEventLoop) {
    duties.whyNoWake = () =>
      rhi.pollDelay() !== Infinity && areParked(plan.present & ~(1 << thread))
        ? "this back end hears from the GPU only through this thread's event loop"
        : whyNoWake();
  }
  if (executor) enterPhase(Phase.deviceOpen);
}
