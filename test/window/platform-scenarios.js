// Scenarios for the window systems that stand-in.js plays.
import { execFileSync } from 'node:child_process';
import { writeSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { load } from 'koffi';
import { createEvent, fence, flush, flushSync, trigger, wait } from 'renderpipe';
import { openWindow } from '../../dist/window/index.js';
import { draw, errors, onScreen, playScenario, startRuntime } from './program.js';
import { fail, failuresLeft, glfwCalls, hasMessage, liveSwapchains, pumps } from './stand-in.js';

async function begin(settings) {
  const window = await openWindow({ width: 64, height: 48 });
  return { window, runtime: await startRuntime(settings, './stand-in-worker.js') };
}

const presented = () => fence({ depth: 'swapchain' }).wait();

/** Returns with the executor blocked on a message. */
function presentUnanswered(window) {
  draw(window.surface);
  fence();
  while (!hasMessage());
}

const repeat = async (times, action) => {
  for (let time = 0; time < times; time++) await action();
};

await playScenario({
  /** It polls only at the end, so every message has to be answered by a wait. */
  async waits({ settings }) {
    const { window, runtime } = await begin({
      ...settings,
      'queue.limitBytes': 4096,
      'queue.chunkBytes': 256,
    });
    const { surface } = window;
    execFileSync('xdotool', 'mousemove 20 20 key a click 4 key b'.split(' '));
    await repeat(6, () => runtime.frame(() => draw(surface)));
    for (let frame = 0; frame < 6; frame++) runtime.frameSync(() => draw(surface));
    draw(surface);
    flushSync();
    presentUnanswered(window);
    // Many times what the queue holds.
    for (let frame = 0; frame < 100; frame++) draw(surface);
    await flush();
    presentUnanswered(window);
    const report = await runtime.close();
    const events = window.poll().filter(({ type }) => type === 'key' || type === 'scroll');
    return { ...report, swapchains: liveSwapchains(), events };
  },

  async closesWindowFirst() {
    const { window, runtime } = await begin();
    const { surface } = window;
    draw(surface);
    await presented();
    presentUnanswered(window);
    window.close();
    draw(surface);
    await fence({ depth: 'gpu' }).wait();
    return { swapchains: liveSwapchains(), ...(await runtime.close()) };
  },

  async exits() {
    const { window } = await begin();
    for (let frame = 0; frame < 3; frame++) draw(window.surface);
    presentUnanswered(window);
    writeSync(1, '{"exiting":true}\n');
    process.exit(0);
  },

  async idles() {
    const { window, runtime } = await begin();
    draw(window.surface);
    await fence({ depth: 'gpu' }).wait();
    const pumpsDuring = async (action) => {
      const before = pumps;
      await action();
      return pumps - before;
    };
    const idle = await pumpsDuring(() => setTimeout(150));
    const event = createEvent();
    const waiting = await pumpsDuring(() =>
      Promise.all([wait(event), setTimeout(150).then(() => trigger(event))]),
    );
    return { idle, waiting, ...(await runtime.close()) };
  },

  async macos() {
    const { window, runtime } = await begin();
    const rest = await onScreen(runtime, window);
    const loader = load('libvulkan.so.1').symbol('vkGetInstanceProcAddr');
    return {
      rest,
      first: glfwCalls.slice(0, 2).map(({ name }) => name),
      isOurLoader: glfwCalls[0].args[0] === loader,
      surfacesMadeHere: glfwCalls.filter(({ name }) => name === 'glfwCreateWindowSurface').length,
      ...(await runtime.close()),
    };
  },

  /** After each fault the window has to show a new colour. */
  async recovers({ faults, settings }) {
    const { window, runtime } = await begin(settings);
    const swapchains = [];
    for (const [index, [name, result]] of faults.entries()) {
      // Enough for one frame to be dropped, and for the next to need its second try.
      fail(name, result, 3);
      window.resize(20 + index, 20);
      const picture = { rest: [0, (index + 1) / 255, 1, 1] };
      while ((await onScreen(runtime, window, picture))[1] !== index + 1 || failuresLeft() > 0);
      swapchains.push(liveSwapchains());
    }
    return { swapchains, ...(await runtime.close()) };
  },

  async neverPresents({ fault: [name, result], frames }) {
    const { window, runtime } = await begin();
    fail(name, result, 1e9);
    await repeat(frames, () => runtime.frame(() => draw(window.surface)));
    await presented();
    while (errors.length === 0) await setTimeout(10);
    fail(name, result, 0);
    return { rest: await onScreen(runtime, window), ...(await runtime.close()) };
  },

  async losesDevice() {
    const { window, runtime } = await begin();
    fail('vkCreateSwapchainKHR', -4, 1);
    draw(window.surface);
    const code = await presented().catch((error) => error.code);
    await runtime.close();
    return { code };
  },
});
