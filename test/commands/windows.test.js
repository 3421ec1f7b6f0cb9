import { expect, test } from 'vitest';
import { atomics } from '../../dist/platform/atomics.js';
import { begin, coded, everyMode, flushInScope, poolRanDry, queueOf } from '../support/harness.js';
import * as k from '../support/kit.js';

const names = (pipes) => [...pipes].map(({ name }) => name).join('');
const recording = () => names([k.A, k.B, k.C].filter((pipe) => pipe.recording));

test('a pipe takes commands at once, but runs none until the render thread reaches the gate', async () => {
  await begin();
  k.enqueue(k.Hold, { latch: 0 });
  k.say('earlier');
  k.startRecording();
  k.say('piped', k.A);
  await poolRanDry(1);
  expect(k.notes()).toEqual([]);
  k.open(0);
  await k.flush();
  expect(k.notes()).toEqual(['earlier', 'piped']);
});

test("a command turned away by a stopped pipe runs after that pipe's earlier commands, from any thread", async () => {
  await begin();
  k.startRecording();
  k.A.enqueue(k.Hold, { latch: 0 });
  k.say('earlier', k.A);
  k.enqueue(k.Hold, { latch: 1 });
  k.enqueue(
    k.Do,
    k.does((k) => k.say('from render', k.A) ?? k.arrive(2)),
  );
  await k.arrived(0);
  k.stopRecording();
  k.say('from game', k.A);
  await k.wait(k.task((k) => k.say('from task', k.A)));
  k.open(1);
  await k.arrived(2);
  k.startRecording();
  k.say('next window', k.A);
  k.open(0);
  await k.flush();
  expect(k.notes()).toEqual(['earlier', 'from game', 'from task', 'from render', 'next window']);
});

test("the render thread's command for a joined pipe does not overtake one that it sent earlier", async () => {
  await begin();
  k.startRecording();
  k.enqueue(k.Hold, { latch: 0 });
  k.enqueue(
    k.Do,
    k.does((k) => k.say('first', k.A)),
  );
  k.stopRecording();
  k.enqueue(
    k.Do,
    k.does((k) => k.say('second', k.A)),
  );
  k.fence();
  k.open(0);
  await k.flush();
  await k.flush();
  k.enqueue(
    k.Do,
    k.does((k) => k.say('at once', k.A) ?? k.note('after')),
  );
  await k.flush();
  expect(k.notes()).toEqual(['first', 'second', 'at once', 'after']);
});

test('no thread can see a pipe closed before its join is in the queue', async () => {
  await begin();
  k.startRecording();
  k.A.enqueue(k.Hold, { latch: 0 });
  k.say('earlier', k.A);
  await k.arrived(0);
  k.task((k) => k.hold(1) ?? k.say('turned away', k.A) ?? k.arrive(2));
  await k.arrived(1);
  // The task sends as soon as the stop has released the pipe's lock, before the stop takes its next step.
  const { exchange } = atomics;
  const { Slot, slotRecord } = await import('../../dist/commands/queue/slots.js');
  atomics.exchange = (words, at, value) => {
    const old = exchange(words, at, value);
    if (at === slotRecord(k.A.slot) + Slot.lock && value === 0) k.open(1) ?? k.arrivedSync(2);
    return old;
  };
  try {
    k.stopRecording([k.A]);
  } finally {
    atomics.exchange = exchange;
  }
  await k.arrived(2);
  k.open(0);
  await k.flush();
  expect(k.notes()).toEqual(['earlier', 'turned away']);
});

test('the join runs batches that no worker has started, and still they are not "the render thread"', async () => {
  const runtime = await begin({ workers: 1, frameLag: 0 });
  k.task((k) => k.hold(0));
  await k.arrived(0);
  await runtime.frame(() =>
    k.A.enqueue(
      k.Do,
      k.does((k) => k.note(`${k.threadId} ${k.roles()}`)),
    ),
  );
  expect(k.notes()).toEqual([
    `${await k.enqueue(
      k.Ask,
      k.does((k) => `${k.threadId}`),
    )} parallel`,
  ]);
});

test('with the join straight behind the gate, the render thread and the pool run all the pipes at once', async () => {
  await begin({ workers: 2 });
  k.enqueue(k.Hold, { latch: 0 });
  k.fence();
  await k.arrived(0);
  k.startRecording();
  for (const pipe of [k.A, k.B, k.C]) pipe.enqueue(k.Hold, { latch: 1 });
  k.stopRecording();
  k.say('joined');
  k.open(0);
  await k.arrived(1, 3);
  expect(k.notes()).toEqual([]);
  k.open(1);
  await k.flush();
  expect(k.notes()).toEqual(['joined']);
});

test('start and stop do not block, and a batch never takes commands of the next window', async () => {
  const runtime = await begin();
  k.enqueue(k.Hold, { latch: 0 });
  for (const window of [1, 2, 3]) {
    k.startRecording();
    k.say(`pipe ${window}`, k.A);
    expect([
      names(k.stopRecording([k.A, k.Off])),
      names(k.stopRecording()),
      names(k.stopRecording()),
    ]).toEqual(['A', 'BC', '']);
    k.say(`render ${window}`);
  }
  k.open(0);
  await k.flush();
  expect(k.notes()).toEqual([1, 2, 3].flatMap((window) => [`pipe ${window}`, `render ${window}`]));
  expect(queueOf(runtime, 'A').batches).toBe(3);
});

test.each([0, 1, 2])(
  'stop listeners are called after every stop, behind the join, in mode %i',
  async (pipeMode) => {
    const runtime = await begin({ pipeMode });
    const calls = [];
    const remove = k.onStop((stopped) => {
      calls.push(names(stopped));
      if (calls.length === 1) k.say('from listener');
    });
    await runtime.frame(() => {
      k.say('piped', k.A);
      k.syncScope([k.A], () => {});
      k.bundleFences(() => {});
      flushInScope();
    });
    runtime.set('pipeMode', pipeMode === 0 ? 1 : 0);
    remove();
    await k.flush();
    expect(calls).toEqual(pipeMode === 2 ? ['A', 'ABC', 'ABC', '', ''] : ['', '', '', '', '']);
    expect(k.notes()).toEqual(['piped', 'from listener']);
  },
);

test('a sync scope restarts exactly the pipes that it stopped, also after a throw', async () => {
  await begin();
  k.enqueue(k.Hold, { latch: 0 });
  k.startRecording([k.A, k.B]);
  k.syncScope([k.A], () => {
    expect(recording()).toBe('B');
    expect(() => k.syncScope(() => JSON.parse(recording()))).toThrow(SyntaxError);
    expect(recording()).toBe('B');
  });
  expect(recording()).toBe('AB');
});

test.each(everyMode)('sync points belong to the game thread, with %o', async (settings) => {
  await begin(settings);
  const tryAll = (k) => {
    for (const action of [
      k.startRecording,
      k.stopRecording,
      k.fence,
      k.flushSync,
      () => k.syncScope(() => {}),
      () => k.bundleFences(() => {}),
    ])
      k.noteError(action);
  };
  k.enqueue(k.Do, k.does(tryAll));
  k.A.enqueue(k.Do, k.does(tryAll));
  await k.flush();
  await k.wait(k.task(tryAll));
  expect(k.notes()).toEqual(Array(18).fill('RP_WRONG_THREAD'));
  expect(() => k.syncScope(['A'], () => {})).toThrow(coded('RP_BAD_ARGUMENT'));
});
