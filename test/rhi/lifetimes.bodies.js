// The commands and tasks that only lifetimes.test.js sends.

import { defineCommand, defineTask, device, enqueueOnRhiThread, t } from 'renderpipe';
import { OpenLatch } from './support/commands.js';
import { beginPass, latchType, make, waitAtLatch } from './support/fixtures.js';

export const HoldUntilOpened = defineTask({
  name: 'HoldUntilOpened',
  args: { latch: latchType },
  run: ({ latch }) => device.hold(() => waitAtLatch(latch)),
});

export const MarkInHold = defineCommand({
  name: 'MarkInHold',
  needs: 'immediate',
  run: (_, list) => device.hold(() => list.insertDebugMarker('held')),
});

/** The end of a hold dispatches whatever deletions it may. */
export const DispatchDeletions = defineCommand({
  name: 'DispatchDeletions',
  needs: 'immediate',
  returns: t.bool,
  run() {
    device.hold(() => {});
    return true;
  },
});

export const ClearAfterLatch = defineCommand({
  name: 'ClearAfterLatch',
  args: { buffer: t.buffer, latch: latchType },
  needs: 'rhi',
  run({ buffer, latch }, list) {
    waitAtLatch(latch);
    list.clearBuffer(buffer);
  },
});

export const OpenFromRhiThread = defineCommand({
  name: 'OpenFromRhiThread',
  args: { latch: latchType },
  needs: 'immediate',
  run: (args) => enqueueOnRhiThread(OpenLatch, args),
});

const WaitWithNoList = defineCommand({
  name: 'WaitWithNoList',
  args: { latch: latchType },
  run: ({ latch }) => waitAtLatch(latch),
});

export const StopRhiThreadAtLatch = defineCommand({
  name: 'StopRhiThreadAtLatch',
  args: { latch: latchType },
  needs: 'immediate',
  run: (args) => enqueueOnRhiThread(WaitWithNoList, args),
});

/** Samples the texture in a draw to the target, and releases all but the target. */
export const DrawAndRelease = defineCommand({
  name: 'DrawAndRelease',
  args: { texture: t.texture, target: t.texture, layout: t.bindGroupLayout, pipeline: t.renderPipeline },
  needs: 'immediate',
  run({ texture, target, layout, pipeline }, list) {
    const group = make.group('group', layout, { texture });
    const pass = beginPass(list, target);
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.draw(3);
    pass.end();
    for (const resource of [group, texture, pipeline, layout]) device.release(resource);
  },
});

export const ClearTexture = defineCommand({
  name: 'ClearTexture',
  args: { target: t.texture },
  needs: 'immediate',
  run: ({ target }, list) => beginPass(list, target).end(),
});

export const CopyAndReply = defineCommand({
  name: 'CopyAndReply',
  args: { texture: t.texture, target: t.texture },
  needs: 'immediate',
  returns: t.bool,
  run({ texture, target }, list) {
    list.copyTextureToTexture(texture, target);
    return true;
  },
});

export const ClearBothAndRead = defineCommand({
  name: 'ClearBothAndRead',
  args: { failed: t.buffer, good: t.buffer },
  needs: 'immediate',
  returns: t.uint8Array,
  run({ failed, good }, list) {
    list.clearBuffer(failed);
    list.clearBuffer(good);
    return list.readBuffer(failed, 0, 8);
  },
});

/** Creates, uses and releases 300 buffers, and retains and releases `shared` as often. */
export const Churn = defineTask({
  name: 'Churn',
  args: { shared: t.buffer, list: t.rhiList },
  run: ({ shared, list }) =>
    device.record(list, (recorder) => {
      for (let round = 0; round < 300; round++) {
        device.hold(() => {
          const buffer = make.buffer('brief');
          device.retain(shared);
          device.release(buffer);
          recorder.copyBufferToBuffer(shared, 0, buffer, 0, 4);
          device.release(shared);
        });
      }
    }),
});
