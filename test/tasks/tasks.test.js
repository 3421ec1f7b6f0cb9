import { expect, test } from 'vitest';
import { i32 } from '../../dist/memory/views.js';
import { Node, nodeOf } from '../../dist/tasks/node.js';
import { begin, coded, nodeTest, poolRanDry } from '../support/harness.js';
import * as k from '../support/kit.js';

const says = (text, options) => k.task((k, d) => k.note(d.text), { text }, options);

test('a task waits for its prerequisites, manual events included', async () => {
  await begin();
  const go = k.createEvent();
  const last = says('second', { after: [says('first', { after: [go] })] });
  await poolRanDry(0);
  expect([k.notes(), k.isDone(last)]).toEqual([[], false]);
  k.trigger(go);
  await k.wait(last);
  expect(k.notes()).toEqual(['first', 'second']);
});

test('ready tasks run by priority, then in order', async () => {
  await begin({ workers: 1 });
  k.task((k) => k.hold(0));
  await k.arrived(0);
  const tasks = ['low', 'normal', 'high', 'normal'].map((priority, i) =>
    says(`${priority}${i}`, { priority }),
  );
  k.open(0);
  await Promise.all(tasks.map(k.wait));
  expect(k.notes()).toEqual(['high2', 'normal1', 'normal3', 'low0']);
});

test('a task is not done until its nested tasks are', async () => {
  await begin();
  const parent = k.task((k) => k.task((k) => k.hold(0), {}, { nested: true }));
  await k.arrived(0);
  await poolRanDry(1, 1);
  expect(k.isDone(parent)).toBe(false);
  k.open(0);
  await k.wait(parent);
});

nodeTest('a waiting thread runs the unstarted tasks that it waits for, and no others', async () => {
  await begin({ workers: 1 });
  k.task((k) => k.hold(0));
  await k.arrived(0);
  says('unrelated');
  k.waitSync(says('second', { after: [says('first')] }));
  expect(k.notes()).toEqual(['first', 'second']);
});

test('with no workers a task runs on the thread that makes it ready, however long the chain', async () => {
  await begin({ workers: 0 });
  const go = k.createEvent();
  let last = k.task((k) => k.note(k.threadId), {}, { after: [go] });
  for (let i = 0; i < 20_000; i++) last = k.task((k) => k.count(0), {}, { after: [last] });
  const render = await k.enqueue(
    k.Ask,
    k.does((k, { go }) => k.trigger(go) ?? `${k.threadId}`, { go }),
  );
  expect([k.isDone(last), k.counted(0), k.notes()]).toEqual([true, 20_000, [render]]);
});

test('a task inherits no bound list, transaction or pipe', async () => {
  const runtime = await begin({ workers: 0 });
  const list = k.createCommandList();
  list.record(() => k.transaction((tx) => tx.abort(k.task((k) => k.say('free')))), { onExit: 'close' });
  await runtime.frame(() =>
    k.A.enqueue(
      k.Do,
      k.does((k) => k.task((k) => k.say(k.roles(), k.B))),
    ),
  );
  await k.flush();
  await k.flush();
  expect(k.notes()).toEqual(['free', 'none']);
  list.submit();
});

test.each([0, 1, 3])('a parallel loop visits each index once with %i workers', async (workers) => {
  await begin({ workers });
  for (const count of [0, 1, 7, 1000]) {
    const block = k.heap.allocate(Int32Array, count);
    const visit = k.does(
      (k, { block, begin, end }) => {
        for (let i = begin; i < end; i++) Atomics.add(k.heap.view(block), i, 1);
      },
      { block },
    );
    k.parallelFor(k.DoLoop, count, visit);
    await k.wait(k.launchFor(k.DoLoop, count, visit, { grain: 3 }));
    expect([...k.heap.view(block)]).toEqual(Array(count).fill(2));
  }
});

test('the ranges of a loop run at the same time', async () => {
  await begin();
  k.parallelFor(
    k.DoLoop,
    3,
    k.does((k) => k.arrive(0) ?? k.arrivedSync(0, 3) ?? k.note(k.threadId)),
  );
  expect(new Set(k.notes()).size).toBe(3);
});

test('a task that throws completes, and rejects the next wait', async () => {
  await begin();
  const failed = k.task(() => JSON.parse('{'));
  await expect(k.wait(failed)).rejects.toMatchObject({ code: 'RP_BODY_THREW', command: 'DoTask' });
  await k.wait(says('after', { after: [failed] }));
  expect(k.notes()).toEqual(['after']);
});

test('misuse of tasks is refused', async () => {
  await begin();
  expect(() => says('x', { nested: true })).toThrow(coded('RP_BAD_SCOPE'));
  expect(() => says('x', { after: [undefined] })).toThrow(coded('RP_BAD_ARGUMENT'));
  expect(() => k.launch(k.Note, {})).toThrow(coded('RP_BAD_ARGUMENT'));
  expect(() => k.parallelFor(k.DoLoop, -1, {})).toThrow(coded('RP_BAD_ARGUMENT'));
});

test('a done event stays done when its record has been reused as often as it can count', async () => {
  await begin({ threads: 'none', workers: 0 });
  const old = k.createEvent();
  k.trigger(old);
  i32[nodeOf(old) + Node.generation] = 2 ** 24 - 1;
  const last = k.createEvent();
  expect([nodeOf(last), k.isDone(last)]).toEqual([nodeOf(old), false]);
  k.trigger(last);
  expect([k.isDone(k.createEvent()), k.isDone(old), k.isDone(last)]).toEqual([false, true, true]);
});
