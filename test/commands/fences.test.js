import * as rp from 'renderpipe';
import { expect, test } from 'vitest';
import { A, Arrive, B, Counter, say, WaitAtLatch } from '../support/commands.js';
import { begin, everyMode, flushInScope, poolRanDry, waitInScope } from '../support/harness.js';
import { arrived, arrivedSync, canBlock, note, notes, openLatch, roles } from '../support/shared-state.js';

test('a fence waits for the pipes that have work, closes none, and covers nothing later', async () => {
  await begin({ workers: 3 });
  rp.startRecording();
  A.enqueue(WaitAtLatch, { latch: 0 });
  await arrived(0);
  const fence = rp.fence();
  for (const pipe of [A, B]) pipe.enqueue(WaitAtLatch, { latch: 1 });
  rp.enqueue(WaitAtLatch, { latch: 2 });
  await arrived(2);
  expect([fence.done, A.recording]).toEqual([false, true]);
  openLatch(0);
  if (canBlock) fence.waitSync();
  await fence.wait();
  expect(fence.done).toBe(true);
});

test('a fence covers pipe commands that still wait for their gate', async () => {
  await begin();
  rp.enqueue(WaitAtLatch, { latch: 0 });
  rp.startRecording();
  A.enqueue(WaitAtLatch, { latch: 1 });
  const fence = rp.fence();
  rp.enqueue(Arrive, { latch: 2 });
  openLatch(0);
  await arrived(2);
  expect(fence.done).toBe(false);
});

test('a bundler stops the pipes, and its fences complete together at its end', async () => {
  await begin();
  rp.startRecording([A]);
  const fences = rp.bundleFences(() => {
    const first = rp.fence();
    A.enqueue(WaitAtLatch, { latch: 0 });
    expect(A.recording).toBe(false);
    return [first, rp.bundleFences(() => rp.fence()), rp.fence()];
  });
  await arrived(0);
  expect([fences.map(({ done }) => done), A.recording, B.recording]).toEqual([
    [false, false, false],
    true,
    false,
  ]);
  openLatch(0);
  await fences[0].wait();
  expect(fences.map(({ done }) => done)).toEqual([true, true, true]);
});

test.each(everyMode)('waiting inside a bundler does not deadlock, with %o', async (settings) => {
  await begin(settings);
  rp.bundleFences(() => {
    for (const text of ['1', '2']) {
      say(text);
      waitInScope(rp.fence());
      expect(notes().at(-1)).toBe(text);
    }
  });
});

test('with its switch off, a bundler does nothing', async () => {
  await begin({ 'fences.bundle': false });
  rp.startRecording();
  rp.bundleFences(() => {
    const fence = rp.fence();
    rp.enqueue(Arrive, { latch: 0 });
    rp.fence();
    arrivedSync(0);
    expect([fence.done, A.recording]).toEqual([true, true]);
  });
});

test('a flush leaves the pipes stopped until a scope or frame restarts them', async () => {
  await begin();
  rp.startRecording();
  say('piped', B);
  rp.syncScope([A], flushInScope);
  expect([notes(), A.recording, B.recording]).toEqual([['piped'], true, false]);
});

test.each(everyMode)(
  "a resource's init, updates and release run in order on its pipe, with %o",
  async (settings) => {
    const runtime = await begin(settings);
    const counter = Counter.init({ first: 1 });
    await runtime.frame(() => Counter.update(counter, { more: 20 }));
    await runtime.frame(() => Counter.release(counter));
    await rp.flush();
    expect([notes(), Counter.table.has(counter)]).toEqual([['released 21 in parallel'], false]);
  },
);

test('deferred cleanup runs on the game thread, only after every earlier command', async () => {
  const runtime = await begin({ frameLag: 4 });
  await runtime.frame(() => {
    A.enqueue(WaitAtLatch, { latch: 0 });
    rp.deferCleanup(() => note(`cleaned in ${roles()}`));
  });
  await arrived(0);
  await poolRanDry(1, 1);
  await runtime.frame(() => {});
  expect(notes()).toEqual([]);
  openLatch(0);
  await rp.fence().wait();
  await runtime.frame(() => expect(notes()).toEqual(['cleaned in game']));
});

test('with no frames, deferred cleanup runs from the event loop, and one that defers itself does not hold it up', async () => {
  await begin({ threads: 'none', workers: 0 });
  let runs = 0;
  const again = () => ++runs < 1000 && rp.deferCleanup(again);
  rp.deferCleanup(again);
  await new Promise((resolve) => setTimeout(resolve));
  expect(runs).toBe(1);
});

test('deferred cleanup waits for commands in a list that is not submitted yet', async () => {
  await begin();
  const list = rp.createCommandList({ closeOnSubmit: true });
  list.record(() => say('listed'));
  rp.deferCleanup(() => note('cleaned'));
  await rp.flush();
  list.submit();
  await rp.flush();
  expect(notes()).toEqual(['listed', 'cleaned']);
});

test.each([true, false])('a batch of cleanups shares one fence when its switch is %s', async (bundle) => {
  await begin({ 'cleanup.bundle': bundle });
  const fences = new Set();
  for (let i = 0; i < 3; i++) rp.deferCleanup(() => fences.add(rp.fence()));
  await rp.flush();
  expect(fences.size).toBe(bundle ? 1 : 3);
});
