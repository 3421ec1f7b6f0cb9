// Starts the threads that play one schedule after another, and watches them from outside.
import { Worker } from 'node:worker_threads';
import { createBoard, MAX_ACTORS } from './scheduler.js';

/**
 * A heap is zeroed for every schedule, so only those with the RHI's tables get a large one. The small one must hold a
 * chunk for each thread and pipe, and for each list.
 */
const HEAP_BYTES = { small: 2 << 20, large: 32 << 20 };
/** Only a loop with no atomic operation in it takes this long. Everything else is found by counting steps. */
const SILENCE_MS = 30_000;

/**
 * Plays the schedules of `count` seeds from `seed`, and gives each outcome to `onOutcome`. Resolves to the first
 * failure, `{ seed, report }`, if there is one. `sabotage` names a fault from sabotage.js.
 */
export async function runSchedules({ seed, count, sabotage }, onOutcome) {
  const shared = {
    board: createBoard(),
    heaps: { small: new SharedArrayBuffer(HEAP_BYTES.small), large: new SharedArrayBuffer(HEAP_BYTES.large) },
    playing: new Float64Array(new SharedArrayBuffer(8)).fill(seed),
  };
  const threads = Array.from(
    { length: MAX_ACTORS },
    (_, actor) =>
      new Worker(new URL('./actor.js', import.meta.url), {
        workerData: { ...shared, actor, seed, count, sabotage },
      }),
  );
  let watchdog;
  const report = await new Promise((resolve) => {
    watchdog = setTimeout(() => resolve(`No schedule ended for ${SILENCE_MS} ms.`), SILENCE_MS);
    const stuck = [];
    const listen = (message) => {
      watchdog.refresh();
      if (message.outcome) onOutcome(message.outcome);
      else if (!message.stack) resolve(message.report);
      else if (stuck.push(message.stack) === message.of)
        resolve([message.report, ...stuck.sort()].join('\n'));
    };
    for (const thread of threads) thread.on('message', listen).on('error', (error) => resolve(error.stack));
  });
  clearTimeout(watchdog);
  await Promise.all(threads.map((thread) => thread.terminate()));
  return report === undefined ? undefined : { seed: shared.playing[0], report };
}
