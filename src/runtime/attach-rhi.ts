// Gives a thread its duties for the RHI.
import { context, GAME_THREAD } from '../base/context.js';
import { runAtOnce } from '../commands/queue/body.js';
import { Flag, Header } from '../commands/queue/format.js';
import { pumpRenderQueue } from '../commands/queue/render-queue.js';
import { immediateSource, useHost } from '../commands/queue/rhi-access.js';
import { parcels } from '../commands/queue/transfers.js';
import { keepForEarlierCommands } from '../commands/sync/release.js';
import { type Address, i32 } from '../memory/views.js';
import type { RhiHost } from '../rhi/host.js';
import { NO_EVENT } from '../tasks/graph.js';
import { hooks } from '../tasks/hooks.js';
import { areParked } from '../threads/table.js';
import { enterPhase, Phase, phase, rhiState, shutDownEvent } from './lifecycle.js';
import type { Plan } from './plan.js';

function shutDownWhenAsked(rhi: RhiHost): () => boolean {
  let wasAsked = false;
  return () => {
    if (wasAsked || phase() !== Phase.shuttingDown) return false;
    wasAsked = true;
    rhi.shutDown(shutDownEvent());
    return true;
  };
}

function runCall(call: Address): boolean {
  if (i32[call + Header.tag] & Flag.objects && parcels.forRhi.next() !== NO_EVENT) return false;
  runAtOnce(call, immediateSource, 'rhi');
  return true;
}

export async function attachRhi(rhi: RhiHost, plan: Plan): Promise<void> {
  const { thread } = context;
  const render = thread === plan.render;
  const executor = thread === plan.executor;
  const creator = thread === plan.creator;
  useHost(rhi);
  await rhi.attach(rhiState(), {
    render,
    executor,
    creator,
    executorThread: plan.executor,
    creatorThread: plan.creator,
    runCall,
    keepForEarlierCommands,
  });
  const pumps = [
    ...(render ? [pumpRenderQueue, shutDownWhenAsked(rhi)] : []),
    ...(executor || creator ? [() => rhi.pump()] : []),
  ];
  hooks.pump = () => {
    let didWork = false;
    for (const pump of pumps) didWork = pump() || didWork;
    return didWork;
  };
  const { pollDelay } = hooks;
  if (executor || creator) hooks.pollDelay = () => Math.min(pollDelay(), rhi.pollDelay());
  if (executor && thread === GAME_THREAD && plan.deviceUsesEventLoop) {
    const { whyNoWake } = hooks;
    hooks.whyNoWake = () =>
      rhi.pollDelay() !== Infinity && areParked(plan.present & ~(1 << thread))
        ? "this back end hears from the GPU only through this thread's event loop"
        : whyNoWake();
  }
  if (executor) enterPhase(Phase.deviceOpen);
}
