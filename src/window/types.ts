/** What `openWindow` takes. */
export interface WindowOptions {
  /** Default: 'renderpipe'. */
  title?: string;
  /** In screen units, from 1 to 16,384. 1280 by 720 by default. */
  width?: number;
  height?: number;
}

/** Something that the user did to a window, as `poll` returns it. */
export type WindowEvent =
  /** A key went down. Printable keys are their lower-case character; others are named as in the DOM: 'Escape'. */
  | { type: 'key'; key: string }
  /** The pointer moved with a button down, in screen units, right and down. */
  | { type: 'drag'; button: 'left' | 'right' | 'middle'; x: number; y: number }
  /** In notches of the wheel. Positive `y` is away from the user. */
  | { type: 'scroll'; x: number; y: number }
  /** `width` and `height` changed. */
  | { type: 'resize'; width: number; height: number }
  /** The user asked to close the window. It stays open until you close it. */
  | { type: 'close' };

/** A window of the desktop, which the Vulkan back end can present to. It belongs to the process's main thread. */
export interface Window {
  /** In pixels, as of the last `poll`. Both are 0 while the window is minimised. */
  readonly width: number;
  readonly height: number;
  /** What `immediate.present` takes; send it as `t.f64`. It belongs to the runtime that is running when it is read. */
  readonly surface: number;
  /** What has happened since the last call. Call it every frame, or the window stops responding. It does not wait. */
  poll(): WindowEvent[];
  /** Changes the text of the title bar. */
  setTitle(title: string): void;
  /** In screen units. A side of 0 minimises the window, and any other size restores it. */
  resize(width: number, height: number): void;
  /**
   * Closes the window. It may be called at any time, and again. Frames that are still on their way to it are
   * dropped.
   */
  close(): void;
}
