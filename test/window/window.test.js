import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { installationFor, openLibrary } from '../../dist/window/glfw.js';
import { DEADLINE_MS, runScenario, startDisplay } from './display.js';

const clean = { leaks: [], errors: [] };

test('without GLFW, the error says how to install it', () => {
  const installation = { ...installationFor('linux'), files: ['no-such-glfw'] };
  expect(() => openLibrary(installation)).toThrow(/^RP_NO_WINDOW.*apt-get install libglfw3/);
});

describe.runIf(process.platform === 'linux')('on an X display', { timeout: DEADLINE_MS + 10_000 }, () => {
  let display;
  beforeAll(async () => {
    display = await startDisplay();
  });
  afterAll(() => display?.stop());

  const play = (name, options = {}, DISPLAY = display.name) =>
    runScenario('scenarios.js', name, options, DISPLAY);

  test.each([
    ['rgba8unorm', 55, {}],
    ['rgba8unorm-srgb', 128, { threads: 'render' }],
  ])(
    'a texture of %s fills the window, the right way up, with its bytes unchanged',
    async (format, green, settings) => {
      expect(await play('colors', { format, settings })).toMatchObject({ rest: [0, green, 255], ...clean });
    },
  );

  test('one scene shows in two windows, through a view', async () => {
    expect(await play('views')).toMatchObject({
      shown: [
        [255, 0, 0],
        [0, 0, 255],
      ],
      ...clean,
    });
  });

  test('500 random resizes, zero included, with frames in flight, leave a working window', async () => {
    const result = await play('resizes');
    expect(result).toMatchObject({ rest: [0, 255, 0], misreported: 0, ...clean });
    expect(result.minimised).toBeGreaterThan(20);
  });

  test('and leave one swapchain and its semaphores, which close destroys', async () => {
    const { open, closed } = await play('resizes', { settings: { threads: 'none', workers: 0 } });
    expect(open.SwapchainKHR).toBe(1);
    expect(open.Semaphore).toBeLessThan(20);
    expect(closed).toEqual({ SwapchainKHR: 0, Semaphore: 0 });
  });

  test('a swapchain fence completes after the present before it, also while minimised', async () => {
    expect(await play('fences')).toMatchObject({ presents: [1, 2, 3], ...clean });
  });

  test('a window can close with frames on their way, and another can outlive its runtime', async () => {
    expect(await play('lifetimes')).toMatchObject({ rest: [255, 0, 255], ...clean });
  });

  test('presenting to a number that is no surface is an error, not a crash', async () => {
    const refusal = expect.stringMatching(/^RP_NO_WINDOW.*is not a surface/);
    expect(await play('badSurfaces')).toMatchObject({ leaks: [], errors: [refusal, refusal] });
  });

  test('drags, the wheel, keys and resizes arrive as events', async () => {
    const { events } = await play('input');
    expect(events).toContainEqual({ type: 'resize', width: 120, height: 80 });
    expect(events.filter(({ type }) => ['drag', 'scroll', 'key'].includes(type))).toEqual([
      { type: 'drag', button: 'left', x: 10, y: -5 },
      { type: 'scroll', x: 0, y: 1 },
      { type: 'key', key: 'p' },
      { type: 'key', key: 'Escape' },
    ]);
  });

  test('without a display or a runtime, or with a bad size, the error says what to do', async () => {
    expect(await play('refusals')).toMatchObject({
      problem: null,
      open: null,
      surface: expect.stringMatching(/^RP_NOT_STARTED/),
      size: expect.stringMatching(/^RP_BAD_ARGUMENT.*0.5x720/),
    });
    const noDisplay = expect.stringMatching(/^RP_NO_WINDOW: there is no display.*xvfb-run/);
    expect(await play('refusals', {}, '')).toMatchObject({ problem: noDisplay, open: noDisplay });
  });
});
