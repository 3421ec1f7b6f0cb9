// A window, through GLFW. It lives on the main thread, while the thread that executes RHI lists presents to it.
// surface-link.ts is this side of what the two share, and message-pump.ts keeps the window answering during waits.
import { context } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { Attribute, type Glfw, Hint, lastError, startGlfw } from './glfw.js';
import { listen } from './input.js';
import { type PumpedWindow, startPumping, stopPumping } from './message-pump.js';
import { SurfaceLink } from './surface-link.js';
import type { Window, WindowEvent, WindowOptions } from './types.js';

const LARGEST_SIDE = 16_384;
/** How often a closed window checks whether its swapchain is gone, so that it can be destroyed. */
const RECHECK_MS = 50;

function checkSize(width: number, height: number, least: number): void {
  if ([width, height].every((side) => Number.isInteger(side) && side >= least && side <= LARGEST_SIDE))
    return;
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    `a window cannot be ${width}x${height}. Use whole numbers from ${least} to ${LARGEST_SIDE}.`,
  );
}

export class GlfwWindow implements Window, PumpedWindow {
  width = 0;
  height = 0;
  /** The link to the running runtime, once `surface` has been read. The window may outlive that runtime. */
  link: SurfaceLink | undefined;
  private readonly glfw: Glfw;
  private readonly handle: bigint;
  private readonly events: WindowEvent[] = [];
  private readonly stopListening: () => void;
  /**
   * Minimising was asked for, but has not happened: a display with no window manager ignores it. The size is 0 all
   * the same.
   */
  private isMinimisePending = false;
  private isClosed = false;
  /** A runtime that had to terminate its threads never destroyed its swapchain, so the window has to stay. */
  private hasOrphanedSwapchain = false;

  constructor({ title = 'renderpipe', width = 1280, height = 720 }: WindowOptions) {
    checkSize(width, height, 1);
    const glfw = startGlfw();
    glfw.windowHint(Hint.clientApi, Hint.noApi);
    this.glfw = glfw;
    this.handle = glfw.createWindow(width, height, String(title), null, null);
    if (!this.handle)
      throw new RenderpipeError('RP_NO_WINDOW', `the display refused a window: ${lastError(glfw)}.`);
    this.stopListening = listen(glfw, this.handle, this.events);
    this.measure();
    startPumping(this);
  }

  get surface(): number {
    this.checkOpen();
    if (!context.attached) {
      throw new RenderpipeError(
        'RP_NOT_STARTED',
        "a window's surface belongs to a runtime. Call start first.",
      );
    }
    if (this.link === undefined) {
      const { glfw, handle } = this;
      this.link = new SurfaceLink((instance, created) => glfw.createSurface(instance, handle, null, created));
      this.link.publishSize(this.width, this.height);
      void this.link.watch(() => this.pump());
    }
    this.link.serve();
    return this.link.address;
  }

  poll(): WindowEvent[] {
    this.checkOpen();
    this.pump();
    this.link?.serve();
    if (this.measure()) this.events.push({ type: 'resize', width: this.width, height: this.height });
    return this.events.splice(0);
  }

  setTitle(title: string): void {
    this.checkOpen();
    this.glfw.setWindowTitle(this.handle, String(title));
  }

  resize(width: number, height: number): void {
    this.checkOpen();
    checkSize(width, height, 0);
    this.isMinimisePending = width === 0 || height === 0;
    if (this.isMinimisePending) this.glfw.iconifyWindow(this.handle);
    else {
      this.glfw.restoreWindow(this.handle);
      this.glfw.setWindowSize(this.handle, width, height);
    }
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.stopListening();
    this.glfw.hideWindow(this.handle);
    this.link?.mark('closed');
    this.destroyWhenUnused();
  }

  pump(): void {
    this.glfw.pollEvents();
  }

  leaveRuntime(): void {
    this.hasOrphanedSwapchain ||= this.link?.isInUse === true;
    this.link?.end();
    this.link = undefined;
  }

  private destroyWhenUnused(): void {
    if (this.link?.isInUse) {
      setTimeout(() => this.destroyWhenUnused(), RECHECK_MS).unref();
      return;
    }
    this.link?.end();
    this.link = undefined;
    stopPumping(this);
    if (!this.hasOrphanedSwapchain) this.glfw.destroyWindow(this.handle);
  }

  /** Reads the size, and returns whether it changed. */
  private measure(): boolean {
    const size = new Int32Array(2);
    if (this.glfw.getWindowAttrib(this.handle, Attribute.iconified)) this.isMinimisePending = false;
    else if (!this.isMinimisePending) this.glfw.getFramebufferSize(this.handle, size, size.subarray(1));
    const [width, height] = size.includes(0) ? [0, 0] : size;
    if (width === this.width && height === this.height) return false;
    this.width = width;
    this.height = height;
    this.link?.publishSize(width, height);
    return true;
  }

  private checkOpen(): void {
    if (this.isClosed) throw new RenderpipeError('RP_NO_WINDOW', 'the window was closed. Open another.');
  }
}
