// The commands and tasks that only this folder's tests send.
import * as rp from 'renderpipe';
import { allocate, free, tryAllocate } from '../../dist/memory/heap.js';
import { i32 } from '../../dist/memory/views.js';
import { A, Arrive, NoOpTask, WRONG } from '../support/commands.js';
import { increment } from '../support/shared-state.js';

const { t } = rp;

export const Fill = rp.defineTask({
  name: 'Fill',
  args: { block: t.block(Float64Array), value: t.f64 },
  run: ({ block, value }) => rp.heap.view(block).fill(value),
});

export const SendToA = rp.defineLoop({ name: 'SendToA', run: () => A.enqueue(Arrive, { latch: 0 }) });

export const LaunchNested = rp.defineCommand({
  name: 'LaunchNested',
  run: () => rp.launch(NoOpTask, {}, { nested: true }),
});

export const FreeAt = rp.defineCommand({
  name: 'FreeAt',
  args: { address: t.i32 },
  run: ({ address }) => free(address),
});

/** Takes more blocks of one size than a bin keeps, and now and then more than the heap has. */
export const Churn = rp.defineLoop({
  name: 'Churn',
  args: { rounds: t.u32 },
  run({ rounds }, owner) {
    for (let round = 0; round < rounds; round++) {
      const words = 8 + (round % 5);
      const blocks = Array.from({ length: 100 }, () => allocate(words * 4));
      for (const at of blocks) i32.fill(owner, at, at + words);
      if (round % 16 === 0) tryAllocate(i32.byteLength - 8);
      for (const at of blocks) {
        if (i32.subarray(at, at + words).some((word) => word !== owner)) increment(WRONG);
        free(at);
      }
    }
  },
});
