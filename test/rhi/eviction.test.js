import { device, enqueue, fence, flush } from 'renderpipe';
import { expect, test } from 'vitest';
import { ClearBuffer, CopyBuffer, Evict, readBuffer } from './support/commands.js';
import { make } from './support/fixtures.js';
import { backend, gpuDone, logged, threadings, useNull } from './support/harness.js';

test.each(threadings)(
  'an evicted buffer is destroyed once, under its bind group, with %j',
  async (settings) => {
    const runtime = await useNull(settings);
    const [buffer, layout] = [make.buffer('evicted'), make.layout('layout', { buffer: {} })];
    const groups = [make.group('earlier', layout, { buffer })];
    enqueue(Evict, { buffer });
    enqueue(Evict, { buffer });
    await gpuDone();
    expect(await logged(/^destroy/)).toEqual(['destroy buffer "evicted"']);
    groups.push(make.group('later', layout, { buffer }));
    await flush();
    expect([buffer, ...groups].map((resource) => device.hasFailed(resource))).toEqual([true, false, true]);
    for (const resource of [buffer, layout, ...groups]) device.release(resource);
    await gpuDone();
    expect(await logged(/^destroy buffer/)).toEqual([]);
    expect(await runtime.close()).toEqual({ leaks: [] });
  },
);

test('work before an eviction finishes first, and work after it is skipped', async () => {
  await useNull();
  const [buffer, before, after] = ['evicted', 'before', 'after'].map((label) => make.buffer(label));
  await logged();
  backend.pauseGpu(true);
  enqueue(CopyBuffer, { source: buffer, target: before, offset: 0, size: 4 });
  enqueue(Evict, { buffer });
  enqueue(CopyBuffer, { source: buffer, target: after, offset: 0, size: 4 });
  enqueue(ClearBuffer, { buffer });
  await fence({ depth: 'rhi' }).wait();
  expect(await logged(/^(destroy|copy|clear)/)).toEqual([
    expect.stringMatching(/^copyBufferToBuffer.*"before"/),
  ]);
  backend.pauseGpu(false);
  expect(await readBuffer(before)).toHaveLength(1024);
  await expect(readBuffer(after)).rejects.toThrow(/evicted/);
  expect(await logged(/^destroy/)).toEqual(['destroy buffer "evicted"']);
});
