// Turns GLFW's callbacks into a window's events.
import { pointer, proto, register, unregister } from 'koffi';
import { type Glfw, PRESS } from './glfw.js';
import type { WindowEvent } from './types.js';

const BUTTONS = ['left', 'right', 'middle'] as const;
const NAMED_KEYS: Record<number, string> = {
  32: ' ',
  256: 'Escape',
  257: 'Enter',
  258: 'Tab',
  259: 'Backspace',
  261: 'Delete',
  262: 'ArrowRight',
  263: 'ArrowLeft',
  264: 'ArrowDown',
  265: 'ArrowUp',
  266: 'PageUp',
  267: 'PageDown',
  268: 'Home',
  269: 'End',
};

const callbackType = (...parameters: string[]) => pointer(proto('void', ['void *', ...parameters]));
const callbackTypes = {
  Key: callbackType('int', 'int', 'int', 'int'),
  MouseButton: callbackType('int', 'int', 'int'),
  CursorPos: callbackType('double', 'double'),
  Scroll: callbackType('double', 'double'),
  WindowClose: callbackType(),
};

/**
 * Appends a window's input to `events`, and returns a function that stops that. GLFW calls back only from within
 * calls that this thread makes.
 */
export function listen(glfw: Glfw, window: bigint, events: WindowEvent[]): () => void {
  const pressedButtons = new Set<number>();
  let cursor: { x: number; y: number } | undefined;

  const callbacks: Record<keyof typeof callbackTypes, (...values: number[]) => void> = {
    Key(code, scancode, action) {
      const key = NAMED_KEYS[code] ?? glfw.getKeyName(code, scancode);
      if (action === PRESS && key) events.push({ type: 'key', key });
    },
    MouseButton(button, action) {
      if (action === PRESS && button < BUTTONS.length) pressedButtons.add(button);
      else pressedButtons.delete(button);
    },
    CursorPos(x, y) {
      const [button] = pressedButtons;
      if (cursor && pressedButtons.size > 0)
        events.push({ type: 'drag', button: BUTTONS[button], x: x - cursor.x, y: y - cursor.y });
      cursor = { x, y };
    },
    Scroll: (x, y) => events.push({ type: 'scroll', x, y }),
    WindowClose: () => events.push({ type: 'close' }),
  };

  const registered = (Object.keys(callbacks) as (keyof typeof callbacks)[]).map((name) => {
    const callback = register(
      (_window: bigint, ...values: number[]) => callbacks[name](...values),
      callbackTypes[name],
    );
    glfw.setCallback(name, window, callback);
    return { name, callback };
  });
  return () => {
    for (const { name, callback } of registered) {
      glfw.setCallback(name, window, null);
      unregister(callback);
    }
  };
}
