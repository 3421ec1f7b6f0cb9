import { expect, test } from 'vitest';
import { begin, everyMode, flushInScope, poolRanDry, waitInScope } from '../support/harness.js';
import * as k from '../support/kit.js';

test('a fence waits for the pipes that have work, closes none, and covers nothing later', async () => {
  await begin({ workers: 3 });
  k.startRecording();
  k.A.enqueue(k.Hold, { latch: 0 });
  await k.arrived(0);
  const fence = k.fence();
  for (const pipe of [k.A, k.B]) pipe.enqueue(k.Hold, { latch: 1 });
  k.enqueue(k.Hold, { latch: 2 });
  await k.arrived(2);
  expect([fence.done, k.A.recording]).toEqual([false, true]);
  k.open(0);
  if (k.canBlock) fence.waitSync();
  await fence.wait();
  expect(fence.done).toBe(true);
});

test('a fence covers pipe commands that still wait for their gate', async () => {
  await begin();
  k.enqueue(k.Hold, { latch: 0 });
  k.startRecording();
  k.A.enqueue(k.Hold, { latch: 1 });
  const fence = k.fence();
  k.enqueue(k.Arrive, { latch: 2 });
  k.open(0);
  await k.arrived(2);
  expect(fence.done).toBe(false);
});

test('a bundler stops the pipes, and its fences complete together at its end', async () => {
  await begin();
  k.startRecording([k.A]);
  const fences = k.bundleFences(() => {
    const first = k.fence();
    k.A.enqueue(k.Hold, { latch: 0 });
    expect(k.A.recording).toBe(false);
    return [first, k.bundleFences(() => k.fence()), k.fence()];
  });
  await k.arrived(0);
  expect([fences.map(({ done }) => done), k.A.recording, k.B.recording]).toEqual([
    [false, false, false],
    true,
    false,
  ]);
  k.open(0);
  await fences[0].wait();
  expect(fences.map(({ done }) => done)).toEqual([true, true, true]);
});

test.each(everyMode)('waiting inside a bundler does not deadlock, with %o', async (settings) => {
  await begin(settings);
  k.bundleFences(() => {
    for (const text of ['1', '2']) {
      k.say(text);
      waitInScope(k.fence());
      expect(k.notes().at(-1)).toBe(text);
    }
  });
});

test('with its switch off, a bundler does nothing', async () => {
  await begin({ 'fences.bundle': false });
  k.startRecording();
  k.bundleFences(() => {
    const fence = k.fence();
    k.enqueue(k.Arrive, { latch: 0 });
    k.fence();
    k.arrivedSync(0);
    expect([fence.done, k.A.recording]).toEqual([true, true]);
  });
});

test('a flush leaves the pipes stopped until a scope or frame restarts them', async () => {
  await begin();
  k.startRecording();
  k.say('piped', k.B);
  k.syncScope([k.A], flushInScope);
  expect([k.notes(), k.A.recording, k.B.recording]).toEqual([['piped'], true, false]);
});

test.each(everyMode)(
  "a resource's init, updates and release run in order on its pipe, with %o",
  async (settings) => {
    const runtime = await begin(settings);
    const counter = k.Counter.init({ first: 1 });
    await runtime.frame(() => k.Counter.update(counter, { more: 20 }));
    await runtime.frame(() => k.Counter.release(counter));
    await k.flush();
    expect([k.notes(), k.Counter.table.has(counter)]).toEqual([['released 21 in parallel'], false]);
  },
);

test('deferred cleanup runs on the game thread, only after every earlier command', async () => {
  const runtime = await begin({ frameLag: 4 });
  await runtime.frame(() => {
    k.A.enqueue(k.Hold, { latch: 0 });
    k.deferCleanup(() => k.note(`cleaned in ${k.roles()}`));
  });
  await k.arrived(0);
  await poolRanDry(1, 1);
  await runtime.frame(() => {});
  expect(k.notes()).toEqual([]);
  k.open(0);
  await k.fence().wait();
  await runtime.frame(() => expect(k.notes()).toEqual(['cleaned in game']));
});

test('with no frames, deferred cleanup runs from the event loop, and one that defers itself does not hold it up', async () => {
  await begin({ threads: 'none', workers: 0 });
  let runs = 0;
  const again = () => ++runs < 1000 && k.deferCleanup(again);
  k.deferCleanup(again);
  await new Promise((resolve) => setTimeout(resolve));
  expect(runs).toBe(1);
});

test('deferred cleanup waits for commands in a list that is not submitted yet', async () => {
  await begin();
  const list = k.createCommandList({ closeOnSubmit: true });
  list.record(() => k.say('listed'));
  k.deferCleanup(() => k.note('cleaned'));
  await k.flush();
  list.submit();
  await k.flush();
  expect(k.notes()).toEqual(['listed', 'cleaned']);
});

test.each([true, false])('a batch of cleanups shares one fence when its switch is %s', async (bundle) => {
  await begin({ 'cleanup.bundle': bundle });
  const fences = new Set();
  for (let i = 0; i < 3; i++) k.deferCleanup(() => fences.add(k.fence()));
  await k.flush();
  expect(fences.size).toBe(bundle ? 1 : 3);
});
