// The entry point "renderpipe/window". GLFW is loaded only when one of these functions is called.
import { KnownKeys } from '../base/keys.js';
import type { Window, WindowOptions } from './types.js';

export type { Window, WindowEvent, WindowOptions } from './types.js';

const windowKeys = new KnownKeys<WindowOptions>({ title: true, width: true, height: true });

/**
 * Opens a window through GLFW, on the process's main thread. It needs no runtime.
 * Rejects with RP_NO_WINDOW when GLFW is not installed or there is no display.
 *
 * @example
 * // `drawAndPresent` is a command that draws into a texture and ends with `rhi.present(texture, surface)`.
 * const window = await openWindow({ title: 'Ropes', width: 1280, height: 720 });
 * while (!window.poll().some((event) => event.type === 'close')) {
 *   const { surface, width, height } = window;
 *   if (width === 0) await new Promise((resume) => setTimeout(resume, 50)); // minimised
 *   else await runtime.frame(() => enqueue(drawAndPresent, { surface, width, height }));
 * }
 * window.close();
 */
export async function openWindow(options: WindowOptions = {}): Promise<Window> {
  windowKeys.check(options, 'openWindow()');
  const { GlfwWindow } = await import('./glfw-window.js');
  return new GlfwWindow(options);
}

/**
 * Why no window can be opened here, and what to do about it, or null when one can.
 *
 * @example
 * const problem = await windowProblem();
 * if (problem !== null) console.log(`Drawing to a file instead. ${problem}`);
 */
export async function windowProblem(): Promise<string | null> {
  const { startGlfw } = await import('./glfw.js');
  try {
    startGlfw();
    return null;
  } catch (error) {
    return (error as Error).message;
  }
}
