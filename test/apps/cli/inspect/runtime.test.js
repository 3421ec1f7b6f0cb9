import * as rp from 'renderpipe';
import { expect, test } from 'vitest';
import { RENDER_THREAD } from '../../../../dist/base/context.js';
import * as views from '../../../../dist/memory/views.js';
import { Thread, threadRecord } from '../../../../dist/threads/table.js';
import { A, B, LaunchNestedAfter, Say, say, WaitAtLatch } from '../../../support/commands.js';
import { begin, poolRanDry } from '../../../support/harness.js';
import { arrived, openLatch } from '../../../support/shared-state.js';
import { analyseText, words } from './traces.js';

const commandsOf = ({ queues }) =>
  Object.fromEntries(
    queues.filter(({ commands }) => commands > 0).map(({ name, commands }) => [name, commands]),
  );

/** The join finds both pipes busy, and A, which is first in pipe order, ends first. */
async function delayJoinWithB() {
  A.enqueue(WaitAtLatch, { latch: 0 });
  B.enqueue(WaitAtLatch, { latch: 1 });
  await Promise.all([arrived(0), arrived(1)]);
  rp.syncScope(() => {});
  await expect
    .poll(() => views.i32[threadRecord(RENDER_THREAD) + Thread.waitingFor], { timeout: 30_000 })
    .not.toBe(0);
  openLatch(0);
  await poolRanDry(2, 1);
  openLatch(1);
}

test('each frame has its own commands, batches, busy times and latency, whatever the next has sent', async () => {
  const runtime = await begin();
  say('before the first frame');
  expect(runtime.frameStatistics()).toEqual([]);
  for (const sent of [3, 0, 5]) {
    runtime.frameSync(() => {
      for (let count = 0; count < sent; count++) say('x', A);
      say('y');
    });
  }
  rp.flushSync();
  const frames = runtime.frameStatistics();
  expect(frames.map(({ frame }) => frame)).toEqual([0, 1, 2]);
  expect(frames.map(commandsOf)).toEqual([{ Render: 1, A: 3 }, { Render: 1 }, { Render: 1, A: 5 }]);
  const batchesOfA = ({ queues }) => queues.find(({ name }) => name === 'A').batches;
  expect(frames.reduce((all, frame) => all + batchesOfA(frame), 0)).toBe(batchesOfA(runtime.statistics()));
  expect(frames[1].joins).toEqual([{ pipe: null, waitMs: 0 }]);
  for (const { threads, latencyMs, wallMs } of frames) {
    expect(threads.map(({ name }) => name)).toEqual(['Game', 'Render', 'Worker 1', 'Worker 2']);
    expect(Math.min(threads[0].busyMs, threads[1].busyMs, latencyMs, wallMs)).toBeGreaterThan(0);
  }
});

test.each([
  [{}, { Render: 2, A: 2 }],
  [{ threads: 'none', workers: 0 }, { Render: 4 }],
])('commands that run at once are counted where they ran, with %j', async (settings, counts) => {
  const runtime = await begin(settings);
  runtime.frameSync(() => {
    rp.enqueue(Say, { text: 'x' });
    A.enqueue(Say, { text: 'x', pipe: 'A' });
  });
  rp.flushSync();
  expect(runtime.frameStatistics().map(commandsOf)).toEqual([counts]);
});

test('only the latest frames are kept', async () => {
  const runtime = await begin({ threads: 'none', workers: 0 });
  for (let frame = 0; frame < 1000; frame++) runtime.frameSync(() => {});
  expect(runtime.frameStatistics().map(({ frame }) => frame)).toEqual(
    Array.from({ length: 120 }, (_, at) => 880 + at),
  );
});

test('frames with very many joins keep the first 64, and fewer frames are kept', async () => {
  const runtime = await begin();
  for (let frame = 0; frame < 40; frame++) {
    runtime.frameSync(() => {
      for (let scope = 0; scope < 70; scope++) rp.syncScope(() => {});
    });
  }
  rp.flushSync();
  const frames = runtime.frameStatistics();
  expect(frames.length > 20 && frames.length < 40).toBe(true);
  expect(frames.map(({ frame, joins }) => [frame, joins.length])).toEqual(
    frames.map((_, at) => [40 - frames.length + at, 64]),
  );
});

test('statistics and a real trace name the pipe that delayed a join, and the flush that left the pipes off', async () => {
  const runtime = await begin({ trace: true });
  await runtime.frame(delayJoinWithB);
  runtime.frameSync(() => {
    rp.flushSync();
    say('turned away', A);
    say('turned away', B);
  });
  runtime.frameSync(() => rp.syncScope(() => rp.flushSync()));
  rp.flushSync();
  const [{ joins }] = runtime.frameStatistics();
  expect(joins.map(({ pipe }) => pipe)).toEqual(['B', null]);
  expect(runtime.statistics().queues.find(({ name }) => name === 'B').joinWaitMs).toBe(joins[0].waitMs);

  const analysis = analyseText(runtime.trace());
  expect(analysis).toMatchObject({ frames: 3, flushes: [{ frame: 1, pipes: 3, commands: 2 }] });
  expect(analysis.joins[0].heldBy).toMatchObject([{ pipe: 'B', times: 1 }]);
  expect(analysis.pipes.map(({ name, commandsPerBatch }) => `${name} ${commandsPerBatch}`).sort()).toEqual([
    'A 1',
    'B 1',
  ]);
  expect(analysis.commands.map(({ name, runs }) => `${name} ${runs}`).sort()).toEqual([
    'Note 2',
    'WaitAtLatch 2',
  ]);
  expect(analysis.overlap.overlappedMs).toBeGreaterThan(0);
});

test('a batch that waits for a nested task is one batch in the trace, as in the statistics', async () => {
  const runtime = await begin({ trace: true });
  const go = rp.createEvent();
  await runtime.frame(async () => {
    // The two commands behind the blocked one make one batch.
    A.enqueue(WaitAtLatch, { latch: 0 });
    await arrived(0);
    A.enqueue(LaunchNestedAfter, { event: go, latch: 1 });
    say('behind the task', A);
    openLatch(0);
    await arrived(1);
    await poolRanDry(2);
    rp.trigger(go);
  });
  await rp.flush();
  const trace = runtime.trace();
  expect(JSON.parse(trace).traceEvents.filter(({ args }) => args?.resumed)).toMatchObject([
    { cat: 'pipe', name: 'A', args: { count: 1 } },
  ]);
  expect(analyseText(trace).pipes).toMatchObject([{ name: 'A', batches: 2, commandsPerBatch: 1.5 }]);
  expect(runtime.statistics().queues.find(({ name }) => name === 'A').batches).toBe(2);
});

test('spans nest and arrows bind, also for a wait that outlives its frame and a launch outside any', async () => {
  const runtime = await begin({ trace: true });
  let waiting;
  await runtime.frame(() => {
    rp.enqueue(WaitAtLatch, { latch: 0 });
    waiting = rp.fence().wait();
  });
  openLatch(0);
  await waiting;
  rp.startRecording();
  await rp.fence().wait();
  say('outside a frame', A);
  await rp.flush();
  const { traceEvents } = JSON.parse(runtime.trace());
  const phase = (wanted) => traceEvents.filter(({ ph }) => ph === wanted);
  const ns = (us) => Math.round(us * 1000);
  const spans = phase('X').map(({ tid, name, ts, dur }) => ({ tid, name, from: ns(ts), to: ns(ts + dur) }));
  const crosses = (a) =>
    spans.some((b) => a.tid === b.tid && a.from < b.from && b.from < a.to && a.to < b.to);
  expect(spans.filter(crosses)).toEqual([]);
  expect(phase('b').map(({ name }) => name)).toContain('Fence');
  const around = ({ tid, ts }) =>
    spans.findLast((span) => span.tid === tid && span.from <= ns(ts) && ns(ts) < span.to);
  const [[start], [end]] = [phase('s'), phase('f')];
  expect([around(start).name, around(end).name, start.id, start.ts <= end.ts]).toEqual([
    'Launch',
    'A',
    end.id,
    true,
  ]);
});

test.each([
  [
    [2, 2, 1, 1, 1, 0],
    /pipe modes 2, 1 and 0.*changed: 2 in frames 0 to 1, then 1 in frames 2 to 4, then 0 in frame 5\./s,
  ],
  [[1, 1], /pipe mode 1\n(?!.*RP_MODE_CHANGED)/s],
])('frames are labelled with the pipe modes that they ran in, not the last: %j', async (modes, report) => {
  const runtime = await begin({ trace: true });
  for (const mode of modes) {
    runtime.set('pipeMode', mode);
    runtime.frameSync(() => say('x', A));
  }
  runtime.set('pipeMode', 2);
  rp.startRecording();
  rp.flushSync();
  expect(runtime.mode.pipeMode).toBe(2);
  expect(words(analyseText(runtime.trace()))).toMatch(report);
});
