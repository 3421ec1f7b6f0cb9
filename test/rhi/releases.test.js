// A release never overtakes the commands enqueued before it. Each test delays such a command, has the deletions
// dispatched and processed meanwhile, and then lets the command run.

import {
  createCommandList,
  device,
  enqueue,
  fence,
  flush,
  launch,
  setInterceptor,
  startRecording,
  transaction,
  wait,
} from 'renderpipe';
import { describe, expect, test } from 'vitest';
import { SendClear, SendClearAndRelease } from './releases.bodies.js';
import {
  Alpha,
  Beta,
  ClearBuffer,
  CopyBuffer,
  Release,
  readBuffer,
  WaitAtLatch,
} from './support/commands.js';
import { createLatch, isReached, make, openLatch } from './support/fixtures.js';
import { backend, gpuDone, logged, until, useNull } from './support/harness.js';

const CLEARED_AND_GONE = ['clearBuffer buffer "used" offset=0 size=1024', 'destroy buffer "used"'];

async function processDeletions() {
  device.hold(() => {});
  await until(backend.executorIsAsleep);
}

async function outcome() {
  await gpuDone();
  await flush();
  await gpuDone();
  return logged(/"used"/).then((lines) => lines.filter((line) => /^(clearBuffer|destroy)/.test(line)));
}

/** Runs `release` with the render thread stopped, and gives what then became of the buffer. */
async function withRenderThreadStopped(release) {
  const [buffer, latch] = [make.buffer('used'), createLatch()];
  await logged();
  enqueue(WaitAtLatch, { latch });
  await until(() => isReached(latch));
  await release(buffer);
  await processDeletions();
  openLatch(latch);
  return outcome();
}

test('a release waits for the commands before it, wherever they are', async () => {
  await useNull();
  let list;
  let taken;
  const cases = {
    'in the render queue': [
      (buffer) => {
        enqueue(ClearBuffer, { buffer });
        device.release(buffer);
      },
    ],
    'in a pipe whose gate is still shut': [
      (buffer) => {
        startRecording();
        Alpha.enqueue(ClearBuffer, { buffer });
        device.release(buffer);
      },
    ],
    'sent by a task': [(buffer) => wait(launch(SendClearAndRelease, { buffer }))],
    'in a transaction': [
      (buffer) =>
        transaction(() => {
          enqueue(ClearBuffer, { buffer });
          device.release(buffer);
        }),
    ],
    'in a transaction around one that aborts': [
      (buffer) =>
        transaction(() => {
          enqueue(ClearBuffer, { buffer });
          transaction(({ abort }) => {
            device.release(buffer);
            abort();
          });
        }),
    ],
  };
  const later = {
    'in a list that is submitted later': [
      (buffer) => {
        list = createCommandList({ closeOnSubmit: true });
        list.record(() => Beta.enqueue(ClearBuffer, { buffer }));
        device.release(buffer);
      },
      () => list.submit(),
    ],
    'with an interceptor': [
      (buffer) => {
        setInterceptor((command) => {
          taken = command.take();
        });
        enqueue(ClearBuffer, { buffer });
        setInterceptor(undefined);
        device.release(buffer);
      },
      () => taken.enqueue(),
    ],
  };
  for (const [name, [release]] of Object.entries(cases))
    expect(await withRenderThreadStopped(release), name).toEqual(CLEARED_AND_GONE);
  for (const [name, [release, sendOn]] of Object.entries(later)) {
    const buffer = make.buffer('used');
    await logged();
    release(buffer);
    await flush();
    sendOn();
    expect(await outcome(), name).toEqual(CLEARED_AND_GONE);
  }
});

test('a resource that ignores holds still waits for a busy pipe', async () => {
  await useNull();
  const descriptor = { ignoreHolds: true };
  const [buffer, latch] = [make.buffer('used', descriptor), createLatch()];
  await logged();
  startRecording();
  Alpha.enqueue(WaitAtLatch, { latch });
  Alpha.enqueue(ClearBuffer, { buffer });
  await until(() => isReached(latch));
  device.release(buffer);
  // Outside a frame, a readback has the deletions dispatched, and the next one comes behind them.
  const other = make.buffer('other');
  for (let read = 0; read < 2; read++) await readBuffer(other);
  openLatch(latch);
  expect(await outcome()).toEqual(CLEARED_AND_GONE);
});

test("a pipe's release waits for what the pipe sent to the render queue, behind its join", async () => {
  const runtime = await useNull({ frameLag: 4 });
  const [buffer, pipeLatch, renderLatch] = [make.buffer('used'), createLatch(), createLatch()];
  await logged();
  await runtime.frame(() => {
    Alpha.enqueue(WaitAtLatch, { latch: pipeLatch });
    Alpha.enqueue(SendClear, { buffer });
    Alpha.enqueue(Release, { buffer });
  });
  enqueue(WaitAtLatch, { latch: renderLatch });
  fence();
  openLatch(pipeLatch);
  await until(() => isReached(renderLatch));
  await processDeletions();
  openLatch(renderLatch);
  expect(await outcome()).toEqual(CLEARED_AND_GONE);
});

test('a release in a transaction that aborts, or behind a command that is dropped, still takes effect', async () => {
  const runtime = await useNull();
  const [aborted, dropped] = [make.buffer('aborted'), make.buffer('dropped')];
  transaction(({ abort }) => {
    enqueue(ClearBuffer, { buffer: aborted });
    device.release(aborted);
    abort();
  });
  let taken;
  setInterceptor((command) => {
    taken = command.take();
  });
  enqueue(ClearBuffer, { buffer: dropped });
  setInterceptor(undefined);
  device.release(dropped);
  taken.drop();
  await flush();
  expect([aborted, dropped].map(device.isLive)).toEqual([false, false]);
  expect(await runtime.close()).toEqual({ leaks: [] });
});

test('a list that is never submitted, or a command that stays taken, keeps nothing that was created after it', async () => {
  await useNull();
  const before = make.buffer('before');
  createCommandList().record(() => enqueue(ClearBuffer, { buffer: before }));
  setInterceptor((command) => void command.take());
  enqueue(ClearBuffer, { buffer: before });
  setInterceptor(undefined);
  const after = make.buffer('after');
  [before, after].forEach(device.release);
  await flush();
  expect([before, after].map(device.isLive)).toEqual([true, false]);
});

describe.each([{}, { pipeMode: 1 }, { threads: 'none', workers: 0 }])('with %o', (settings) => {
  test('a buffer that is released in the frame that uses it is used in every frame', async () => {
    const runtime = await useNull(settings);
    const target = make.buffer('target');
    for (let frame = 0; frame < 40; frame++) {
      await runtime.frame(() => {
        const source = make.buffer('source');
        const send = frame % 2 ? enqueue : (...command) => Alpha.enqueue(...command);
        send(CopyBuffer, { source, target, offset: 0, size: 4 });
        device.release(source);
      });
    }
    expect(await logged(/^copyBufferToBuffer/)).toHaveLength(40);
  });

  test('with no frame, readbacks are enough for released resources to go', async () => {
    await useNull({ ...settings, 'rhi.maxResources': 64 });
    for (let round = 0; round < 100; round++) {
      const buffer = make.buffer('brief');
      const read = readBuffer(buffer);
      device.release(buffer);
      expect(await read).toHaveLength(1024);
    }
  });
});
