// What a user does, and the events that it must give, in a desktop window and in a page alike. Each gesture gets a new
// window of 200 by 150 in the screen's corner, with the focus, and with the pointer outside it.
export const SIZE = { width: 200, height: 150 };
export const OUTSIDE = [400, 400];

const PLAIN = { shiftKey: false, ctrlKey: false, altKey: false, metaKey: false };
const [shiftKey, ctrlKey, altKey, metaKey] = [true, true, true, true];

const keyboard = (type) => (code, key, more) => ({ type, code, key, repeat: false, ...PLAIN, ...more });
const [keydown, keyup] = [keyboard('keydown'), keyboard('keyup')];
const key = (key) => ({ type: 'key', key });
const input = (data) => ({ type: 'input', data });
const at = (x, y, buttons = 0) => ({ offsetX: x, offsetY: y, pixelX: x, pixelY: y, buttons });
const pointer = (type, place, more) => ({
  type,
  button: -1,
  movementX: 0,
  movementY: 0,
  ...place,
  ...PLAIN,
  ...more,
});
const move = (place, movementX, movementY, more) =>
  pointer('pointermove', place, { movementX, movementY, ...more });
const enter = (x, y) => [pointer('pointerenter', at(x, y)), move(at(x, y), 0, 0)];
const down = (button, place, more) => pointer('pointerdown', place, { button, ...more });
const up = (button, place, more) => pointer('pointerup', place, { button, ...more });
const click = (place, more) => pointer('click', place, { button: 0, ...more });
const lock = (locked) => ({ type: 'pointerlockchange', locked });
/** What the step "look" records of the window's members. */
const state = (more) => ({
  type: 'state',
  pointer: at(50, 40),
  hasFocus: true,
  isPointerLocked: false,
  down: [],
  ...more,
});

export function look(window) {
  const { pointer, hasFocus, isPointerLocked } = window;
  const down = ['KeyW', 'KeyA', 'ShiftLeft'].filter((code) => window.isDown(code));
  return { type: 'state', pointer, hasFocus, isPointerLocked, down };
}

/** A code, its key on a US keyboard, and the X server's number for it. */
export const KEYS = [
  ...[...'1234567890'].map((digit, index) => [`Digit${digit}`, digit, 10 + index]),
  ...Object.entries({ 24: 'qwertyuiop', 38: 'asdfghjkl', 52: 'zxcvbnm' }).flatMap(([first, row]) =>
    [...row].map((letter, index) => [`Key${letter.toUpperCase()}`, letter, Number(first) + index]),
  ),
  ['Minus', '-', 20],
  ['Equal', '=', 21],
  ['BracketLeft', '[', 34],
  ['BracketRight', ']', 35],
  ['Semicolon', ';', 47],
  ['Quote', "'", 48],
  ['Backquote', '`', 49],
  ['Backslash', '\\', 51],
  ['Comma', ',', 59],
  ['Period', '.', 60],
  ['Slash', '/', 61],
  ['Space', ' ', 65],
  ['NumpadAdd', '+', 86],
  ['NumpadDivide', '/', 106],
  ['NumpadEnter', 'Enter', 104],
  ['Numpad8', 'ArrowUp', 80],
  ...Object.entries({
    Escape: 9,
    Backspace: 22,
    Enter: 36,
    F2: 68,
    F9: 75,
    Home: 110,
    ArrowUp: 111,
    PageUp: 112,
    ArrowLeft: 113,
    ArrowRight: 114,
    End: 115,
    ArrowDown: 116,
    PageDown: 117,
    Insert: 118,
    Delete: 119,
    Pause: 127,
  }).map(([code, number]) => [code, code, number]),
];

/** Each has its steps, separated by commas, and its events. */
export const GESTURES = {
  'each key has its code and its key, and a character is typed': [
    KEYS.map(([code]) => `press ${code}, release ${code}`).join(', '),
    KEYS.flatMap(([code, name]) => [
      keydown(code, name),
      key(name),
      ...(name.length === 1 ? [input(name)] : []),
      keyup(code, name),
    ]),
  ],
  'Shift changes the key, and a keyup has the key that went down': [
    'press ShiftLeft, press KeyA, press Digit1, release Digit1, release ShiftLeft, release KeyA',
    [
      keydown('ShiftLeft', 'Shift', { shiftKey }),
      keydown('KeyA', 'A', { shiftKey }),
      key('a'),
      input('A'),
      keydown('Digit1', '!', { shiftKey }),
      key('!'),
      input('!'),
      keyup('Digit1', '!', { shiftKey }),
      keyup('ShiftLeft', 'Shift'),
      keyup('KeyA', 'A'),
    ],
  ],
  'a shortcut has its modifiers, and types nothing': [
    'press ControlRight, press ShiftLeft, press KeyY, release KeyY, release ShiftLeft, release ControlRight, ' +
      'press AltLeft, press KeyY, release KeyY, release AltLeft, press MetaLeft, release MetaLeft',
    [
      keydown('ControlRight', 'Control', { ctrlKey }),
      keydown('ShiftLeft', 'Shift', { ctrlKey, shiftKey }),
      keydown('KeyY', 'Y', { ctrlKey, shiftKey }),
      key('y'),
      keyup('KeyY', 'Y', { ctrlKey, shiftKey }),
      keyup('ShiftLeft', 'Shift', { ctrlKey }),
      keyup('ControlRight', 'Control'),
      keydown('AltLeft', 'Alt', { altKey }),
      keydown('KeyY', 'y', { altKey }),
      key('y'),
      keyup('KeyY', 'y', { altKey }),
      keyup('AltLeft', 'Alt'),
      keydown('MetaLeft', 'Meta', { metaKey }),
      keyup('MetaLeft', 'Meta'),
    ],
  ],
  'the pointer enters, moves and leaves': [
    'move 50 40, move 60 35, move 300 35',
    [...enter(50, 40), move(at(60, 35), 10, -5), pointer('pointerleave', at(60, 35))],
  ],
  'a click has its modifiers': [
    'move 50 40, press ShiftLeft, down left, up left, release ShiftLeft',
    [
      ...enter(50, 40),
      keydown('ShiftLeft', 'Shift', { shiftKey }),
      down(0, at(50, 40, 1), { shiftKey }),
      up(0, at(50, 40), { shiftKey }),
      click(at(50, 40), { shiftKey }),
      keyup('ShiftLeft', 'Shift'),
    ],
  ],
  'buttons that overlap each go down and up, and the first one drags': [
    'move 50 40, down right, down middle, move 52 43, up right, up middle',
    [
      ...enter(50, 40),
      down(2, at(50, 40, 2)),
      down(1, at(50, 40, 6)),
      move(at(52, 43, 6), 2, 3),
      { type: 'drag', button: 'right', x: 2, y: 3 },
      up(2, at(52, 43, 4)),
      up(1, at(52, 43)),
    ],
  ],
  'a drag goes on outside, and ending there is no click': [
    'move 50 40, down left, move 300 40, up left',
    [
      ...enter(50, 40),
      down(0, at(50, 40, 1)),
      move(at(300, 40, 1), 250, 0),
      { type: 'drag', button: 'left', x: 250, y: 0 },
      up(0, at(300, 40)),
      pointer('pointerleave', at(300, 40)),
    ],
  ],
  'the wheel is positive down and right': [
    'move 50 40, wheel 0 1, wheel 0 -1, wheel 1 0',
    [
      ...enter(50, 40),
      ...[
        [0, 100, 0, -1],
        [0, -100, 0, 1],
        [100, 0, -1, 0],
      ].flatMap(([deltaX, deltaY, x, y]) => [
        { type: 'wheel', deltaX, deltaY, ...at(50, 40), ...PLAIN },
        { type: 'scroll', x, y },
      ]),
    ],
  ],
  'what is down when the focus goes comes up, once, and with no click': [
    'move 50 40, press KeyW, down left, look, blur, look, release KeyW, up left, focus',
    [
      ...enter(50, 40),
      keydown('KeyW', 'w'),
      key('w'),
      input('w'),
      down(0, at(50, 40, 1)),
      state({ pointer: at(50, 40, 1), down: ['KeyW'] }),
      keyup('KeyW', 'w'),
      up(0, at(50, 40)),
      { type: 'blur' },
      state({ hasFocus: false }),
      { type: 'focus' },
    ],
  ],
  'a locked pointer moves without changing its place, until Escape, which the game does not see': [
    'move 50 40, lock, nudge 30 -10, down left, up left, look, press Escape, release Escape, unlocked, look',
    [
      ...enter(50, 40),
      lock(true),
      move(at(50, 40), 30, -10),
      down(0, at(50, 40, 1)),
      up(0, at(50, 40)),
      click(at(50, 40)),
      state({ isPointerLocked: true }),
      lock(false),
      state(),
    ],
  ],
  'the keys come up when Escape ends a lock': [
    'move 50 40, lock, press KeyW, press Escape, release Escape, unlocked, look, release KeyW',
    [
      ...enter(50, 40),
      lock(true),
      keydown('KeyW', 'w'),
      key('w'),
      input('w'),
      keyup('KeyW', 'w'),
      lock(false),
      state(),
    ],
  ],
  'the game can end a lock': [
    'move 50 40, lock, unlock, unlocked',
    [...enter(50, 40), lock(true), lock(false)],
  ],
  'losing the focus ends a lock, and a window without it gets none': [
    'move 50 40, lock, blur, unlocked, lock',
    [...enter(50, 40), lock(true), { type: 'blur' }, lock(false), { type: 'pointerlockerror' }],
  ],
  'a resize is reported, and a minimised window has no size': [
    'resize 120 80, resize 0 0',
    [
      { type: 'resize', width: 120, height: 80 },
      { type: 'resize', width: 0, height: 0 },
    ],
  ],
};

/** Has `user`, which has a method for each kind of step, do the steps. */
export async function perform(steps, user) {
  for (const step of steps.split(', ')) {
    const [action, ...words] = step.split(' ');
    await user[action](...words.map((word) => (Number.isNaN(Number(word)) ? word : Number(word))));
  }
}
