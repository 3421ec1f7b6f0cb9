// Joins a thread to a runtime, and gives it its duties.

import {
  attachContext,
  context,
  detachContext,
  GAME_THREAD,
  RENDER_THREAD,
  type Role,
} from '../base/context.js';
import { type SettingName, type Settings, settingNames } from '../base/settings/table.js';
import { attachSettings, detachSettings, setting, storeSetting } from '../base/settings/values.js';
import { runAtOnce } from '../commands/body.js';
import { runFramelessCleanups } from '../commands/cleanup.js';
import { Flag, Header } from '../commands/format.js';
import { type ParcelPorts, parcels, useParcelPorts } from '../commands/parcels.js';
import { keepForEarlierCommands } from '../commands/release.js';
import { pumpRenderQueue, renderQueueDelay, renderWriter } from '../commands/render-queue.js';
import { deliverResults } from '../commands/results.js';
import { host, immediateSource, useHost } from '../commands/rhi-access.js';
import { share } from '../commands/slots.js';
import { announceDefinitions } from '../memory/definitions.js';
import { chooseFirstGeneration } from '../memory/generations.js';
import { areParked, setPresentThreads, Thread, threadRecord } from '../memory/threads.js';
import { type Address, dropMemory, i32, regions, useMemory } from '../memory/views.js';
import type { Port } from '../platform/platform.js';
import type { RhiHost } from '../rhi/host.js';
import { NO_EVENT } from '../tasks/graph.js';
import { hooks } from '../tasks/hooks.js';
import { applyTraceSettings } from '../trace/buffer.js';
import { enterPhase, Phase, phase, rhiState, shutDownEvent } from './lifecycle.js';
import { modeFor, type Plan } from './plan.js';

/** All that a thread needs to join. */
export interface Seat {
  /** None where memory cannot be shared. */
  memory: SharedArrayBuffer | undefined;
  settings: Settings;
  plan: Plan;
  thread: number;
  /** All are transferred. With no shared memory, `link` joins the page to its worker, and each has a `heap`. */
  ports: ParcelPorts & { link?: Port; heap?: ArrayBuffer };
}

function roleOf(thread: number): Role {
  if (thread === GAME_THREAD) return 'game';
  return thread === RENDER_THREAD ? 'render' : 'task';
}

/** Writes what the runtime's own hot paths read instead of settings. */
export function applyLiveSettings(): void {
  share('checks', Number(setting('checks')));
  applyTraceSettings();
}

/** The game thread attaches first, to memory that is all zeros. */
export function attachThread({ memory, settings, plan, thread, ports }: Seat): void {
  useMemory(memory ?? (ports.heap as ArrayBuffer));
  if (thread === GAME_THREAD) chooseFirstGeneration();
  attachContext(thread, roleOf(thread));
  attachSettings(settings, i32.subarray(regions.settings, regions.heap));
  useParcelPorts(ports);
  i32[threadRecord(thread) + Thread.attached] = 1;
  if (thread === GAME_THREAD || memory === undefined) {
    for (const name of settingNames) storeSetting<SettingName>(name, settings[name]);
    setPresentThreads(thread === GAME_THREAD ? plan.present : 1 << thread);
    share('renderThread', plan.render);
    share('pipeMode', modeFor(plan, settings.pipeMode, settings.bypass).pipeMode);
    applyLiveSettings();
  }
  if (thread === GAME_THREAD) {
    hooks.publish = () => renderWriter.publish();
    hooks.deliver = () => {
      deliverResults();
      if (context.waits === 0) runFramelessCleanups();
    };
  }
  if (memory === undefined)
    hooks.whyNoWake = () =>
      'a page without cross-origin isolation has no other thread that could end the wait';
  announceDefinitions();
  if (thread === plan.render) Object.assign(hooks, { pump: pumpRenderQueue, pollDelay: renderQueueDelay });
}

function rhiPump(rhi: RhiHost): () => boolean {
  let isPumping = false;
  return () => {
    if (isPumping) return false;
    isPumping = true;
    try {
      return rhi.pump();
    } finally {
      isPumping = false;
    }
  };
}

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

/** The phase from which this thread may attach to the RHI. */
export function phaseToAttachRhi(plan: Plan): number {
  return context.thread === plan.executor ? Phase.rhiCreated : Phase.deviceOpen;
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
    ...(executor || creator ? [rhiPump(rhi)] : []),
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

export function detachThread(): void {
  try {
    host?.detach();
  } finally {
    detachContext();
    detachSettings();
    dropMemory();
  }
}
