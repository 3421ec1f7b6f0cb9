// Runs programs on the threads of stand-in-worker.js.
import { enqueue, fence, setting, start, Worker } from 'renderpipe';
import { webgpu } from 'renderpipe/webgpu';
import { runProgram } from '../../vulkan/programs.js';
import { createInvalid } from './commands.js';
import { limitMemory } from './phone.js';

let runtime;

/** `heaps` is how many the phone has room for, and is left out to allow the default one. */
export async function open(heaps) {
  const stop = heaps === undefined ? undefined : limitMemory(heaps);
  try {
    runtime = await start({
      backend: webgpu(),
      worker: () => new Worker(new URL('./stand-in-worker.js', import.meta.url), { type: 'module' }),
      settings: { threads: 'render', workers: 0 },
    });
    return setting('heap.bytes');
  } catch (error) {
    return error.message;
  } finally {
    stop?.();
  }
}

export async function readBack() {
  const bytes = await enqueue(runProgram, { name: 'roundTrip', options: '{ "words": 1, "fill": 7 }' });
  await fence({ depth: 'gpu' }).wait();
  return [...bytes];
}

export async function provoke() {
  enqueue(createInvalid);
  try {
    for (;;) await readBack();
  } catch (error) {
    return error.message;
  }
}

export const close = () => runtime.close();
