// One of the threads that play a schedule. Actor 0 is the game thread, and leads: it begins each schedule in a zeroed heap.
import { parentPort, workerData } from 'node:worker_threads';
import { serve } from 'renderpipe';
import { threadName } from '../../../dist/base/context.js';
import { resolveSettings } from '../../../dist/base/settings/table.js';
import { atomics } from '../../../dist/platform/atomics.js';
import { planThreads } from '../../../dist/runtime/plan.js';
import { runThread } from '../../../dist/runtime/serve.js';
import { threadsIn } from '../../../dist/threads/table.js';
import { backend, pace } from '../model/actions.js';
import { sabotages } from './sabotage.js';
import { Scheduler } from './scheduler.js';

const { actor, board, heaps, playing, sabotage } = workerData;

const smallRhi = { usesRhi: true, 'rhi.maxResources': 512, 'rhi.minDrawsPerPrimary': 1 };
/** Mostly those with pipes. */
const SHAPES = [
  ...[1, 2, 2, 2, 3, 3, 0].map((workers) => ({ threads: 'render', workers })),
  ...[1, 2].map((workers) => ({ threads: 'none', workers })),
  { threads: 'render', workers: 1, 'queue.chunkBytes': 256 },
  { threads: 'render', workers: 1, ...smallRhi },
  { threads: 'full', workers: 2, ...smallRhi },
];

function setupFor(seed) {
  const { usesRhi = false, ...shape } = SHAPES[seed % SHAPES.length];
  const memory = usesRhi ? heaps.large : heaps.small;
  const settings = resolveSettings({
    ...shape,
    stallMs: 0,
    'heap.bytes': memory.byteLength,
  });
  const plan = planThreads(settings, usesRhi ? backend : undefined);
  return {
    memory,
    settings,
    plan,
    firstGeneration: seed % 500,
    thread: threadsIn(plan.present)[actor],
    ports: {},
  };
}

// Its modules declare tasks, and every schedule must begin with the same ones.
await backend.load();
Error.stackTraceLimit = 30;
const scheduler = new Scheduler(board, actor, (report, of) => {
  const frames = new Error().stack.split('\n').filter((line) => line.includes('/dist/'));
  const stack = [`${threadName(setupFor(playing[0]).thread)}:`, ...frames].join('\n');
  parentPort.postMessage({ report, stack, of });
});
scheduler.takeOver(atomics);
sabotages[sabotage]?.(atomics);
pace.work = () => scheduler.step();

if (actor === 0) {
  const { playSchedule } = await import('./play.js');
  let report;
  for (let index = 0; index < workerData.count && report === undefined; index++) {
    const seed = workerData.seed + index;
    playing[0] = seed;
    const { problems, ...outcome } = await playSchedule(scheduler, seed, setupFor(seed));
    parentPort.postMessage({ outcome });
    if (problems.length > 0) report = problems.join('\n');
  }
  parentPort.postMessage({ report });
} else {
  serve({ backend });
  for (;;) {
    scheduler.awaitBaton();
    await runThread(setupFor(playing[0]), import.meta.url);
    scheduler.leave();
  }
}
