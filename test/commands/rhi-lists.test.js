// Where the command core meets the RHI.
import { nullBackend } from 'renderpipe/null';
import { expect, test } from 'vitest';
import { begin, inProcess } from '../support/harness.js';
import * as k from '../support/kit.js';
import { scaled } from '../support/scale.js';

async function beginLogged(settings) {
  const backend = nullBackend({ log: true });
  const worker = () => new k.Worker(new URL('../support/logging-worker.js', import.meta.url));
  const runtime = await begin(settings, { backend, worker });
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

const mark = (text) => k.does((_, { rhi, text }) => rhi.insertDebugMarker(`marker:${text}`), { text });

test("a pipe keeps one RHI list for its window, and the join submits the lists by name after the render thread's", async () => {
  const { markers } = await beginLogged();
  k.startRecording();
  for (const batch of [1, 2]) {
    for (const pipe of [k.C, k.B, k.A]) pipe.enqueue(k.DoRhi, mark(`${pipe.name}${batch}`));
    await k.fence().wait();
  }
  k.enqueue(k.DoRhi, mark('before'));
  k.stopRecording();
  k.enqueue(k.DoRhi, mark('after'));
  await k.flush();
  expect(markers()).toEqual(['before', 'A1', 'A2', 'B1', 'B2', 'C1', 'C2', 'after']);
});

test('commands that need nothing make no RHI list', async () => {
  await beginLogged();
  const { Lane } = await import('../../dist/commands/pipes/lane.js');
  const { Slot, slotRecord } = await import('../../dist/commands/queue/slots.js');
  const { i32 } = await import('../../dist/memory/views.js');
  const hasList = (pipe) => i32[i32[slotRecord(pipe.slot) + Slot.lane] + Lane.rhiList] !== 0;
  k.startRecording();
  k.say('plain', k.A);
  k.B.enqueue(k.DoRhi, mark('B'));
  await k.fence().wait();
  expect([hasList(k.A), hasList(k.B)]).toEqual([false, true]);
});

test.each(['rhi', 'gpu'])(
  "a fence of depth %s covers the immediate list, and a pipe's list once the pipe has stopped",
  async (depth) => {
    const { markers } = await beginLogged();
    k.startRecording();
    k.A.enqueue(k.DoRhi, mark('piped'));
    k.enqueue(k.DoRhi, mark('immediate'));
    await k.fence({ depth }).wait();
    expect(markers()).toEqual(['immediate']);
    k.stopRecording();
    await k.fence({ depth }).wait();
    expect(markers()).toEqual(['piped']);
  },
);

test('a join and a render-depth fence do not wait for the RHI thread, but deeper fences and a flush do', async () => {
  await beginLogged();
  k.enqueue(
    k.Do,
    k.does((k) => k.enqueueOnRhiThread(k.Hold, { latch: 0 })),
  );
  await k.arrived(0);
  k.startRecording();
  k.A.enqueue(k.DoRhi, mark('piped'));
  const flushed = k.flush().then(() => k.note('flushed'));
  const deep = ['rhi', 'swapchain', 'gpu'].map((depth) => k.fence({ depth }));
  await k.fence().wait();
  expect([deep.map(({ done }) => done), k.notes()]).toEqual([[false, false, false], []]);
  k.open(0);
  await Promise.all([flushed, ...deep.map((fence) => fence.wait())]);
});

test.each([
  [50, 'null'],
  [scaled(10, 50), 'vulkan'],
])(
  '%i cycles of start and close on %s, with no last submit, leave no thread and no resource',
  { timeout: 240_000 },
  async (cycles, name) => {
    const main = async (k, begin, { cycles, name, entry }, backends) => {
      const { readdirSync } = process.getBuiltinModule('node:fs');
      const backend = name === 'null' ? backends.nullBackend() : backends.vulkan();
      const threads = [];
      for (let cycle = 0; cycle < cycles; cycle++) {
        const runtime = await begin(
          { workers: 1, 'rhi.auxThread': cycle % 10 === 0 },
          { backend, worker: () => new k.Worker(new URL(entry)) },
        );
        k.startRecording();
        k.A.enqueue(
          k.DoRhi,
          k.does((k, { rhi }) => {
            const buffer = k.device.createBuffer({ size: 16, usage: k.BufferUsage.COPY_DST });
            rhi.writeBuffer(buffer, 0, new Uint32Array(4));
            k.device.release(buffer);
          }),
        );
        const { leaks } = await runtime.close();
        if (leaks.length > 0) console.log(leaks);
        threads.push(
          process.platform === 'linux'
            ? readdirSync('/proc/self/task').length
            : process.report.getReport().workers.length,
        );
      }
      // A thread that has been joined can stay listed for a moment.
      console.log('more threads:', Math.min(...threads.slice(-5)) - Math.min(...threads.slice(0, 5)));
    };
    const entry = new URL(
      name === 'null' ? '../support/worker.js' : '../support/vulkan-worker.js',
      import.meta.url,
    ).href;
    expect(await inProcess(main, { data: { cycles, name, entry }, timeout: 230_000 })).toEqual({
      status: 0,
      stdout: 'more threads: 0\n',
      stderr: '',
    });
  },
);

test('a resource released between a gate and its join lives until the join', async () => {
  await beginLogged();
  const buffer = k.device.createBuffer({ size: 16, usage: k.BufferUsage.COPY_DST });
  k.startRecording([k.A]);
  // The end of a hold scope deletes whatever it may.
  k.enqueue(
    k.Do,
    k.does((k, { buffer }) => k.device.hold(() => k.device.release(buffer)), { buffer }),
  );
  await k.fence({ depth: 'gpu' }).wait();
  expect(k.device.isLive(buffer)).toBe(true);
  await k.flush();
  expect(k.device.isLive(buffer)).toBe(false);
});
