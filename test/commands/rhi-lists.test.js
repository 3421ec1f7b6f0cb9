// Where the command core meets the RHI.
import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { expect, test } from 'vitest';
import { A, B, C, say } from '../support/commands.js';
import { beginWith } from '../support/harness.js';
import { inProcess } from '../support/process.js';
import { scaled } from '../support/scale.js';
import { arrived, note, notes, openLatch } from '../support/shared-state.js';
import { Mark, ReleaseInHold, StopRhiThreadAtLatch } from './rhi-lists.bodies.js';

const begin = beginWith(new URL('./logging-worker.js', import.meta.url));

async function beginLogged(settings) {
  const backend = nullBackend({ log: true });
  const runtime = await begin(settings, { backend });
  return {
    runtime,
    markers: () =>
      [
        ...backend
          .takeLog()
          .join('\n')
          .matchAll(/marker:(\w+)/g),
      ].map(([, text]) => text),
  };
}

test("a pipe keeps one RHI list for its window, and the join submits the lists by name after the render thread's", async () => {
  const { markers } = await beginLogged();
  rp.startRecording();
  for (const batch of [1, 2]) {
    for (const pipe of [C, B, A]) pipe.enqueue(Mark, { text: `${pipe.name}${batch}` });
    await rp.fence().wait();
  }
  rp.enqueue(Mark, { text: 'before' });
  rp.stopRecording();
  rp.enqueue(Mark, { text: 'after' });
  await rp.flush();
  expect(markers()).toEqual(['before', 'A1', 'A2', 'B1', 'B2', 'C1', 'C2', 'after']);
});

test('commands that need nothing make no RHI list', async () => {
  await beginLogged();
  const { Lane } = await import('../../dist/commands/pipes/lane.js');
  const { Slot, slotRecord } = await import('../../dist/commands/queue/slots.js');
  const { i32 } = await import('../../dist/memory/views.js');
  const hasList = (pipe) => i32[i32[slotRecord(pipe.slot) + Slot.lane] + Lane.rhiList] !== 0;
  rp.startRecording();
  say('plain', A);
  B.enqueue(Mark, { text: 'B' });
  await rp.fence().wait();
  expect([hasList(A), hasList(B)]).toEqual([false, true]);
});

test.each(['rhi', 'gpu'])(
  "a fence of depth %s covers the immediate list, and a pipe's list once the pipe has stopped",
  async (depth) => {
    const { markers } = await beginLogged();
    rp.startRecording();
    A.enqueue(Mark, { text: 'piped' });
    rp.enqueue(Mark, { text: 'immediate' });
    await rp.fence({ depth }).wait();
    expect(markers()).toEqual(['immediate']);
    rp.stopRecording();
    await rp.fence({ depth }).wait();
    expect(markers()).toEqual(['piped']);
  },
);

test('a join and a render-depth fence do not wait for the RHI thread, but deeper fences and a flush do', async () => {
  await beginLogged();
  rp.enqueue(StopRhiThreadAtLatch, { latch: 0 });
  await arrived(0);
  rp.startRecording();
  A.enqueue(Mark, { text: 'piped' });
  const flushed = rp.flush().then(() => note('flushed'));
  const deep = ['rhi', 'swapchain', 'gpu'].map((depth) => rp.fence({ depth }));
  await rp.fence().wait();
  expect([deep.map(({ done }) => done), notes()]).toEqual([[false, false, false], []]);
  openLatch(0);
  await Promise.all([flushed, ...deep.map((fence) => fence.wait())]);
});

test.each([
  [scaled(20, 50), 'null'],
  [scaled(10, 50), 'vulkan'],
])(
  '%i cycles of start and close on %s, with no last submit, leave no thread and no resource',
  { timeout: 240_000 },
  async (cycles, name) => {
    const programs = new URL('./rhi-lists.programs.js', import.meta.url);
    expect(await inProcess(programs, 'startAndClose', { args: [cycles, name], timeout: 230_000 })).toEqual({
      status: 0,
      stdout: 'more threads: 0\n',
      stderr: '',
    });
  },
);

test('a resource released between a gate and its join lives until the join', async () => {
  await beginLogged();
  const buffer = rp.device.createBuffer({ size: 16, usage: rp.BufferUsage.COPY_DST });
  rp.startRecording([A]);
  // The end of a hold scope deletes whatever it may.
  rp.enqueue(ReleaseInHold, { buffer });
  await rp.fence({ depth: 'gpu' }).wait();
  expect(rp.device.isLive(buffer)).toBe(true);
  await rp.flush();
  expect(rp.device.isLive(buffer)).toBe(false);
});
