// The entry point "renderpipe/window", for Node and for pages.
import { createWindow, presentingBackend, requireDisplay } from '#window-host';
import { refuseOptions } from '../backends/no-options.js';
import { KnownKeys } from '../base/keys.js';
import type { Backend } from '../rhi/driver/index.js';
import type { Window, WindowOptions } from './types.js';

export type {
  Modifiers,
  PointerState,
  WindowEvent,
  WindowKeyboardEvent,
  WindowPointerEvent,
  WindowWheelEvent,
} from './events.js';
export type { Window, WindowOptions } from './types.js';

const windowKeys = new KnownKeys<WindowOptions>(
  { title: true, width: true, height: true, parent: true },
  {
    canvas: { advice: 'A window makes a canvas for each runtime. Give the element to put it in as parent.' },
  },
);

/**
 * Opens a window, on the main thread: through GLFW in Node, and as a canvas in a page. It needs no runtime.
 * In Node, it rejects with RP_NO_WINDOW when GLFW is not installed or there is no display.
 *
 * @example
 * const window = await openWindow({ title: 'Ropes' });
 * while (!window.poll().some((event) => event.type === 'close')) {
 *   const { surface, width, height } = window;
 *   if (window.isDown('KeyW')) walk();
 *   // `drawAndPresent` is a command that draws into a texture and ends with `rhi.present(texture, surface)`.
 *   if (width > 0) await runtime.frame(() => enqueue(drawAndPresent, { surface, width, height }));
 *   await window.nextFrame();
 * }
 * window.close();
 */
export async function openWindow(options: WindowOptions = {}): Promise<Window> {
  windowKeys.check(options, 'openWindow()');
  return createWindow(options);
}

/**
 * The back end that presents to a window here: `vulkan()` in Node, and `webgpu()` in a browser. With it, a game and
 * its worker entry name no platform.
 *
 * @example
 * const runtime = await start({
 *   backend: windowBackend(),
 *   worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
 * });
 */
export function windowBackend(...none: []): Backend {
  refuseOptions('windowBackend()', none);
  return presentingBackend();
}

/**
 * Why no window can be opened here, and what to do about it, or null when one can.
 *
 * @example
 * const problem = await windowProblem();
 * if (problem !== null) console.log(`Drawing to a file instead. ${problem}`);
 */
export async function windowProblem(): Promise<string | null> {
  try {
    await requireDisplay();
    return null;
  } catch (error) {
    return (error as Error).message;
  }
}
