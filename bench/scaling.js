// How near pipes and pipelined frames come to bare workers that do the same work.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { interleave, median } from './support/rounds.js';
import { churn } from './support/scaling/work.js';
import { threadTime } from './support/thread-time.js';

function measureStepsPerMs() {
  const steps = 1_000_000;
  const rates = Array.from({ length: 21 }, (_, seed) => {
    const began = threadTime();
    assert.notEqual(churn(steps, seed), 0);
    return steps / (threadTime() - began);
  });
  return median(rates);
}

async function againstBareWorkers({ lanes, gameMs }) {
  // Loaded late: their pipes would be unknown to the workers of the other benchmarks.
  const { begin, runFrames } = await import('./support/scaling/commands.js');
  const { startBare } = await import('./support/scaling/bare.js');
  const stepsPerMs = measureStepsPerMs();
  const job = {
    lanes,
    bodies: 40,
    steps: Math.round(stepsPerMs / 10),
    gameSteps: Math.round(stepsPerMs * gameMs),
  };
  const child = fork(new URL('./support/scaling/unthreaded.js', import.meta.url));
  const [runtime, bare] = await Promise.all([begin({ workers: 2 }), startBare(job), once(child, 'message')]);
  const expected = bare.runFrames().sum;
  const timeOf = ({ ms, sum }) => {
    assert.equal(sum, expected);
    return ms;
  };
  const inMode = (pipeMode) => () => {
    runtime.set('pipeMode', pipeMode);
    return timeOf(runFrames(runtime, job));
  };
  const unthreaded = async () => {
    child.send(job);
    return timeOf((await once(child, 'message'))[0]);
  };
  const speedUpOver = async (other) => (await interleave({ rounds: 7, warmUp: 1 }, inMode(2), other)).ratio;
  try {
    const limit = () => timeOf(bare.runFrames());
    return {
      ...(await interleave({ rounds: 31, warmUp: 5, unit: 'ms for each frame' }, inMode(2), limit)),
      overPipeMode0: await speedUpOver(inMode(0)),
      overPipeMode1: await speedUpOver(inMode(1)),
      overNoThreads: await speedUpOver(unthreaded),
    };
  } finally {
    child.kill();
    await Promise.all([runtime.close(), bare.close()]);
  }
}

export default [
  {
    name: 'pipes',
    description:
      'Two pipes, each with 40 bodies of 100 µs in a frame, against two bare workers woken by Atomics',
    run: () => againstBareWorkers({ lanes: 2, gameMs: 0 }),
  },
  {
    name: 'frames',
    description: '4 ms of game work and 4 ms of render work, against one bare worker, one frame behind',
    run: () => againstBareWorkers({ lanes: 1, gameMs: 4 }),
  },
];
