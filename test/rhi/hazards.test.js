// Mistakes and bad luck that could otherwise corrupt memory, stop the RHI thread or hang a wait.

import { device, enqueue, flush, flushSync, heap, launch } from 'renderpipe';
import { expect, onTestFinished, test } from 'vitest';
import { FreeUploadBlock, KeepReadback, ReturnKeptReadback, ThrowWhileUploading } from './hazards.bodies.js';
import { readBuffer, submit } from './support/commands.js';
import { beginPass, createLatch, isReached, make, openLatch } from './support/fixtures.js';
import { backend, gpuDone, logged, thrownBy, until, useNull } from './support/harness.js';

test('a readback that was kept past its frame is refused, since its memory has been freed', async () => {
  await useNull();
  const buffer = make.buffer('buffer');
  await enqueue(KeepReadback, { buffer });
  await flush();
  await gpuDone();
  await expect(enqueue(ReturnKeptReadback)).rejects.toMatchObject({ code: 'RP_BAD_ARGUMENT' });
});

test('a compute pass keeps its pipeline and groups from when they are set until it ends', async () => {
  const runtime = await useNull();
  const layout = make.layout('layout', { buffer: { type: 'storage' } });
  const buffer = make.buffer('buffer');
  const [pipeline, unused] = ['pipeline', 'unused'].map((label) => make.computePipeline(label, [layout]));
  const group = make.group('group', layout, { buffer });
  const all = [layout, buffer, pipeline, unused, group];
  const list = device.createList();
  device.record(list, (recorder) => {
    const pass = recorder.beginComputePass();
    pass.setPipeline(unused);
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    all.forEach(device.release);
    flushSync();
    pass.dispatchWorkgroups(1);
    pass.end();
  });
  await submit(list);
  expect(await logged(/^dispatch/)).toHaveLength(1);
  expect(all.filter(device.isLive)).toEqual([]);
  expect((await runtime.close()).leaks).toEqual([]);
});

test('the handle of a list is never taken for that of a resource, nor the other way round', async () => {
  await useNull();
  const buffers = [0, 1, 2, 3].map(() => make.buffer('bystander'));
  const lists = [0, 1, 2, 3].map(() => device.createList());
  for (const list of lists) expect(thrownBy(() => device.release(list))?.code).toBe('RP_STALE_HANDLE');
  for (const buffer of buffers)
    expect(thrownBy(() => device.record(buffer, () => {}))?.code).toBe('RP_STALE_HANDLE');
});

test("freeing an upload's block is reported, and the RHI goes on", async () => {
  const errors = [];
  await useNull({}, { onError: (error) => errors.push(error.message) });
  const buffer = make.buffer('buffer');
  enqueue(FreeUploadBlock, { buffer });
  expect(await readBuffer(buffer)).toHaveLength(1024);
  await flush();
  expect(errors).toEqual([expect.stringMatching(/RP_STALE_HANDLE.*beginUpload/)]);
});

test('the block of a discarded upload stays until the nested tasks that fill it have ended', async () => {
  const errors = [];
  await useNull({}, { onError: (error) => errors.push(error.message) });
  const [latch, blocks] = [createLatch(), heap.allocate(Int32Array, 1)];
  onTestFinished(() => openLatch(latch));
  const list = device.createList();
  await submit(list);
  launch(ThrowWhileUploading, { list, buffer: make.buffer('buffer'), latch, blocks });
  await until(() => errors.length > 0 && isReached(latch));
  await until(() => device.listStatus(list) === 'done' || backend.executorAwaitsUpload());
  expect(heap.view(heap.view(blocks)[0])).toHaveLength(4);
  openLatch(latch);
  await until(() => device.listStatus(list) === 'done');
});

test('a creation that just fits the heap leaves no flush waiting', async () => {
  await useNull({ threads: 'none', workers: 0, 'heap.bytes': 64 * 2 ** 20 });
  const [ballast, crumbs] = [[], []];
  const fill = (blocks, length) => {
    while (thrownBy(() => blocks.push(heap.allocate(Uint8Array, length))) === null);
  };
  const room = Array.from({ length: 64 }, () => heap.allocate(Uint8Array, 0));
  for (const length of [2 ** 20, 2 ** 12, 64]) fill(ballast, length);
  fill(crumbs, 0);
  // Room comes a few bytes at a time, so each allocation of a creation has its turn at failing.
  while (thrownBy(() => make.buffer('tight')) !== null) heap.free(room.pop());
  [...ballast, ...crumbs].forEach(heap.free);
  expect(await logged(/^create/)).toEqual(['create buffer "tight"']);
}, 20_000);

test('every number of every command is checked before it can reach a driver', async () => {
  await useNull();
  const [buffer, other] = [make.buffer('buffer'), make.buffer('other')];
  const [texture, target] = [make.texture('texture'), make.texture('target')];
  const layout = make.layout('layout', { buffer: { hasDynamicOffset: true } });
  const group = make.group('group', layout, { buffer: other, size: 64 });
  const queries = device.createQuerySet({ count: 2 });
  const [pipeline, compute] = [make.pipeline('pipeline'), make.computePipeline('compute', [])];
  const place = { mipLevel: 0, origin: [0, 0, 0] };
  const region = { ...place, size: [1, 1, 1] };
  const encoders = {
    list: (list) => list,
    render(list) {
      const pass = beginPass(list, target);
      pass.setPipeline(pipeline);
      pass.setIndexBuffer(buffer, 'uint16');
      return pass;
    },
    compute(list) {
      const pass = list.beginComputePass();
      pass.setPipeline(compute);
      return pass;
    },
  };
  const calls = [
    ['list', 'writeBuffer', buffer, 0, new Uint8Array(4)],
    ['list', 'writeTexture', texture, new Uint8Array(4), region],
    ['list', 'beginUpload', buffer, 0, Float32Array, 1],
    ['list', 'clearBuffer', buffer, 0, 4],
    ['list', 'copyBufferToBuffer', buffer, 0, other, 0, 4],
    ['list', 'copyBufferToTexture', buffer, 0, texture, region],
    ['list', 'copyTextureToBuffer', texture, buffer, 0, region],
    ['list', 'copyTextureToTexture', texture, target, region, place],
    ['list', 'writeTimestamp', queries, 0],
    ['list', 'resolveQuerySet', queries, 0, 1, buffer, 0],
    ['list', 'generateMipmaps', texture],
    ['list', 'beginRenderPass', { colorAttachments: [{ texture, mipLevel: 0, arrayLayer: 0 }] }],
    ['render', 'setPipeline', pipeline],
    ['render', 'setBindGroup', 0, group, [0]],
    ['render', 'setVertexBuffer', 0, buffer, 0, 4],
    ['render', 'setIndexBuffer', buffer, 'uint32', 0, 4],
    ['render', 'setScissorRect', 0, 0, 1, 1],
    ['render', 'setStencilReference', 0],
    ['render', 'draw', 3, 1, 0, 0],
    ['render', 'drawIndexed', 3, 1, 0, 0, 0],
    ['render', 'drawIndirect', buffer, 0],
    ['render', 'drawIndexedIndirect', buffer, 0],
    ['compute', 'setPipeline', compute],
    ['compute', 'setBindGroup', 0, group, 0],
    ['compute', 'dispatchWorkgroups', 1, 1, 1],
    ['compute', 'dispatchWorkgroupsIndirect', buffer, 0],
  ];
  const callsWithFractions = [
    ['render', 'setViewport', 0, 0, 8, 8, 0, 1],
    ['render', 'setBlendConstant', [0, 0, 0, 0]],
    ['list', 'beginRenderPass', { colorAttachments: [{ texture, clearValue: [0, 0, 0, 0] }] }],
  ];
  const notFloats = (value) => [Number.NaN, Infinity, 1e39, -1e39, String(value)];
  const notIntegers = (value) => [...notFloats(value), value + 0.5, value + 2 ** 32, value - 2 ** 32];
  /** Copies of `value`, each with one of its numbers spoilt. */
  const spoil = (value, spoilt) => {
    if (typeof value === 'number') return spoilt(value);
    if (!Array.isArray(value) && value?.constructor !== Object) return [];
    return Object.entries(value).flatMap(([key, part]) =>
      spoil(part, spoilt).map((bad) => Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: bad })),
    );
  };
  const codeOf = (encoder, method, args, prepare = () => {}) => {
    let error;
    thrownBy(() =>
      device.record(device.createList(), (list) => {
        const receiver = encoders[encoder](list);
        prepare(receiver);
        error = thrownBy(() => receiver[method](...args));
      }),
    );
    return error === null ? 'accepted' : error.code;
  };
  const end = (receiver) => (receiver.end ?? receiver.finish).call(receiver);
  const unchecked = [];
  for (const [group, spoilt] of [
    [calls, notIntegers],
    [callsWithFractions, notFloats],
  ]) {
    for (const [encoder, method, ...args] of group) {
      expect(codeOf(encoder, method, args), method).toBe('accepted');
      expect(codeOf(encoder, method, args, end), `${method} after the end`).toBe('RP_RHI_LIST_STATE');
      for (const bad of spoil(args, spoilt))
        if (!codeOf(encoder, method, bad)?.startsWith('RP_'))
          unchecked.push(`${method} ${JSON.stringify(bad)}`);
    }
  }
  expect(unchecked).toEqual([]);
});
