// What tracing and starting cost.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Worker as NodeWorker } from 'node:worker_threads';
import { fence, flush, start, Worker } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { interleave } from './support/rounds.js';

const workerAt = (file) => () => new Worker(new URL(file, import.meta.url), { type: 'module' });

function processTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** On the null back end by default, where no drawing hides the cost. CROWD_BACKEND=vulkan draws too. */
async function traceOverhead() {
  const { createScene } = await import('renderpipe/scene');
  const { createDemo, DEFAULT_RUNNERS } = await import('../dist/apps/demo/index.js');
  const { backend } = await import('./support/crowd-backend.js');
  const runtime = await start({ backend, worker: workerAt('./support/crowd-worker.js') });
  const demo = createDemo();
  const scene = createScene({ width: 320, height: 180, samples: 1 });
  scene.set({ ...demo.look, camera: demo.camera });
  const moveRunners = demo.populate(scene, DEFAULT_RUNNERS, 0);
  const frames = process.env.CROWD_BACKEND === 'vulkan' ? 1 : 6;
  const commandsSoFar = () => runtime.statistics().queues.reduce((all, { commands }) => all + commands, 0);
  const [ran, drawn] = [new Map(), new Map()];

  /** The scene's time runs on, as its ropes need, so the two sides draw neighbouring frames. */
  const draw = (trace) => async () => {
    runtime.set('trace', trace);
    const [before, began] = [commandsSoFar(), processTime()];
    for (let frame = 0; frame < frames; frame++) {
      await runtime.frame(() => {
        scene.time += 1 / 60;
        moveRunners(scene.time);
        scene.render();
      });
    }
    await fence({ depth: 'gpu' }).wait();
    const ms = (processTime() - began) / frames;
    ran.set(trace, (ran.get(trace) ?? 0) + commandsSoFar() - before);
    drawn.set(trace, (drawn.get(trace) ?? 0) + frames);
    return ms;
  };
  await flush();
  const rounds = {
    rounds: frames === 1 ? 31 : 81,
    warmUp: 10,
    unit: 'ms of CPU for each frame, on all threads',
  };
  const result = await interleave(rounds, draw(true), draw(false));
  assert(
    Math.abs(ran.get(true) / ran.get(false) - 1) < 0.01,
    'the two sides ran different numbers of commands',
  );

  const began = processTime();
  const text = runtime.trace();
  const exportMsForEachFrame = (processTime() - began) / drawn.get(true);
  const { metadata, traceEvents } = JSON.parse(text);
  assert.equal(metadata.droppedEvents, 0);
  assert(traceEvents.filter(({ cat }) => cat === 'command').length >= ran.get(true));
  const eventsForEachFrame = traceEvents.length / drawn.get(true);

  runtime.set('trace.dependency', false);
  const { ratio: withoutDependencies } = await interleave(rounds, draw(true), draw(false));
  scene.dispose();
  await runtime.close();
  return { ...result, withoutDependencies, eventsForEachFrame, exportMsForEachFrame };
}

async function startEmptyWorkers(count) {
  const began = performance.now();
  const entry = new URL('./support/peers/empty-worker.js', import.meta.url);
  const workers = Array.from({ length: count }, () => new NodeWorker(entry));
  await Promise.all(workers.map((worker) => once(worker, 'message')));
  const ms = performance.now() - began;
  await Promise.all(workers.map((worker) => worker.terminate()));
  return ms;
}

async function startup() {
  let threads = 0;
  async function startRuntime() {
    const began = performance.now();
    const runtime = await start({
      backend: nullBackend(),
      worker: workerAt('./support/peers/null-worker.js'),
    });
    const ms = performance.now() - began;
    threads = runtime.statistics().threads.length - 1;
    await runtime.close();
    return ms;
  }
  const rounds = { rounds: 11, warmUp: 1, unit: 'ms' };
  const result = await interleave(rounds, startRuntime, () => startEmptyWorkers(threads));
  // The runtime also starts a thread that watches the others.
  const { ratio } = await interleave(rounds, startRuntime, () => startEmptyWorkers(threads + 1));
  return { ...result, threads, ratioCountingSupervisor: ratio };
}

export default [
  {
    name: 'trace-overhead',
    description: "The demo scene's frames with every category traced, against the same untraced",
    run: traceOverhead,
  },
  {
    name: 'startup',
    description: 'Starting the runtime on the null back end, against starting as many empty workers',
    run: startup,
  },
];
