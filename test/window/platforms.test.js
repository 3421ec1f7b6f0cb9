import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { runScenario, startDisplay } from './display.js';

const clean = { leaks: [], errors: [] };
const BLUE = [0, 0, 255];
const [NO_MEMORY, NOT_INITIALIZED, SURFACE_LOST, WINDOW_IN_USE, OUT_OF_DATE] = [
  -2, -3, -1000000000, -1000000001, -1000001004,
];

describe.runIf(process.platform === 'linux')('with a stand-in', () => {
  let display;
  beforeAll(async () => {
    display = await startDisplay();
  });
  afterAll(() => display?.stop());

  const flags = ['--import', new URL('./stand-in.js', import.meta.url).href];
  const play = (name, options = {}) =>
    runScenario('platform-scenarios.js', name, options, display.name, { flags, timeout: 40_000 });

  describe('for Windows, whose swapchain calls wait for the window to be pumped', () => {
    test.each(['full', 'render'])(
      'every kind of wait ends, so does close, and no input is lost, with threads: %s',
      async (threads) => {
        expect(await play('waits', { settings: { threads } })).toEqual({
          events: [
            { type: 'key', key: 'a' },
            { type: 'scroll', x: 0, y: 1 },
            { type: 'key', key: 'b' },
          ],
          swapchains: 0,
          ...clean,
        });
      },
    );

    test('a closed window is pumped until its swapchain is destroyed', async () => {
      expect(await play('closesWindowFirst')).toEqual({ swapchains: 0, ...clean });
    });

    test('the process can exit in the middle of a present', async () => {
      expect(await play('exits')).toEqual({ exiting: true });
    });

    test('a long wait keeps the window answering, and an idle runtime does not pump', async () => {
      const { waiting, ...rest } = await play('idles');
      expect(waiting).toBeGreaterThan(0);
      expect(rest).toEqual({ idle: 0, ...clean });
    });
  });

  test("for macOS, GLFW gets our Vulkan loader, and the surface is made on the window's thread", async () => {
    expect(await play('macos')).toEqual({
      rest: BLUE,
      first: ['glfwInitVulkanLoader', 'glfwInit'],
      isOurLoader: true,
      surfacesMadeHere: 1,
      ...clean,
    });
  });

  describe('for a driver whose window calls fail', () => {
    const faults = [
      ['glfwCreateWindowSurface', NOT_INITIALIZED],
      ['vkGetPhysicalDeviceSurfaceSupportKHR', NO_MEMORY],
      ['vkGetPhysicalDeviceSurfaceCapabilitiesKHR', SURFACE_LOST],
      ['vkCreateSwapchainKHR', NOT_INITIALIZED],
      ['vkCreateSwapchainKHR', WINDOW_IN_USE],
      ['vkCreateSwapchainKHR', OUT_OF_DATE],
      ['vkGetSwapchainImagesKHR', NO_MEMORY],
      ['vkAcquireNextImageKHR', NO_MEMORY],
      ['vkAcquireNextImageKHR', SURFACE_LOST],
      ['vkQueuePresentKHR', NO_MEMORY],
      ['vkQueuePresentKHR', SURFACE_LOST],
    ];

    test.each(['full', 'none'])('a passing failure only drops frames, with threads: %s', async (threads) => {
      expect(await play('recovers', { faults, settings: { threads } })).toEqual({
        swapchains: faults.map(() => 1),
        ...clean,
      });
    });

    test.each([
      [120, ['vkCreateSwapchainKHR', NOT_INITIALIZED], /vkCreateSwapchainKHR.*INITIALIZATION_FAILED/],
      [120, ['vkAcquireNextImageKHR', OUT_OF_DATE], /out of date/],
      [1, ['glfwCreateWindowSurface', NOT_INITIALIZED], /glfwCreateWindowSurface/],
    ])(
      'a lasting one is reported once, and can still pass: %i frames of %j',
      async (frames, fault, cause) => {
        const { errors, ...rest } = await play('neverPresents', { fault, frames });
        expect(errors).toEqual([expect.stringMatching(/^RP_NO_WINDOW: cannot present/)]);
        expect(errors[0]).toMatch(cause);
        expect(rest).toEqual({ rest: BLUE, leaks: [] });
      },
    );

    test('a lost device still ends the runtime', async () => {
      expect(await play('losesDevice')).toMatchObject({ code: 'RP_DEVICE_LOST' });
    });
  });
});
