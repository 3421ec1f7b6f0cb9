// createRenderer, with a worker file of the application's own.
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { expectSame, visit } from './site.js';

vi.setConfig({ testTimeout: 120_000, hookTimeout: 120_000 });

let page;
const call = (name, ...args) => page.call('/own-worker.js', name, ...args);

beforeAll(async () => {
  page = await visit();
});
afterAll(() => page?.end());

describe('with WebGLRenderer', () => {
  beforeAll(() => call('open'));

  test('hooks work on counterparts, and are fed by userData', async () => {
    expectSame(page, await call('compareHooks'));
  });

  test('clips keep playing while the page sends nothing', async () => {
    const { heights, onPage } = await call('playWhileStalled');
    expect(heights.at(-1)).toBeGreaterThan(2);
    expect(onPage).toBe(0);
  });

  test('a hook that throws is reported, and its frame is still drawn', async () => {
    expect(await call('brokenHook')).toEqual({
      errors: [expect.stringContaining('this hook is broken')],
      colours: 2,
    });
  });

  test('a render thread that dies is reported once, and no wait is left hanging', async () => {
    const failed = 'RP_THREAD_FAILED';
    expect(await call('dyingThread')).toEqual({ errors: [failed], waits: [failed, failed] });
  });

  describe('while the render thread lags', () => {
    test.each([
      ['edits and new objects', 27],
      ['a bake in one frame', 26],
      ['shadows that are drawn in one frame', 26],
      ['supersampling and depth of field', 27],
      ['the postprocessing library', 27],
      ['a simulation on the GPU', 0],
      ['bloom, an outline and an afterimage', 0],
    ])('%s: the last picture is right, with %i of 30 frames skipped', async (name, skipped) => {
      expect(await page.call('/lag.js', 'lag', name)).toEqual({ sentAtOnce: 2, skipped, differing: 0 });
    });

    test('past the limit a call is refused, and every earlier one is made', async () => {
      const { message, steps, counted } = await page.call('/lag.js', 'overflow');
      expect(message).toMatch(/^RP_QUEUE_FULL: .* 1000 frames .*setAnimationLoop/s);
      expect([steps, counted]).toEqual([1002, 1002]);
    });

    test.each([
      ["renderer's", 1],
      ['own', 5],
    ])("the application's %s loop is held back, and loses no step", async (kind, whileBlocked) => {
      expect(await page.call('/lag.js', 'holdBack', kind)).toEqual({
        whileBlocked,
        counted: 30,
        isRestored: true,
      });
    });
  });

  test('frames that do not clear the canvas all show', async () => {
    expect(await page.call('/lag.js', 'lag', 'trails on the canvas')).toMatchObject({
      skipped: 0,
      differing: 0,
    });
  });

  test('misuse gets a coded error', async () => {
    expect(await call('misuse')).toEqual([
      'RP_BAD_ARGUMENT',
      'RP_BAD_ARGUMENT',
      'RP_WRONG_THREAD',
      'RP_BAD_SETTING',
      'RP_THREAD_FAILED',
      'RP_CLOSED',
      'RP_BAD_ARGUMENT',
    ]);
  });
});

test('threads: none runs the mirror and the hooks on the page', async () => {
  await call('open', { settings: { threads: 'none' } });
  await expect.poll(() => page.workers().length, { timeout: 60_000 }).toBe(0);
  expectSame(page, await call('compareHooks'));
});

describe('with WebGPURenderer', () => {
  beforeAll(async () => expect((await call('open', { api: 'webgpu' })).hasWebGpu).toBe(true));

  test.each([
    ['/apps.js', 'hierarchy'],
    ['/apps.js', 'textures'],
    ['/apps.js', 'skin, with its helper'],
    ['/apps.js', 'several views and an overlay'],
    ['/webgpu.js', 'a render target and a clipping group'],
  ])('%s: %s: the same pixels as plain', async (file, name) => {
    expectSame(
      page,
      await page.call('/compare.js', 'compareApp', file, name, { rounds: file === '/apps.js' ? 4 : 0 }),
    );
  });

  test('a screenshot shows the last frame on the canvas, and undoes no later change', async () => {
    expect(await call('screenshotAfterOffscreenFrame')).toEqual([true, false]);
  });

  test('a hook stands in for a node material, and follows its properties', async () => {
    expectSame(page, await call('compareNodeMaterial'));
  });
});
