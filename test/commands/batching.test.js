import { expect, test } from 'vitest';
import { locals } from '../../dist/base/locals.js';
import { bytesUsed, QUEUE_BUDGET } from '../../dist/commands/queue/budget.js';
import { i32, regions } from '../../dist/memory/views.js';
import { Graph, Node, nodeOf } from '../../dist/tasks/node.js';
import { presentThreads, ringAll, Thread, threadRecord, threadsIn } from '../../dist/threads/table.js';
import { begin, coded, everyMode, isRefused, queueOf } from '../support/harness.js';
import * as k from '../support/kit.js';

const sendNumbered = (count, send = k.enqueue, first = 0) => {
  for (let serial = first; serial < first + count; serial++) send(k.Next, { counter: 0, serial });
};
const sendBytes = (serial, length) =>
  k.enqueue(k.NextBytes, { serial, length, bytes: k.pattern(serial, length) });
const toA = (command, args) => k.A.enqueue(command, args);
const tiny = { 'queue.limitBytes': 4096, 'queue.chunkBytes': 256 };

test('commands sent while the consumer is busy cost one wake-up and make one batch', async () => {
  const runtime = await begin();
  k.startRecording();
  k.A.enqueue(k.Hold, { latch: 0 });
  await k.arrived(0);
  k.enqueue(k.Hold, { latch: 1 });
  await k.arrived(1);
  const bell = () => i32[threadRecord(1) + Thread.bell];
  const before = { rings: bell(), batches: queueOf(runtime, 'Render').batches };
  sendNumbered(10_000, toA);
  for (let serial = 0; serial < 10_000; serial++) k.enqueue(k.Next, { counter: 1, serial });
  const done = k.fence();
  expect(bell() - before.rings).toBe(1);
  k.open(0);
  k.open(1);
  await done.wait();
  expect(queueOf(runtime, 'A')).toMatchObject({ commands: 10_001, batches: 2 });
  expect(queueOf(runtime, 'Render').batches - before.batches).toBe(1);
});

test('in mode 0 every command is a batch of its own', async () => {
  const runtime = await begin({ pipeMode: 0 });
  k.enqueue(k.Hold, { latch: 0 });
  sendNumbered(50);
  sendNumbered(50, toA, 50);
  k.open(0);
  await k.fence().wait();
  expect(queueOf(runtime, 'Render')).toMatchObject({ commands: 101, batches: 102 });
});

test('a large payload is released right after its command, not at the end of the batch', async () => {
  await begin();
  k.enqueue(k.Hold, { latch: 0 });
  await k.arrived(0);
  sendBytes(0, 1_000_000);
  k.enqueue(k.Hold, { latch: 1 });
  k.fence();
  expect(bytesUsed(QUEUE_BUDGET)).toBeGreaterThan(1_000_000);
  k.open(0);
  await k.arrived(1);
  expect([bytesUsed(QUEUE_BUDGET), k.counted(0), k.outOfOrder()]).toEqual([0, 1, 0]);
});

test.each([
  [{ bypass: true }, /bypass/],
  [{ threads: 'none' }, /no render thread/],
  [{ workers: 0 }, /no workers/],
])('mode 2 becomes 1 with %o, and says why', async (settings, reason) => {
  const runtime = await begin(settings);
  expect(runtime.mode).toMatchObject({ pipeMode: 1, reason: expect.stringMatching(reason) });
  expect(await runtime.frame(() => k.A.recording)).toBe(false);
});

test('a change of mode stops recording, and takes effect at the next start', async () => {
  const runtime = await begin();
  k.startRecording();
  runtime.set('pipeMode', 0);
  expect([k.A.recording, runtime.mode.pipeMode]).toEqual([false, 2]);
  k.startRecording();
  expect([k.A.recording, runtime.mode.pipeMode]).toEqual([false, 0]);
  runtime.set('pipeMode', 2);
  expect(await runtime.frame(() => [k.A.recording, runtime.mode.pipeMode])).toEqual([true, 2]);
});

test('the game thread holds back at most 256 commands', async () => {
  await begin();
  for (const latch of [0, 1, 2]) {
    for (let i = 0; i < 255; i++) k.enqueue(k.Arrive, { latch });
    expect(locals.renderWriter.hasUnpublished).toBe(true);
    k.enqueue(k.Arrive, { latch });
    k.arrivedSync(latch, 256);
  }
});

test('held-back commands are published by every sync point, and before the event loop turns', async () => {
  await begin();
  const list = k.createCommandList();
  list.close();
  const publishers = [
    k.startRecording,
    k.stopRecording,
    k.stopRecording,
    k.fence,
    () => list.submit(),
    () => (k.canBlock ? k.waitSync(0) : k.wait(0)),
    () => k.task(() => {}),
    () => k.trigger(k.createEvent()),
    () => k.say('piped', k.A),
  ];
  publishers.forEach((publish, latch) => {
    k.enqueue(k.Arrive, { latch });
    publish();
    k.arrivedSync(latch);
  });
  k.enqueue(k.Arrive, { latch: 20 });
  await new Promise(globalThis.setImmediate ?? setTimeout);
  k.arrivedSync(20);
});

test.each(everyMode)(
  "100 times the queue's capacity reaches a slow consumer in order, with %o",
  async (settings) => {
    await begin({ ...tiny, ...settings });
    k.startRecording();
    const dawdle = k.does(
      (k) => k.canBlock && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1),
    );
    let most = 0;
    for (let serial = 0; serial < 26_000; serial++) {
      while (serial % 500 === 0 && isRefused(() => k.A.enqueue(k.Do, dawdle))) await k.waitForRoom();
      while (isRefused(() => k.A.enqueue(k.Next, { counter: 0, serial }))) await k.waitForRoom();
      while (isRefused(() => k.enqueue(k.Next, { counter: 1, serial }))) await k.waitForRoom();
      most = Math.max(most, bytesUsed(QUEUE_BUDGET));
    }
    await k.flush();
    expect([k.counted(0), k.counted(1), k.outOfOrder()]).toEqual([26_000, 26_000, 0]);
    expect(most).toBeLessThanOrEqual(4096);
  },
);

test('a producer that waits for room runs ready batches meanwhile', async () => {
  await begin({ ...tiny, workers: 1 });
  k.startRecording();
  await k.wait(
    k.task((k) => {
      for (let serial = 0; serial < 5000; serial++) k.A.enqueue(k.Next, { counter: 0, serial });
    }),
  );
  await k.flush();
  expect([k.counted(0), k.outOfOrder()]).toEqual([5000, 0]);
});

test.each(everyMode)(
  'a command larger than a chunk arrives, and one larger than the limit is refused, with %o',
  async (settings) => {
    await begin({ ...tiny, ...settings });
    sendBytes(0, 4000);
    expect(() => sendBytes(1, 4096)).toThrow(coded('RP_COMMAND_TOO_LARGE', /"NextBytes".*queue.limitBytes/));
    while (isRefused(() => sendBytes(1, 4000))) await k.waitForRoom();
    await k.flush();
    expect([k.counted(0), k.outOfOrder()]).toEqual([2, 0]);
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
        while (isRefused(() => sendBytes(serial, each))) await k.waitForRoom();
        serial++;
      }
    }
  }
  await k.flush();
  expect([k.counted(0), k.outOfOrder()]).toEqual([serial, 0]);
});

test('counters that wrap do no harm', async () => {
  const runtime = await begin(tiny);
  await runtime.frame(() => k.say('warm', k.A));
  await k.flush();
  for (const thread of threadsIn(presentThreads())) {
    Atomics.store(i32, threadRecord(thread) + Thread.bell, 2 ** 31 - 3);
    i32[threadRecord(thread) + Thread.progress] = 2 ** 31 - 3;
  }
  ringAll(presentThreads());
  const event = k.createEvent();
  k.trigger(event);
  for (let node = nodeOf(event); node !== 0; node = i32[node + Node.next])
    i32[node + Node.generation] = 2 ** 24 - 2;
  i32[regions.tasks + Graph.search] = 2 ** 31 - 2;
  locals.results.lastRequest = 2 ** 31 - 4;
  for (let frame = 0; frame < 20; frame++) {
    await runtime.frame(() => sendNumbered(100, toA, frame * 100));
    expect(
      await k.enqueue(
        k.Ask,
        k.does((k) => `${k.counted(0)}`),
      ),
    ).toBe(`${frame * 100 + 100}`);
  }
  expect(k.outOfOrder()).toBe(0);
});

test('at the limit a body throws instead of waiting, and loses nothing that it was allowed to send', async () => {
  await begin(tiny);
  k.A.enqueue(
    k.Do,
    k.does((k) => {
      let serial = 0;
      k.noteError(() => {
        for (; ; serial++) k.enqueue(k.Next, { counter: 0, serial });
      });
      k.count(1, serial);
    }),
  );
  await k.flush();
  await k.flush();
  expect([k.notes(), k.counted(0), k.outOfOrder()]).toEqual([['RP_QUEUE_FULL'], k.counted(1), 0]);
});

test.each([{}, { threads: 'none' }])(
  'at the limit behind an open list, enqueue throws, with %o',
  async (settings) => {
    await begin({ ...tiny, ...settings });
    const list = k.createCommandList();
    list.submit();
    let serial = 0;
    expect(() => {
      for (; ; serial++) k.enqueue(k.Next, { counter: 0, serial });
    }).toThrow(coded('RP_QUEUE_FULL', k.canBlock ? /not closed/ : /not closed|waitForRoom/));
    list.close();
    for (let more = 0; more < 1000; more++)
      while (isRefused(() => sendNumbered(1, k.enqueue, serial + more))) await k.waitForRoom();
    await k.flush();
    expect([k.counted(0), k.outOfOrder()]).toEqual([serial + 1000, 0]);
  },
);

test('open lists and transactions have a limit of their own, and submitted lists give it back', async () => {
  await begin({ 'lists.limitBytes': 8192 });
  expect(() => k.transaction(() => sendNumbered(1000))).toThrow(coded('RP_QUEUE_FULL', /lists.limitBytes/));
  let serial = 0;
  const fill = () => {
    for (; ; serial++) k.enqueue(k.Next, { counter: 0, serial });
  };
  expect(() => k.createCommandList().record(fill, { onExit: 'close and submit' })).toThrow(
    coded('RP_QUEUE_FULL'),
  );
  for (let lists = 0; lists < 200; lists++, serial += 100) {
    if (!k.canBlock) await k.waitForRoom();
    k.createCommandList({ closeOnSubmit: true }).record(() => sendNumbered(100, k.enqueue, serial), {
      onExit: 'submit',
    });
  }
  await k.flush();
  expect([k.counted(0), k.outOfOrder()]).toEqual([serial, 0]);
});

test('a wait for room ends even when open lists hold more than the limit', async () => {
  const runtime = await begin();
  const list = k.createCommandList({ closeOnSubmit: true });
  list.record(() => sendNumbered(1000));
  runtime.set('lists.limitBytes', 1024);
  await k.waitForRoom();
  list.submit();
  await k.flush();
  expect(k.counted(0)).toBe(1000);
});
