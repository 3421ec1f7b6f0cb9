// The commands and tasks that only batching.test.js sends.
import * as rp from 'renderpipe';
import { A, expectNext, Next, WRONG } from '../support/commands.js';
import { canBlock, counted, increment, noteError } from '../support/shared-state.js';

const { t } = rp;

export const bytePattern = (serial, length) => Uint8Array.from({ length }, (_, i) => serial * 7 + i);

/** Like `Next`, and checks its bytes against `bytePattern`. */
export const NextBytes = rp.defineCommand({
  name: 'NextBytes',
  args: { serial: t.u32, length: t.u32, bytes: t.uint8Array },
  run({ serial, length, bytes }) {
    expectNext(0, serial);
    if (bytes.length !== length || bytes.some((byte, i) => byte !== ((serial * 7 + i) & 255)))
      increment(WRONG);
  },
});

/** Takes a millisecond. */
export const Dawdle = rp.defineCommand({
  name: 'Dawdle',
  run() {
    if (canBlock) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  },
});

export const SendNumberedToA = rp.defineTask({
  name: 'SendNumberedToA',
  args: { count: t.u32 },
  run({ count }) {
    for (let serial = 0; serial < count; serial++) A.enqueue(Next, { counter: 0, serial });
  },
});

export const AskCounter = rp.defineCommand({
  name: 'AskCounter',
  args: { counter: t.u32 },
  returns: t.string,
  run: ({ counter }) => String(counted(counter)),
});

/** Notes the error, and leaves in counter 1 how many commands it sent. */
export const SendUntilRefused = rp.defineCommand({
  name: 'SendUntilRefused',
  run() {
    let serial = 0;
    noteError(() => {
      for (; ; serial++) rp.enqueue(Next, { counter: 0, serial });
    });
    increment(1, serial);
  },
});
