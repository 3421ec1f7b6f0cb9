// Reports GLFW's callbacks to a window's input. GLFW calls back only from within calls that this thread makes.
import { pointer, proto, register, unregister } from 'koffi';
import type { Modifiers } from './events.js';
import { Action, CursorMode, type Glfw, InputMode, Mod } from './glfw.js';
import { codeOf, fixedKeyOf } from './glfw-keys.js';
import { type Input, isCharacter, MODIFIER_FLAGS, PIXELS_PER_NOTCH } from './input.js';

/** GLFW has the right button before the middle one. */
const DOM_BUTTONS = [0, 2, 1];

const callbackType = (...parameters: string[]) => pointer(proto('void', ['void *', ...parameters]));
const callbackTypes = {
  Key: callbackType('int', 'int', 'int', 'int'),
  CharMods: callbackType('uint', 'int'),
  Char: callbackType('uint'),
  MouseButton: callbackType('int', 'int', 'int'),
  CursorPos: callbackType('double', 'double'),
  CursorEnter: callbackType('int'),
  Scroll: callbackType('double', 'double'),
  WindowFocus: callbackType('int'),
  WindowClose: callbackType(),
};
type CallbackName = keyof typeof callbackTypes;

const modifiersIn = (mods: number): Modifiers => ({
  shiftKey: (mods & Mod.shift) !== 0,
  ctrlKey: (mods & Mod.control) !== 0,
  altKey: (mods & Mod.alt) !== 0,
  metaKey: (mods & Mod.super) !== 0,
});

export class GlfwInput {
  readonly #glfw: Glfw;
  readonly #window: bigint;
  readonly #input: Input;
  readonly #registered = new Map<CallbackName, bigint>();
  /** A keydown that waits for its character. Only that tells what Shift and the layout made of the key. */
  #pending: { code: string; key: string; isHeld: boolean } | undefined;
  /** Under pointer lock, GLFW's position, which has no bounds. */
  #lockedAt: { x: number; y: number } | undefined;

  constructor(glfw: Glfw, window: bigint, input: Input) {
    this.#glfw = glfw;
    this.#window = window;
    this.#input = input;
    glfw.setInputMode(window, InputMode.lockKeyMods, 1);
    const callbacks: Record<CallbackName, (...values: number[]) => void> = {
      Key: (key, scancode, action, mods) => this.#key(key, scancode, action, mods),
      // It comes before Char, and also for a shortcut, which types nothing.
      CharMods: (codePoint) => this.flush(String.fromCodePoint(codePoint)),
      Char: (codePoint) => input.type(String.fromCodePoint(codePoint)),
      MouseButton(button, action, mods) {
        input.modifiers = modifiersIn(mods);
        if (action === Action.press) input.buttonDown(DOM_BUTTONS[button] ?? button);
        else input.buttonUp(DOM_BUTTONS[button] ?? button);
      },
      CursorPos: (x, y) => this.#move(x, y),
      CursorEnter: (isInside) => isInside || input.leave(),
      Scroll: (x, y) => input.wheel(-x * PIXELS_PER_NOTCH, -y * PIXELS_PER_NOTCH),
      WindowFocus: (hasFocus) => input.setFocus(hasFocus !== 0),
      WindowClose: () => input.events.push({ type: 'close' }),
    };
    for (const name of Object.keys(callbacks) as CallbackName[]) {
      const callback = register((_window: bigint, ...values: number[]) => {
        if (name !== 'CharMods') this.flush();
        callbacks[name](...values);
      }, callbackTypes[name]);
      glfw.setCallback(name, window, callback);
      this.#registered.set(name, callback);
    }
  }

  /** Reports the keydown that was waiting, with the character that it gave, if any. */
  flush(character?: string): void {
    if (this.#pending === undefined) return;
    const { code, key, isHeld } = this.#pending;
    this.#pending = undefined;
    this.#input.keyDown(code, character ?? key, isHeld);
  }

  setLock(locked: boolean): void {
    if (locked === this.#input.isLocked) return;
    this.#glfw.setInputMode(this.#window, InputMode.cursor, locked ? CursorMode.disabled : CursorMode.normal);
    const position = new Float64Array(2);
    this.#glfw.getCursorPos(this.#window, position, position.subarray(1));
    this.#lockedAt = locked ? { x: position[0], y: position[1] } : undefined;
    this.#input.setLocked(locked);
  }

  stop(): void {
    for (const [name, callback] of this.#registered) {
      this.#glfw.setCallback(name, this.#window, null);
      unregister(callback);
    }
  }

  #key(glfwKey: number, scancode: number, action: number, mods: number): void {
    const input = this.#input;
    const code = codeOf(glfwKey);
    const fixedKey = fixedKeyOf(glfwKey, (mods & Mod.numLock) !== 0);
    input.modifiers = modifiersIn(mods);
    const flag = MODIFIER_FLAGS.get(fixedKey ?? '');
    // X11 gives the modifiers as they were before the key changed.
    if (flag !== undefined) {
      const isTwinDown = [...input.keys].some(([other, key]) => key === fixedKey && other !== code);
      input.modifiers = { ...input.modifiers, [flag]: action !== Action.release || isTwinDown };
    }
    if (action === Action.release) input.keyUp(code);
    else {
      const key = fixedKey ?? this.#labelOf(glfwKey, scancode, mods);
      this.#pending = { code, key, isHeld: action === Action.repeat };
    }
  }

  /** The `key` to use if no character follows, as with Control. */
  #labelOf(glfwKey: number, scancode: number, mods: number): string {
    const label: string | null = this.#glfw.getKeyName(glfwKey, scancode);
    if (!label) return 'Unidentified';
    const isUpperCase = ((mods & Mod.shift) !== 0) !== ((mods & Mod.capsLock) !== 0);
    return isUpperCase && isCharacter(label.toUpperCase()) ? label.toUpperCase() : label;
  }

  #move(x: number, y: number): void {
    if (this.#lockedAt === undefined) this.#input.moveTo(x, y);
    else {
      this.#input.moveBy(x - this.#lockedAt.x, y - this.#lockedAt.y);
      this.#lockedAt = { x, y };
    }
  }
}
