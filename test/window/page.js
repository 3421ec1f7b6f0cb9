// The page that page-input.test.js drives. It can scroll, and has a button to take the focus.
import { openWindow } from 'renderpipe/window';
import { Recorder } from './recorder.js';

document.body.style.cssText = 'margin: 0; height: 3000px';
document.body.innerHTML = '<div id="box" style="width: 300px; height: 200px"></div><button>Other</button>';

let recorder;
/** The events whose default action was left to the browser. */
const passed = [];
for (const type of ['keydown', 'wheel', 'contextmenu'])
  addEventListener(type, (event) => event.defaultPrevented || passed.push(event.key ?? type));

export async function open(options) {
  recorder = await Recorder.open(options);
  return recorder.take();
}

export const run = (method, ...args) => recorder[method](...args);
export const read = (...names) => names.map((name) => recorder.window[name]);
export const passedOn = () => passed;
export const until = (type) => recorder.until((events) => events.some((event) => event.type === type));
export const untilWheel = (count) =>
  recorder.until((events) => events.filter(({ type }) => type === 'wheel').length === count);

export function lockAndUnlock() {
  recorder.window.requestPointerLock();
  recorder.window.exitPointerLock();
  return recorder.until((events) => events.at(-1)?.locked === false);
}

export async function refusals() {
  const messageOf = (attempt) =>
    (async () => attempt())().then(
      () => null,
      (error) => error.message,
    );
  const before = document.body.innerHTML;
  const options = [{ parent: '#none' }, { parent: '##' }, { parent: null }, { width: 0.5 }, { canvas: {} }];
  const opening = await Promise.all(options.map((each) => messageOf(() => openWindow(each))));
  const window = await openWindow();
  const surface = await messageOf(() => window.surface);
  const codes = await Promise.all(['w', 'Shift'].map((code) => messageOf(() => window.isDown(code))));
  window.close();
  const closed = await messageOf(() => window.poll());
  return { opening, surface, codes, closed, isUnchanged: document.body.innerHTML === before };
}
