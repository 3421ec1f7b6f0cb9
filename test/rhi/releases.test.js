// A release never overtakes the commands enqueued before it. Each test holds such a command back, has the deletions
// dispatched and processed meanwhile, and then lets the command run.
import {
  createCommandList,
  device,
  fence,
  flush,
  setInterceptor,
  startRecording,
  transaction,
  wait,
} from 'renderpipe';
import { describe, expect, test } from 'vitest';
import {
  backend,
  gpuDone,
  latch,
  logged,
  makeBuffer,
  onWorker,
  readBack,
  sendToPipe,
  sendToRender,
  until,
  useNull,
} from './support/harness.js';

const clear = ({ list }, { buffer }) => list.clearBuffer(buffer);
const block = ({ latch }, { gate }) => latch.wait(gate);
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
async function withRenderThreadHeld(release) {
  const [buffer, gate] = [makeBuffer('used'), latch.create()];
  await logged();
  sendToRender(block, { gate });
  await until(() => latch.isReached(gate));
  await release(buffer);
  await processDeletions();
  latch.open(gate);
  return outcome();
}

test('a release waits for the commands before it, wherever they are', async () => {
  await useNull();
  let list;
  let taken;
  const cases = {
    'in the render queue': [
      (buffer) => {
        sendToRender(clear, { buffer });
        device.release(buffer);
      },
    ],
    'in a pipe whose gate is still shut': [
      (buffer) => {
        startRecording();
        sendToPipe('Alpha', clear, { buffer });
        device.release(buffer);
      },
    ],
    'sent by a task': [
      (buffer) =>
        wait(
          onWorker(
            ({ device, send }, { buffer }) => {
              send(({ list }, { buffer }) => list.clearBuffer(buffer), { buffer });
              device.release(buffer);
            },
            { buffer },
          ),
        ),
    ],
    'in a transaction': [
      (buffer) =>
        transaction(() => {
          sendToRender(clear, { buffer });
          device.release(buffer);
        }),
    ],
    'in a transaction around one that aborts': [
      (buffer) =>
        transaction(() => {
          sendToRender(clear, { buffer });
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
        list.record(() => sendToPipe('Beta', clear, { buffer }));
        device.release(buffer);
      },
      () => list.submit(),
    ],
    'with an interceptor': [
      (buffer) => {
        setInterceptor((command) => {
          taken = command.take();
        });
        sendToRender(clear, { buffer });
        setInterceptor(undefined);
        device.release(buffer);
      },
      () => taken.enqueue(),
    ],
  };
  for (const [name, [release]] of Object.entries(cases))
    expect(await withRenderThreadHeld(release), name).toEqual(CLEARED_AND_GONE);
  for (const [name, [release, sendOn]] of Object.entries(later)) {
    const buffer = makeBuffer('used');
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
  const [buffer, gate] = [makeBuffer('used', descriptor), latch.create()];
  await logged();
  startRecording();
  sendToPipe('Alpha', block, { gate });
  sendToPipe('Alpha', clear, { buffer });
  await until(() => latch.isReached(gate));
  device.release(buffer);
  // Outside a frame, a readback has the deletions dispatched, and the next one comes behind them.
  const other = makeBuffer('other');
  for (let read = 0; read < 2; read++)
    await readBack(({ list }, { other }) => list.readBuffer(other), { other });
  latch.open(gate);
  expect(await outcome()).toEqual(CLEARED_AND_GONE);
});

test("a pipe's release waits for what the pipe sent to the render queue, behind its join", async () => {
  const runtime = await useNull({ frameLag: 4 });
  const [buffer, pipeGate, renderGate] = [makeBuffer('used'), latch.create(), latch.create()];
  await logged();
  await runtime.frame(() => {
    sendToPipe('Alpha', block, { gate: pipeGate });
    sendToPipe(
      'Alpha',
      ({ send }, values) => send(({ list }, { buffer }) => list.clearBuffer(buffer), values),
      {
        buffer,
      },
    );
    sendToPipe('Alpha', ({ device }, { buffer }) => device.release(buffer), { buffer });
  });
  sendToRender(block, { gate: renderGate });
  fence();
  latch.open(pipeGate);
  await until(() => latch.isReached(renderGate));
  await processDeletions();
  latch.open(renderGate);
  expect(await outcome()).toEqual(CLEARED_AND_GONE);
});

test('a release in a transaction that aborts, or behind a command that is dropped, still takes effect', async () => {
  const runtime = await useNull();
  const [aborted, dropped] = [makeBuffer('aborted'), makeBuffer('dropped')];
  transaction(({ abort }) => {
    sendToRender(clear, { buffer: aborted });
    device.release(aborted);
    abort();
  });
  let taken;
  setInterceptor((command) => {
    taken = command.take();
  });
  sendToRender(clear, { buffer: dropped });
  setInterceptor(undefined);
  device.release(dropped);
  taken.drop();
  await flush();
  expect([aborted, dropped].map(device.isLive)).toEqual([false, false]);
  expect(await runtime.close()).toEqual({ leaks: [] });
});

test('a list that is never submitted, or a command that stays taken, keeps nothing that was created after it', async () => {
  await useNull();
  const before = makeBuffer('before');
  createCommandList().record(() => sendToRender(clear, { buffer: before }));
  setInterceptor((command) => void command.take());
  sendToRender(clear, { buffer: before });
  setInterceptor(undefined);
  const after = makeBuffer('after');
  [before, after].forEach(device.release);
  await flush();
  expect([before, after].map(device.isLive)).toEqual([true, false]);
});

describe.each([{}, { pipeMode: 1 }, { threads: 'none', workers: 0 }])('with %o', (settings) => {
  test('a buffer that is released in the frame that uses it is used in every frame', async () => {
    const runtime = await useNull(settings);
    const target = makeBuffer('target');
    for (let frame = 0; frame < 40; frame++) {
      await runtime.frame(() => {
        const source = makeBuffer('source');
        const send = frame % 2 ? sendToRender : (...command) => sendToPipe('Alpha', ...command);
        send(({ list }, { source, target }) => list.copyBufferToBuffer(source, 0, target, 0, 4), {
          source,
          target,
        });
        device.release(source);
      });
    }
    expect(await logged(/^copyBufferToBuffer/)).toHaveLength(40);
  });

  test('with no frame, readbacks are enough for released resources to go', async () => {
    await useNull({ ...settings, 'rhi.maxResources': 64 });
    for (let round = 0; round < 100; round++) {
      const buffer = makeBuffer('brief');
      const read = readBack(({ list }, { buffer }) => list.readBuffer(buffer), { buffer });
      device.release(buffer);
      expect(await read).toHaveLength(1024);
    }
  });
});
