import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { expect, test } from 'vitest';
import { A, NoOpWithRhi } from '../../../support/commands.js';
import { begin } from '../../../support/harness.js';
import { LaunchPasses } from './chain.bodies.js';
import { analysed, analyseText, frame, words } from './traces.js';

test("the heap's lock is counted for each frame, and for the later half", () => {
  const counter = (name, end, value) => ({ ph: 'C', tid: 2, name, ts: end * 1000, args: { value } });
  const analysis = analysed(
    [
      [40, 3],
      [5, 0],
      [0, 0],
      [2, 1],
    ].map(([locks, waits], at) => [
      ...frame(at, at, at + 1),
      counter('Heap locks', at + 1, locks),
      counter('Heap lock waits', at + 1, waits),
    ]),
  );
  expect(analysis.heapLock).toMatchObject({ locks: 47, waits: 4, steady: { frames: 2, locks: 2, waits: 1 } });
  expect(analysis.heapLock.frames[3]).toEqual({ frame: 3, locks: 2, waits: 1 });
  expect(words(analysis)).toMatch(/taken 2 times in the last 2 frames, with 1 wait for it/);
});

test("steady frames never take the heap's lock, though the trace grows", async () => {
  const runtime = await begin({ trace: true, threads: 'none', workers: 0 }, { backend: nullBackend() });
  for (let count = 0; count < 100; count++) {
    runtime.frameSync(() => {
      A.enqueue(NoOpWithRhi);
      rp.enqueue(LaunchPasses);
    });
  }
  const { heapLock } = analyseText(runtime.trace());
  expect(heapLock.frames[0].locks).toBeGreaterThan(0);
  expect(heapLock.steady).toEqual({ frames: 50, locks: 0, waits: 0 });
});
