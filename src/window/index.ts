import { KnownKeys } from '../base/keys.js';
import type { Window, WindowOptions } from './types.js';

export type { Window, WindowEvent, WindowOptions } from './types.js';

const windowKeys = new KnownKeys<WindowOptions>({ title: true, width: true, height: true });

/**
 * Opens a window through GLFW, on the process's main thread. It needs no runtime.
 * Rejects with RP_NO_WINDOW when GLFW is not installed or there is no display.
 */
export async function openWindow(options: WindowOptions = {}): Promise<Window> {
  windowKeys.check(options, 'openWindow()');
  const { GlfwWindow } = await import('./glfw-window.js');
  return new GlfwWindow(options);
}

/** Why no window can be opened here, and what to do about it, or null when one can. */
export async function windowProblem(): Promise<string | null> {
  const { startGlfw } = await import('./glfw.js');
  try {
    startGlfw();
    return null;
  } catch (error) {
    return (error as Error).message;
  }
}
