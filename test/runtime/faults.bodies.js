// The commands that only faults.test.js and its program send.
import * as rp from 'renderpipe';
import { arrive } from '../support/shared-state.js';

export const Exit = rp.defineCommand({
  name: 'Exit',
  run() {
    arrive(0);
    process.exit(3);
  },
});

export const ExitRhiThread = rp.defineCommand({
  name: 'ExitRhiThread',
  run: () => rp.enqueueOnRhiThread(Exit),
});

export const ExhaustHeap = rp.defineCommand({
  name: 'ExhaustHeap',
  run() {
    for (let kept = null; ; ) kept = { kept };
  },
});

/** Prints more than fits the buffer of standard output. */
export const PrintMuch = rp.defineCommand({
  name: 'PrintMuch',
  run() {
    console.log('from %s', 'render', 'x'.repeat(200_000).length);
    console.log('y'.repeat(200_000));
  },
});
