import { defineCommand, definePipe, defineTable, enqueue, flushSync, start, t, Worker } from 'renderpipe';
import { churn, FRAMES, seedOf } from './work.js';

const pipes = [definePipe('First'), definePipe('Second')];
const results = defineTable('results', { sum: t.i32 }, { capacity: 1 });

const work = defineCommand({
  name: 'Work',
  args: { steps: t.u32, seed: t.u32 },
  run({ steps, seed }) {
    Atomics.add(results.columns.sum, 0, churn(steps, seed));
  },
});

export function begin(settings) {
  return start({
    worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
    settings,
  });
}

/** One lane is the render thread, and two are pipes. */
export function runFrames(runtime, job) {
  const began = performance.now();
  let sum = 0;
  for (let frame = 0; frame < FRAMES; frame++) {
    runtime.frameSync(() => {
      sum += churn(job.gameSteps, frame);
      for (let body = 0; body < job.bodies; body++) {
        for (let lane = 0; lane < job.lanes; lane++) {
          const args = { steps: job.steps, seed: seedOf(job, frame, lane, body) };
          if (job.lanes === 1) enqueue(work, args);
          else pipes[lane].enqueue(work, args);
        }
      }
    });
  }
  flushSync();
  return {
    ms: (performance.now() - began) / FRAMES,
    sum: (sum + Atomics.exchange(results.columns.sum, 0, 0)) | 0,
  };
}
