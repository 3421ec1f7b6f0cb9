// The commands and tasks that only hazards.test.js sends.

import { defineCommand, defineRenderState, defineTask, device, heap, launch, t } from 'renderpipe';
import { WaitAtLatchTask } from './support/commands.js';
import { latchType } from './support/fixtures.js';

const kept = defineRenderState('kept readback', () => ({}));

export const KeepReadback = defineCommand({
  name: 'KeepReadback',
  args: { buffer: t.buffer },
  needs: 'immediate',
  returns: t.bool,
  run({ buffer }, list) {
    kept.get().readback = list.readBuffer(buffer);
    return true;
  },
});

export const ReturnKeptReadback = defineCommand({
  name: 'ReturnKeptReadback',
  needs: 'immediate',
  returns: t.uint8Array,
  run: () => kept.get().readback,
});

export const FreeUploadBlock = defineCommand({
  name: 'FreeUploadBlock',
  args: { buffer: t.buffer },
  needs: 'immediate',
  run({ buffer }, list) {
    const block = list.beginUpload(buffer, 0, Float32Array, 4);
    list.endUpload(block);
    heap.free(block);
  },
});

/** Leaves the upload's block in `blocks`, and a nested task waiting at the latch. */
export const ThrowWhileUploading = defineTask({
  name: 'ThrowWhileUploading',
  args: { list: t.rhiList, buffer: t.buffer, latch: latchType, blocks: t.block(Int32Array) },
  run({ list, buffer, latch, blocks }) {
    device.record(list, (recorder) => {
      heap.view(blocks)[0] = recorder.beginUpload(buffer, 0, Float32Array, 4);
      launch(WaitAtLatchTask, { latch }, { nested: true });
      throw new Error('The recorder failed.');
    });
  },
});
