// The pipes, commands and tasks that tests in several files use. Those of one file are in its `.bodies.js`.
// A command that a test awaits returns `true`, since only a command with a result gives a promise.

import {
  defineCommand,
  defineDrawLoop,
  definePassTask,
  definePipe,
  defineTask,
  device,
  enqueue,
  t,
} from 'renderpipe';
import { latchType, openLatch, waitAtLatch } from './fixtures.js';

export const Alpha = definePipe('Alpha');
export const Beta = definePipe('Beta');

const coordinates = t.optional(t.array(t.u32));
const optionalRange = { offset: t.optional(t.u32), size: t.optional(t.u32) };

export const Submit = defineCommand({
  name: 'Submit',
  args: { lists: t.array(t.rhiList) },
  needs: 'immediate',
  run: ({ lists }, list) => list.submit(lists),
});

const SubmitAndReply = defineCommand({
  name: 'SubmitAndReply',
  args: { lists: t.array(t.rhiList) },
  needs: 'immediate',
  returns: t.bool,
  run({ lists }, list) {
    list.submit(lists);
    return true;
  },
});

/** Resolves once the render thread has submitted the lists, or rejects with its error. */
export const submit = (...lists) => enqueue(SubmitAndReply, { lists });

const ReadBuffer = defineCommand({
  name: 'ReadBuffer',
  args: { buffer: t.buffer, ...optionalRange },
  needs: 'immediate',
  returns: t.uint8Array,
  run: ({ buffer, offset, size }, list) => list.readBuffer(buffer, offset, size),
});

export const readBuffer = (buffer, offset, size) => enqueue(ReadBuffer, { buffer, offset, size });

const ReadTexture = defineCommand({
  name: 'ReadTexture',
  args: {
    texture: t.texture,
    region: t.optional(
      t.struct({
        mipLevel: t.optional(t.u32),
        origin: coordinates,
        size: coordinates,
        aspect: t.optional(t.string),
      }),
    ),
  },
  needs: 'immediate',
  returns: t.uint8Array,
  run: ({ texture, region }, list) => list.readTexture(texture, region),
});

export const readTexture = (texture, region) => enqueue(ReadTexture, { texture, region });

export const ClearBuffer = defineCommand({
  name: 'ClearBuffer',
  args: { buffer: t.buffer, ...optionalRange },
  needs: 'rhi',
  run: ({ buffer, offset, size }, list) => list.clearBuffer(buffer, offset, size),
});

/** Copies a range to the same offset in the target. */
export const CopyBuffer = defineCommand({
  name: 'CopyBuffer',
  args: { source: t.buffer, target: t.buffer, offset: t.u32, size: t.u32 },
  needs: 'rhi',
  run: ({ source, target, offset, size }, list) =>
    list.copyBufferToBuffer(source, offset, target, offset, size),
});

export const Evict = defineCommand({
  name: 'Evict',
  args: { buffer: t.buffer },
  needs: 'immediate',
  run: ({ buffer }, list) => list.evict(buffer),
});

export const Release = defineCommand({
  name: 'Release',
  args: { buffer: t.buffer },
  needs: 'rhi',
  run: ({ buffer }) => device.release(buffer),
});

export const WaitAtLatch = defineCommand({
  name: 'WaitAtLatch',
  args: { latch: latchType },
  needs: 'rhi',
  run: ({ latch }) => waitAtLatch(latch),
});

export const WaitAtLatchTask = defineTask({
  name: 'WaitAtLatchTask',
  args: { latch: latchType },
  run: ({ latch }) => waitAtLatch(latch),
});

export const OpenLatch = defineCommand({
  name: 'OpenLatch',
  args: { latch: latchType },
  run: ({ latch }) => openLatch(latch),
});

/** Draw N has the first instance N. Item `failAt` throws. */
export const numberedDraws = defineDrawLoop({
  name: 'Numbered draws',
  args: { pipeline: t.renderPipeline, group: t.optional(t.bindGroup), failAt: t.i32 },
  run(draws, { pipeline, group, failAt }, begin, end) {
    draws.setPipeline(pipeline);
    if (group) draws.setBindGroup(0, group);
    for (let item = begin; item < end; item++) {
      if (item === failAt) throw new Error('The loop failed.');
      draws.draw(3, 1, 0, item);
    }
  },
});

/** Draws once with the first instance `number`, after waiting at the latch if there is one. A negative number throws. */
export const drawNumber = definePassTask({
  name: 'Draw a number',
  kind: 'render',
  args: { pipeline: t.renderPipeline, number: t.i32, latch: t.optional(latchType) },
  run(pass, { pipeline, number, latch }) {
    if (latch) waitAtLatch(latch);
    pass.setPipeline(pipeline);
    pass.draw(3, 1, 0, Math.abs(number));
    if (number < 0) throw new Error('The task failed.');
  },
});
