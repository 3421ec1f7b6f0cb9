// Finds, loads and starts the GLFW library, and binds the functions that a window uses.
import { isMainThread } from 'node:worker_threads';
import { decode, type LibraryHandle } from 'koffi';
import { RenderpipeError } from '../base/errors.js';
import { loadFirst, vulkanLoaderFiles, withHomebrew } from '../platform/libraries.js';

// Constants from glfw3.h.
export const Hint = { clientApi: 0x22001, noApi: 0 };
export const Attribute = { focused: 0x20001, iconified: 0x20002 };
export const Action = { release: 0, press: 1, repeat: 2 };
export const Mod = { shift: 1, control: 2, alt: 4, super: 8, capsLock: 16, numLock: 32 };
export const InputMode = { cursor: 0x33001, lockKeyMods: 0x33004 };
export const CursorMode = { normal: 0x34001, disabled: 0x34003 };

export function installationFor(platform: string): { files: string[]; advice: string } {
  switch (platform) {
    case 'win32':
      return { files: ['glfw3.dll'], advice: 'Get it from glfw.org, and put it in a folder on the PATH.' };
    case 'darwin':
      return { files: withHomebrew('libglfw.3.dylib'), advice: 'Run: brew install glfw' };
    default:
      return { files: ['libglfw.so.3'], advice: 'On Debian or Ubuntu, run: sudo apt-get install libglfw3' };
  }
}

export function openLibrary({ files, advice }: ReturnType<typeof installationFor>): LibraryHandle {
  try {
    return loadFirst(files);
  } catch (cause) {
    throw new RenderpipeError(
      'RP_NO_WINDOW',
      `a window needs GLFW, and ${files[0]} cannot be loaded. ${advice}`,
      { cause },
    );
  }
}

/** A handle for the whole process: GLFW calls into the loader, and koffi unloads a library that nothing refers to. */
let vulkanLoader: LibraryHandle | undefined;

/**
 * Makes GLFW use the back end's Vulkan loader. By itself it looks by bare name, which on macOS finds none, or
 * another.
 */
function shareVulkanLoader(library: LibraryHandle): void {
  try {
    const initVulkanLoader = library.func('void glfwInitVulkanLoader(void *getInstanceProcAddr)');
    vulkanLoader = loadFirst(vulkanLoaderFiles(process.platform));
    initVulkanLoader(vulkanLoader.symbol('vkGetInstanceProcAddr'));
  } catch {
    // GLFW 3.3 lacks the function, and a missing loader is for the back end to report.
  }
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
    getWindowSize: library.func('void glfwGetWindowSize(void *window, int *width, int *height)'),
    getCursorPos: library.func('void glfwGetCursorPos(void *window, double *x, double *y)'),
    setInputMode: library.func('void glfwSetInputMode(void *window, int mode, int value)'),
    getWindowAttrib: library.func('int glfwGetWindowAttrib(void *window, int attribute)'),
    getKeyName: library.func('const char *glfwGetKeyName(int key, int scancode)'),
    pollEvents: library.func('void glfwPollEvents()'),
    createSurface: library.func('int glfwCreateWindowSurface(void *, void *window, void *, void *surface)'),
    setCallback: (name: string, window: bigint, callback: bigint | null): void =>
      library.func(`glfwSet${name}Callback`, 'void *', ['void *', 'void *'])(window, callback),
  };
}

export type Glfw = ReturnType<typeof bind>;

/** A handle for the whole process, since GLFW's own state is global. */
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
  const library = openLibrary(installationFor(process.platform));
  const glfw = bind(library);
  shareVulkanLoader(library);
  if (!glfw.init()) {
    throw new RenderpipeError(
      'RP_NO_WINDOW',
      `there is no display to open a window on (${lastError(glfw)}). Run on a desktop, or under xvfb-run.`,
    );
  }
  started = glfw;
  return glfw;
}

export function lastError(glfw: Glfw): string {
  const description = new BigUint64Array(1);
  return glfw.getError(description) ? decode.string(description[0]) : 'GLFW gives no reason';
}
