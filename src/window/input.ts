// Makes a window's events from what its platform reports. The rules are all here, so that a desktop and a page agree.
import type { Modifiers, PointerState, WindowEvent, WindowPointerEvent } from './events.js';

export const PIXELS_PER_NOTCH = 100;
const NO_MODIFIERS: Modifiers = { shiftKey: false, ctrlKey: false, altKey: false, metaKey: false };
/** By `key`. */
export const MODIFIER_FLAGS: ReadonlyMap<string, keyof Modifiers> = new Map([
  ['Shift', 'shiftKey'],
  ['Control', 'ctrlKey'],
  ['Alt', 'altKey'],
  ['Meta', 'metaKey'],
]);
/** Each `button`'s bit in `buttons`. The DOM has the middle and the right one in a different order in each. */
export const BUTTON_BITS: readonly number[] = [1, 4, 2, 8, 16];
const DRAG_BUTTONS = ['left', 'middle', 'right'] as const;
const NO_BUTTON = -1;

export const isCharacter = (key: string): boolean => [...key].length === 1;

/** A window's size in screen units, and the pixels in each. */
export interface Area {
  readonly width: number;
  readonly height: number;
  readonly pixelRatio: number;
}

export class Input {
  readonly events: WindowEvent[] = [];
  area: Area = { width: 0, height: 0, pixelRatio: 1 };
  /** The platform sets them before it reports anything that they apply to. */
  modifiers: Modifiers = NO_MODIFIERS;
  hasFocus = false;
  isLocked = false;
  isPointerInside = false;
  /** The `key` of each `code` that is down. */
  readonly keys = new Map<string, string>();
  /** In the order in which they were pressed. */
  readonly #buttons = new Set<number>();
  readonly #unlock: () => void;
  #x = 0;
  #y = 0;

  /** `unlock` asks the platform to end the pointer lock. */
  constructor(unlock: () => void) {
    this.#unlock = unlock;
  }

  get pointer(): PointerState {
    const { pixelRatio } = this.area;
    let buttons = 0;
    for (const button of this.#buttons) buttons |= BUTTON_BITS[button];
    return {
      offsetX: this.#x,
      offsetY: this.#y,
      pixelX: Math.floor(this.#x * pixelRatio),
      pixelY: Math.floor(this.#y * pixelRatio),
      buttons,
    };
  }

  keyDown(code: string, key: string, isHeld: boolean): void {
    const repeat = this.keys.has(code);
    // A browser keeps for itself the Escape that ends a lock, so a game that quits on Escape must not see it here.
    if (key === 'Escape' && !repeat && (this.isLocked || isHeld)) {
      if (!this.isLocked) return;
      this.releaseKeys();
      this.#unlock();
      return;
    }
    this.keys.set(code, key);
    this.events.push({ type: 'keydown', key, code, repeat, ...this.modifiers });
    if (!repeat && !MODIFIER_FLAGS.has(key))
      this.events.push({ type: 'key', key: isCharacter(key) ? key.toLowerCase() : key });
  }

  keyUp(code: string): void {
    const key = this.keys.get(code);
    if (key === undefined) return;
    this.keys.delete(code);
    this.events.push({ type: 'keyup', key, code, repeat: false, ...this.modifiers });
  }

  releaseKeys(): void {
    this.modifiers = NO_MODIFIERS;
    for (const code of this.keys.keys()) this.keyUp(code);
  }

  type(data: string): void {
    this.events.push({ type: 'input', data });
  }

  moveTo(x: number, y: number): void {
    if (this.#buttons.size === 0 && !this.#contains(x, y)) {
      this.leave();
      return;
    }
    const [right, down] = [x - this.#x, y - this.#y];
    this.#x = x;
    this.#y = y;
    if (this.isPointerInside) this.moveBy(right, down);
    else {
      this.isPointerInside = true;
      this.#pushPointer('pointerenter');
      this.#pushPointer('pointermove');
    }
  }

  /** Reports movement, and leaves the position as it is. */
  moveBy(x: number, y: number): void {
    if (x === 0 && y === 0) return;
    this.#pushPointer('pointermove', NO_BUTTON, x, y);
    const dragging = [...this.#buttons].find((button) => button < DRAG_BUTTONS.length);
    if (dragging !== undefined) this.events.push({ type: 'drag', button: DRAG_BUTTONS[dragging], x, y });
  }

  /** A drag or a lock keeps the pointer, wherever it goes. */
  leave(): void {
    if (!this.isPointerInside || this.#buttons.size > 0 || this.isLocked) return;
    this.isPointerInside = false;
    this.#pushPointer('pointerleave');
  }

  buttonDown(button: number): void {
    if (button >= BUTTON_BITS.length || this.#buttons.has(button)) return;
    this.#buttons.add(button);
    this.#pushPointer('pointerdown', button);
  }

  buttonUp(button: number, mayClick = true): void {
    if (!this.#buttons.delete(button)) return;
    this.#pushPointer('pointerup', button);
    if (!this.isLocked && !this.#contains(this.#x, this.#y)) this.leave();
    else if (button === 0 && mayClick) this.#pushPointer('click', button);
  }

  /** Releases, with no click, the buttons that are not in `buttons`. */
  keepButtons(buttons: number): void {
    for (const button of this.#buttons) if (!(buttons & BUTTON_BITS[button])) this.buttonUp(button, false);
  }

  wheel(deltaX: number, deltaY: number): void {
    // Adding 0 turns -0 into 0.
    this.events.push(
      { type: 'wheel', deltaX: deltaX + 0, deltaY: deltaY + 0, ...this.pointer, ...this.modifiers },
      { type: 'scroll', x: -deltaX / PIXELS_PER_NOTCH + 0, y: -deltaY / PIXELS_PER_NOTCH + 0 },
    );
  }

  setFocus(hasFocus: boolean): void {
    if (hasFocus === this.hasFocus) return;
    this.hasFocus = hasFocus;
    if (!hasFocus) {
      // Their real releases will go to whatever has the focus.
      this.releaseKeys();
      this.keepButtons(0);
    }
    this.events.push({ type: hasFocus ? 'focus' : 'blur' });
    if (!hasFocus && this.isLocked) this.#unlock();
  }

  setLocked(locked: boolean): void {
    if (locked === this.isLocked) return;
    this.isLocked = locked;
    this.events.push({ type: 'pointerlockchange', locked });
  }

  #contains(x: number, y: number): boolean {
    return x >= 0 && y >= 0 && x < this.area.width && y < this.area.height;
  }

  #pushPointer(type: WindowPointerEvent['type'], button = NO_BUTTON, movementX = 0, movementY = 0): void {
    this.events.push({ type, button, movementX, movementY, ...this.pointer, ...this.modifiers });
  }
}
