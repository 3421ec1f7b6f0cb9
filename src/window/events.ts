// What a window's `poll` returns. Names and fields are the DOM's wherever it has one.

/** The modifier keys that are down, counting the event's own key. */
export interface Modifiers {
  readonly shiftKey: boolean;
  readonly ctrlKey: boolean;
  readonly altKey: boolean;
  readonly metaKey: boolean;
}

/** Where the pointer is, from the top left corner. A drag can take it outside, and pointer lock holds it still. */
export interface PointerState {
  /** In screen units, which are CSS pixels in a page. */
  readonly offsetX: number;
  readonly offsetY: number;
  /** The column and row under the pointer, in a picture of the window's `width` and `height`. */
  readonly pixelX: number;
  readonly pixelY: number;
  /** The sum of the buttons that are down: 1 left, 2 right, 4 middle, 8 back, 16 forward. */
  readonly buttons: number;
}

/** A key went down, repeated, or came up. Every key that goes down comes up, at the latest when focus is lost. */
export interface WindowKeyboardEvent extends Modifiers {
  readonly type: 'keydown' | 'keyup';
  /** What the key means in the user's layout: 'w', 'W', 'é', 'ArrowUp'. A keyup has the `key` of its last keydown. */
  readonly key: string;
  /** Where the key is, whatever the layout: 'KeyW', 'Space', 'ShiftLeft'. */
  readonly code: string;
  readonly repeat: boolean;
}

/** The pointer moved, or a button changed. Unlike in the DOM, a second button has its own pointerdown and pointerup. */
export interface WindowPointerEvent extends PointerState, Modifiers {
  readonly type: 'pointerdown' | 'pointerup' | 'pointermove' | 'pointerenter' | 'pointerleave' | 'click';
  /** The button that changed: 0 left, 1 middle, 2 right, 3 back, 4 forward, or -1 for none. */
  readonly button: number;
  /** How far a pointermove went, in screen units, also under pointer lock. Other events have 0. */
  readonly movementX: number;
  readonly movementY: number;
}

/** The wheel turned, or a touchpad scrolled. */
export interface WindowWheelEvent extends PointerState, Modifiers {
  readonly type: 'wheel';
  /** In pixels, about 100 for a notch. Positive is right, and down: towards the user. */
  readonly deltaX: number;
  readonly deltaY: number;
}

/** Something that the user did to a window, as `poll` returns it. */
export type WindowEvent =
  | WindowKeyboardEvent
  | WindowPointerEvent
  | WindowWheelEvent
  /** Text was typed. It follows the keydown that typed it. */
  | { type: 'input'; data: string }
  /** Keys now come to this window, or no longer do. */
  | { type: 'focus' | 'blur' }
  | { type: 'pointerlockchange'; locked: boolean }
  /** `requestPointerLock` was refused. */
  | { type: 'pointerlockerror' }
  /** `width` and `height` changed. */
  | { type: 'resize'; width: number; height: number }
  /** The user asked to close the window, or a page removed its element. It stays open until you close it. */
  | { type: 'close' }
  /** For shortcuts: a keydown that is no repeat and no modifier, with a character in lower case. */
  | { type: 'key'; key: string }
  /** For cameras: a pointermove with a button down, in screen units, right and down. */
  | { type: 'drag'; button: 'left' | 'right' | 'middle'; x: number; y: number }
  /** For zooming: a wheel event in notches. Positive `y` is away from the user, and positive `x` is left. */
  | { type: 'scroll'; x: number; y: number };
