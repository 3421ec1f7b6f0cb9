// The commands and tasks that only rhi-lists.test.js sends.
import * as rp from 'renderpipe';
import { WaitAtLatch } from '../support/commands.js';

const { t } = rp;

export const Mark = rp.defineCommand({
  name: 'Mark',
  args: { text: t.string },
  needs: 'rhi',
  run: ({ text }, rhiList) => rhiList.insertDebugMarker(`marker:${text}`),
});

export const StopRhiThreadAtLatch = rp.defineCommand({
  name: 'StopRhiThreadAtLatch',
  args: { latch: t.u32 },
  run: ({ latch }) => rp.enqueueOnRhiThread(WaitAtLatch, { latch }),
});

export const WriteBriefBuffer = rp.defineCommand({
  name: 'WriteBriefBuffer',
  needs: 'rhi',
  run(_, rhiList) {
    const buffer = rp.device.createBuffer({ size: 16, usage: rp.BufferUsage.COPY_DST });
    rhiList.writeBuffer(buffer, 0, new Uint32Array(4));
    rp.device.release(buffer);
  },
});

export const ReleaseInHold = rp.defineCommand({
  name: 'ReleaseInHold',
  args: { buffer: t.buffer },
  run: ({ buffer }) => rp.device.hold(() => rp.device.release(buffer)),
});
