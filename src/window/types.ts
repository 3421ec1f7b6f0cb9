import type { PointerState, WindowEvent } from './events.js';

/** What `openWindow` takes. */
export interface WindowOptions {
  /** Default: 'renderpipe' on the desktop. A page keeps its own. */
  title?: string;
  /** In screen units, from 1 to 16,384. By default 1280 by 720 on the desktop, and all of `parent` in a page. */
  width?: number;
  height?: number;
  /** In a page, the element to put the window in, or a selector for it. Default: the viewport. Node ignores it. */
  parent?: string | { readonly nodeType: number };
}

/**
 * A window of the desktop, which the Vulkan back end presents to, or a canvas in a page, which the WebGPU back end
 * presents to. It belongs to the main thread. What it says of its size and input is as of the last `poll`.
 */
export interface Window {
  /** In the display's pixels. Both are 0 while the window is minimised, or has no room in its page. */
  readonly width: number;
  readonly height: number;
  /** The pixels in a screen unit, across. */
  readonly pixelRatio: number;
  /** What `immediate.present` takes; send it as `t.f64`. It belongs to the runtime that is running when it is read. */
  readonly surface: number;
  /** Where the pointer was last seen, and its buttons. */
  readonly pointer: PointerState;
  /** Whether keys come to this window. */
  readonly hasFocus: boolean;
  readonly isPointerLocked: boolean;
  /** What has happened since the last call. Call it every frame, or the window stops responding. It does not wait. */
  poll(): WindowEvent[];
  /** Whether the key with this `code`, such as 'KeyW', is down. A tap between two polls shows only as events. */
  isDown(code: string): boolean;
  /**
   * Paces a loop, and resolves to the time in milliseconds, on the clock of `performance.now()`. A page waits for an
   * animation frame. Node waits for a turn of the event loop, or for 50 ms while the window is minimised.
   */
  nextFrame(): Promise<number>;
  /**
   * Hides the pointer and holds it, so that it reports movement without end. Call it in answer to a click. A later
   * poll has `pointerlockchange` or `pointerlockerror`. Escape and the loss of focus end the lock.
   */
  requestPointerLock(): void;
  /** Gives the pointer back, if this window has locked it. */
  exitPointerLock(): void;
  /** Changes the text of the title bar, or the page's title. */
  setTitle(title: string): void;
  /** In screen units. A side of 0 minimises the window, and any other size restores it. */
  resize(width: number, height: number): void;
  /**
   * Closes the window. It may be called at any time, and again. Frames that are still on their way to it are
   * dropped.
   */
  close(): void;
}
