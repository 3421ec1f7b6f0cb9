// A window in a page: an element that takes the input, around a canvas that the WebGPU back end presents to. A canvas
// can be given to only one runtime, so each runtime gets a new one, and the element keeps the focus and the lock.
import { type MountedCanvas, mountCanvas } from '../backends/webgpu/index.js';
import { RenderpipeError } from '../base/errors.js';
import { show } from '../base/keys.js';
import { BaseWindow, checkSize, DEFAULT_SIZE, type Measures } from './base-window.js';
import { holdsLock, listen } from './page-input.js';
import type { WindowOptions } from './types.js';

/** The largest texture that every WebGPU device can make. */
const LARGEST_TEXTURE = 8192;

function findParent(parent: NonNullable<WindowOptions['parent']>): Element {
  let found: unknown = parent;
  try {
    if (typeof parent === 'string') found = document.querySelector(parent);
  } catch {
    // A malformed selector gets the error below.
  }
  if (found instanceof Element && found.isConnected && found.localName !== 'canvas') return found;
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    `openWindow(): parent cannot be ${show(parent)}. Give an element that is in the page and can hold a canvas, ` +
      'such as a <div>, or a selector for one.',
  );
}

export class PageWindow extends BaseWindow {
  readonly #element: HTMLElement = document.createElement('div');
  readonly #listening = new AbortController();
  #canvas: MountedCanvas | undefined;
  #isLockPending = false;
  #isLockWanted = false;
  #wasRemoved = false;

  constructor({ title, width, height, parent }: WindowOptions) {
    super();
    checkSize(width ?? DEFAULT_SIZE.width, height ?? DEFAULT_SIZE.height, 1);
    const container = parent === undefined ? (document.body ?? document.documentElement) : findParent(parent);
    const element = this.#element;
    element.tabIndex = 0;
    Object.assign(element.style, {
      width: width === undefined ? '100%' : `${width}px`,
      height: height === undefined ? '100%' : `${height}px`,
      outline: 'none',
      touchAction: 'none',
      userSelect: 'none',
      ...(parent === undefined && {
        position: 'fixed',
        inset: '0',
        margin: 'auto',
        maxWidth: '100%',
        maxHeight: '100%',
      }),
    });
    // First in the body, so that what the page positions over the game is drawn over it.
    if (parent === undefined) container.prepend(element);
    else container.append(element);
    if (title !== undefined) this.setTitle(title);
    this.updateSize();

    const { signal } = this.#listening;
    listen(element, this.input, parent === undefined, signal);
    document.addEventListener('pointerlockchange', () => this.#followLock(), { signal });
    document.addEventListener('pointerlockerror', () => this.#endLockRequest(), { signal });
    // A field that the user is typing in keeps the focus.
    if (document.activeElement === document.body) element.focus({ preventScroll: true });
  }

  protected collect(): void {
    if (this.#element.isConnected || this.#wasRemoved) return;
    this.#wasRemoved = true;
    this.input.setFocus(false);
    this.input.events.push({ type: 'close' });
  }

  protected measure(): Measures | undefined {
    const element = this.#element;
    if (element.clientWidth === 0 || element.clientHeight === 0) return undefined;
    // The client size is rounded, which would leave the picture a pixel off at a fractional ratio, and blur it.
    const style = getComputedStyle(element);
    const [width, height] = [Number.parseFloat(style.width), Number.parseFloat(style.height)];
    const pixelRatio = Math.min(devicePixelRatio, LARGEST_TEXTURE / Math.max(width, height));
    const inPixels = (length: number): number => Math.max(1, Math.round(length * pixelRatio));
    return { width: inPixels(width), height: inPixels(height), area: { width, height, pixelRatio } };
  }

  protected runtimeSurface(): number {
    // A runtime that closes takes its canvas away.
    if (this.#canvas?.element.parentNode !== this.#element) this.#canvas = mountCanvas(this.#element);
    return this.#canvas.surface;
  }

  protected waitForFrame(): Promise<number> {
    return new Promise((resolve) => requestAnimationFrame(resolve));
  }

  protected setLock(locked: boolean): void {
    const element = this.#element;
    this.#isLockWanted = locked;
    if (locked === holdsLock(element)) return;
    if (!locked) document.exitPointerLock();
    else if (!('requestPointerLock' in HTMLElement.prototype))
      this.input.events.push({ type: 'pointerlockerror' });
    else if (!this.#isLockPending) {
      this.#isLockPending = true;
      // Only some browsers return a promise, and all of them report a refusal as an event.
      element.requestPointerLock()?.catch(() => {});
    }
  }

  protected applyTitle(title: string): void {
    document.title = title;
  }

  protected applySize(width: number, height: number): void {
    Object.assign(this.#element.style, { width: `${width}px`, height: `${height}px` });
  }

  protected dispose(): void {
    this.#listening.abort();
    this.#element.remove();
    this.#canvas?.unmount();
  }

  #followLock(): void {
    const locked = holdsLock(this.#element);
    // After the Escape that ends a lock, Chromium sends no keyup until the next keydown.
    if (this.input.isLocked && !locked && this.#isLockWanted) this.input.releaseKeys();
    this.input.setLocked(locked);
    this.#endLockRequest();
  }

  /** The document's events do not say whose request they answer. */
  #endLockRequest(): void {
    if (this.#isLockPending && !holdsLock(this.#element))
      this.input.events.push({ type: 'pointerlockerror' });
    this.#isLockPending = false;
    // The game may have changed its mind while the browser was deciding.
    if (!this.#isLockWanted) this.setLock(false);
  }
}
