import * as rp from 'renderpipe';
import { onTestFinished, test } from 'vitest';
import { WaitAtLatchTask } from './commands.js';
import { scaled } from './scale.js';
import { arrived, canBlock, openAllLatches, openLatch, sharedWords } from './shared-state.js';

/** Makes a `begin` whose threads load `entry`, for tests that have commands of their own. */
export const beginWith = (entry) =>
  async function begin(settings = {}, options = {}) {
    const worker = () => new rp.Worker(entry, { type: 'module' });
    const runtime = await rp.start({ worker, ...options, settings: { workers: 2, ...settings } });
    const words = sharedWords().fill(0);
    onTestFinished(async () => {
      openAllLatches(words);
      await runtime.close();
    });
    return runtime;
  };

/** Starts a runtime that is closed when the test ends. An error that the test has not seen then fails it. */
export const begin = beginWith(new URL('./worker.js', import.meta.url));

const usualModes = [{ pipeMode: 2 }, { threads: 'none', workers: 0 }];
const fallbackModes = [{ pipeMode: 0 }, { pipeMode: 1 }, { threads: 'render', workers: 1 }];
const rareModes = [{ threads: 'none', workers: 2 }, { workers: 0 }];

export const everyMode = [
  ...usualModes,
  ...scaled(canBlock ? fallbackModes : [], [...fallbackModes, ...rareModes]),
];

/**
 * Resolves once `workers` workers have had nothing better to do, at the same time, than a task of the lowest
 * priority. Whatever could have run on them by then has. Uses up a latch.
 */
export async function poolRanDry(latch, workers = 2) {
  const tasks = Array.from({ length: workers }, () =>
    rp.launch(WaitAtLatchTask, { latch }, { priority: 'low' }),
  );
  await arrived(latch, workers);
  openLatch(latch);
  await Promise.all(tasks.map(rp.wait));
}

/** For a test of what a page cannot do: block, or start a process. */
export const nodeTest = test.runIf(canBlock);

/** A scope cannot await. So Node blocks, while a page begins the promise form and spins until `until` is done. */
function inScope(until, blocking, promised) {
  if (canBlock) return blocking();
  const waited = promised();
  onTestFinished(() => waited);
  while (!until.done);
}

export const waitInScope = (begun) =>
  inScope(
    begun,
    () => begun.waitSync(),
    () => begun.wait(),
  );

export const flushInScope = () => inScope(canBlock || rp.fence(), rp.flushSync, rp.flush);

/** Whether `send` found no room. Only a page is refused: elsewhere it waits. */
export function isRefused(send) {
  try {
    send();
    return false;
  } catch (error) {
    if (canBlock || error.code !== 'RP_QUEUE_FULL') throw error;
    return true;
  }
}

export const coded = (code, message = /./) => ({
  asymmetricMatch: (error) => error.code === code && message.test(error.message),
  toString: () => `${code} ${message}`,
});

export const queueOf = (runtime, name) => runtime.statistics().queues.find((queue) => queue.name === name);
