import * as rp from 'renderpipe';
import { expect, test } from 'vitest';
import { i32 } from '../../dist/memory/views.js';
import { Node, nodeOf } from '../../dist/tasks/node.js';
import { A, Note, NoteTask, SayTask, ThrowTask, WaitAtLatchTask } from '../support/commands.js';
import { beginWith, coded, nodeTest, poolRanDry } from '../support/harness.js';
import { arrived, counted, notes, openLatch } from '../support/shared-state.js';
import {
  CountVisits,
  Increment,
  LaunchNestedWait,
  LaunchSayRolesToB,
  MeetAndNoteThreadId,
  NoteThreadId,
  TriggerAndAskThreadId,
} from './tasks.bodies.js';

const begin = beginWith(new URL('./worker.js', import.meta.url));

const launchNote = (text, options) => rp.launch(NoteTask, { text }, options);

test('a task waits for its prerequisites, manual events included', async () => {
  await begin();
  const go = rp.createEvent();
  const last = launchNote('second', { after: [launchNote('first', { after: [go] })] });
  await poolRanDry(0);
  expect([notes(), rp.isDone(last)]).toEqual([[], false]);
  rp.trigger(go);
  await rp.wait(last);
  expect(notes()).toEqual(['first', 'second']);
});

test('ready tasks run by priority, then in order', async () => {
  await begin({ workers: 1 });
  rp.launch(WaitAtLatchTask, { latch: 0 });
  await arrived(0);
  const tasks = ['low', 'normal', 'high', 'normal'].map((priority, i) =>
    launchNote(`${priority}${i}`, { priority }),
  );
  openLatch(0);
  await Promise.all(tasks.map(rp.wait));
  expect(notes()).toEqual(['high2', 'normal1', 'normal3', 'low0']);
});

test('a task is not done until its nested tasks are', async () => {
  await begin();
  const parent = rp.launch(LaunchNestedWait, { latch: 0 });
  await arrived(0);
  await poolRanDry(1, 1);
  expect(rp.isDone(parent)).toBe(false);
  openLatch(0);
  await rp.wait(parent);
});

nodeTest('a waiting thread runs the unstarted tasks that it waits for, and no others', async () => {
  await begin({ workers: 1 });
  rp.launch(WaitAtLatchTask, { latch: 0 });
  await arrived(0);
  launchNote('unrelated');
  rp.waitSync(launchNote('second', { after: [launchNote('first')] }));
  expect(notes()).toEqual(['first', 'second']);
});

test('with no workers a task runs on the thread that makes it ready, however long the chain', async () => {
  await begin({ workers: 0 });
  const go = rp.createEvent();
  let last = rp.launch(NoteThreadId, {}, { after: [go] });
  for (let i = 0; i < 20_000; i++) last = rp.launch(Increment, { counter: 0 }, { after: [last] });
  const render = await rp.enqueue(TriggerAndAskThreadId, { event: go });
  expect([rp.isDone(last), counted(0), notes()]).toEqual([true, 20_000, [render]]);
});

test('a task inherits no bound list, transaction or pipe', async () => {
  const runtime = await begin({ workers: 0 });
  const list = rp.createCommandList();
  list.record(() => rp.transaction((tx) => tx.abort(rp.launch(SayTask, { text: 'free' }))), {
    onExit: 'close',
  });
  await runtime.frame(() => A.enqueue(LaunchSayRolesToB));
  await rp.flush();
  await rp.flush();
  expect(notes()).toEqual(['free', 'none']);
  list.submit();
});

test.each([0, 1, 3])('a parallel loop visits each index once with %i workers', async (workers) => {
  await begin({ workers });
  for (const count of [0, 1, 7, 1000]) {
    const block = rp.heap.allocate(Int32Array, count);
    rp.parallelFor(CountVisits, count, { block });
    await rp.wait(rp.launchFor(CountVisits, count, { block }, { grain: 3 }));
    expect([...rp.heap.view(block)]).toEqual(Array(count).fill(2));
  }
});

test('the ranges of a loop run at the same time', async () => {
  await begin();
  rp.parallelFor(MeetAndNoteThreadId, 3, { ranges: 3 });
  expect(new Set(notes()).size).toBe(3);
});

test('a task that throws completes, and rejects the next wait', async () => {
  await begin();
  const failed = rp.launch(ThrowTask, {});
  await expect(rp.wait(failed)).rejects.toMatchObject({ code: 'RP_BODY_THREW', command: 'ThrowTask' });
  await rp.wait(launchNote('after', { after: [failed] }));
  expect(notes()).toEqual(['after']);
});

test('misuse of tasks is refused', async () => {
  await begin();
  expect(() => launchNote('x', { nested: true })).toThrow(coded('RP_BAD_SCOPE'));
  expect(() => launchNote('x', { after: [undefined] })).toThrow(coded('RP_BAD_ARGUMENT'));
  expect(() => rp.launch(Note, {})).toThrow(coded('RP_BAD_ARGUMENT'));
  expect(() => rp.parallelFor(MeetAndNoteThreadId, -1, { ranges: 1 })).toThrow(coded('RP_BAD_ARGUMENT'));
});

test('a done event stays done when its record has been reused as often as it can count', async () => {
  await begin({ threads: 'none', workers: 0 });
  const old = rp.createEvent();
  rp.trigger(old);
  i32[nodeOf(old) + Node.generation] = 2 ** 24 - 1;
  const last = rp.createEvent();
  expect([nodeOf(last), rp.isDone(last)]).toEqual([nodeOf(old), false]);
  rp.trigger(last);
  expect([rp.isDone(rp.createEvent()), rp.isDone(old), rp.isDone(last)]).toEqual([false, true, true]);
});
