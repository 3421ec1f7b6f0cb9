import { describe, expect, onTestFinished, test } from 'vitest';
import { runScenario, startDisplay } from './display.js';
import { GESTURES } from './gestures.js';

/** Each test has a display of its own, since the server keeps the keys that are down, the locks and the layout. */
async function play(name, options = {}, file = 'input-scenarios.js') {
  const display = await startDisplay();
  onTestFinished(() => display.stop());
  return runScenario(file, name, options, display.name, { timeout: 50_000 });
}

const tap = (...codes) => codes.map((code) => `press ${code}, release ${code}`).join(', ');
const holding = (code, steps) => `press ${code}, ${steps}, release ${code}`;
const ofType = (events, wanted) => events.filter(({ type }) => type === wanted);
const keysDown = (events) => ofType(events, 'keydown').map(({ code, key }) => `${code} ${key}`);
const text = (events) =>
  ofType(events, 'input')
    .map(({ data }) => data)
    .join('');

describe.runIf(process.platform === 'linux')('in a desktop window', () => {
  test.each(Object.keys(GESTURES))('%s', async (name) => {
    expect((await play('gesture', { name })).events).toEqual(GESTURES[name][1]);
  });

  test('a French layout changes the key and the text, and not the code', async () => {
    const steps = [
      tap('KeyW', 'Digit2', 'IntlBackslash'),
      holding('ShiftLeft', tap('Digit2')),
      holding('ControlRight', tap('KeyQ')),
    ];
    const { events } = await play('steps', { layout: 'fr', steps: steps.join(', ') });
    expect(keysDown(events)).toEqual([
      'KeyW z',
      'Digit2 é',
      'IntlBackslash <',
      'ShiftLeft Shift',
      'Digit2 2',
      'ControlRight Control',
      'KeyQ a',
    ]);
    expect(text(events)).toBe('zé<2');
  });

  test('AltGr and dead keys type their characters', async () => {
    const steps = `${holding('AltRight', tap('Digit0'))}, ${tap('BracketLeft', 'KeyE')}`;
    expect(text((await play('steps', { layout: 'fr', steps })).events)).toBe('@ê');
  });

  test('Caps Lock and Num Lock change the key', async () => {
    const { events } = await play('steps', { steps: tap('CapsLock', 'KeyA', 'NumLock', 'Numpad8') });
    expect(keysDown(events)).toEqual(['CapsLock CapsLock', 'KeyA A', 'NumLock NumLock', 'Numpad8 8']);
  });

  test('shiftKey stays set until both Shift keys are up', async () => {
    const { events } = await play('steps', { steps: holding('ShiftLeft', tap('ShiftRight')) });
    expect(events.map(({ shiftKey }) => shiftKey)).toEqual([true, true, true, false]);
  });

  test('a held key repeats its keydown and its text, and not its key event', async () => {
    const { events } = await play('repeats');
    expect(events.slice(0, 5)).toMatchObject([
      { type: 'keydown', repeat: false },
      { type: 'key' },
      { type: 'input' },
      { type: 'keydown', key: 'a', repeat: true },
      { type: 'input', data: 'a' },
    ]);
  });

  test('a locked pointer goes further than the screen, and comes back where it was', async () => {
    const steps = `move 50 40, lock, ${'nudge 90 0, '.repeat(10)}press Escape, release Escape, move 55 40`;
    const moves = ofType((await play('steps', { steps })).events, 'pointermove').slice(1);
    expect(moves.map(({ movementX }) => movementX)).toEqual([...Array(10).fill(90), 5]);
  });

  test('nextFrame idles while the window is minimised', async () => {
    expect(await play('idles')).toMatchObject({ isTimerFirst: true });
  });

  test('the game marks the pixel that was clicked, also with a second runtime', async () => {
    expect(await play('', {}, 'game-player.js')).toEqual({ beside: [0, 0, 255], leaks: [] });
  });
});
