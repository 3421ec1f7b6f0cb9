// "#window-host" in Node. GLFW is loaded only when one of these functions is called.
import type { Window, WindowOptions } from './types.js';

export { vulkan as presentingBackend } from '../backends/vulkan/index.js';

export async function requireDisplay(): Promise<void> {
  const { startGlfw } = await import('./glfw.js');
  startGlfw();
}

export async function createWindow(options: WindowOptions): Promise<Window> {
  const { GlfwWindow } = await import('./glfw-window.js');
  return new GlfwWindow(options);
}
