// The commands and tasks that only lists.test.js sends.

import { defineCommand, defineTask, device, t } from 'renderpipe';
import { numberedDraws } from './support/commands.js';
import { beginPass, latchType, make, waitAtLatch } from './support/fixtures.js';

export const Mark = defineCommand({
  name: 'Mark',
  args: { text: t.string },
  needs: 'immediate',
  run: ({ text }, list) => list.insertDebugMarker(text),
});

export const MarkEachAndReply = defineCommand({
  name: 'MarkEachAndReply',
  args: { texts: t.array(t.string) },
  needs: 'immediate',
  returns: t.bool,
  run({ texts }, list) {
    for (const text of texts) list.insertDebugMarker(text);
    return true;
  },
});

export const SubmitBetweenMarkers = defineCommand({
  name: 'SubmitBetweenMarkers',
  args: { lists: t.array(t.rhiList) },
  needs: 'immediate',
  returns: t.bool,
  run({ lists }, list) {
    list.insertDebugMarker('before');
    list.submit(lists);
    list.insertDebugMarker('after');
    return true;
  },
});

export const RecordMarker = defineTask({
  name: 'RecordMarker',
  args: { list: t.rhiList, text: t.string },
  run: ({ list, text }) => device.recordCompute(list, (recorder) => recorder.insertDebugMarker(text)),
});

export const RecordUntilOpened = defineTask({
  name: 'RecordUntilOpened',
  args: { list: t.rhiList, latch: latchType },
  run: ({ list, latch }) => device.record(list, () => waitAtLatch(latch)),
});

export const UploadAndRelease = defineCommand({
  name: 'UploadAndRelease',
  args: { buffer: t.buffer },
  needs: 'rhi',
  run({ buffer }, list) {
    list.endUpload(list.beginUpload(buffer, 0, Float32Array, 4));
    device.release(buffer);
  },
});

export const DrawWithBriefResources = defineCommand({
  name: 'DrawWithBriefResources',
  args: { count: t.u32 },
  needs: 'immediate',
  run({ count }, list) {
    const [pipeline, target] = [make.pipeline('pipeline'), make.texture('target')];
    const pass = beginPass(list, target);
    pass.drawParallel(numberedDraws, count, { pipeline, failAt: -1 });
    pass.end();
    device.release(pipeline);
    device.release(target);
  },
});

export const MarkAndThrowInPass = defineCommand({
  name: 'MarkAndThrowInPass',
  needs: 'immediate',
  run(_, list) {
    list.insertDebugMarker('before');
    beginPass(list, make.texture('target'));
    throw new Error('The body failed.');
  },
});

export const ClearAndPresent = defineCommand({
  name: 'ClearAndPresent',
  args: { texture: t.texture, surface: t.f64 },
  needs: 'immediate',
  run({ texture, surface }, list) {
    beginPass(list, texture).end();
    list.present(texture, surface);
  },
});
