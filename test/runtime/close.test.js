import * as rp from 'renderpipe';
import { expect, test, vi } from 'vitest';
import { A, Reply, say, Throw } from '../support/commands.js';
import { beginWith, coded, everyMode } from '../support/harness.js';
import { inProcess } from '../support/process.js';
import { notes, sharedWords } from '../support/shared-state.js';
import { LaunchSay, TryToWaitFor } from './close.bodies.js';

const begin = beginWith(new URL('./worker.js', import.meta.url));
const programs = new URL('./programs.js', import.meta.url);

test.each(everyMode)('close drains every queue, and works twice, with %o', async (settings) => {
  const runtime = await begin(settings);
  const words = sharedWords();
  const list = rp.createCommandList();
  rp.startRecording();
  list.record(() => say('never closed', A));
  list.submit();
  A.enqueue(LaunchSay, { text: 'sent by a task' });
  const answer = A.enqueue(Reply, { text: 'answered' });
  const fence = rp.fence();
  rp.deferCleanup(() => say('sent by a cleanup'));
  expect(await Promise.all([runtime.close(), runtime.close()])).toEqual([{ leaks: [] }, { leaks: [] }]);
  expect([notes(words), await answer, fence.done]).toEqual([
    ['never closed', 'sent by a task', 'sent by a cleanup'],
    'answered',
    true,
  ]);
  expect(() => say('late')).toThrow(coded('RP_NOT_STARTED'));
  await expect(runtime.frame(() => {})).rejects.toEqual(coded('RP_CLOSED'));
});

test('close fails the waits that nothing will end', async () => {
  const runtime = await begin();
  const words = sharedWords();
  const never = rp.createEvent();
  const pending = rp.wait(never).catch((error) => error);
  rp.launch(TryToWaitFor, { event: never });
  await runtime.close();
  expect([await pending, notes(words)]).toEqual([coded('RP_CLOSED'), ['RP_CLOSED']]);
});

test('close reports an error that no wait has, and a list that was never submitted', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const runtime = await begin();
  rp.createCommandList({ label: 'forgotten' }).record(() => say('lost'));
  rp.enqueue(Throw);
  await expect(runtime.close()).rejects.toEqual(coded('RP_BODY_THREW'));
  expect(await runtime.close()).toEqual({ leaks: ['command list "forgotten" that was never submitted'] });
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/^renderpipe: RP_LEAKED: /));
  warn.mockRestore();
});

test('closing at frames 0 to 3, inside a window and with a result pending, lets the process exit', async () => {
  const result = await inProcess(programs, 'closeInsideFrames');
  expect(result).toEqual({ status: 0, stdout: '0\n1\n2\n3\n', stderr: '' });
});

test('a process whose only work is awaiting a fence prints its result, and one that never closes still exits', async () => {
  const result = await inProcess(programs, 'awaitFenceAndNeverClose');
  expect(result).toEqual({ status: 0, stdout: 'fenced\nnot lost\n', stderr: '' });
});

test('a closed runtime lets go of its shared memory', async () => {
  expect(await inProcess(programs, 'collectClosedHeaps', { flags: ['--expose-gc'] })).toEqual({
    status: 0,
    stdout: '[ true, true ]\n',
    stderr: '',
  });
});

test('close gives up on a body that never returns, names it, and lets another runtime start', async () => {
  const { status, stdout, stderr } = await inProcess(programs, 'closeWhileBodiesRun');
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout.trim().split('\n')).toEqual(
    ['Relaunch', 'KeepWaiting', 'Spin', 'KeepSending', 'WaitAtLatch', 'KeepSendingTask'].map((name) =>
      expect.stringMatching(new RegExp(`^RP_THREAD_FAILED: close\\(\\) gave up.*"${name}"`)),
    ),
  );
});
