// A window needs a process's main thread, so each test runs one of these in a process, and checks what it prints.
import { execFileSync } from 'node:child_process';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { fence } from 'renderpipe';
import { systemLibrary } from '../../dist/backends/vulkan/api/library.js';
import { openWindow, windowProblem } from '../../dist/window/index.js';
import { draw, onScreen, playScenario, startRuntime } from './program.js';

const scenarios = {
  async colors({ format, settings }) {
    const window = await openWindow({ width: 64, height: 48 });
    const runtime = await startRuntime(settings);
    const rest = await onScreen(runtime, window, { format, rest: [0, 0.216, 1, 1] });
    return { rest, ...(await runtime.close()) };
  },

  /** Both windows lie at the display's corner, so the smaller one, opened last, covers a part of the other. */
  async views() {
    const { createScene } = await import('renderpipe/scene');
    const { pixelAt } = await import('./screen.js');
    const large = await openWindow({ width: 64, height: 48 });
    const small = await openWindow({ width: 16, height: 16 });
    const runtime = await startRuntime({}, '../scene/vulkan-worker.js');
    const scene = createScene({ width: 64, height: 48, background: [1, 0, 0] });
    scene.addView({ width: 16, height: 16, background: [0, 0, 1], surface: small.surface });
    let shown;
    do {
      for (const window of [large, small]) window.poll();
      await runtime.frame(() => scene.render({ surface: large.surface }));
      await fence({ depth: 'swapchain' }).wait();
      shown = [pixelAt(40, 40), pixelAt(8, 8)];
    } while (shown.some((pixel) => `${pixel}` === '0,0,0'));
    scene.dispose();
    return { shown, ...(await runtime.close()) };
  },

  async resizes({ settings }) {
    // With every duty on this thread, the calls that make and destroy the swapchain's objects can be counted.
    const balance = {};
    const { deviceApi } = systemLibrary;
    systemLibrary.deviceApi = (...args) => {
      const vk = deviceApi(...args);
      for (const kind of ['SwapchainKHR', 'Semaphore']) {
        for (const [verb, step] of [
          ['Create', 1],
          ['Destroy', -1],
        ]) {
          const command = vk[`vk${verb}${kind}`];
          vk[`vk${verb}${kind}`] = (...rest) => {
            balance[kind] = (balance[kind] ?? 0) + step;
            return command(...rest);
          };
        }
      }
      return vk;
    };
    const window = await openWindow({ width: 64, height: 48 });
    const runtime = await startRuntime(settings);
    const side = fc.oneof(
      { arbitrary: fc.constant(0), weight: 1 },
      { arbitrary: fc.integer({ min: 1, max: 200 }), weight: 9 },
    );
    const sizes = fc.sample(fc.noBias(fc.tuple(side, side)), { numRuns: 500, seed: 4 });
    let minimised = 0;
    let misreported = 0;
    for (const [width, height] of sizes) {
      window.resize(width, height);
      window.poll();
      if (width * height === 0) minimised++;
      if (window.width * window.height !== width * height) misreported++;
      await runtime.frame(() => draw(window.surface, { width: width || 1, height: height || 1 }));
    }
    window.resize(300, 240);
    const rest = await onScreen(runtime, window, { rest: [0, 1, 0, 1] });
    const open = { ...balance };
    return { rest, minimised, misreported, open, ...(await runtime.close()), closed: balance };
  },

  async fences() {
    const window = await openWindow({ width: 64, height: 48 });
    const runtime = await startRuntime({ trace: true, 'vulkan.vsync': true });
    const presents = [];
    for (const side of [48, 0, 20]) {
      window.resize(side, side);
      window.poll();
      draw(window.surface);
      await fence({ depth: 'swapchain' }).wait();
      presents.push(JSON.parse(runtime.trace()).traceEvents.filter(({ name }) => name === 'Present').length);
    }
    return { presents, ...(await runtime.close()) };
  },

  async lifetimes() {
    const [first, second] = [
      await openWindow({ width: 64, height: 48 }),
      await openWindow({ width: 90, height: 90 }),
    ];
    let runtime = await startRuntime();
    const { surface } = first;
    for (let frame = 0; frame < 8; frame++) {
      if (frame === 4) first.close();
      await runtime.frame(() => {
        draw(surface);
        draw(second.surface);
      });
    }
    first.close();
    await runtime.close();
    runtime = await startRuntime();
    const rest = await onScreen(runtime, second, { rest: [1, 0, 1, 1] });
    return { rest, ...(await runtime.close()) };
  },

  async badSurfaces() {
    const runtime = await startRuntime();
    for (const surface of [64, 1e12]) draw(surface);
    await fence({ depth: 'gpu' }).wait();
    return runtime.close();
  },

  async input() {
    const window = await openWindow({ width: 200, height: 200 });
    window.setTitle('größer');
    const actions =
      'mousemove 50 50 mousedown 1 mousemove 60 45 mouseup 1 mousemove 70 70 click 4 key p key Escape';
    execFileSync('xdotool', actions.split(' '));
    window.resize(120, 80);
    const events = [];
    while (!events.some(({ key }) => key === 'Escape')) {
      events.push(...window.poll());
      await setImmediate();
    }
    return { events };
  },

  async refusals() {
    const messageOf = (attempt) =>
      attempt.then(
        () => null,
        (error) => error.message,
      );
    return {
      problem: await windowProblem(),
      surface: await messageOf(openWindow().then((window) => window.surface)),
      open: await messageOf(openWindow()),
      size: await messageOf(openWindow({ width: 0.5 })),
    };
  },
};

await playScenario(scenarios);
