// What each thread is given when it joins a runtime.
import { platform } from '#platform';
import { GAME_THREAD } from '../base/context.js';
import type { Settings } from '../base/settings/table.js';
import type { TransferPorts } from '../commands/queue/transfers.js';
import type { HeapMemory } from '../memory/views.js';
import type { Port } from '../platform/platform.js';
import { threadsIn } from '../threads/table.js';
import type { Plan } from './plan.js';

export interface ThreadSetup {
  thread: number;
  memory: HeapMemory;
  settings: Settings;
  plan: Plan;
  firstGeneration: number;
  /** All are transferred. With no shared memory, `link` joins the page to its worker, and `heap` is the worker's. */
  ports: TransferPorts & { link?: Port; heap?: ArrayBuffer };
}

/** One for each thread, the game thread's first. */
export function makeSetups(shared: Omit<ThreadSetup, 'thread' | 'ports'>): ThreadSetup[] {
  const { render, executor, present, isShared } = shared.plan;
  const links = isShared || render === GAME_THREAD ? [] : platform.createChannel();
  const [toRender, fromGame] = render === GAME_THREAD ? [] : platform.createChannel();
  const [toRhi, fromRender] = executor === render ? [] : platform.createChannel();
  return threadsIn(present).map((thread) => {
    const ports: ThreadSetup['ports'] = {
      ...(links.length > 0 && { link: links[thread] }),
      ...(toRender && thread === GAME_THREAD && { toRender }),
      ...(fromGame && thread === render && { fromGame }),
      ...(toRhi && thread === render && { toRhi }),
      ...(fromRender && thread === executor && { fromRender }),
    };
    return { ...shared, thread, ports };
  });
}
