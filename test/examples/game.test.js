// Plays examples/game with real input, and judges it only by what it shows: its pixels and its title.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { loadImage } from 'renderpipe/scene';
import { build, preview } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openPage } from '../browser/harness.js';
import { differingPixels } from '../scene/studio.js';
import { startDisplay } from '../window/display.js';

const run = promisify(execFile);
const GAME = fileURLToPath(new URL('../../examples/game', import.meta.url));
const SMALL = { width: 480, height: 270, samples: 1, crowd: 150 };
const FLAGS = Object.entries(SMALL).map(([name, value]) => `--${name}=${value}`);
const DEADLINE_MS = 150_000;

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'renderpipe-game-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const isWaitingGuest = ([r, g, b]) => r < 110 && g > 140 && b > 170;
const isFlash = ([r, g, b]) => r > 240 && g > 225 && b > 150;
const isFrozenBanner = ([r, g, b]) => r === 51 && Math.abs(g - 158) <= 1 && b === 102;
const isMapArrow = (color) => color.every((value) => value === 255);

const BLOCK = [0, 1, 2].flatMap((y) => [0, 1, 2].map((x) => [x - 1, y - 1]));
const colorAt = ({ width, pixels }, x, y) => [
  ...pixels.subarray(4 * (y * width + x), 4 * (y * width + x) + 3),
];
const isBlockOf = (picture, [x, y], is) => BLOCK.every(([dx, dy]) => is(colorAt(picture, x + dx, y + dy)));

/** The first pixel that passes, in rows from `bottom` up. */
function lowest(passes, { left = 1, top = 1, bottom = SMALL.height - 2 } = {}) {
  for (let y = bottom; y >= top; y--)
    for (let x = left; x < SMALL.width - 1; x++) if (passes(x, y)) return [x, y];
}

/** The nearest one, below the minimap and its dots of the same colour. */
const guestIn = (picture) => lowest((x, y) => isBlockOf(picture, [x, y], isWaitingGuest), { top: 90 });
const arrowIn = (picture) =>
  lowest((x, y) => isMapArrow(colorAt(picture, x, y)), { left: 425, top: 30, bottom: 72 });
const isFrozenIn = (picture) => lowest((x, y) => isFrozenBanner(colorAt(picture, x, y)), { bottom: 20 });

async function play(user, signal) {
  async function until(look, passes) {
    for (;;) {
      signal.throwIfAborted();
      const seen = await look();
      if (passes(seen)) return seen;
    }
  }
  const start = await until(user.picture, (picture) => arrowIn(picture) && guestIn(picture));
  await until(user.title, (title) => title === 'Lantern Night: 0 of 10 lit');

  // While time stands still, nobody dances in front of the guest, and the flash lasts until it has been seen.
  await user.press('p');
  let previous = start;
  const frozen = await until(user.picture, (picture) => {
    const isStill = differingPixels(picture, previous) === 0;
    previous = picture;
    return isStill && isFrozenIn(picture);
  });
  const guest = guestIn(frozen);
  await user.click(...guest);
  const flashing = await until(user.picture, (picture) => isBlockOf(picture, guest, isFlash));
  await until(user.title, (title) => title === 'Lantern Night: 1 of 10 lit');
  const isFirstLanternLit = (picture) => `${colorAt(picture, 18, 35)}` === '255,153,51';
  expect(isFirstLanternLit(frozen)).toBe(false);
  await until(user.picture, isFirstLanternLit);
  expect(guestIn(flashing), 'the other guests still wait').toBeDefined();

  await user.press('p');
  const before = await until(user.picture, (picture) => !isBlockOf(picture, guest, isFlash));
  expect(arrowIn(before)).toEqual(arrowIn(start));
  await user.hold('Shift');
  await user.hold('w');
  await until(user.picture, (picture) => arrowIn(picture)?.[1] <= arrowIn(start)[1] - 3);
  await user.press('Escape');
}

/** Xvfb keeps its screen in an XWD file, whose pixels come last, as BGRX. */
async function readScreen(folder) {
  const file = await readFile(join(folder, 'Xvfb_screen0'));
  const [width, height] = [file.readUint32BE(16), file.readUint32BE(20)];
  const pixels = file.subarray(file.length - 4 * width * height);
  for (let at = 0; at < pixels.length; at += 4) [pixels[at], pixels[at + 2]] = [pixels[at + 2], pixels[at]];
  return { width, height, pixels };
}

test.runIf(process.platform === 'linux')(
  'the game is played in a window',
  { timeout: DEADLINE_MS },
  async ({ signal }) => {
    const folder = temporaryFolder();
    const display = await startDisplay('-fbdir', folder, '-nocursor');
    onTestFinished(() => display.stop());
    const env = {
      ...process.env,
      DISPLAY: display.name,
      WAYLAND_DISPLAY: undefined,
      RENDERPIPE_BACKEND: undefined,
    };
    const game = spawn(process.execPath, [join(GAME, 'main.js'), ...FLAGS], {
      env,
      stdio: ['ignore', 'inherit', 'pipe'],
    });
    onTestFinished(() => game.kill('SIGKILL'));
    let errors = '';
    game.stderr.on('data', (text) => {
      errors += text;
    });
    const ended = once(game, 'close');
    const crashed = new AbortController();
    ended.then(([status]) => crashed.abort(new Error(`The game ended with status ${status}: ${errors}`)));

    const xdotool = async (line) => (await run('xdotool', line.split(' '), { env })).stdout.trim();
    const user = {
      picture: () => readScreen(folder),
      title: () => xdotool('search --name Lantern getwindowname'),
      press: (key) => xdotool(`key ${key}`),
      hold: (key) => xdotool(`keydown ${key}`),
      click: (x, y) => xdotool(`mousemove ${x} ${y} click 1`),
    };
    await play(user, AbortSignal.any([signal, crashed.signal]));
    expect(await ended).toEqual([0, null]);
    expect(errors).not.toMatch(/RP_|leak|never released/i);
  },
);

/**
 * Resolves to a function that awaits the next picture that the page shows. A screenshot waits for several frames, and
 * drawing them is most of this test's time.
 */
async function watch(page) {
  const session = await page.context().newCDPSession(page);
  session.on('Page.screencastFrame', ({ sessionId }) => {
    // The last one may come as the browser closes.
    session.send('Page.screencastFrameAck', { sessionId }).catch(() => {});
  });
  await session.send('Page.startScreencast', { format: 'png' });
  // A game that has crashed shows no more pictures.
  const crashed = new Promise((resolve) => page.once('pageerror', resolve));
  return async () => {
    const { data } = await new Promise((resolve, reject) => {
      session.once('Page.screencastFrame', resolve);
      crashed.then(reject);
    });
    return loadImage(Buffer.from(data, 'base64'));
  };
}

test('the game, built by Vite, is played in Chromium', { timeout: DEADLINE_MS }, async ({ signal }) => {
  const config = {
    root: GAME,
    configLoader: 'native',
    logLevel: 'error',
    build: { outDir: temporaryFolder() },
    preview: { host: '127.0.0.1', port: 0 },
  };
  await build(config);
  const server = await preview(config);
  onTestFinished(() => server.close());
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const viewport = { width: SMALL.width, height: SMALL.height };
  const page = await openPage(browser, `${server.resolvedUrls.local[0]}?${new URLSearchParams(SMALL)}`, {
    viewport,
  });
  const nextPicture = await watch(page);
  const user = {
    async picture() {
      expect(page.logs.filter((line) => /uncaught|RP_/.test(line))).toEqual([]);
      return nextPicture();
    },
    title: () => page.title(),
    press: (key) => page.keyboard.press(key),
    hold: (key) => page.keyboard.down(key),
    click: (x, y) => page.mouse.click(x, y),
  };
  await play(user, signal);
  await page.waitForSelector('canvas', { state: 'detached' });
});
