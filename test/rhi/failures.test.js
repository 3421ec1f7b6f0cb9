// A readback that depends on failed work rejects with the cause. Those that do not are delivered.
import { device, flush, heap } from 'renderpipe';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  backend,
  closeQuietly,
  makeBuffer,
  makeComputePipeline,
  makeGroup,
  makeLayout,
  makePipeline,
  makeTexture,
  readBack,
  sendToPipe,
  sendToRender,
  startNull,
  until,
  useNull,
} from './support/harness.js';

const TOO_BIG = /^RP_OUT_OF_MEMORY: (buffer|texture) "too big"/;

const readBuffer = (buffer, range = []) =>
  readBack(({ list }, { buffer, range }) => list.readBuffer(buffer, ...range), { buffer, range });
const readTexture = (texture, region) =>
  readBack(({ list }, { texture, region }) => list.readTexture(texture, region), { texture, region });
const copy = (source, target, offset = 0, size = 1024) =>
  sendToRender(({ list }, { fields }) => list.copyBufferToBuffer(...fields), {
    fields: [source, offset, target, offset, size],
  });

function draw({ list }, { target, pipeline, group, loads, throws }) {
  const clearValue = loads ? undefined : [0, 0, 0, 0];
  const pass = list.beginRenderPass({ colorAttachments: [{ texture: target, clearValue }] });
  pass.setPipeline(pipeline);
  if (group) pass.setBindGroup(0, group);
  pass.draw(3);
  if (throws) throw new Error('The body failed.');
  pass.end();
}

function dispatch({ list }, { pipeline, group, groups = 1 }) {
  const pass = list.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(groups);
  pass.end();
}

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

  test('damage follows copies byte by byte, until it is overwritten', async () => {
    const [failed, first, second] = ['too big', 'first', 'second'].map((label) => makeBuffer(label));
    copy(failed, first, 256, 256);
    copy(first, second, 0, 512);
    await expectRejection(readBuffer(second), TOO_BIG);
    expect(await readBuffer(first, [0, 256])).toHaveLength(256);
    expect(await readBuffer(second, [512, 512])).toHaveLength(512);
    sendToRender(({ list }, { first }) => list.clearBuffer(first, 256, 128), { first });
    await expectRejection(readBuffer(first), TOO_BIG);
    sendToRender(({ list }, { first }) => list.clearBuffer(first, 384, 128), { first });
    expect(await readBuffer(first)).toHaveLength(1024);
  });

  test('damage follows passes, stays under a pass that loads, and goes with one that clears', async () => {
    const layout = makeLayout('layout', { texture: {} });
    const [failed, between, target] = ['too big', 'between', 'target'].map((label) => makeTexture(label));
    const [sampling, plain] = [makePipeline('sampling', [layout]), makePipeline('plain')];
    const from = (texture) => ({ pipeline: sampling, group: makeGroup('group', layout, { texture }) });
    sendToRender(draw, { target: between, ...from(failed) });
    sendToRender(draw, { target, ...from(between) });
    await expectRejection(readTexture(target), TOO_BIG);
    sendToRender(draw, { target, pipeline: plain, loads: true });
    await expectRejection(readTexture(target), TOO_BIG);
    sendToRender(draw, { target, pipeline: plain });
    expect(await readTexture(target)).toHaveLength(256);
    expect([failed, target].map(device.hasFailed)).toEqual([true, false]);
  });

  test('each layer has damage of its own', async () => {
    const [failed, layers] = [makeTexture('too big'), makeTexture('layers', { size: [8, 8, 3] })];
    sendToRender(
      ({ list }, { failed, layers }) =>
        list.copyTextureToTexture(failed, layers, undefined, { origin: [0, 0, 1] }),
      { failed, layers },
    );
    await expectRejection(readTexture(layers), TOO_BIG);
    expect(await readTexture(layers, { origin: [0, 0, 2] })).toHaveLength(256);
  });

  test('a write to part of a texture mends that part alone', async () => {
    const [failed, atlas] = [makeTexture('too big'), makeTexture('atlas')];
    const write = (origin, size) =>
      sendToRender(
        ({ list }, { atlas, origin, size }) =>
          list.writeTexture(atlas, new Uint8Array(size[0] * size[1] * 4), { origin, size }),
        { atlas, origin, size },
      );
    sendToRender(
      ({ list }, { failed, atlas }) =>
        list.copyTextureToTexture(failed, atlas, { size: [4, 4] }, { origin: [4, 2] }),
      { failed, atlas },
    );
    await expectRejection(readTexture(atlas), TOO_BIG);
    expect(await readTexture(atlas, { size: [4, 8] })).toHaveLength(128);
    write([4, 2], [4, 3]);
    write([0, 5], [7, 1]);
    await expectRejection(readTexture(atlas), TOO_BIG);
    write([7, 5], [1, 1]);
    expect(await readTexture(atlas)).toHaveLength(256);
  });

  test('every one of many uploads fails when a task nested in its own has thrown', async () => {
    const buffers = Array.from({ length: 100 }, () => makeBuffer('filled'));
    sendToRender(
      ({ list, onWorker }, { buffers }) => {
        const filler = ({ onWorker }) => onWorker(() => JSON.parse('{'), {}, { nested: true });
        const fillers = buffers.map(() => onWorker(filler, {}, { nested: true }));
        for (const [place, buffer] of buffers.entries())
          list.endUpload(list.beginUpload(buffer, 0, Uint8Array, 4), fillers[place]);
      },
      { buffers },
    );
    const outcomes = await Promise.allSettled(buffers.map((buffer) => readBuffer(buffer)));
    expect(new Set(outcomes.map(({ reason }) => reason?.code))).toEqual(new Set(['RP_BODY_THREW']));
    await flush().catch(() => {});
  });

  test('a copy that is refused damages its target, unless the body catches that', async () => {
    const [source, target, texture] = [makeBuffer('source'), makeBuffer('target'), makeTexture('texture')];
    sendToRender(
      ({ list }, { source, target }) => {
        try {
          list.copyBufferToBuffer(source, 2, target, 0, 16);
        } catch {}
      },
      { source, target },
    );
    expect(await readBuffer(target)).toHaveLength(1024);
    copy(0, target, 16, 16);
    await expectRejection(readBuffer(target), /^RP_STALE_HANDLE/);
    copy(source, target, 16, 16);
    expect(await readBuffer(target)).toHaveLength(1024);
    sendToRender(({ list }, { texture }) => list.writeTexture(texture, new Uint8Array(4), { size: [9, 1] }), {
      texture,
    });
    await expectRejection(readTexture(texture), /^RP_OUT_OF_BOUNDS/);
  });

  test('a result that lacks several resources has all the causes', async () => {
    const target = makeBuffer('target');
    copy(makeBuffer('too big'), target, 0, 4);
    copy(makeBuffer('too big'), target, 4, 4);
    await expect(readBuffer(target)).rejects.toMatchObject({ others: [{ code: 'RP_OUT_OF_MEMORY' }] });
    await flush();
  });

  test('a pass that was thrown out of damages its attachments, wherever it was recorded', async () => {
    const pipeline = makePipeline('plain');
    const ways = [
      [(values) => sendToRender(draw, { ...values, throws: true }), /The body failed/],
      [(values) => sendToPipe('Alpha', draw, { ...values, throws: true }), /The body failed/],
      [
        (values) =>
          sendToRender(({ list, drawNumber }, { target, pipeline }) => {
            list.launchPass(
              drawNumber,
              { pipeline, number: -1 },
              { colorAttachments: [{ texture: target }] },
            );
          }, values),
        /The task failed/,
      ],
      [
        (values) =>
          sendToRender(({ list, beginPass, numberedDraws }, { target, pipeline }) => {
            const pass = beginPass(list, target);
            pass.drawParallel(numberedDraws, 8, { pipeline, failAt: 5 }, { grain: 2 });
            pass.end();
          }, values),
        /The loop failed/,
      ],
    ];
    for (const [send, cause] of ways) {
      const target = makeTexture('target');
      send({ target, pipeline });
      await expectRejection(readTexture(target), cause);
    }
  });

  test('a refused dispatch damages what it had bound, and a later one mends that once it is known', async () => {
    const [layout, buffer] = [makeLayout('layout', { buffer: { type: 'storage' } }), makeBuffer('results')];
    const values = {
      pipeline: makeComputePipeline('kernel', [layout]),
      group: makeGroup('group', layout, { buffer }),
    };
    sendToRender(dispatch, { ...values, groups: -1 });
    sendToRender(dispatch, values);
    await expectRejection(readBuffer(buffer), /^RP_OUT_OF_BOUNDS.*workgroup count/);
    await expectRejection(readBuffer(buffer), /^RP_OUT_OF_BOUNDS/);
    sendToRender(dispatch, values);
    expect(await readBuffer(buffer)).toHaveLength(1024);
  });

  test('an upload whose loop or task threw damages its buffer', async () => {
    for (const [isLoop, cause] of [
      [true, /The range failed/],
      [false, /The filler failed/],
    ]) {
      const buffer = makeBuffer('filled');
      sendToRender(
        ({ list, launchFor, failingLoop, onWorker }, { buffer, isLoop }) => {
          const block = list.beginUpload(buffer, 0, Uint8Array, 1024);
          const fail = () => {
            throw new Error('The filler failed.');
          };
          list.endUpload(block, isLoop ? launchFor(failingLoop, 8, {}, { nested: true }) : onWorker(fail));
        },
        { buffer, isLoop },
      );
      await expectRejection(readBuffer(buffer), cause);
    }
  });
});

test("a frame leaves an error to the readback that is still on its way, and gets one that is nobody's", async () => {
  const runtime = await useNull();
  const [failed, good] = [makeBuffer('too big'), makeBuffer('good')];
  await until(() => device.hasFailed(failed));
  backend.holdGpu(true);
  copy(failed, good);
  const mine = readBuffer(good).catch((error) => error.code);
  await runtime.frame(() => {});
  backend.holdGpu(false);
  expect(await mine).toBe('RP_OUT_OF_MEMORY');
  await runtime.frame(() => {});

  const unused = makeBuffer('too big');
  await until(() => device.hasFailed(unused));
  await readBuffer(makeBuffer('other'));
  await expect(runtime.frame(() => {})).rejects.toThrow(TOO_BIG);
});

test('an upload or readback that the heap has no room for fails alone, even when the heap is full', async () => {
  const runtime = await useNull({ 'heap.bytes': 32 * 2 ** 20, 'rhi.maxResources': 64 });
  const [large, small] = [makeBuffer('large', { size: 64 * 2 ** 20 }), makeBuffer('small')];
  await expect(readBuffer(large)).rejects.toThrow(/^RP_HEAP_FULL/);
  sendToRender(({ list }, { large }) => list.beginUpload(large, 0, Uint8Array, 2 ** 25), { large });
  await expect(readBuffer(large, [0, 4])).rejects.toThrow(/^RP_HEAP_FULL/);

  sendToRender(
    ({ list, heap, kept }, { small }) => {
      list.clearBuffer(small);
      kept.get().blocks = [];
      for (let bytes = 2 ** 24; bytes >= 8; ) {
        try {
          kept.get().blocks.push(heap.allocate(Uint8Array, bytes));
        } catch {
          bytes /= 2;
        }
      }
      list.submit();
    },
    { small },
  );
  device.release(large);
  await flush();
  expect(() => heap.allocate(Uint8Array, 2 ** 20)).toThrow(/^RP_HEAP_FULL/);
  sendToRender(({ heap, kept }) => kept.get().blocks.forEach(heap.free));
  await runtime.frame(() => {});
  expect(await readBuffer(small)).toHaveLength(1024);
});
