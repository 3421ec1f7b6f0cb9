import * as rp from 'renderpipe';
import { expect, test } from 'vitest';
import { locals } from '../../dist/base/locals.js';
import { bytesUsed, QUEUE_BUDGET } from '../../dist/commands/queue/budget.js';
import { i32, regions } from '../../dist/memory/views.js';
import { Graph, Node, nodeOf } from '../../dist/tasks/node.js';
import { presentThreads, ringAll, Thread, threadRecord, threadsIn } from '../../dist/threads/table.js';
import { A, Arrive, Next, NoOpTask, outOfOrder, say, WaitAtLatch } from '../support/commands.js';
import { beginWith, coded, everyMode, isRefused, queueOf } from '../support/harness.js';
import { arrived, arrivedSync, canBlock, counted, notes, openLatch } from '../support/shared-state.js';
import {
  AskCounter,
  bytePattern,
  Dawdle,
  NextBytes,
  SendNumberedToA,
  SendUntilRefused,
} from './batching.bodies.js';

const begin = beginWith(new URL('./worker.js', import.meta.url));

const sendNumbered = (count, send = rp.enqueue, first = 0) => {
  for (let serial = first; serial < first + count; serial++) send(Next, { counter: 0, serial });
};
const sendBytes = (serial, length) =>
  rp.enqueue(NextBytes, { serial, length, bytes: bytePattern(serial, length) });
const toA = (command, args) => A.enqueue(command, args);
const tiny = { 'queue.limitBytes': 4096, 'queue.chunkBytes': 256 };

test('commands sent while the consumer is busy cost one wake-up and make one batch', async () => {
  const runtime = await begin();
  rp.startRecording();
  A.enqueue(WaitAtLatch, { latch: 0 });
  await arrived(0);
  rp.enqueue(WaitAtLatch, { latch: 1 });
  await arrived(1);
  const bell = () => i32[threadRecord(1) + Thread.doorbell];
  const before = { rings: bell(), batches: queueOf(runtime, 'Render').batches };
  sendNumbered(10_000, toA);
  for (let serial = 0; serial < 10_000; serial++) rp.enqueue(Next, { counter: 1, serial });
  const done = rp.fence();
  expect(bell() - before.rings).toBe(1);
  openLatch(0);
  openLatch(1);
  await done.wait();
  expect(queueOf(runtime, 'A')).toMatchObject({ commands: 10_001, batches: 2 });
  expect(queueOf(runtime, 'Render').batches - before.batches).toBe(1);
});

test('in mode 0 every command is a batch of its own', async () => {
  const runtime = await begin({ pipeMode: 0 });
  rp.enqueue(WaitAtLatch, { latch: 0 });
  sendNumbered(50);
  sendNumbered(50, toA, 50);
  openLatch(0);
  await rp.fence().wait();
  expect(queueOf(runtime, 'Render')).toMatchObject({ commands: 101, batches: 102 });
});

test('a large payload is released right after its command, not at the end of the batch', async () => {
  await begin();
  rp.enqueue(WaitAtLatch, { latch: 0 });
  await arrived(0);
  sendBytes(0, 1_000_000);
  rp.enqueue(WaitAtLatch, { latch: 1 });
  rp.fence();
  expect(bytesUsed(QUEUE_BUDGET)).toBeGreaterThan(1_000_000);
  openLatch(0);
  await arrived(1);
  expect([bytesUsed(QUEUE_BUDGET), counted(0), outOfOrder()]).toEqual([0, 1, 0]);
});

test.each([
  [{ bypass: true }, /bypass/],
  [{ threads: 'none' }, /no render thread/],
  [{ workers: 0 }, /no workers/],
])('mode 2 becomes 1 with %o, and says why', async (settings, reason) => {
  const runtime = await begin(settings);
  expect(runtime.mode).toMatchObject({ pipeMode: 1, reason: expect.stringMatching(reason) });
  expect(await runtime.frame(() => A.recording)).toBe(false);
});

test('a change of mode stops recording, and takes effect at the next start', async () => {
  const runtime = await begin();
  rp.startRecording();
  runtime.set('pipeMode', 0);
  expect([A.recording, runtime.mode.pipeMode]).toEqual([false, 2]);
  rp.startRecording();
  expect([A.recording, runtime.mode.pipeMode]).toEqual([false, 0]);
  runtime.set('pipeMode', 2);
  expect(await runtime.frame(() => [A.recording, runtime.mode.pipeMode])).toEqual([true, 2]);
});

test('the game thread holds back at most 256 commands', async () => {
  await begin();
  for (const latch of [0, 1, 2]) {
    for (let i = 0; i < 255; i++) rp.enqueue(Arrive, { latch });
    expect(locals.renderWriter.hasUnpublished).toBe(true);
    rp.enqueue(Arrive, { latch });
    arrivedSync(latch, 256);
  }
});

test('held-back commands are published by every sync point, and before the event loop turns', async () => {
  await begin();
  const list = rp.createCommandList();
  list.close();
  const publishers = [
    rp.startRecording,
    rp.stopRecording,
    rp.stopRecording,
    rp.fence,
    () => list.submit(),
    () => (canBlock ? rp.waitSync(0) : rp.wait(0)),
    () => rp.launch(NoOpTask, {}),
    () => rp.trigger(rp.createEvent()),
    () => say('piped', A),
  ];
  publishers.forEach((publish, latch) => {
    rp.enqueue(Arrive, { latch });
    publish();
    arrivedSync(latch);
  });
  rp.enqueue(Arrive, { latch: 20 });
  await new Promise(globalThis.setImmediate ?? setTimeout);
  arrivedSync(20);
});

test.each(everyMode)(
  "100 times the queue's capacity reaches a slow consumer in order, with %o",
  async (settings) => {
    await begin({ ...tiny, ...settings });
    rp.startRecording();
    let most = 0;
    for (let serial = 0; serial < 26_000; serial++) {
      while (serial % 500 === 0 && isRefused(() => A.enqueue(Dawdle))) await rp.waitForRoom();
      while (isRefused(() => A.enqueue(Next, { counter: 0, serial }))) await rp.waitForRoom();
      while (isRefused(() => rp.enqueue(Next, { counter: 1, serial }))) await rp.waitForRoom();
      most = Math.max(most, bytesUsed(QUEUE_BUDGET));
    }
    await rp.flush();
    expect([counted(0), counted(1), outOfOrder()]).toEqual([26_000, 26_000, 0]);
    expect(most).toBeLessThanOrEqual(4096);
  },
);

test('a producer that waits for room runs ready batches meanwhile', async () => {
  await begin({ ...tiny, workers: 1 });
  rp.startRecording();
  await rp.wait(rp.launch(SendNumberedToA, { count: 5000 }));
  await rp.flush();
  expect([counted(0), outOfOrder()]).toEqual([5000, 0]);
});

test.each(everyMode)(
  'a command larger than a chunk arrives, and one larger than the limit is refused, with %o',
  async (settings) => {
    await begin({ ...tiny, ...settings });
    sendBytes(0, 4000);
    expect(() => sendBytes(1, 4096)).toThrow(coded('RP_COMMAND_TOO_LARGE', /"NextBytes".*queue.limitBytes/));
    while (isRefused(() => sendBytes(1, 4000))) await rp.waitForRoom();
    await rp.flush();
    expect([counted(0), outOfOrder()]).toEqual([2, 0]);
  },
);

test('a tiny queue carries every size of command at every offset', async () => {
  await begin({ 'queue.limitBytes': 1024, 'queue.chunkBytes': 256 });
  let serial = 0;
  for (let offset = 0; offset < 256; offset += 8) {
    for (let length = 0; length <= 300; length += length < 64 ? 1 : 13) {
      const lengths = [];
      for (let left = offset; left > 0; left -= 32) lengths.push(Math.min(left, 32) - 8);
      for (const each of [...lengths, length]) {
        while (isRefused(() => sendBytes(serial, each))) await rp.waitForRoom();
        serial++;
      }
    }
  }
  await rp.flush();
  expect([counted(0), outOfOrder()]).toEqual([serial, 0]);
});

test('counters that wrap do no harm', async () => {
  const runtime = await begin(tiny);
  await runtime.frame(() => say('warm', A));
  await rp.flush();
  for (const thread of threadsIn(presentThreads())) {
    Atomics.store(i32, threadRecord(thread) + Thread.doorbell, 2 ** 31 - 3);
    i32[threadRecord(thread) + Thread.progress] = 2 ** 31 - 3;
  }
  ringAll(presentThreads());
  const event = rp.createEvent();
  rp.trigger(event);
  for (let node = nodeOf(event); node !== 0; node = i32[node + Node.next])
    i32[node + Node.generation] = 2 ** 24 - 2;
  i32[regions.tasks + Graph.search] = 2 ** 31 - 2;
  locals.results.lastRequest = 2 ** 31 - 4;
  for (let frame = 0; frame < 20; frame++) {
    await runtime.frame(() => sendNumbered(100, toA, frame * 100));
    expect(await rp.enqueue(AskCounter, { counter: 0 })).toBe(`${frame * 100 + 100}`);
  }
  expect(outOfOrder()).toBe(0);
});

test('at the limit a body throws instead of waiting, and loses nothing that it was allowed to send', async () => {
  await begin(tiny);
  A.enqueue(SendUntilRefused);
  await rp.flush();
  await rp.flush();
  expect([notes(), counted(0), outOfOrder()]).toEqual([['RP_QUEUE_FULL'], counted(1), 0]);
});

test.each([{}, { threads: 'none' }])(
  'at the limit behind an open list, enqueue throws, with %o',
  async (settings) => {
    await begin({ ...tiny, ...settings });
    const list = rp.createCommandList();
    list.submit();
    let serial = 0;
    expect(() => {
      for (; ; serial++) rp.enqueue(Next, { counter: 0, serial });
    }).toThrow(coded('RP_QUEUE_FULL', canBlock ? /not closed/ : /not closed|waitForRoom/));
    list.close();
    for (let more = 0; more < 1000; more++)
      while (isRefused(() => sendNumbered(1, rp.enqueue, serial + more))) await rp.waitForRoom();
    await rp.flush();
    expect([counted(0), outOfOrder()]).toEqual([serial + 1000, 0]);
  },
);

test('open lists and transactions have a limit of their own, and submitted lists give it back', async () => {
  await begin({ 'lists.limitBytes': 8192 });
  expect(() => rp.transaction(() => sendNumbered(1000))).toThrow(coded('RP_QUEUE_FULL', /lists.limitBytes/));
  let serial = 0;
  const fill = () => {
    for (; ; serial++) rp.enqueue(Next, { counter: 0, serial });
  };
  expect(() => rp.createCommandList().record(fill, { onExit: 'close and submit' })).toThrow(
    coded('RP_QUEUE_FULL'),
  );
  for (let lists = 0; lists < 200; lists++, serial += 100) {
    if (!canBlock) await rp.waitForRoom();
    rp.createCommandList({ closeOnSubmit: true }).record(() => sendNumbered(100, rp.enqueue, serial), {
      onExit: 'submit',
    });
  }
  await rp.flush();
  expect([counted(0), outOfOrder()]).toEqual([serial, 0]);
});

test('a wait for room ends even when open lists hold more than the limit', async () => {
  const runtime = await begin();
  const list = rp.createCommandList({ closeOnSubmit: true });
  list.record(() => sendNumbered(1000));
  runtime.set('lists.limitBytes', 1024);
  await rp.waitForRoom();
  list.submit();
  await rp.flush();
  expect(counted(0)).toBe(1000);
});
