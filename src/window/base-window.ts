// What a desktop's window and a page's have in common: the checks, and the state that a poll brings up to date.
import { context } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { show } from '../base/keys.js';
import type { PointerState, WindowEvent } from './events.js';
import { type Area, Input, MODIFIER_FLAGS } from './input.js';
import type { Window } from './types.js';

const LARGEST_SIDE = 16_384;
export const DEFAULT_SIZE = { width: 1280, height: 720 };
/** Browsers add codes, so only the form is checked. That catches a `key` such as 'w'. */
const CODE_FORM = /^[A-Z]\w+$/;

export function checkSize(width: number, height: number, least: number): void {
  if ([width, height].every((side) => Number.isInteger(side) && side >= least && side <= LARGEST_SIDE))
    return;
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    `a window cannot be ${width}x${height}. Use whole numbers from ${least} to ${LARGEST_SIDE}.`,
  );
}

/** A window's size in pixels, and its area. */
export interface Measures {
  readonly width: number;
  readonly height: number;
  readonly area: Area;
}

export abstract class BaseWindow implements Window {
  protected readonly input: Input = new Input(() => this.setLock(false));
  width = 0;
  height = 0;
  pixelRatio = 1;
  pointer: PointerState = this.input.pointer;
  hasFocus = false;
  isPointerLocked = false;
  protected isClosed = false;
  #codesDown = new Set<string>();

  /** Brings `input` up to date. */
  protected abstract collect(): void;
  /** Undefined while there is nothing to draw to. */
  protected abstract measure(): Measures | undefined;
  protected abstract runtimeSurface(): number;
  protected abstract waitForFrame(): Promise<number>;
  protected abstract setLock(locked: boolean): void;
  protected abstract applyTitle(title: string): void;
  protected abstract applySize(width: number, height: number): void;
  protected abstract dispose(): void;

  get surface(): number {
    this.#checkOpen();
    if (!context.attached) {
      throw new RenderpipeError(
        'RP_NOT_STARTED',
        "a window's surface belongs to a runtime. Call start first.",
      );
    }
    return this.runtimeSurface();
  }

  poll(): WindowEvent[] {
    this.#checkOpen();
    const { input } = this;
    this.collect();
    if (this.updateSize()) input.events.push({ type: 'resize', width: this.width, height: this.height });
    this.pointer = input.pointer;
    this.hasFocus = input.hasFocus;
    this.isPointerLocked = input.isLocked;
    if (input.events.length > 0) this.#codesDown = new Set(input.keys.keys());
    return input.events.splice(0);
  }

  isDown(code: string): boolean {
    if (typeof code === 'string' && CODE_FORM.test(code) && !MODIFIER_FLAGS.has(code))
      return this.#codesDown.has(code);
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `isDown() was given ${show(code)}. Give a key's code, such as "KeyW", "Space" or "ShiftLeft".`,
    );
  }

  nextFrame(): Promise<number> {
    this.#checkOpen();
    return this.waitForFrame();
  }

  requestPointerLock(): void {
    this.#checkOpen();
    this.collect();
    if (this.input.hasFocus) this.setLock(true);
    else this.input.events.push({ type: 'pointerlockerror' });
  }

  exitPointerLock(): void {
    this.#checkOpen();
    this.collect();
    this.setLock(false);
  }

  setTitle(title: string): void {
    this.#checkOpen();
    this.applyTitle(String(title));
  }

  resize(width: number, height: number): void {
    this.#checkOpen();
    checkSize(width, height, 0);
    this.applySize(width, height);
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.setLock(false);
    this.dispose();
  }

  /** Returns whether the size changed. */
  protected updateSize(): boolean {
    const { width = 0, height = 0, area = this.input.area } = this.measure() ?? {};
    this.input.area = area;
    this.pixelRatio = area.pixelRatio;
    if (width === this.width && height === this.height) return false;
    this.width = width;
    this.height = height;
    return true;
  }

  #checkOpen(): void {
    if (this.isClosed) throw new RenderpipeError('RP_NO_WINDOW', 'the window was closed. Open another.');
  }
}
