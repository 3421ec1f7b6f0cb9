// The commands and tasks that only memory.test.js sends.
import * as rp from 'renderpipe';
import { A, Arrive, NoOpTask } from '../support/commands.js';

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
