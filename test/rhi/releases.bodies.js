// The commands and tasks that only releases.test.js sends.

import { defineCommand, defineTask, device, enqueue, t } from 'renderpipe';
import { ClearBuffer } from './support/commands.js';

export const SendClear = defineCommand({
  name: 'SendClear',
  args: { buffer: t.buffer },
  needs: 'rhi',
  run: ({ buffer }) => enqueue(ClearBuffer, { buffer }),
});

export const SendClearAndRelease = defineTask({
  name: 'SendClearAndRelease',
  args: { buffer: t.buffer },
  run({ buffer }) {
    enqueue(ClearBuffer, { buffer });
    device.release(buffer);
  },
});
