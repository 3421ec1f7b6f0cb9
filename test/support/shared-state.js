// What a test shares with the bodies that it sends to other threads: a log of notes, counters, and latches that force
// an order. All live in one table, which `begin` clears. Counters and latches are known by small numbers.
import * as rp from 'renderpipe';

const table = rp.defineTable('test state', { word: rp.t.i32 }, { capacity: 1 << 18 });

const LOG_END = 0;
const COUNTERS = 8;
const ARRIVED = 64;
const OPEN = 128;
const LOG = 256;
const LATCHES = 64;

/** Keep the result to read the notes, or to open latches, after the runtime has closed. */
export const sharedWords = () => table.columns.word;

/** False on a page, where test/browser/ordering.test.js runs these tests too. */
export const canBlock = !('document' in globalThis);

export const threadId =
  globalThis.process?.getBuiltinModule('node:worker_threads').threadId ?? crypto.randomUUID();

/** What the runtime says of the calling code, such as "render+parallel". */
export function roles() {
  const all = {
    game: rp.isGameThread(),
    render: rp.isRenderThread(),
    rhi: rp.isRhiThread(),
    parallel: rp.isParallelRender(),
  };
  return (
    Object.keys(all)
      .filter((role) => all[role])
      .join('+') || 'none'
  );
}

export function note(text) {
  const line = `${text}\n`;
  const at = LOG + Atomics.add(sharedWords(), LOG_END, line.length);
  for (let i = 0; i < line.length; i++) Atomics.store(sharedWords(), at + i, line.charCodeAt(i));
}

export function notes(words = sharedWords()) {
  const codes = words.subarray(LOG, LOG + Atomics.load(words, LOG_END));
  return Array.from(codes, (code) => String.fromCharCode(code))
    .join('')
    .split('\n')
    .slice(0, -1);
}

/** Notes the code of the error that `action` throws. */
export function noteError(action) {
  try {
    action();
    note('no error');
  } catch (error) {
    note(error.code);
  }
}

export const increment = (counter, amount = 1) => Atomics.add(sharedWords(), COUNTERS + counter, amount);
export const counted = (counter) => Atomics.load(sharedWords(), COUNTERS + counter);

export function arrive(latch) {
  Atomics.add(sharedWords(), ARRIVED + latch, 1);
  Atomics.notify(sharedWords(), ARRIVED + latch);
}

/** Arrives, and blocks this thread until `openLatch(latch)`. */
export function waitAtLatch(latch) {
  arrive(latch);
  Atomics.wait(sharedWords(), OPEN + latch, 0);
}

export function openLatch(latch, words = sharedWords()) {
  Atomics.store(words, OPEN + latch, 1);
  Atomics.notify(words, OPEN + latch);
}

export function openAllLatches(words) {
  for (let latch = 0; latch < LATCHES; latch++) openLatch(latch, words);
}

const arrivals = (latch) => Atomics.load(sharedWords(), ARRIVED + latch);

/** Waits for `times` arrivals, and does not return to the event loop. A page spins. */
export function arrivedSync(latch, times = 1) {
  for (let seen = arrivals(latch); seen < times; seen = arrivals(latch))
    if (canBlock) Atomics.wait(sharedWords(), ARRIVED + latch, seen);
}

export async function arrived(latch, times = 1) {
  for (let seen = arrivals(latch); seen < times; seen = arrivals(latch)) {
    await Atomics.waitAsync(sharedWords(), ARRIVED + latch, seen).value;
  }
}
