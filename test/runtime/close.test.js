import { expect, test, vi } from 'vitest';
import { begin, coded, everyMode, inProcess } from '../support/harness.js';
import * as k from '../support/kit.js';

test.each(everyMode)('close drains every queue, and works twice, with %o', async (settings) => {
  const runtime = await begin(settings);
  const cells = k.board();
  const list = k.createCommandList();
  k.startRecording();
  list.record(() => k.say('never closed', k.A));
  list.submit();
  k.A.enqueue(
    k.Do,
    k.does((k) => k.task((k) => k.say('sent by a task'))),
  );
  const answer = k.A.enqueue(
    k.Ask,
    k.does(() => 'answered'),
  );
  const fence = k.fence();
  k.deferCleanup(() => k.say('sent by a cleanup'));
  expect(await Promise.all([runtime.close(), runtime.close()])).toEqual([{ leaks: [] }, { leaks: [] }]);
  expect([k.notes(cells), await answer, fence.done]).toEqual([
    ['never closed', 'sent by a task', 'sent by a cleanup'],
    'answered',
    true,
  ]);
  expect(() => k.say('late')).toThrow(coded('RP_NOT_STARTED'));
  await expect(runtime.frame(() => {})).rejects.toEqual(coded('RP_CLOSED'));
});

test('close fails the waits that nothing will end', async () => {
  const runtime = await begin();
  const cells = k.board();
  const never = k.createEvent();
  const pending = k.wait(never).catch((error) => error);
  k.task((k, { never }) => k.noteError(() => k.waitSync(never)), { never });
  await runtime.close();
  expect([await pending, k.notes(cells)]).toEqual([coded('RP_CLOSED'), ['RP_CLOSED']]);
});

test('close reports an error that no wait has, and a list that was never submitted', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const runtime = await begin();
  k.createCommandList({ label: 'forgotten' }).record(() => k.say('lost'));
  k.enqueue(
    k.Do,
    k.does(() => JSON.parse('{')),
  );
  await expect(runtime.close()).rejects.toEqual(coded('RP_BODY_THREW'));
  expect(await runtime.close()).toEqual({ leaks: ['command list "forgotten" that was never submitted'] });
  expect(warn).toHaveBeenCalledOnce();
  warn.mockRestore();
});

test('closing at frames 0 to 3, inside a window and with a result pending, lets the process exit', async () => {
  const result = await inProcess(async (k, begin) => {
    for (const last of [0, 1, 2, 3]) {
      const runtime = await begin();
      for (let frame = 0; frame < last; frame++) await runtime.frame(() => k.say('x', k.A));
      let answer;
      await runtime.frame(() => {
        answer = k.A.enqueue(
          k.Ask,
          k.does((_, { last }) => `${last}`, { last }),
        );
        return runtime.close();
      });
      console.log(await answer);
    }
  });
  expect(result).toEqual({ status: 0, stdout: '0\n1\n2\n3\n', stderr: '' });
});

test('a process whose only work is awaiting a fence prints its result, and one that never closes still exits', async () => {
  const result = await inProcess(async (k, begin) => {
    await begin();
    const dawdle = k.does(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200));
    k.enqueue(k.Do, dawdle);
    await k.fence().wait();
    console.log('fenced');
    k.enqueue(k.Do, dawdle);
    k.enqueue(
      k.Do,
      k.does(() => console.log('not lost')),
    );
  });
  expect(result).toEqual({ status: 0, stdout: 'fenced\nnot lost\n', stderr: '' });
});

test('a closed runtime lets go of its shared memory', async () => {
  const main = async (k, begin) => {
    const heaps = [];
    for (const threads of ['full', 'none', 'full']) {
      const runtime = await begin({ threads });
      await runtime.frame(() => k.say('x', k.A));
      heaps.push(new WeakRef(k.board().buffer));
      await runtime.close();
    }
    // A weak reference holds on until the turn that made it has ended.
    await new Promise(setImmediate);
    globalThis.gc();
    console.log(heaps.slice(0, -1).map((heap) => heap.deref() === undefined));
  };
  expect(await inProcess(main, { flags: ['--expose-gc'] })).toEqual({
    status: 0,
    stdout: '[ true, true ]\n',
    stderr: '',
  });
});

test('close gives up on a body that never returns, names it, and lets another runtime start', async () => {
  const main = async (k, begin) => {
    const spin = k.does((k) => {
      for (k.arrive(0); ; );
    });
    const keepSending = k.does((k) => {
      for (k.arrive(0); ; k.enqueue(k.Arrive, { latch: 1 }));
    });
    const relaunch = k.does((k) => {
      k.arrive(0);
      k.launch(k.Relaunch, {});
    });
    const keepWaiting = k.does((k) => {
      for (k.arrive(0); ; ) {
        try {
          k.waitSync(k.createEvent());
        } catch {}
      }
    });
    const loops = [
      () => k.enqueue(k.Do, relaunch),
      () => k.launch(k.DoTask, keepWaiting),
      () => k.enqueue(k.Do, spin),
      () => k.enqueue(k.Do, keepSending),
      () => k.A.enqueue(k.Hold, { latch: 0 }),
      () => k.launch(k.DoTask, keepSending),
    ];
    for (const loop of loops) {
      const runtime = await begin({ workers: 1, 'rhi.auxThread': false }, { onStall() {} });
      k.startRecording();
      loop();
      k.fence();
      k.arrivedSync(0);
      runtime.set('stallMs', 100);
      await runtime.close().catch(({ message }) => console.log(message.replaceAll('\n', ' ')));
    }
  };
  const { status, stdout, stderr } = await inProcess(main);
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout.trim().split('\n')).toEqual(
    ['Relaunch', 'DoTask', 'Do', 'Do', 'Hold', 'DoTask'].map((name) =>
      expect.stringMatching(new RegExp(`^RP_THREAD_FAILED: close\\(\\) gave up.*"${name}"`)),
    ),
  );
});
