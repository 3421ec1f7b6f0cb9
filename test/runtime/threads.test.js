import { nullBackend } from 'renderpipe/null';
import { expect, test } from 'vitest';
import { areParked, presentThreads } from '../../dist/threads/table.js';
import { begin, coded, everyMode, poolRanDry } from '../support/harness.js';
import * as k from '../support/kit.js';

async function threadIds() {
  const noteId = (k, { name }) => k.note(`${name} ${k.threadId}`);
  k.enqueue(k.Do, k.does(noteId, { name: 'render' }));
  k.enqueue(
    k.Do,
    k.does((k) =>
      k.enqueueOnRhiThread(
        k.Do,
        k.does((k) => k.note(`rhi ${k.threadId}`)),
      ),
    ),
  );
  await k.wait(k.task(noteId, { name: 'task' }));
  await k.flush();
  return { game: String(k.threadId), ...Object.fromEntries(k.notes().map((line) => line.split(' '))) };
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
  const noteRoles = (k, { name }) => k.note(`${name}: ${k.roles()}`);
  await runtime.frame(() => {
    k.A.enqueue(k.Do, k.does(noteRoles, { name: 'pipe' }));
    k.enqueue(k.Do, k.does(noteRoles, { name: 'render' }));
    k.enqueue(
      k.Do,
      k.does((k) =>
        k.enqueueOnRhiThread(
          k.Do,
          k.does((k) => k.note(`rhi: ${k.roles()}`)),
        ),
      ),
    );
    k.waitSync(k.task(noteRoles, { name: 'task' }));
  });
  await k.flush();
  expect(k.notes().sort()).toEqual(['pipe: parallel', 'render: render+parallel', 'rhi: rhi', 'task: none']);
  expect(k.roles()).toBe('game');
  k.assertThread('game');
  expect(() => k.assertThread('parallel render')).toThrow(coded('RP_WRONG_THREAD'));
});

test.each([0, 1, 2])('frame sync lets the game thread get exactly %i frames ahead', async (frameLag) => {
  const runtime = await begin({ frameLag });
  k.enqueue(k.Hold, { latch: 0 });
  for (let frame = 0; frame < frameLag; frame++) await runtime.frame(() => {});
  let isPast = false;
  const next = runtime.frame(() => {}).then(() => (isPast = true));
  await poolRanDry(1);
  expect(isPast).toBe(false);
  k.open(0);
  await next;
});

test('a frame records between a start and a stop, also when its body throws or awaits', async () => {
  const runtime = await begin();
  expect(runtime.frameSync(() => k.A.recording)).toBe(true);
  expect(await runtime.frame(async () => (await k.fence().wait()) ?? k.A.recording)).toBe(true);
  await expect(runtime.frame(() => runtime.frame(() => {}))).rejects.toEqual(coded('RP_BAD_SCOPE'));
  expect(() => runtime.frameSync(() => JSON.parse('{'))).toThrow(SyntaxError);
  expect([k.A.recording, runtime.statistics().frames]).toEqual([false, 4]);
});

test('idle threads sleep with no timeout', async () => {
  const runtime = await begin({}, { backend: nullBackend() });
  await runtime.frame(() =>
    k.A.enqueue(
      k.DoRhi,
      k.does(() => {}),
    ),
  );
  await k.fence({ depth: 'gpu' }).wait();
  await expect.poll(() => areParked(presentThreads() & ~1), { timeout: 30_000 }).toBe(true);
});

test('a second start is refused, and settings are checked', async () => {
  await expect(k.start({ settings: { pipeMode: 3 } })).rejects.toEqual(coded('RP_BAD_SETTING', /0, 1, 2/));
  await expect(k.start({ settings: { nope: 1 } })).rejects.toEqual(coded('RP_BAD_SETTING', /"nope"/));
  await expect(k.start()).rejects.toEqual(coded('RP_BAD_ARGUMENT', /new Worker/));
  expect(() => k.say('early')).toThrow(coded('RP_NOT_STARTED'));
  const runtime = await begin();
  await expect(k.start()).rejects.toEqual(coded('RP_ALREADY_STARTED'));
  expect(() => runtime.set('workers', 5)).toThrow(coded('RP_BAD_SETTING', /fixed at start/));
});

test("a setting is read from a command line's text", async () => {
  const { parseSetting } = await import('../../dist/base/settings/table.js');
  expect([parseSetting('checks', 'false'), parseSetting('frameLag', '0')]).toEqual([false, 0]);
  expect(() => parseSetting('frameLag', '')).toThrow(coded('RP_BAD_SETTING'));
});

test('a live setting reaches the other threads', async () => {
  const runtime = await begin();
  runtime.set('frameLag', 3);
  expect(
    await k.enqueue(
      k.Ask,
      k.does((k) => `${k.setting('frameLag')}`),
    ),
  ).toBe('3');
});
