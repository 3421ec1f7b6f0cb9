// The commands and tasks that only parallel.test.js sends.

import { defineCommand, defineTask, device, heap, t } from 'renderpipe';
import { numberedDraws } from './support/commands.js';
import { beginPass } from './support/fixtures.js';

const scene = { pipeline: t.renderPipeline, target: t.texture };

export const DrawSerially = defineCommand({
  name: 'DrawSerially',
  args: { ...scene, count: t.u32 },
  needs: 'immediate',
  run({ pipeline, target, count }, list) {
    const pass = beginPass(list, target);
    pass.setPipeline(pipeline);
    for (let item = 0; item < count; item++) pass.draw(3, 1, 0, item);
    pass.end();
  },
});

export const DrawInParallel = defineCommand({
  name: 'DrawInParallel',
  args: { ...scene, count: t.u32, failAt: t.optional(t.i32) },
  needs: 'immediate',
  run({ pipeline, target, count, failAt = -1 }, list) {
    const pass = beginPass(list, target);
    pass.drawParallel(numberedDraws, count, { pipeline, failAt }, { grain: 10 });
    pass.end();
  },
});

/** The first pass has 20 draws, and then the marker at which the back end can pause its translation. */
export const DrawPausedAndLaterPasses = defineCommand({
  name: 'DrawPausedAndLaterPasses',
  args: scene,
  needs: 'immediate',
  run({ pipeline, target }, list) {
    for (const label of ['paused', 'later']) {
      const pass = beginPass(list, target, label);
      pass.setPipeline(pipeline);
      for (let item = 0; item < (label === 'paused' ? 20 : 1); item++) pass.draw(3, 1, 0, item);
      if (label === 'paused') pass.insertDebugMarker('paused');
      pass.end();
    }
    list.submit();
  },
});

/** Sets a viewport, and draws instance 1000, then 0 to 39 in four ranges, and then 2000. */
export const DrawAroundRanges = defineCommand({
  name: 'DrawAroundRanges',
  args: scene,
  needs: 'immediate',
  run({ pipeline, target }, list) {
    const pass = beginPass(list, target);
    pass.setViewport(0, 0, 2, 2);
    pass.setPipeline(pipeline);
    pass.draw(3, 1, 0, 1000);
    pass.drawParallel(numberedDraws, 40, { pipeline, failAt: -1 }, { grain: 10 });
    pass.setPipeline(pipeline);
    pass.draw(3, 1, 0, 2000);
    pass.end();
  },
});

export const DrawUnboundAfterRanges = defineCommand({
  name: 'DrawUnboundAfterRanges',
  args: scene,
  needs: 'immediate',
  returns: t.bool,
  run({ pipeline, target }, list) {
    const pass = beginPass(list, target);
    pass.setPipeline(pipeline);
    pass.drawParallel(numberedDraws, 40, { pipeline, failAt: -1 }, { grain: 10 });
    pass.draw(3);
    return true;
  },
});

export const RecordFourRanges = defineTask({
  name: 'RecordFourRanges',
  args: { ...scene, list: t.rhiList },
  run({ pipeline, target, list }) {
    device.record(list, (recorder) => {
      const pass = beginPass(recorder, target);
      pass.drawParallel(numberedDraws, 40, { pipeline, failAt: -1 }, { grain: 10 });
      pass.end();
    });
  },
});

/** The pass binds the buffer for vertices, and its two ranges bind the group. */
export const DrawFromBufferWithGroup = defineCommand({
  name: 'DrawFromBufferWithGroup',
  args: { ...scene, group: t.bindGroup, buffer: t.buffer },
  needs: 'immediate',
  run({ pipeline, target, group, buffer }, list) {
    const pass = beginPass(list, target);
    pass.setVertexBuffer(0, buffer);
    pass.drawParallel(numberedDraws, 20, { pipeline, group, failAt: -1 }, { grain: 10 });
    pass.end();
  },
});

export const CountFrame = defineCommand({
  name: 'CountFrame',
  args: { count: t.block(Int32Array) },
  needs: 'immediate',
  run({ count }, list) {
    list.insertDebugMarker('frame');
    Atomics.add(heap.view(count), 0, 1);
  },
});
