import { device, enqueue, fence, flush, launch, syncScope, wait } from 'renderpipe';
import { expect, test } from 'vitest';
import {
  Churn,
  ClearAfterLatch,
  ClearBothAndRead,
  ClearTexture,
  CopyAndReply,
  DispatchDeletions,
  DrawAndRelease,
  HoldUntilOpened,
  MarkInHold,
  OpenFromRhiThread,
  StopRhiThreadAtLatch,
} from './lifetimes.bodies.js';
import { Alpha, Beta, Release, Submit, submit } from './support/commands.js';
import { createLatch, isReached, make, openLatch } from './support/fixtures.js';
import { backend, gpuDone, logged, thrownBy, until, useNull } from './support/harness.js';

const destroyed = () => logged(/^destroy/);

test('a resource lives until its last reference is released, and is then stale', async () => {
  await useNull();
  const buffer = make.buffer('counted');
  device.retain(buffer);
  device.release(buffer);
  expect(await destroyed()).toEqual([]);
  device.release(buffer);
  expect(await destroyed()).toEqual(['destroy buffer "counted"']);
  expect(device.isLive(buffer)).toBe(false);
  expect(thrownBy(() => device.retain(buffer))).toMatchObject({
    code: 'RP_STALE_HANDLE',
    message: expect.stringContaining('"counted"'),
  });
});

test('a bind group keeps what it names, and a second release cannot take that away', async () => {
  await useNull();
  const [layout, buffer] = [make.layout('layout', { buffer: {} }), make.buffer('buffer')];
  const group = make.group('group', layout, { buffer });
  device.release(buffer);
  expect(thrownBy(() => device.release(buffer))).toMatchObject({
    code: 'RP_STALE_HANDLE',
    message: expect.stringContaining('"buffer"'),
  });
  expect(await destroyed()).toEqual([]);
  device.release(group);
  expect(await destroyed()).toEqual(['destroy bind group "group"', 'destroy buffer "buffer"']);
});

test('a list keeps what it uses until it is submitted', async () => {
  await useNull();
  const [buffer, list] = [make.buffer('buffer'), device.createList()];
  device.record(list, (recorder) => recorder.clearBuffer(buffer));
  device.release(buffer);
  expect(await destroyed()).toEqual([]);
  await submit(list);
  expect(await destroyed()).toEqual(['destroy buffer "buffer"']);
});

test('a command that was refused keeps nothing', async () => {
  await useNull();
  const buffer = make.buffer('source');
  device.record(device.createList(), (list) => thrownBy(() => list.copyBufferToBuffer(buffer, 0, 0, 0, 4)));
  device.release(buffer);
  expect(await destroyed()).toEqual(['destroy buffer "source"']);
});

test('a hold delays deletions, except of resources that opt out, and dropping it dispatches them', async () => {
  await useNull();
  const [held, unheld, latch] = [
    make.buffer('held'),
    make.buffer('unheld', { ignoreHolds: true }),
    createLatch(),
  ];
  const holder = launch(HoldUntilOpened, { latch });
  await until(() => isReached(latch));
  device.release(held);
  device.release(unheld);
  const duringHold = await destroyed();
  const stillLive = device.isLive(held);
  openLatch(latch);
  await wait(holder);
  expect([duringHold, stillLive]).toEqual([['destroy buffer "unheld"'], true]);
  await until(() => !device.isLive(held));
});

test('dropping the last hold submits the immediate list', async () => {
  await useNull();
  enqueue(MarkInHold);
  await until(() => backend.takeLog().includes('insertDebugMarker "held"'));
});

test('a pipe can use what another released earlier in the same window', async () => {
  const runtime = await useNull();
  const [buffer, latch] = [make.buffer('shared'), createLatch()];
  await logged();
  await runtime.frame(() => {
    Alpha.enqueue(ClearAfterLatch, { buffer, latch });
    Beta.enqueue(Release, { buffer });
    syncScope([Beta], () => enqueue(OpenFromRhiThread, { latch }));
  });
  expect(await logged(/^(clearBuffer|destroy)/)).toEqual([
    'clearBuffer buffer "shared" offset=0 size=1024',
    'destroy buffer "shared"',
  ]);
});

function drawingResources() {
  const layout = make.layout('layout', { texture: {} });
  return {
    layout,
    texture: make.texture('texture'),
    target: make.texture('target'),
    pipeline: make.pipeline('pipeline', [layout]),
  };
}

test('nothing is destroyed until the GPU has finished with it, and a flush does not wait for that', async () => {
  await useNull();
  const [resources, unused] = [drawingResources(), make.buffer('unused')];
  await flush();
  await gpuDone();
  backend.pauseGpu(true);
  enqueue(DrawAndRelease, resources);
  device.release(unused);
  const whileBusy = await destroyed();
  const stale = !device.isLive(resources.texture);
  backend.pauseGpu(false);
  expect([whileBusy, stale]).toEqual([['destroy buffer "unused"'], true]);
  await gpuDone();
  expect((await destroyed()).sort()).toEqual([
    'destroy bind group "group"',
    'destroy bind group layout "layout"',
    'destroy render pipeline "pipeline"',
    'destroy shader "pipeline"',
    'destroy texture "texture"',
  ]);
});

test('a texture that is drawn with and released while the RHI thread is held outlives the draw', async () => {
  await useNull();
  const [resources, latch] = [drawingResources(), createLatch()];
  await logged();
  enqueue(StopRhiThreadAtLatch, { latch });
  await until(() => isReached(latch));
  enqueue(DrawAndRelease, resources);
  await enqueue(DispatchDeletions);
  const whilePaused = backend.takeLog().filter((line) => !line.startsWith('create'));
  openLatch(latch);
  expect(whilePaused).toEqual([]);
  expect((await logged(/^(draw|destroy texture)/)).map((line) => line.split(' ')[0])).toEqual([
    'draw',
    'destroy',
  ]);
});

test('a handle can be used at once, and translation waits for its creation while other frames are submitted', async () => {
  const runtime = await useNull();
  const target = make.texture('target');
  await logged();
  backend.pauseContents(true);
  const texture = make.texture('paused', { contents: new Uint8Array(256) });
  await until(backend.creatorIsPaused);
  for (let frame = 0; frame < 10; frame++) {
    await runtime.frame(() => enqueue(ClearTexture, { target }));
  }
  await gpuDone();
  await enqueue(CopyAndReply, { texture, target });
  const copied = fence({ depth: 'rhi' });
  await fence().wait();
  const [whilePaused, copiedEarly] = [backend.takeLog(), copied.done];
  backend.pauseContents(false);
  expect(whilePaused.filter((line) => line.startsWith('beginRenderPass'))).toHaveLength(10);
  expect(copiedEarly).toBe(false);
  expect((await logged(/^(writeTexture|copyTexture)/)).map((line) => line.split(' ')[0])).toEqual([
    'writeTexture',
    'copyTextureToTexture',
  ]);
});

test('a failed creation is reported once, and only the work that uses it is skipped', async () => {
  const errors = [];
  const runtime = await useNull({}, { onError: (error) => errors.push(error) });
  const [failed, good, layout] = [
    make.buffer('too big'),
    make.buffer('good'),
    make.layout('layout', { buffer: {} }),
  ];
  const group = make.group('group', layout, { buffer: failed });
  await logged();
  const read = enqueue(ClearBothAndRead, { failed, good });
  await expect(read).rejects.toThrow(/^RP_OUT_OF_MEMORY: buffer "too big"/);
  expect(await logged(/^(clear|read)/)).toEqual(['clearBuffer buffer "good" offset=0 size=1024']);
  expect(errors).toMatchObject([
    { code: 'RP_OUT_OF_MEMORY', message: expect.stringContaining('buffer "too big"') },
  ]);
  for (const resource of [failed, good, layout, group]) device.release(resource);
  expect(await runtime.close()).toEqual({ leaks: [] });
});

test('closing destroys everything, and names what the user did not release', async () => {
  const runtime = await useNull();
  const [layout, buffer] = [make.layout('layout', { buffer: {} }), make.buffer('buffer')];
  make.group('forgotten', layout, { buffer });
  device.release(layout);
  device.release(buffer);
  expect(await runtime.close()).toEqual({ leaks: ['bind group "forgotten"'] });
  expect(backend.takeLog().filter((line) => line.startsWith('destroy'))).toEqual([
    'destroy bind group "forgotten"',
    expect.any(String),
    expect.any(String),
  ]);
});

test('rows come back for reuse, and a full table is an error that names the setting', async () => {
  await useNull({ 'rhi.maxResources': 64 });
  for (let round = 0; round < 3; round++) {
    const buffers = Array.from({ length: 64 }, () => make.buffer('many'));
    expect(thrownBy(() => make.buffer('extra'))).toMatchObject({
      code: 'RP_TABLE_FULL',
      message: expect.stringContaining('rhi.maxResources'),
    });
    buffers.forEach(device.release);
    await flush();
  }
});

test('threads that create, retain, use and release at once destroy each resource exactly once', async () => {
  const runtime = await useNull({ workers: 3 });
  const shared = make.buffer('shared');

  const lists = Array.from({ length: 6 }, () => device.createList());
  enqueue(Submit, { lists });
  await Promise.all(lists.map((list) => wait(launch(Churn, { shared, list }))));
  expect(await destroyed()).toHaveLength(1800);
  expect(await runtime.close()).toEqual({ leaks: ['buffer "shared"'] });
});
