// "#window-host" in a browser.
import { RenderpipeError } from '../base/errors.js';
import { PageWindow } from './page-window.js';
import type { Window, WindowOptions } from './types.js';

export { webgpu as presentingBackend } from '../backends/webgpu/index.js';

export async function requireDisplay(): Promise<void> {
  if (typeof document === 'undefined')
    throw new RenderpipeError(
      'RP_WRONG_THREAD',
      "a window belongs to the page's main thread. Open it there.",
    );
}

export async function createWindow(options: WindowOptions): Promise<Window> {
  await requireDisplay();
  return new PageWindow(options);
}
