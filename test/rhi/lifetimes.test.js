import { device, fence, flush, syncScope, wait } from 'renderpipe';
import { expect, test } from 'vitest';
import {
  backend,
  gpuDone,
  latch,
  logged,
  makeBuffer,
  makeGroup,
  makeLayout,
  makePipeline,
  makeTexture,
  onRender,
  onWorker,
  pipes,
  readBack,
  sendToPipe,
  sendToRender,
  thrownBy,
  until,
  useNull,
} from './support/harness.js';

const destroyed = () => logged(/^destroy/);

test('a resource lives until its last reference is released, and is then stale', async () => {
  await useNull();
  const buffer = makeBuffer('counted');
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
  const [layout, buffer] = [makeLayout('layout', { buffer: {} }), makeBuffer('buffer')];
  const group = makeGroup('group', layout, { buffer });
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
  const [buffer, list] = [makeBuffer('buffer'), device.createList()];
  device.record(list, (recorder) => recorder.clearBuffer(buffer));
  device.release(buffer);
  expect(await destroyed()).toEqual([]);
  await onRender(({ list }, { lists }) => list.submit(lists), { lists: [list] });
  expect(await destroyed()).toEqual(['destroy buffer "buffer"']);
});

test('a command that was refused keeps nothing', async () => {
  await useNull();
  const buffer = makeBuffer('source');
  device.record(device.createList(), (list) => thrownBy(() => list.copyBufferToBuffer(buffer, 0, 0, 0, 4)));
  device.release(buffer);
  expect(await destroyed()).toEqual(['destroy buffer "source"']);
});

test('a hold delays deletions, except of resources that opt out, and dropping it dispatches them', async () => {
  await useNull();
  const [held, unheld, gate] = [
    makeBuffer('held'),
    makeBuffer('unheld', { ignoreHolds: true }),
    latch.create(),
  ];
  const holder = onWorker(({ device, latch }, { gate }) => device.hold(() => latch.wait(gate)), { gate });
  await until(() => latch.isReached(gate));
  device.release(held);
  device.release(unheld);
  const duringHold = await destroyed();
  const stillLive = device.isLive(held);
  latch.open(gate);
  await wait(holder);
  expect([duringHold, stillLive]).toEqual([['destroy buffer "unheld"'], true]);
  await until(() => !device.isLive(held));
});

test('dropping the last hold submits the immediate list', async () => {
  await useNull();
  sendToRender(({ device, list }) => device.hold(() => list.insertDebugMarker('held')));
  await until(() => backend.takeLog().includes('insertDebugMarker "held"'));
});

test('a pipe can use what another released earlier in the same window', async () => {
  const runtime = await useNull();
  const [buffer, gate] = [makeBuffer('shared'), latch.create()];
  await logged();
  await runtime.frame(() => {
    sendToPipe(
      'Alpha',
      ({ list, latch }, { buffer, gate }) => {
        latch.wait(gate);
        list.clearBuffer(buffer);
      },
      { buffer, gate },
    );
    sendToPipe('Beta', ({ device }, { buffer }) => device.release(buffer), { buffer });
    syncScope([pipes.Beta], () => {
      sendToRender(
        ({ onRhiThread }, { gate }) => onRhiThread(({ latch }, { gate }) => latch.open(gate), { gate }),
        { gate },
      );
    });
  });
  expect(await logged(/^(clearBuffer|destroy)/)).toEqual([
    'clearBuffer buffer "shared" offset=0 size=1024',
    'destroy buffer "shared"',
  ]);
});

function drawAndRelease({ list, device, beginPass, makeGroup }, { texture, target, layout, pipeline }) {
  const group = makeGroup('group', layout, { texture });
  const pass = beginPass(list, target);
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.draw(3);
  pass.end();
  for (const resource of [group, texture, pipeline, layout]) device.release(resource);
}

function drawingResources() {
  const layout = makeLayout('layout', { texture: {} });
  return {
    layout,
    texture: makeTexture('texture'),
    target: makeTexture('target'),
    pipeline: makePipeline('pipeline', [layout]),
  };
}

test('nothing is destroyed until the GPU has finished with it, and a flush does not wait for that', async () => {
  await useNull();
  const [resources, unused] = [drawingResources(), makeBuffer('unused')];
  await flush();
  await gpuDone();
  backend.holdGpu(true);
  sendToRender(drawAndRelease, resources);
  device.release(unused);
  const whileBusy = await destroyed();
  const stale = !device.isLive(resources.texture);
  backend.holdGpu(false);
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
  const [resources, gate] = [drawingResources(), latch.create()];
  await logged();
  sendToRender(
    ({ onRhiThread }, { gate }) => onRhiThread(({ latch }, { gate }) => latch.wait(gate), { gate }),
    { gate },
  );
  await until(() => latch.isReached(gate));
  sendToRender(drawAndRelease, resources);
  await onRender(({ device }) => device.hold(() => {}));
  const whileHeld = backend.takeLog().filter((line) => !line.startsWith('create'));
  latch.open(gate);
  expect(whileHeld).toEqual([]);
  expect((await logged(/^(draw|destroy texture)/)).map((line) => line.split(' ')[0])).toEqual([
    'draw',
    'destroy',
  ]);
});

test('a handle can be used at once, and translation waits for its creation while other frames are submitted', async () => {
  const runtime = await useNull();
  const target = makeTexture('target');
  await logged();
  backend.holdContents(true);
  const texture = makeTexture('held', { contents: new Uint8Array(256) });
  await until(backend.creatorIsHeld);
  for (let frame = 0; frame < 10; frame++) {
    await runtime.frame(() =>
      sendToRender(({ list, beginPass }, { target }) => beginPass(list, target).end(), { target }),
    );
  }
  await gpuDone();
  await onRender(({ list }, { texture, target }) => list.copyTextureToTexture(texture, target), {
    texture,
    target,
  });
  const copied = fence({ depth: 'rhi' });
  await fence().wait();
  const [whileHeld, copiedEarly] = [backend.takeLog(), copied.done];
  backend.holdContents(false);
  expect(whileHeld.filter((line) => line.startsWith('beginRenderPass'))).toHaveLength(10);
  expect(copiedEarly).toBe(false);
  expect((await logged(/^(writeTexture|copyTexture)/)).map((line) => line.split(' ')[0])).toEqual([
    'writeTexture',
    'copyTextureToTexture',
  ]);
});

test('a failed creation is reported once, and only the work that uses it is skipped', async () => {
  const errors = [];
  const runtime = await useNull({}, (error) => errors.push(error));
  const [failed, good, layout] = [
    makeBuffer('too big'),
    makeBuffer('good'),
    makeLayout('layout', { buffer: {} }),
  ];
  const group = makeGroup('group', layout, { buffer: failed });
  await logged();
  const read = readBack(
    ({ list }, { failed, good }) => {
      list.clearBuffer(failed);
      list.clearBuffer(good);
      return list.readBuffer(failed, 0, 8);
    },
    { failed, good },
  );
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
  const [layout, buffer] = [makeLayout('layout', { buffer: {} }), makeBuffer('buffer')];
  makeGroup('forgotten', layout, { buffer });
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
    const buffers = Array.from({ length: 64 }, () => makeBuffer('many'));
    expect(thrownBy(() => makeBuffer('extra'))).toMatchObject({
      code: 'RP_TABLE_FULL',
      message: expect.stringContaining('rhi.maxResources'),
    });
    buffers.forEach(device.release);
    await flush();
  }
});

test('threads that create, retain, use and release at once destroy each resource exactly once', async () => {
  const runtime = await useNull({ workers: 3 });
  const shared = makeBuffer('shared');
  const churn = ({ device, makeBuffer }, { shared, list }) =>
    device.record(list, (recorder) => {
      for (let round = 0; round < 300; round++) {
        device.hold(() => {
          const buffer = makeBuffer('brief');
          device.retain(shared);
          device.release(buffer);
          recorder.copyBufferToBuffer(shared, 0, buffer, 0, 4);
          device.release(shared);
        });
      }
    });
  const lists = Array.from({ length: 6 }, () => device.createList());
  sendToRender(({ list }, { lists }) => list.submit(lists), { lists });
  await Promise.all(lists.map((list) => wait(onWorker(churn, { shared, list }))));
  expect(await destroyed()).toHaveLength(1800);
  expect(await runtime.close()).toEqual({ leaks: ['buffer "shared"'] });
});
