// Reports an element's DOM events to a window's input, and keeps the page from acting on those meant for the game.
import { BUTTON_BITS, type Input, isCharacter, MODIFIER_FLAGS, PIXELS_PER_NOTCH } from './input.js';

const LINES_PER_NOTCH = 3;
/** With the characters, these are the keys that would scroll the page or leave it. */
const PAGE_KEYS = /^(Arrow.+|Page.+|Home|End|Backspace)$/;

const isApple = (): boolean => /^(Mac|iP)/.test(navigator.platform);

/** Whether the key is a shortcut. AltGr, which Windows reports as Control with Alt, and Apple's Option type text. */
function isShortcut(event: KeyboardEvent): boolean {
  if (event.getModifierState('AltGraph')) return false;
  return event.ctrlKey || event.metaKey || (event.altKey && !isApple());
}

/** Listens until `signal` aborts. `isAlone` says that the page has nothing else for Tab to go to. */
export function listen(element: HTMLElement, input: Input, isAlone: boolean, signal: AbortSignal): void {
  function on<Type extends keyof HTMLElementEventMap>(
    type: Type,
    listener: (event: HTMLElementEventMap[Type]) => void,
  ): void {
    element.addEventListener(type, listener, { signal, passive: false });
  }

  function readModifiers({ shiftKey, ctrlKey, altKey, metaKey }: KeyboardEvent | MouseEvent): void {
    input.modifiers = { shiftKey, ctrlKey, altKey, metaKey };
  }

  on('keydown', (event) => {
    const { key } = event;
    readModifiers(event);
    input.keyDown(event.code || 'Unidentified', key, event.repeat);
    if (isShortcut(event)) return;
    if (isCharacter(key)) input.type(key);
    if (isCharacter(key) || PAGE_KEYS.test(key) || (key === 'Tab' && (isAlone || input.isLocked)))
      event.preventDefault();
  });
  on('keyup', (event) => {
    readModifiers(event);
    input.keyUp(event.code || 'Unidentified');
    // macOS sends no keyup for a key that is released while Command is down.
    if (event.key === 'Meta' && isApple())
      for (const [code, key] of input.keys) if (!MODIFIER_FLAGS.has(key)) input.keyUp(code);
  });

  /** The DOM reports a second button as a pointermove, so all three kinds of event are read alike. */
  function follow(event: PointerEvent): void {
    if (!event.isPrimary) return;
    const { button, buttons } = event;
    readModifiers(event);
    if (!input.isLocked) input.moveTo(event.offsetX, event.offsetY);
    else if (event.type === 'pointermove' && holdsLock(element))
      input.moveBy(event.movementX, event.movementY);
    if (buttons & BUTTON_BITS[button]) input.buttonDown(button);
    else input.buttonUp(button);
    input.keepButtons(buttons);
  }
  on('pointerdown', (event) => {
    element.focus({ preventScroll: true });
    // Capture lets a drag go on outside the element. Under a lock it would throw.
    if (document.pointerLockElement === null) element.setPointerCapture(event.pointerId);
    follow(event);
  });
  on('pointermove', follow);
  on('pointerup', follow);
  on('pointercancel', ({ isPrimary }) => isPrimary && input.keepButtons(0));
  on('pointerleave', ({ isPrimary }) => isPrimary && input.leave());

  on('wheel', (event) => {
    readModifiers(event);
    if (!input.isPointerInside && !input.isLocked) input.moveTo(event.offsetX, event.offsetY);
    const unit = [1, PIXELS_PER_NOTCH / LINES_PER_NOTCH, input.area.height][event.deltaMode];
    input.wheel(event.deltaX * unit, event.deltaY * unit);
    // With Control or Command, the wheel zooms the page.
    if (input.isLocked || !(event.ctrlKey || event.metaKey)) event.preventDefault();
  });
  // These would select text or scroll with the middle button, go back or forward, and open a menu.
  for (const type of ['mousedown', 'mouseup', 'contextmenu'] as const)
    on(type, (event) => event.preventDefault());

  on('focus', () => input.setFocus(true));
  on('blur', () => input.setFocus(false));
}

/** It asks the element's own root, since the document names only the host of a shadow tree. */
export function holdsLock(element: HTMLElement): boolean {
  return (element.getRootNode() as Document | ShadowRoot).pointerLockElement === element;
}
