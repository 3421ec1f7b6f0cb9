import { context } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { allocateZeroed } from '../memory/heap.js';
import { i32 } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { SURFACE_TAG, Surface, SurfaceState } from '../rhi/surface.js';
import { Attribute, type Glfw, Hint, lastError, startGlfw } from './glfw.js';
import { listen } from './input.js';
import type { Window, WindowEvent, WindowOptions } from './types.js';

const LARGEST_SIDE = 16_384;
const RECHECK_MS = 50;

function checkSize(width: number, height: number, least: number): void {
  if ([width, height].every((side) => Number.isInteger(side) && side >= least && side <= LARGEST_SIDE))
    return;
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    `a window cannot be ${width}x${height}. Use whole numbers from ${least} to ${LARGEST_SIDE}.`,
  );
}

export class GlfwWindow implements Window {
  width = 0;
  height = 0;
  private readonly glfw: Glfw;
  private readonly handle: bigint;
  private readonly events: WindowEvent[] = [];
  private readonly stopListening: () => void;
  /** The surface's words. A view of its own, because the window may outlive the runtime whose heap they are in. */
  private words: Int32Array | undefined;
  /** A display with no window manager ignores the request to minimise. */
  private isCollapsed = false;
  private isClosed = false;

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
  }

  get surface(): number {
    this.checkOpen();
    if (!context.attached) {
      throw new RenderpipeError(
        'RP_NOT_STARTED',
        "a window's surface belongs to a runtime. Call start first.",
      );
    }
    if (this.words?.buffer !== i32.buffer) {
      const address = allocateZeroed(Surface.words * 4);
      const pointers = new BigUint64Array(i32.buffer, address * 4, Surface.words / 2);
      pointers[Surface.createSurface / 2] = this.glfw.createSurface;
      pointers[Surface.window / 2] = this.handle;
      this.words = i32.subarray(address, address + Surface.words);
      this.words[Surface.tag] = SURFACE_TAG;
      this.publishSize();
    }
    return this.words.byteOffset / 4;
  }

  poll(): WindowEvent[] {
    this.checkOpen();
    this.glfw.pollEvents();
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
    this.isCollapsed = width === 0 || height === 0;
    if (this.isCollapsed) this.glfw.iconifyWindow(this.handle);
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
    this.destroyWhenUnused();
  }

  private destroyWhenUnused(): void {
    const state = this.words ? atomics.or(this.words, Surface.state, SurfaceState.closed) : SurfaceState.open;
    if (state & SurfaceState.inUse) setTimeout(() => this.destroyWhenUnused(), RECHECK_MS).unref();
    else this.glfw.destroyWindow(this.handle);
  }

  /** Says whether the size changed. */
  private measure(): boolean {
    const size = new Int32Array(2);
    if (this.glfw.getWindowAttrib(this.handle, Attribute.iconified)) this.isCollapsed = false;
    else if (!this.isCollapsed) this.glfw.getFramebufferSize(this.handle, size, size.subarray(1));
    const [width, height] = size.includes(0) ? [0, 0] : size;
    if (width === this.width && height === this.height) return false;
    this.width = width;
    this.height = height;
    this.publishSize();
    return true;
  }

  private publishSize(): void {
    if (!this.words) return;
    atomics.store(this.words, Surface.width, this.width);
    atomics.store(this.words, Surface.height, this.height);
  }

  private checkOpen(): void {
    if (this.isClosed) throw new RenderpipeError('RP_NO_WINDOW', 'the window was closed. Open another.');
  }
}
