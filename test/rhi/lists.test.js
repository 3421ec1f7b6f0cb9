import { createEvent, device, enqueue, fence, flush, launch, trigger, wait } from 'renderpipe';
import { describe, expect, test } from 'vitest';
import {
  ClearAndPresent,
  DrawWithBriefResources,
  Mark,
  MarkAndThrowInPass,
  MarkEachAndReply,
  RecordMarker,
  RecordUntilOpened,
  SubmitBetweenMarkers,
  UploadAndRelease,
} from './lists.bodies.js';
import { Alpha, readTexture, Submit, submit } from './support/commands.js';
import { beginPass, createLatch, isReached, make, openLatch } from './support/fixtures.js';
import { backend, gpuDone, logged, threadings, thrownBy, until, useNull } from './support/harness.js';

const markers = async () =>
  (await logged(/^insertDebugMarker/)).map((line) => JSON.parse(line.split(' ')[1]));

describe.each(threadings)('with %j', (settings) => {
  test('lists reach the GPU in submit order, after the immediate list, whichever is finished first', async () => {
    await useNull(settings);
    const lists = [device.createList(), device.createComputeList(), device.createList()];
    await enqueue(SubmitBetweenMarkers, { lists });
    for (const place of [2, 1, 0]) {
      await wait(launch(RecordMarker, { list: lists[place], text: `${place}` }));
    }
    expect(await markers()).toEqual(['before', '0', '1', '2', 'after']);
  });

  test("frames with pipes, uploads and parallel draws keep each frame's order, and leave nothing behind", async () => {
    const runtime = await useNull({ ...settings, 'rhi.minDrawsPerChunk': 4, 'rhi.minItemsPerRecorder': 4 });
    const expected = [];
    for (let frame = 0; frame < 20; frame++) {
      const buffer = make.buffer(`${frame}`);
      await runtime.frame(() => {
        Alpha.enqueue(UploadAndRelease, { buffer });
      });
      enqueue(DrawWithBriefResources, { count: 16 });
      expected.push(`writeBuffer buffer "${frame}" offset=0 size=16`);
      for (let item = 0; item < 16; item++)
        expected.push(`draw vertexCount=3 instanceCount=1 firstVertex=0 firstInstance=${item}`);
    }
    expect(await runtime.close()).toEqual({ leaks: [] });
    const log = backend.takeLog();
    expect(log.filter((line) => /^(writeBuffer|draw)/.test(line))).toEqual(expected);
    expect(log.filter((line) => line.startsWith('destroy'))).toHaveLength(80);
  });

  test('a readback is delivered with the size that was asked for', async () => {
    await useNull(settings);
    const texture = make.texture('texture');
    expect(await readTexture(texture, { size: [3, 2] })).toEqual(new Uint8Array(24));
  });
});

test('a compute list has no graphics commands', async () => {
  await useNull();
  device.recordCompute(device.createComputeList(), (list) => expect('beginRenderPass' in list).toBe(false));
  const error = thrownBy(() => device.record(device.createComputeList({ label: 'sums' }), () => {}));
  expect(error).toMatchObject({ code: 'RP_WRONG_USAGE', message: expect.stringContaining('"sums"') });
});

test('a finished list takes no more commands', async () => {
  await useNull();
  const handle = device.createList({ label: 'once' });
  device.record(handle, (list) => list.insertDebugMarker('first'), { keepOpen: true });
  device.record(handle, (list) => {
    list.insertDebugMarker('second');
    list.finish();
    expect(thrownBy(() => list.insertDebugMarker('third'))).toMatchObject({
      code: 'RP_RHI_LIST_STATE',
      message: expect.stringContaining('"once"'),
    });
  });
  expect(thrownBy(() => device.record(handle, () => {})).code).toBe('RP_RHI_LIST_STATE');
  await submit(handle);
  expect(await markers()).toEqual(['first', 'second']);
});

test.each([
  ['pass "pass"', (list) => beginPass(list, make.texture('target'))],
  ['pass "sums"', (list) => list.beginComputePass({ label: 'sums' })],
  ['an upload to buffer "vertices"', (list) => list.beginUpload(make.buffer('vertices'), 0, Uint8Array, 4)],
  ['a debug group', (list) => list.pushDebugGroup('group')],
])('finishing with %s open is an error, and what was open never runs', async (name, open) => {
  await useNull();
  const handle = device.createList();
  const refused = { code: 'RP_RHI_LIST_STATE', message: expect.stringContaining(`${name} is still open`) };
  const record = (list) => {
    open(list);
    expect(thrownBy(() => list.finish())).toMatchObject(refused);
  };
  expect(thrownBy(() => device.record(handle, record))).toMatchObject(refused);
  await submit(handle);
  const log = await logged(/^(beginRenderPass|writeBuffer|pushDebugGroup|popDebugGroup)/);
  expect(log.filter((line) => !line.startsWith('push'))).toEqual(
    log.filter((line) => line.startsWith('push')).map(() => 'popDebugGroup'),
  );
});

test('a body that throws loses its open pass and nothing else', async () => {
  const errors = [];
  await useNull({}, { onError: (error) => errors.push(error) });
  enqueue(MarkAndThrowInPass);
  enqueue(Mark, { text: 'after' });
  expect(await logged(/^(insertDebugMarker|beginRenderPass)/)).toEqual([
    'insertDebugMarker "before"',
    'insertDebugMarker "after"',
  ]);
  expect(errors.map(({ message }) => message)).toEqual([expect.stringContaining('The body failed.')]);
});

test('a second task cannot record into a list that one is recording', async () => {
  await useNull();
  const [list, latch] = [device.createList({ label: 'shared' }), createLatch()];
  const first = launch(RecordUntilOpened, { list, latch });
  await until(() => isReached(latch));
  const error = thrownBy(() => device.record(list, () => {}));
  openLatch(latch);
  await wait(first);
  expect(error).toMatchObject({
    code: 'RP_RHI_LIST_STATE',
    message: expect.stringMatching(/"shared".*another task/),
  });
});

test('a list is submitted once', async () => {
  await useNull();
  const list = device.createList({ label: 'twice' });
  await submit(list);
  await expect(submit(list)).rejects.toThrow(/RP_RHI_LIST_STATE.*"twice"/);
});

test('bodies running, a list finishing, its submit and the GPU finishing are four moments', async () => {
  await useNull();
  const [blocker, list] = [device.createList(), device.createList()];
  backend.pauseGpu(true);
  enqueue(Submit, { lists: [blocker, list] });
  const [ran, submitted, done] = ['render', 'rhi', 'gpu'].map((depth) => fence({ depth }));
  const moments = () => [device.listStatus(list), submitted.done, done.done];
  const seen = [];
  await ran.wait();
  seen.push(moments());
  device.record(list, (recorder) => recorder.insertDebugMarker('work'));
  seen.push(moments());
  device.record(blocker, () => {});
  await submitted.wait();
  seen.push(moments());
  backend.pauseGpu(false);
  await done.wait();
  seen.push(moments());
  expect(seen).toEqual([
    ['recording', false, false],
    ['finished', false, false],
    ['submitted', true, false],
    ['done', true, true],
  ]);
});

test('an upload stays at its place in the list, and waits for the event that fills it', async () => {
  await useNull();
  const [buffer, filled] = [make.buffer('buffer'), createEvent()];
  await logged();
  const list = device.createList();
  device.record(list, (recorder) => {
    recorder.insertDebugMarker('before');
    const block = recorder.beginUpload(buffer, 16, Float32Array, 2);
    recorder.insertDebugMarker('after');
    recorder.endUpload(block, filled);
  });
  await submit(list);
  const early = [];
  await until(() => early.push(...backend.takeLog()) > 0);
  trigger(filled);
  expect(early.filter((line) => !line.startsWith('submit'))).toEqual(['insertDebugMarker "before"']);
  expect(await logged(/^(insert|write)/)).toEqual([
    'writeBuffer buffer "buffer" offset=16 size=8',
    'insertDebugMarker "after"',
  ]);
});

test('under bypass each command is submitted as it ends', async () => {
  await useNull({ bypass: true });
  await enqueue(MarkEachAndReply, { texts: ['one', 'two'] });
  expect(backend.takeLog()).toEqual([
    'submit graphics 1',
    'insertDebugMarker "one"',
    'submit graphics 2',
    'insertDebugMarker "two"',
  ]);
});

test('a present follows the work before it, with the texture ready to be copied', async () => {
  await useNull();
  const texture = make.texture('frame');
  await logged();
  enqueue(ClearAndPresent, { texture, surface: 2 ** 40 });
  await fence({ depth: 'swapchain' }).wait();
  expect(backend.takeLog().slice(-3)).toEqual([
    'endRenderPass',
    'barrier texture "frame" colorAttachment -> copySource levels=0+1 layers=0+1',
    `present texture "frame" surface=${2 ** 40}`,
  ]);
});

test('closing finishes a list that was submitted and then abandoned', async () => {
  const runtime = await useNull();
  const list = device.createList();
  device.record(list, (recorder) => recorder.insertDebugMarker('abandoned'), { keepOpen: true });
  await submit(list);
  await runtime.close();
  expect(backend.takeLog()).toContain('insertDebugMarker "abandoned"');
});

test('a lost device fails the pending wait and every later one', async () => {
  await useNull();
  backend.loseDevice();
  enqueue(Mark, { text: 'lost' });
  await expect(gpuDone()).rejects.toMatchObject({ code: 'RP_DEVICE_LOST' });
  await expect(async () => flush()).rejects.toMatchObject({ code: 'RP_DEVICE_LOST' });
});

test('the device says what to do when there is no back end', () => {
  expect(thrownBy(() => make.buffer('early')).code).toBe('RP_NO_BACKEND');
});

test('a stall report says that the RHI thread waits for a list', async () => {
  const reports = [];
  await useNull({ stallMs: 20 }, { onStall: (report) => reports.push(report) });
  const list = device.createList();
  await submit(list);
  const flushed = flush();
  await until(() =>
    reports.some((report) => report.includes('RHI: waiting for a submitted RHI list to be finished')),
  );
  device.record(list, () => {});
  await flushed;
});

test('closing drops an upload whose event never comes', async () => {
  const runtime = await useNull();
  const [buffer, list] = [make.buffer('buffer'), device.createList()];
  device.record(list, (recorder) =>
    recorder.endUpload(recorder.beginUpload(buffer, 0, Uint8Array, 4), createEvent()),
  );
  device.release(buffer);
  await submit(list);
  expect(await runtime.close()).toEqual({ leaks: [] });
  expect(backend.takeLog().filter((line) => line.startsWith('writeBuffer'))).toEqual([]);
});
