// The tests of the runtime that apply to any page. runtime.test.js runs them with cross-origin isolation, and so with
// shared memory, and ../non-isolated/page.test.js without. What the page does is in pages/runtime.js.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { scaled } from '../support/scale.js';
import { launchBrowser, openPage, serveFolder } from './harness.js';

/** Every test here runs where generated code is forbidden. */
const headers = { 'Content-Security-Policy': "default-src 'self' data:" };

export const WORKER = 'DedicatedWorkerGlobalScope';

/** Serves the pages, and starts a browser, for the calling test file. */
export function useSite({ isolated }) {
  let browser;
  let server;
  beforeAll(async () => {
    browser = await launchBrowser();
    server = await serveFolder(new URL('./pages/', import.meta.url), {
      isolated,
      headers,
      bundled: ['/worker.js'],
    });
  });
  afterAll(() => Promise.all([browser?.close(), server?.close()]));

  return {
    isolated,
    openPage: () => openPage(browser, server.url),
    /** A page that closes when the test ends. Its `run(name, ...args)` calls an export of pages/runtime.js. */
    async pageForTest() {
      const page = await openPage(browser, server.url);
      onTestFinished(async () => {
        await page.close();
        expect(page.logs.filter((line) => line.startsWith('uncaught'))).toEqual([]);
      });
      return Object.assign(page, { run: (...call) => page.call('/runtime.js', ...call) });
    },
  };
}

export function describeAnyPage(site) {
  describe(`with isolation ${site.isolated}`, () => {
    let shared;
    beforeAll(async () => {
      shared = await site.openPage();
    });
    afterAll(() => shared?.close());

    /** In one page for most tests, since a new one costs more than they do. */
    async function run(...call) {
      const result = await shared.call('/runtime.js', ...call);
      expect(shared.logs.filter((line) => line.startsWith('uncaught'))).toEqual([]);
      return result;
    }

    test('commands keep their order through lists and transactions, and a fence waits for them', async () => {
      for (const settings of [{}, { pipeMode: 0 }, { threads: 'none' }])
        expect(await run('order', settings)).toEqual({
          isDoneEarly: false,
          log: ['1', '2', 100_000, '4'],
        });
    });

    test('cloned and transferred arguments arrive in order, and a canvas goes on to the RHI thread', async () => {
      for (const settings of [{}, { threads: 'none' }]) {
        expect(await run('objects', settings)).toEqual({
          log: ['before', 'first 8', 'second 4', 'after'],
          left: 0,
          painted: '300 wide, RHI thread: true',
        });
      }
    });

    test('rows and blocks show each side what the other wrote', async () => {
      const { wrong, compared } = await run('memory', 7);
      expect(wrong).toEqual([]);
      expect(compared).toBeGreaterThan(1000);
    });

    test("the page's events can be triggered and awaited in commands", async () => {
      expect(await run('events')).toEqual({ isDoneEarly: false, log: ['after the trigger'] });
    });

    test('either side releases what the other created', async () => {
      expect(await run('resources')).toEqual({
        stale: ['RP_STALE_HANDLE'],
        bad: 'RP_BAD_DESCRIPTOR',
        hasAstc: true,
        leaks: [],
      });
    });

    test('a release stays behind the commands before it', async () => {
      expect(await run('releaseInFrames')).toBe(100);
    });

    test('a readback of failed work rejects, and leaves no error for the next wait', async () => {
      expect(await run('failedReadback')).toEqual(['RP_RHI_LIST_STATE', 'no error']);
    });

    test('blocking waits throw, and a parallel loop still runs', async () => {
      expect(await run('blocking')).toEqual({ codes: Array(4).fill('RP_CANNOT_BLOCK'), squares: true });
    });

    test('at the limit enqueue throws, the page awaits room, and no command is lost', async () => {
      const { refusals, total } = await run('flood');
      expect(refusals).toEqual([expect.stringMatching(/^RP_QUEUE_FULL.*"Bulk".*waitForRoom\(\)/)]);
      expect(total).toEqual({ next: 2000, wrong: 0 });
    });

    test("the render thread's event loop turns in every frame, though its queue is never empty", async () => {
      expect(await run('turns')).toEqual(Array(5).fill('true'));
    });

    test('text outside ASCII crosses threads whole, in arguments, errors, traces and labels', async () => {
      const text = 'größe 粒子 🦊';
      expect(await run('text', text)).toEqual({
        echo: true,
        message: expect.stringContaining(`threw Error: ${text}`),
        command: 'Wirf 💥',
        pipe: 'Ropes',
        thread: 'Render',
        enqueuedHere: true,
        tracedOn: 'Render',
        commands: expect.toBeOneOf([2, 3]),
        leaks: [`buffer "${text}"`],
      });
    });

    test('commands work where the content security policy forbids eval', async () => {
      expect(await run('withoutEval')).toEqual([false, '1,2 3, eval: false']);
    });

    test('start, frames and close need no timer and no animation frame, as in a hidden tab', async () => {
      expect(await (await site.pageForTest()).run('withoutTimers')).toEqual([...Array(10).keys()]);
    });

    test('a worker that cannot load or serve rejects start with the cause, and none is left', async () => {
      const page = await site.pageForTest();
      expect(await page.run('startFrom', '/missing.js')).toMatch(/^RP_THREAD_FAILED.*could not be loaded/);
      expect(await page.run('startFrom', '/broken-worker.js')).toMatch(
        /failed to start.*kaputt ✗.*broken-worker/,
      );
      expect(await page.run('startFrom', '/bare-worker.js')).toMatch(
        /bare-worker\.js" must call serve\(\{ backend/,
      );
      await expect.poll(() => page.workers(), { timeout: 30_000 }).toEqual([]);
    });

    test("an uncaught error on a thread fails the page's waits", async () => {
      expect(await run('uncaught')).toMatch(/^RP_THREAD_FAILED: thread "Render" died.*später/);
    });

    test('the stall report finds a thread that exits in silence, and close still ends', async () => {
      const { report, closed, waited } = await run('silentExit');
      expect(report).toMatch(/Render: .*exited/);
      expect([closed, waited]).toEqual(
        Array(2).fill(expect.stringMatching(/^RP_THREAD_FAILED: close\(\) gave up/)),
      );
    });

    test('close says so when commands can never run', async () => {
      expect(await run('stuck')).toMatch(/^RP_WOULD_DEADLOCK: some commands never ran/);
    });

    test('mounts and unmounts leave no worker', async () => {
      const mounts = scaled(8, 50);
      const page = await site.pageForTest();
      let started = 0;
      page.on('worker', () => started++);
      expect(await page.run('mount', mounts)).toBe(mounts);
      await expect.poll(() => page.workers(), { timeout: 30_000 }).toEqual([]);
      expect(started).toBe(mounts * (site.isolated ? 3 : 1));
    }, 240_000);
  });
}
