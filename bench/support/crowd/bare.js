// The limit of crowd-threads: workers that run the scene's skinning kernel over a crowd, and share nothing at all.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { createSkinner } from '../skinning/skinner.js';

function serve({ inputs, copies }) {
  const { skin, vertices } = createSkinner(inputs, copies);
  parentPort.on('message', ({ frames, first, last }) => {
    for (let frame = 0; frame < frames; frame++) skin(first, last);
    // Cleared, so that the next sum cannot come from this round's work.
    let sum = 0;
    for (let copy = first; copy < last; copy++) {
      sum += Math.round(1024 * vertices[copy * inputs.cacheLength]);
      vertices[copy * inputs.cacheLength] = 0;
    }
    parentPort.postMessage(sum);
  });
}

export function startBare(inputs, copies) {
  const workers = [0, 1].map(() => new Worker(new URL(import.meta.url), { workerData: { inputs, copies } }));
  let expected;
  return {
    /** The wall time of a frame that is split evenly over one or two workers. */
    async time(frames, count) {
      const began = performance.now();
      const sums = await Promise.all(
        workers.slice(0, count).map(async (worker, index) => {
          const [first, last] = [index, index + 1].map((part) => Math.floor((copies * part) / count));
          worker.postMessage({ frames, first, last });
          return (await once(worker, 'message'))[0];
        }),
      );
      const ms = (performance.now() - began) / frames;
      const sum = sums.reduce((all, each) => all + each);
      expected ??= sum;
      assert.equal(sum, expected);
      return ms;
    },
    close: () => Promise.all(workers.map((worker) => worker.terminate())),
  };
}

if (workerData?.inputs) serve(workerData);
