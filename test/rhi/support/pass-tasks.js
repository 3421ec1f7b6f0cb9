import { defineLoop, definePassTask, t } from 'renderpipe';
import { latch, numberedDraws } from './fixtures.js';

/** Draws once with the first instance `number`, after waiting at the latch if there is one. A negative number throws. */
export const drawNumber = definePassTask({
  name: 'Draw a number',
  kind: 'render',
  args: { pipeline: t.renderPipeline, number: t.i32, gate: t.optional(t.block(Int32Array)) },
  run(pass, { pipeline, number, gate }) {
    if (gate) latch.wait(gate);
    pass.setPipeline(pipeline);
    pass.draw(3, 1, 0, Math.abs(number));
    if (number < 0) throw new Error('The task failed.');
  },
});

/** Stands for a loop that fills an upload. */
export const failingLoop = defineLoop({
  name: 'Failing loop',
  run(_, begin) {
    if (begin === 0) throw new Error('The range failed.');
  },
});

export const drawMany = definePassTask({
  name: 'Draw many',
  kind: 'render',
  args: { pipeline: t.renderPipeline, count: t.i32 },
  run: (pass, { pipeline, count }) =>
    pass.drawParallel(numberedDraws, count, { pipeline, failAt: -1 }, { grain: 2 }),
});

export const writeWords = definePassTask({
  name: 'Write words',
  kind: 'copy',
  args: { buffer: t.buffer, words: t.uint32Array },
  run: (list, { buffer, words }) => list.writeBuffer(buffer, 0, words),
});

export const dispatchOnce = definePassTask({
  name: 'Dispatch once',
  kind: 'compute',
  args: { pipeline: t.computePipeline, group: t.bindGroup },
  run(pass, { pipeline, group }) {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(1);
  },
});

/** Fills the columns from `left` on. */
export const fillFrom = definePassTask({
  name: 'Fill from a column',
  kind: 'render',
  args: { pipeline: t.renderPipeline, group: t.bindGroup, left: t.u32, word: t.u32 },
  run(pass, { pipeline, group, left, word }) {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.setScissorRect(left, 0, 4 - left, 1);
    pass.draw(3, 1, 0, word);
  },
});
