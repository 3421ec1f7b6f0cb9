// A window, through GLFW. It lives on the main thread, while the thread that executes RHI lists presents to it.
// surface-link.ts is this side of what the two share, and message-pump.ts keeps the window answering during waits.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { RenderpipeError } from '../base/errors.js';
import { BaseWindow, checkSize, DEFAULT_SIZE, type Measures } from './base-window.js';
import { Attribute, type Glfw, Hint, lastError, startGlfw } from './glfw.js';
import { GlfwInput } from './glfw-input.js';
import { type Presenter, type SharedWindow, thisCopy } from './presenters.js';
import type { SurfaceLink } from './surface-link.js';
import type { WindowOptions } from './types.js';

const MINIMISED_FRAME_MS = 50;
/** How often a closed window checks whether its swapchain is gone, so that it can be destroyed. */
const RECHECK_MS = 50;

export class GlfwWindow extends BaseWindow implements SharedWindow {
  /** The link to the running runtime, once `surface` has been read. The window may outlive that runtime. */
  link: SurfaceLink | undefined;
  /** The copy of the runtime that made the link. */
  private presenter = thisCopy;
  private readonly glfw: Glfw;
  private readonly handle: bigint;
  private readonly listener: GlfwInput;
  /**
   * Minimising was asked for, but has not happened: a display with no window manager ignores it. The size is 0 all
   * the same.
   */
  private isMinimisePending = false;
  /** A runtime that had to terminate its threads never destroyed its swapchain, so the window has to stay. */
  private hasOrphanedSwapchain = false;

  constructor({
    title = 'renderpipe',
    width = DEFAULT_SIZE.width,
    height = DEFAULT_SIZE.height,
  }: WindowOptions) {
    super();
    checkSize(width, height, 1);
    const glfw = startGlfw();
    glfw.windowHint(Hint.clientApi, Hint.noApi);
    this.glfw = glfw;
    this.handle = glfw.createWindow(width, height, String(title), null, null);
    if (!this.handle)
      throw new RenderpipeError('RP_NO_WINDOW', `the display refused a window: ${lastError(glfw)}.`);
    this.listener = new GlfwInput(glfw, this.handle, this.input);
    // Some platforms give the focus while the window is being made, before it has callbacks.
    this.input.setFocus(glfw.getWindowAttrib(this.handle, Attribute.focused) !== 0);
    this.updateSize();
    thisCopy.startPumping(this);
  }

  protected runtimeSurface(): number {
    return this.surfaceFor(thisCopy);
  }

  surfaceFor(presenter: Presenter): number {
    if (this.isClosed) return 0;
    if (this.link !== undefined && presenter !== this.presenter)
      throw new RenderpipeError(
        'RP_NO_WINDOW',
        'another runtime presents to this window. Open one for each.',
      );
    if (this.link === undefined) {
      const { glfw, handle } = this;
      if (this.presenter !== thisCopy) this.presenter.stopPumping(this);
      this.presenter = presenter;
      presenter.startPumping(this);
      this.link = presenter.link((instance, created) => glfw.createSurface(instance, handle, null, created));
      this.link.publishSize(this.width, this.height);
      void this.link.watch(() => this.pump());
    }
    this.link.serve();
    return this.link.address;
  }

  protected collect(): void {
    this.pump();
    this.listener.flush();
    this.link?.serve();
  }

  protected measure(): Measures | undefined {
    const { glfw, handle } = this;
    const sizes = new Int32Array(4);
    if (glfw.getWindowAttrib(handle, Attribute.iconified)) this.isMinimisePending = false;
    else if (!this.isMinimisePending) {
      glfw.getFramebufferSize(handle, sizes, sizes.subarray(1));
      glfw.getWindowSize(handle, sizes.subarray(2), sizes.subarray(3));
    }
    if (sizes.includes(0)) return undefined;
    const [width, height, across, down] = sizes;
    return { width, height, area: { width: across, height: down, pixelRatio: width / across } };
  }

  protected override updateSize(): boolean {
    const hasChanged = super.updateSize();
    if (hasChanged) this.link?.publishSize(this.width, this.height);
    return hasChanged;
  }

  protected async waitForFrame(): Promise<number> {
    await (this.width === 0 ? sleep(MINIMISED_FRAME_MS) : nextTurn());
    return performance.now();
  }

  protected setLock(locked: boolean): void {
    this.listener.setLock(locked);
  }

  protected applyTitle(title: string): void {
    this.glfw.setWindowTitle(this.handle, title);
  }

  protected applySize(width: number, height: number): void {
    this.isMinimisePending = width === 0 || height === 0;
    if (this.isMinimisePending) this.glfw.iconifyWindow(this.handle);
    else {
      this.glfw.restoreWindow(this.handle);
      this.glfw.setWindowSize(this.handle, width, height);
    }
  }

  protected dispose(): void {
    this.listener.stop();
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
    for (const copy of [thisCopy, this.presenter]) copy.stopPumping(this);
    if (!this.hasOrphanedSwapchain) this.glfw.destroyWindow(this.handle);
  }
}
