import { isMainThread } from 'node:worker_threads';
import { decode, type LibraryHandle, load } from 'koffi';
import { RenderpipeError } from '../base/errors.js';

export const Hint = { clientApi: 0x22001, noApi: 0 };
export const Attribute = { iconified: 0x20002 };
export const PRESS = 1;

export function installationFor(platform: string): { files: string[]; advice: string } {
  switch (platform) {
    case 'win32':
      return { files: ['glfw3.dll'], advice: 'Get it from glfw.org, and put it in a folder on the PATH.' };
    case 'darwin':
      return {
        files: ['', '/opt/homebrew/lib/', '/usr/local/lib/'].map((folder) => `${folder}libglfw.3.dylib`),
        advice: 'Run: brew install glfw',
      };
    default:
      return { files: ['libglfw.so.3'], advice: 'On Debian or Ubuntu, run: sudo apt-get install libglfw3' };
  }
}

export function openLibrary({ files, advice }: ReturnType<typeof installationFor>): LibraryHandle {
  let cause: unknown;
  for (const file of files) {
    try {
      return load(file);
    } catch (error) {
      cause ??= error;
    }
  }
  throw new RenderpipeError(
    'RP_NO_WINDOW',
    `a window needs GLFW, and ${files[0]} cannot be loaded. ${advice}`,
    { cause },
  );
}

function bind(library: LibraryHandle) {
  return {
    init: library.func('int glfwInit()'),
    getError: library.func('int glfwGetError(void *description)'),
    windowHint: library.func('void glfwWindowHint(int hint, int value)'),
    createWindow: library.func('void *glfwCreateWindow(int, int, const char *, void *monitor, void *share)'),
    destroyWindow: library.func('void glfwDestroyWindow(void *window)'),
    hideWindow: library.func('void glfwHideWindow(void *window)'),
    iconifyWindow: library.func('void glfwIconifyWindow(void *window)'),
    restoreWindow: library.func('void glfwRestoreWindow(void *window)'),
    setWindowTitle: library.func('void glfwSetWindowTitle(void *window, const char *title)'),
    setWindowSize: library.func('void glfwSetWindowSize(void *window, int width, int height)'),
    getFramebufferSize: library.func('void glfwGetFramebufferSize(void *window, int *width, int *height)'),
    getWindowAttrib: library.func('int glfwGetWindowAttrib(void *window, int attribute)'),
    getKeyName: library.func('const char *glfwGetKeyName(int key, int scancode)'),
    pollEvents: library.func('void glfwPollEvents()'),
    vulkanSupported: library.func('int glfwVulkanSupported()'),
    setCallback: (name: string, window: bigint, callback: bigint | null): void =>
      library.func(`glfwSet${name}Callback`, 'void *', ['void *', 'void *'])(window, callback),
    createSurface: library.symbol('glfwCreateWindowSurface') as bigint,
  };
}

export type Glfw = ReturnType<typeof bind>;

let started: Glfw | undefined;

/** GLFW stays loaded and connected to the display until the process ends. */
export function startGlfw(): Glfw {
  if (started) return started;
  if (!isMainThread) {
    throw new RenderpipeError(
      'RP_WRONG_THREAD',
      "a window belongs to the process's main thread. Open it there.",
    );
  }
  const glfw = bind(openLibrary(installationFor(process.platform)));
  if (!glfw.init()) {
    throw new RenderpipeError(
      'RP_NO_WINDOW',
      `there is no display to open a window on (${lastError(glfw)}). Run on a desktop, or under xvfb-run.`,
    );
  }
  // GLFW loads Vulkan on first use, without a lock. Doing that here keeps it off the thread that presents.
  glfw.vulkanSupported();
  started = glfw;
  return glfw;
}

export function lastError(glfw: Glfw): string {
  const description = new BigUint64Array(1);
  return glfw.getError(description) ? decode.string(description[0]) : 'GLFW gives no reason';
}
