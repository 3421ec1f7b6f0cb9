// Joins a thread to a runtime, and gives it its duties.

import {
  attachContext,
  context,
  detachContext,
  GAME_THREAD,
  RENDER_THREAD,
  type Role,
} from '../base/context.js';
import type { SettingName, Settings } from '../base/settings/table.js';
import { attachSettings, detachSettings, setting, storeSetting } from '../base/settings/values.js';
import { pumpRenderQueue, renderQueueDelay, renderWriter } from '../commands/queue/render-queue.js';
import { deliverResults } from '../commands/queue/results.js';
import { host } from '../commands/queue/rhi-access.js';
import { share } from '../commands/queue/slots.js';
import { type ParcelPorts, useParcelPorts } from '../commands/queue/transfers.js';
import { runFramelessCleanups } from '../commands/sync/cleanup.js';
import { dropMemory, i32, regions, useMemory } from '../memory/views.js';
import type { Port } from '../platform/platform.js';
import type { Backend, RhiHost } from '../rhi/host.js';
import { hooks } from '../tasks/hooks.js';
import { announceDefinitions } from '../threads/definitions.js';
import { setPresentThreads, Thread, threadRecord } from '../threads/table.js';
import { applyTraceSettings } from '../trace/buffer.js';
import { Phase } from './lifecycle.js';
import { modeFor, type Plan } from './plan.js';

/** All that a thread needs to join. */
export interface Seat {
  /** None where memory cannot be shared. */
  memory: SharedArrayBuffer | undefined;
  settings: Settings;
  plan: Plan;
  firstGeneration: number;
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
export function attachThread({ memory, settings, plan, firstGeneration, thread, ports }: Seat): void {
  useMemory(memory ?? (ports.heap as ArrayBuffer));
  attachContext(thread, roleOf(thread));
  attachSettings(settings, i32.subarray(regions.settings, regions.heap));
  useParcelPorts(ports);
  i32[threadRecord(thread) + Thread.attached] = 1;
  if (thread === GAME_THREAD || memory === undefined) {
    i32[regions.firstGeneration] = firstGeneration;
    for (const name of Object.keys(settings) as SettingName[])
      storeSetting<SettingName>(name, settings[name]);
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

/** The phase from which this thread may attach to the RHI. */
export function phaseToAttachRhi(plan: Plan): number {
  return context.thread === plan.executor ? Phase.rhiCreated : Phase.deviceOpen;
}

/** Loads the back end together with the core's side of the RHI, which a program that draws nothing can do without. */
export async function loadRhi(
  backend: Backend,
): Promise<{ rhi: RhiHost; attach(plan: Plan): Promise<void> }> {
  const [rhi, { attachRhi }] = await Promise.all([backend.load(), import('./attach-rhi.js')]);
  return { rhi, attach: (plan) => attachRhi(rhi, plan) };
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
