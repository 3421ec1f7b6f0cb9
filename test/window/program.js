// What the scenarios' programs have in common.
import { enqueue, fence, start, Worker } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import { show } from './commands.js';

const ORANGE = [255, 128, 0];
export const errors = [];

export function startRuntime(settings, entry = './worker.js') {
  const worker = () => new Worker(new URL(entry, import.meta.url), { type: 'module' });
  const onError = (error) => errors.push(error.message);
  return start({
    backend: vulkan(),
    worker,
    onError,
    settings: { workers: 1, 'vulkan.vsync': false, ...settings },
  });
}

export function draw(surface, { width = 2, height = 2, format = 'rgba8unorm', rest = [0, 0, 1, 1] } = {}) {
  enqueue(show, { surface, width, height, format, corner: Uint8Array.of(...ORANGE, 255), rest });
}

/** The X server draws in its own time, so this keeps showing frames until the corner has arrived. */
export async function onScreen(runtime, window, picture) {
  const { pixelAt } = await import('./screen.js');
  const opposite = () => pixelAt(window.width - 1, window.height - 1);
  do {
    window.poll();
    await runtime.frame(() => draw(window.surface, picture));
    await fence({ depth: 'swapchain' }).wait();
  } while (`${pixelAt(0, 0)}` !== `${ORANGE}` || `${opposite()}` === '0,0,0');
  return opposite();
}

/** Runs the scenario that the command line names, and prints its result. */
export async function playScenario(scenarios) {
  const [name, options] = process.argv.slice(2);
  console.log(JSON.stringify({ ...(await scenarios[name](JSON.parse(options))), errors }));
}
