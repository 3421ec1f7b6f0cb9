// Scenarios in which xdotool is the user.
import { execFileSync } from 'node:child_process';
import { openWindow } from 'renderpipe/window';
import { GESTURES, KEYS, OUTSIDE, perform, SIZE } from './gestures.js';
import { playScenario } from './program.js';
import { PROGRAM_STEPS, Recorder } from './recorder.js';
import { setKeyRepeat } from './screen.js';

const KEY_NUMBERS = {
  ...Object.fromEntries(KEYS.map(([code, , number]) => [code, number])),
  ShiftLeft: 50,
  ShiftRight: 62,
  ControlRight: 105,
  AltLeft: 64,
  AltRight: 108,
  MetaLeft: 133,
  CapsLock: 66,
  NumLock: 77,
  IntlBackslash: 94,
};
const BUTTONS = { left: 1, middle: 2, right: 3 };
const WHEEL_BUTTONS = { '0,-1': 4, '0,1': 5, '1,0': 7 };

const xdotool = (...words) => execFileSync('xdotool', words.map(String));
/** xdotool takes a lone digit for that digit's key. */
const keyNumber = (code) => `${KEY_NUMBERS[code]}`.padStart(2, '0');

async function record(steps, isDone = () => true) {
  xdotool('mousemove', ...OUTSIDE);
  const other = await openWindow({ title: 'Other', width: 1, height: 1 });
  const recorder = await Recorder.open({ title: 'Game', ...SIZE });
  await recorder.until(() => recorder.window.hasFocus);
  recorder.take();
  function act(...words) {
    xdotool(...words);
    recorder.poll();
  }
  await perform(steps, {
    ...Object.fromEntries(PROGRAM_STEPS.map((name) => [name, recorder[name].bind(recorder)])),
    press: (code) => act('keydown', '--delay', 0, keyNumber(code)),
    release: (code) => act('keyup', '--delay', 0, keyNumber(code)),
    move: (x, y) => act('mousemove', x, y),
    nudge: (x, y) => act('mousemove_relative', '--', x, y),
    down: (button) => act('mousedown', BUTTONS[button]),
    up: (button) => act('mouseup', BUTTONS[button]),
    wheel: (...notches) => act('click', WHEEL_BUTTONS[notches]),
    blur: () => act('search', '--name', '^Other$', 'windowfocus'),
    focus: () => act('search', '--name', '^Game$', 'windowfocus'),
  });
  await recorder.until(isDone);
  const events = recorder.take();
  recorder.window.close();
  other.close();
  return events;
}

// Or a key would repeat whenever the machine is slow.
setKeyRepeat(false);

await playScenario({
  gesture: async ({ name }) => ({ events: await record(GESTURES[name][0]) }),

  async steps({ steps, layout = 'us' }) {
    // The test keyboard's first event has the server switch to that keyboard's own layout.
    xdotool('key', 'Shift_L');
    execFileSync('setxkbmap', [layout]);
    return { events: await record(steps) };
  },

  async repeats() {
    setKeyRepeat(true);
    return { events: await record('press KeyA', (events) => events.some(({ repeat }) => repeat)) };
  },

  async idles() {
    const window = await openWindow(SIZE);
    const isTimerFirst = () =>
      Promise.race([
        window.nextFrame().then(() => false),
        new Promise((resolve) => setTimeout(resolve, 1, true)),
      ]);
    window.resize(0, 0);
    window.poll();
    return { isTimerFirst: await isTimerFirst() };
  },
});
