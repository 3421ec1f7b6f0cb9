import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { expect, test } from 'vitest';
import { areParked, presentThreads } from '../../dist/threads/table.js';
import { A, NoOpWithRhi, say, WaitAtLatch } from '../support/commands.js';
import { beginWith, coded, everyMode, poolRanDry } from '../support/harness.js';
import { notes, openLatch, roles, threadId } from '../support/shared-state.js';
import {
  AskSetting,
  NoteRhiRoles,
  NoteRhiThreadId,
  NoteRoles,
  NoteRolesTask,
  NoteThreadId,
  NoteThreadIdTask,
} from './threads.bodies.js';

const begin = beginWith(new URL('./worker.js', import.meta.url));

async function threadIds() {
  rp.enqueue(NoteThreadId, { name: 'render' });
  rp.enqueue(NoteRhiThreadId);
  await rp.wait(rp.launch(NoteThreadIdTask, { name: 'task' }));
  await rp.flush();
  return { game: String(threadId), ...Object.fromEntries(notes().map((line) => line.split(' '))) };
}

test('the game, render, RHI and pool threads are four real threads', async () => {
  await begin({}, { backend: nullBackend() });
  expect(new Set(Object.values(await threadIds())).size).toBe(4);
});

test.each([{ threads: 'render' }, { bypass: true }])(
  'with %o the render thread does the RHI work',
  async (settings) => {
    const runtime = await begin(settings, { backend: nullBackend() });
    const { game, render, rhi } = await threadIds();
    expect([runtime.mode.threads, rhi === render, render === game]).toEqual(['render', true, false]);
  },
);

test('with no threads everything runs on the game thread, and no worker entry is needed', async () => {
  await begin({ threads: 'none', workers: 0 }, { backend: nullBackend(), worker: undefined });
  expect(new Set(Object.values(await threadIds())).size).toBe(1);
});

test.each(everyMode)('code is told the same of where it runs with %o', async (settings) => {
  const runtime = await begin(settings, { backend: nullBackend() });
  await runtime.frame(() => {
    A.enqueue(NoteRoles, { name: 'pipe' });
    rp.enqueue(NoteRoles, { name: 'render' });
    rp.enqueue(NoteRhiRoles);
    rp.waitSync(rp.launch(NoteRolesTask, { name: 'task' }));
  });
  await rp.flush();
  expect(notes().sort()).toEqual(['pipe: parallel', 'render: render+parallel', 'rhi: rhi', 'task: none']);
  expect(roles()).toBe('game');
  rp.assertThread('game');
  expect(() => rp.assertThread('parallel render')).toThrow(coded('RP_WRONG_THREAD'));
});

test.each([0, 1, 2])('frame sync lets the game thread get exactly %i frames ahead', async (frameLag) => {
  const runtime = await begin({ frameLag });
  rp.enqueue(WaitAtLatch, { latch: 0 });
  for (let frame = 0; frame < frameLag; frame++) await runtime.frame(() => {});
  let isPast = false;
  const next = runtime.frame(() => {}).then(() => (isPast = true));
  await poolRanDry(1);
  expect(isPast).toBe(false);
  openLatch(0);
  await next;
});

test('a frame records between a start and a stop, also when its body throws or awaits', async () => {
  const runtime = await begin();
  expect(runtime.frameSync(() => A.recording)).toBe(true);
  expect(await runtime.frame(async () => (await rp.fence().wait()) ?? A.recording)).toBe(true);
  await expect(runtime.frame(() => runtime.frame(() => {}))).rejects.toEqual(coded('RP_BAD_SCOPE'));
  expect(() => runtime.frameSync(() => JSON.parse('{'))).toThrow(SyntaxError);
  expect([A.recording, runtime.statistics().frames]).toEqual([false, 4]);
});

test('idle threads sleep with no timeout', async () => {
  const runtime = await begin({}, { backend: nullBackend() });
  await runtime.frame(() => A.enqueue(NoOpWithRhi));
  await rp.fence({ depth: 'gpu' }).wait();
  await expect.poll(() => areParked(presentThreads() & ~1), { timeout: 30_000 }).toBe(true);
});

test('a second start is refused, and settings are checked', async () => {
  await expect(rp.start({ settings: { pipeMode: 3 } })).rejects.toEqual(coded('RP_BAD_SETTING', /0, 1, 2/));
  await expect(rp.start({ settings: { nope: 1 } })).rejects.toEqual(coded('RP_BAD_SETTING', /"nope"/));
  await expect(rp.start()).rejects.toEqual(coded('RP_BAD_ARGUMENT', /new Worker/));
  expect(() => say('early')).toThrow(coded('RP_NOT_STARTED'));
  const runtime = await begin();
  await expect(rp.start()).rejects.toEqual(coded('RP_ALREADY_STARTED'));
  expect(() => runtime.set('workers', 5)).toThrow(coded('RP_BAD_SETTING', /fixed at start/));
});

test("a setting is read from a command line's text", async () => {
  expect([rp.parseSetting('checks', 'false'), rp.parseSetting('frameLag', '0')]).toEqual([false, 0]);
  expect(() => rp.parseSetting('frameLag', '')).toThrow(coded('RP_BAD_SETTING'));
});

test('a live setting reaches the other threads', async () => {
  const runtime = await begin();
  runtime.set('frameLag', 3);
  expect(await rp.enqueue(AskSetting, { name: 'frameLag' })).toBe('3');
});
