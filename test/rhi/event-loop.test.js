import { BufferUsage, device, fence, start } from 'renderpipe';
import { expect, onTestFinished, test } from 'vitest';
import { backend } from './support/harness.js';

test('blocking for a GPU that answers through the same event loop is an error, and awaiting it works', async () => {
  const runtime = await start({
    backend: { ...backend, usesEventLoop: true },
    settings: { threads: 'none' },
  });
  onTestFinished(() => {
    backend.pauseGpu(false);
    return runtime.close();
  });
  backend.pauseGpu(true);
  device.release(device.createBuffer({ usage: BufferUsage.VERTEX, contents: new Uint8Array(4) }));
  const onGpu = fence({ depth: 'gpu' });
  expect(() => onGpu.waitSync()).toThrow(/^RP_WOULD_DEADLOCK.*event loop/);
  backend.pauseGpu(false);
  await onGpu.wait();
});
