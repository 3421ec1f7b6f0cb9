// The DOM's names for GLFW's keys. Like a DOM `code`, a GLFW key is a place on a US keyboard.

/** Runs of consecutive keys, by the number that glfw3.h gives the first. */
const RUNS: Record<number, string[]> = {
  32: ['Space'],
  39: ['Quote'],
  44: ['Comma', 'Minus', 'Period', 'Slash', ...[...'0123456789'].map((digit) => `Digit${digit}`)],
  59: ['Semicolon'],
  61: ['Equal'],
  65: [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'].map((letter) => `Key${letter}`),
  91: ['BracketLeft', 'Backslash', 'BracketRight'],
  96: ['Backquote'],
  // The key beside the left Shift has one number or the other, by platform.
  161: ['IntlBackslash', 'IntlBackslash'],
  256: ['Escape', 'Enter', 'Tab', 'Backspace', 'Insert', 'Delete'],
  262: ['ArrowRight', 'ArrowLeft', 'ArrowDown', 'ArrowUp', 'PageUp', 'PageDown', 'Home', 'End'],
  280: ['CapsLock', 'ScrollLock', 'NumLock', 'PrintScreen', 'Pause'],
  290: Array.from({ length: 25 }, (_, index) => `F${index + 1}`),
  320: [...'0123456789', 'Decimal', 'Divide', 'Multiply', 'Subtract', 'Add', 'Enter', 'Equal'].map(
    (name) => `Numpad${name}`,
  ),
  340: ['ShiftLeft', 'ControlLeft', 'AltLeft', 'MetaLeft'],
  344: ['ShiftRight', 'ControlRight', 'AltRight', 'MetaRight', 'ContextMenu'],
};
const FIRST_NAMED_KEY = 256;

const CODES = new Map<number, string>(
  Object.entries(RUNS).flatMap(([first, codes]) =>
    codes.map((code, index) => [Number(first) + index, code] as const),
  ),
);

const WITHOUT_NUM_LOCK: Record<string, string> = {
  Numpad0: 'Insert',
  Numpad1: 'End',
  Numpad2: 'ArrowDown',
  Numpad3: 'PageDown',
  Numpad4: 'ArrowLeft',
  Numpad5: 'Clear',
  Numpad6: 'ArrowRight',
  Numpad7: 'Home',
  Numpad8: 'ArrowUp',
  Numpad9: 'PageUp',
  NumpadDecimal: 'Delete',
};

export const codeOf = (glfwKey: number): string => CODES.get(glfwKey) ?? 'Unidentified';

/** The `key` of a key whose meaning is the same in every layout. */
export function fixedKeyOf(glfwKey: number, hasNumLock: boolean): string | undefined {
  const code = codeOf(glfwKey);
  if (code === 'Space') return ' ';
  if (code === 'NumpadEnter') return 'Enter';
  if (code.startsWith('Numpad')) return hasNumLock ? undefined : WITHOUT_NUM_LOCK[code];
  return glfwKey < FIRST_NAMED_KEY ? undefined : code.replace(/^(Shift|Control|Alt|Meta).+/, '$1');
}
