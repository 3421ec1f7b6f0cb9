import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { onTestFinished, test } from 'vitest';
import {
  arrived,
  board,
  canBlock,
  fence,
  flush,
  flushSync,
  open,
  openAll,
  start,
  task,
  Worker,
  wait,
} from './kit.js';
import { scaled } from './scale.js';

export const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });

/** Starts a runtime that is closed when the test ends. An error that the test has not seen then fails it. */
export async function begin(settings = {}, options = {}) {
  const runtime = await start({ worker, ...options, settings: { workers: 2, ...settings } });
  const cells = board().fill(0);
  onTestFinished(async () => {
    openAll(cells);
    await runtime.close();
  });
  return runtime;
}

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
    task((k, d) => k.hold(d.latch), { latch }, { priority: 'low' }),
  );
  await arrived(latch, workers);
  open(latch);
  await Promise.all(tasks.map(wait));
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

export const flushInScope = () => inScope(canBlock || fence(), flushSync, flush);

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

/** Runs `main(kit, begin, data, backends)` in a process of its own. */
export function inProcess(main, { flags = [], data, timeout = 50_000 } = {}) {
  const url = (file) => JSON.stringify(new URL(file, import.meta.url).href);
  const source = `
    import * as kit from ${url('./kit.js')};
    import { nullBackend } from 'renderpipe/null';
    import { vulkan } from 'renderpipe/vulkan';
    const begin = (settings, options) => kit.start({
      worker: () => new kit.Worker(new URL(${url('./worker.js')})),
      backend: nullBackend(), settings: { workers: 2, ...settings }, ...options });
    (${main})(kit, begin, ${JSON.stringify(data)}, { nullBackend, vulkan });`;
  const options = {
    cwd: fileURLToPath(new URL('.', import.meta.url)),
    timeout,
    killSignal: 'SIGKILL',
  };
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [...flags, '--input-type=module', '-e', source],
      options,
      (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}
