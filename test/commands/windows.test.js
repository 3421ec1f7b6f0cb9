import * as rp from 'renderpipe';
import { expect, test } from 'vitest';
import { atomics } from '../../dist/platform/atomics.js';
import { A, B, C, Off, Say, SayTask, say, WaitAtLatch, WaitAtLatchTask } from '../support/commands.js';
import { beginWith, coded, everyMode, flushInScope, poolRanDry, queueOf } from '../support/harness.js';
import { arrived, arrivedSync, notes, openLatch } from '../support/shared-state.js';
import {
  AskThreadId,
  NoteThreadAndRoles,
  SayToABetweenLatches,
  SayToAThenArrive,
  SayToAThenNote,
  TrySyncPoints,
  TrySyncPointsTask,
} from './windows.bodies.js';

const begin = beginWith(new URL('./worker.js', import.meta.url));

const names = (pipes) => [...pipes].map(({ name }) => name).join('');
const recording = () => names([A, B, C].filter((pipe) => pipe.recording));

test('a pipe takes commands at once, but runs none until the render thread reaches the gate', async () => {
  await begin();
  rp.enqueue(WaitAtLatch, { latch: 0 });
  say('earlier');
  rp.startRecording();
  say('piped', A);
  await poolRanDry(1);
  expect(notes()).toEqual([]);
  openLatch(0);
  await rp.flush();
  expect(notes()).toEqual(['earlier', 'piped']);
});

test("a command turned away by a stopped pipe runs after that pipe's earlier commands, from any thread", async () => {
  await begin();
  rp.startRecording();
  A.enqueue(WaitAtLatch, { latch: 0 });
  say('earlier', A);
  rp.enqueue(WaitAtLatch, { latch: 1 });
  rp.enqueue(SayToAThenArrive, { text: 'from render', latch: 2 });
  await arrived(0);
  rp.stopRecording();
  say('from game', A);
  await rp.wait(rp.launch(SayTask, { text: 'from task', pipe: 'A' }));
  openLatch(1);
  await arrived(2);
  rp.startRecording();
  say('next window', A);
  openLatch(0);
  await rp.flush();
  expect(notes()).toEqual(['earlier', 'from game', 'from task', 'from render', 'next window']);
});

test("the render thread's command for a joined pipe does not overtake one that it sent earlier", async () => {
  await begin();
  rp.startRecording();
  rp.enqueue(WaitAtLatch, { latch: 0 });
  rp.enqueue(Say, { text: 'first', pipe: 'A' });
  rp.stopRecording();
  rp.enqueue(Say, { text: 'second', pipe: 'A' });
  rp.fence();
  openLatch(0);
  await rp.flush();
  await rp.flush();
  rp.enqueue(SayToAThenNote, { said: 'at once', noted: 'after' });
  await rp.flush();
  expect(notes()).toEqual(['first', 'second', 'at once', 'after']);
});

test('no thread can see a pipe closed before its join is in the queue', async () => {
  await begin();
  rp.startRecording();
  A.enqueue(WaitAtLatch, { latch: 0 });
  say('earlier', A);
  await arrived(0);
  rp.launch(SayToABetweenLatches, { text: 'turned away', waitAt: 1, arriveAt: 2 });
  await arrived(1);
  // The task sends as soon as the stop has released the pipe's lock, before the stop takes its next step.
  const { exchange } = atomics;
  const { Slot, slotRecord } = await import('../../dist/commands/queue/slots.js');
  atomics.exchange = (words, at, value) => {
    const old = exchange(words, at, value);
    if (at === slotRecord(A.slot) + Slot.lock && value === 0) openLatch(1) ?? arrivedSync(2);
    return old;
  };
  try {
    rp.stopRecording([A]);
  } finally {
    atomics.exchange = exchange;
  }
  await arrived(2);
  openLatch(0);
  await rp.flush();
  expect(notes()).toEqual(['earlier', 'turned away']);
});

test('the join runs batches that no worker has started, and still they are not "the render thread"', async () => {
  const runtime = await begin({ workers: 1, frameLag: 0 });
  rp.launch(WaitAtLatchTask, { latch: 0 });
  await arrived(0);
  await runtime.frame(() => A.enqueue(NoteThreadAndRoles));
  expect(notes()).toEqual([`${await rp.enqueue(AskThreadId)} parallel`]);
});

test('with the join straight behind the gate, the render thread and the pool run all the pipes at once', async () => {
  await begin({ workers: 2 });
  rp.enqueue(WaitAtLatch, { latch: 0 });
  rp.fence();
  await arrived(0);
  rp.startRecording();
  for (const pipe of [A, B, C]) pipe.enqueue(WaitAtLatch, { latch: 1 });
  rp.stopRecording();
  say('joined');
  openLatch(0);
  await arrived(1, 3);
  expect(notes()).toEqual([]);
  openLatch(1);
  await rp.flush();
  expect(notes()).toEqual(['joined']);
});

test('start and stop do not block, and a batch never takes commands of the next window', async () => {
  const runtime = await begin();
  rp.enqueue(WaitAtLatch, { latch: 0 });
  for (const window of [1, 2, 3]) {
    rp.startRecording();
    say(`pipe ${window}`, A);
    expect([names(rp.stopRecording([A, Off])), names(rp.stopRecording()), names(rp.stopRecording())]).toEqual(
      ['A', 'BC', ''],
    );
    say(`render ${window}`);
  }
  openLatch(0);
  await rp.flush();
  expect(notes()).toEqual([1, 2, 3].flatMap((window) => [`pipe ${window}`, `render ${window}`]));
  expect(queueOf(runtime, 'A').batches).toBe(3);
});

test.each([0, 1, 2])(
  'stop listeners are called after every stop, behind the join, in mode %i',
  async (pipeMode) => {
    const runtime = await begin({ pipeMode });
    const calls = [];
    const remove = rp.onStop((stopped) => {
      calls.push(names(stopped));
      if (calls.length === 1) say('from listener');
    });
    await runtime.frame(() => {
      say('piped', A);
      rp.syncScope([A], () => {});
      rp.bundleFences(() => {});
      flushInScope();
    });
    runtime.set('pipeMode', pipeMode === 0 ? 1 : 0);
    remove();
    await rp.flush();
    expect(calls).toEqual(pipeMode === 2 ? ['A', 'ABC', 'ABC', '', ''] : ['', '', '', '', '']);
    expect(notes()).toEqual(['piped', 'from listener']);
  },
);

test('a sync scope restarts exactly the pipes that it stopped, also after a throw', async () => {
  await begin();
  rp.enqueue(WaitAtLatch, { latch: 0 });
  rp.startRecording([A, B]);
  rp.syncScope([A], () => {
    expect(recording()).toBe('B');
    expect(() => rp.syncScope(() => JSON.parse(recording()))).toThrow(SyntaxError);
    expect(recording()).toBe('B');
  });
  expect(recording()).toBe('AB');
});

test.each(everyMode)('sync points belong to the game thread, with %o', async (settings) => {
  await begin(settings);
  rp.enqueue(TrySyncPoints);
  A.enqueue(TrySyncPoints);
  await rp.flush();
  await rp.wait(rp.launch(TrySyncPointsTask, {}));
  expect(notes()).toEqual(Array(18).fill('RP_WRONG_THREAD'));
  expect(() => rp.syncScope(['A'], () => {})).toThrow(coded('RP_BAD_ARGUMENT'));
});
