// A readback that depends on failed work rejects with the cause. Those that do not are delivered.

import { device, enqueue, flush, heap } from 'renderpipe';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  BeginUpload,
  CatchRefusedCopy,
  ClearWithFullHeap,
  CopyTexture,
  Dispatch,
  Draw,
  DrawWithFailingRange,
  FreeBallast,
  LaunchFailingPass,
  UploadByFailingFiller,
  UploadByFailingNestedFillers,
  WriteTexture,
} from './failures.bodies.js';
import { Alpha, ClearBuffer, CopyBuffer, readBuffer, readTexture } from './support/commands.js';
import { make } from './support/fixtures.js';
import { backend, closeQuietly, startNull, until, useNull } from './support/harness.js';

const TOO_BIG = /^RP_OUT_OF_MEMORY: (buffer|texture) "too big"/;

const copy = (source, target, offset = 0, size = 1024) =>
  enqueue(CopyBuffer, { source, target, offset, size });

describe.each([{}, { threads: 'none', workers: 0 }, { bypass: true }])('with %o', (settings) => {
  let runtime;
  beforeAll(async () => {
    runtime = await startNull(settings);
  });
  afterAll(() => closeQuietly(runtime));

  /** The caller that got the error leaves none for the next. */
  async function expectRejection(read, cause) {
    await expect(read).rejects.toThrow(cause);
    await flush();
  }

  test('poison follows copies byte by byte, until it is overwritten', async () => {
    const [failed, first, second] = ['too big', 'first', 'second'].map((label) => make.buffer(label));
    copy(failed, first, 256, 256);
    copy(first, second, 0, 512);
    await expectRejection(readBuffer(second), TOO_BIG);
    expect(await readBuffer(first, 0, 256)).toHaveLength(256);
    expect(await readBuffer(second, 512, 512)).toHaveLength(512);
    enqueue(ClearBuffer, { buffer: first, offset: 256, size: 128 });
    await expectRejection(readBuffer(first), TOO_BIG);
    enqueue(ClearBuffer, { buffer: first, offset: 384, size: 128 });
    expect(await readBuffer(first)).toHaveLength(1024);
  });

  test('poison follows passes, stays under a pass that loads, and goes with one that clears', async () => {
    const layout = make.layout('layout', { texture: {} });
    const [failed, between, target] = ['too big', 'between', 'target'].map((label) => make.texture(label));
    const [sampling, plain] = [make.pipeline('sampling', [layout]), make.pipeline('plain')];
    const from = (texture) => ({ pipeline: sampling, group: make.group('group', layout, { texture }) });
    enqueue(Draw, { target: between, ...from(failed) });
    enqueue(Draw, { target, ...from(between) });
    await expectRejection(readTexture(target), TOO_BIG);
    enqueue(Draw, { target, pipeline: plain, loads: true });
    await expectRejection(readTexture(target), TOO_BIG);
    enqueue(Draw, { target, pipeline: plain });
    expect(await readTexture(target)).toHaveLength(256);
    expect([failed, target].map(device.hasFailed)).toEqual([true, false]);
  });

  test('each layer has poison of its own', async () => {
    const [failed, layers] = [make.texture('too big'), make.texture('layers', { size: [8, 8, 3] })];
    enqueue(CopyTexture, { source: failed, target: layers, origin: [0, 0, 1] });
    await expectRejection(readTexture(layers), TOO_BIG);
    expect(await readTexture(layers, { origin: [0, 0, 2] })).toHaveLength(256);
  });

  test('a write to part of a texture mends that part alone', async () => {
    const [failed, atlas] = [make.texture('too big'), make.texture('atlas')];
    const write = (origin, size) =>
      enqueue(WriteTexture, { texture: atlas, byteLength: size[0] * size[1] * 4, origin, size });
    enqueue(CopyTexture, { source: failed, target: atlas, size: [4, 4], origin: [4, 2] });
    await expectRejection(readTexture(atlas), TOO_BIG);
    expect(await readTexture(atlas, { size: [4, 8] })).toHaveLength(128);
    write([4, 2], [4, 3]);
    write([0, 5], [7, 1]);
    await expectRejection(readTexture(atlas), TOO_BIG);
    write([7, 5], [1, 1]);
    expect(await readTexture(atlas)).toHaveLength(256);
  });

  test('every one of many uploads fails when a task nested in its own has thrown', async () => {
    const buffers = Array.from({ length: 100 }, () => make.buffer('filled'));
    enqueue(UploadByFailingNestedFillers, { buffers });
    const outcomes = await Promise.allSettled(buffers.map((buffer) => readBuffer(buffer)));
    expect(new Set(outcomes.map(({ reason }) => reason?.code))).toEqual(new Set(['RP_BODY_THREW']));
    await flush().catch(() => {});
  });

  test('a copy that is refused poisons its target, unless the body catches that', async () => {
    const [source, target, texture] = [make.buffer('source'), make.buffer('target'), make.texture('texture')];
    enqueue(CatchRefusedCopy, { source, target });
    expect(await readBuffer(target)).toHaveLength(1024);
    copy(0, target, 16, 16);
    await expectRejection(readBuffer(target), /^RP_STALE_HANDLE/);
    copy(source, target, 16, 16);
    expect(await readBuffer(target)).toHaveLength(1024);
    enqueue(WriteTexture, { texture, byteLength: 4, size: [9, 1] });
    await expectRejection(readTexture(texture), /^RP_OUT_OF_BOUNDS/);
  });

  test('a result that lacks several resources has all the causes', async () => {
    const target = make.buffer('target');
    copy(make.buffer('too big'), target, 0, 4);
    copy(make.buffer('too big'), target, 4, 4);
    await expect(readBuffer(target)).rejects.toMatchObject({ others: [{ code: 'RP_OUT_OF_MEMORY' }] });
    await flush();
  });

  test('a pass that was thrown out of poisons its attachments, wherever it was recorded', async () => {
    const pipeline = make.pipeline('plain');
    const ways = [
      [(values) => enqueue(Draw, { ...values, throws: true }), /The body failed/],
      [(values) => Alpha.enqueue(Draw, { ...values, throws: true }), /The body failed/],
      [(values) => enqueue(LaunchFailingPass, values), /The task failed/],
      [(values) => enqueue(DrawWithFailingRange, values), /The loop failed/],
    ];
    for (const [send, cause] of ways) {
      const target = make.texture('target');
      send({ target, pipeline });
      await expectRejection(readTexture(target), cause);
    }
  });

  test('a refused dispatch poisons what it had bound, and a later one mends that once it is known', async () => {
    const [layout, buffer] = [make.layout('layout', { buffer: { type: 'storage' } }), make.buffer('results')];
    const values = {
      pipeline: make.computePipeline('kernel', [layout]),
      group: make.group('group', layout, { buffer }),
    };
    enqueue(Dispatch, { ...values, workgroups: -1 });
    enqueue(Dispatch, { ...values, workgroups: 1 });
    await expectRejection(readBuffer(buffer), /^RP_OUT_OF_BOUNDS.*workgroup count/);
    await expectRejection(readBuffer(buffer), /^RP_OUT_OF_BOUNDS/);
    enqueue(Dispatch, { ...values, workgroups: 1 });
    expect(await readBuffer(buffer)).toHaveLength(1024);
  });

  test('an upload whose loop or task threw poisons its buffer', async () => {
    for (const [isLoop, cause] of [
      [true, /The range failed/],
      [false, /The filler failed/],
    ]) {
      const buffer = make.buffer('filled');
      enqueue(UploadByFailingFiller, { buffer, isLoop });
      await expectRejection(readBuffer(buffer), cause);
    }
  });
});

test("a frame leaves an error to the readback that is still on its way, and gets one that is nobody's", async () => {
  const runtime = await useNull();
  const [failed, good] = [make.buffer('too big'), make.buffer('good')];
  await until(() => device.hasFailed(failed));
  backend.pauseGpu(true);
  copy(failed, good);
  const mine = readBuffer(good).catch((error) => error.code);
  await runtime.frame(() => {});
  backend.pauseGpu(false);
  expect(await mine).toBe('RP_OUT_OF_MEMORY');
  await runtime.frame(() => {});

  const unused = make.buffer('too big');
  await until(() => device.hasFailed(unused));
  await readBuffer(make.buffer('other'));
  await expect(runtime.frame(() => {})).rejects.toThrow(TOO_BIG);
});

test('an upload or readback that the heap has no room for fails alone, even when the heap is full', async () => {
  const runtime = await useNull({ 'heap.bytes': 32 * 2 ** 20, 'rhi.maxResources': 64 });
  const [large, small] = [make.buffer('large', { size: 64 * 2 ** 20 }), make.buffer('small')];
  await expect(readBuffer(large)).rejects.toThrow(/^RP_HEAP_FULL/);
  enqueue(BeginUpload, { buffer: large, byteLength: 2 ** 25 });
  await expect(readBuffer(large, 0, 4)).rejects.toThrow(/^RP_HEAP_FULL/);

  enqueue(ClearWithFullHeap, { buffer: small });
  device.release(large);
  await flush();
  expect(() => heap.allocate(Uint8Array, 2 ** 20)).toThrow(/^RP_HEAP_FULL/);
  enqueue(FreeBallast);
  await runtime.frame(() => {});
  expect(await readBuffer(small)).toHaveLength(1024);
});
