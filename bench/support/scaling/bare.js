// The limit: workers that know their work beforehand, and share nothing but three counters. The main thread stays at
// most one frame ahead, and no lane begins a frame until all have ended the one before, as at a join.
import { once } from 'node:events';
import { Worker, workerData } from 'node:worker_threads';
import { churn, FRAMES, seedOf } from './work.js';

const [ASKED, ENDED, SUM] = [0, 16, 32];

function waitUntil(cells, counter, least) {
  for (let seen = Atomics.load(cells, counter); seen < least; seen = Atomics.load(cells, counter)) {
    Atomics.wait(cells, counter, seen);
  }
}

function serveLane({ cells, job, lane }) {
  for (let frame = 0; ; frame++) {
    waitUntil(cells, ASKED, frame + 1);
    waitUntil(cells, ENDED, frame * job.lanes);
    for (let body = 0; body < job.bodies; body++) {
      Atomics.add(cells, SUM, churn(job.steps, seedOf(job, frame % FRAMES, lane, body)));
    }
    if ((Atomics.add(cells, ENDED, 1) + 1) % job.lanes === 0) Atomics.notify(cells, ENDED);
  }
}

export async function startBare(job) {
  const cells = new Int32Array(new SharedArrayBuffer(256));
  const workers = Array.from(
    { length: job.lanes },
    (_, lane) => new Worker(new URL(import.meta.url), { workerData: { cells, job, lane } }),
  );
  await Promise.all(workers.map((worker) => once(worker, 'online')));
  let asked = 0;
  function runFrames() {
    const began = performance.now();
    let sum = 0;
    for (let frame = 0; frame < FRAMES; frame++) {
      sum += churn(job.gameSteps, frame);
      Atomics.store(cells, ASKED, ++asked);
      Atomics.notify(cells, ASKED);
      waitUntil(cells, ENDED, (asked - 1) * job.lanes);
    }
    waitUntil(cells, ENDED, asked * job.lanes);
    return { ms: (performance.now() - began) / FRAMES, sum: (sum + Atomics.exchange(cells, SUM, 0)) | 0 };
  }
  return { runFrames, close: () => Promise.all(workers.map((worker) => worker.terminate())) };
}

if (workerData?.cells) serveLane(workerData);
