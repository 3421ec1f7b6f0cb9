// Which threads the settings ask for, and which of them has each duty.

import { platform } from '#platform';
import { AUX_THREAD, FIRST_WORKER, GAME_THREAD, RENDER_THREAD, RHI_THREAD } from '../base/context.js';
import type { Settings } from '../base/settings/table.js';
import type { Backend } from '../rhi/host.js';
import { MAX_WORKERS } from './settings.js';

/** The threading that is in force, which can be less than the settings asked for. */
export interface Mode {
  readonly threads: Settings['threads'];
  readonly workers: number;
  readonly pipeMode: Settings['pipeMode'];
  /** Why `pipeMode` is lower than its setting, if it is. */
  readonly reason: string | undefined;
}

export interface Plan {
  threads: Settings['threads'];
  workers: number;
  /** The back end's name, if there is one. */
  backend: string | undefined;
  deviceUsesEventLoop: boolean;
  /** False on a page without cross-origin isolation, where each thread has a memory of its own. */
  isShared: boolean;
  /** The thread that runs the render queue, the one that submits to the GPU, and the one that creates resources. */
  render: number;
  executor: number;
  creator: number;
  /** A bit for each thread. */
  present: number;
}

export function defaultPoolSize(suggested = platform.defaultWorkerCount()): number {
  return Math.min(suggested, MAX_WORKERS);
}

export function planThreads(settings: Settings, backend: Backend | undefined): Plan {
  const deviceUsesEventLoop = backend?.usesEventLoop === true;
  const isShared = platform.canShareMemory();
  const threads = (settings.bypass || !isShared) && settings.threads === 'full' ? 'render' : settings.threads;
  // "All on the game thread" has no pool unless one is asked for.
  const defaultWorkers = (): number => (threads === 'none' ? 0 : defaultPoolSize());
  const asked = settings.workers >= 0 ? settings.workers : defaultWorkers();
  const workers = isShared ? asked : 0;
  const hasRhiThread = threads === 'full' && backend !== undefined;
  const render = threads === 'none' ? GAME_THREAD : RENDER_THREAD;
  const executor = hasRhiThread ? RHI_THREAD : render;
  const creator = hasRhiThread && settings['rhi.auxThread'] && !deviceUsesEventLoop ? AUX_THREAD : executor;
  const pool = (2 ** workers - 1) << FIRST_WORKER;
  const present = (1 << GAME_THREAD) | (1 << render) | (1 << executor) | (1 << creator) | pool;
  return {
    threads,
    workers,
    backend: backend?.name,
    deviceUsesEventLoop,
    isShared,
    render,
    executor,
    creator,
    present,
  };
}

function whyNoPipes({ threads, workers, isShared }: Plan, bypass: boolean): string | undefined {
  if (threads === 'none') return 'there is no render thread';
  if (!isShared) return 'the page is not cross-origin isolated';
  if (bypass) return 'bypass is on';
  return workers === 0 ? 'the pool has no workers' : undefined;
}

export function modeFor(plan: Plan, wanted: Settings['pipeMode'], bypass: boolean): Mode {
  const reason = wanted === 2 ? whyNoPipes(plan, bypass) : undefined;
  return {
    threads: plan.threads,
    workers: plan.workers,
    pipeMode: reason === undefined ? wanted : 1,
    reason,
  };
}
