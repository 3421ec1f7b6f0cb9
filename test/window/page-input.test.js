import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PNG } from 'pngjs';
import renderpipe from 'renderpipe/vite';
import { build, preview } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openPage, serveFolder } from '../browser/harness.js';
import { startDisplay } from './display.js';
import { GESTURES, OUTSIDE, perform, SIZE } from './gestures.js';
import { PROGRAM_STEPS } from './recorder.js';

const viewport = { width: 640, height: 480 };
let browser;
let site;

beforeAll(async () => {
  [browser, site] = await Promise.all([launchBrowser(), serveFolder(new URL('.', import.meta.url))]);
});
afterAll(() => Promise.all([browser?.close(), site?.close()]));

async function visit(options, url = site.url) {
  const page = await openPage(browser, url, { viewport, ...options });
  onTestFinished(() => page.close());
  page.ask = (...args) => page.call('/page.js', ...args);
  return page;
}

function userOf(page) {
  const { keyboard, mouse } = page;
  let place = OUTSIDE;
  let wheels = 0;
  function move(...to) {
    place = to;
    return mouse.move(...to);
  }
  return {
    ...Object.fromEntries(PROGRAM_STEPS.map((name) => [name, (...args) => page.ask('run', name, ...args)])),
    press: (code) => keyboard.down(code),
    release: (code) => keyboard.up(code),
    move,
    nudge: (x, y) => move(place[0] + x, place[1] + y),
    down: (button) => mouse.down({ button }),
    up: (button) => mouse.up({ button }),
    async wheel(x, y) {
      await mouse.wheel(x * 100, y * 100);
      await page.ask('untilWheel', ++wheels);
    },
    blur: () => page.focus('button'),
    focus: () => page.focus('#box > div'),
  };
}

describe('in a page', () => {
  test.each(Object.keys(GESTURES))('%s', async (name) => {
    const [steps, events] = GESTURES[name];
    const page = await visit();
    await page.mouse.move(...OUTSIDE);
    expect(await page.ask('open', { parent: '#box', ...SIZE })).toEqual([{ type: 'focus' }]);
    await perform(steps, userOf(page));
    expect(await page.ask('run', 'take')).toEqual(events);
    expect(page.logs).toEqual([]);
  });

  test("a window fills the viewport in the display's pixels, and follows it", async () => {
    const page = await visit({ deviceScaleFactor: 2 });
    await page.ask('open', {});
    expect(await page.ask('read', 'width', 'height', 'pixelRatio')).toEqual([1280, 960, 2]);
    await page.setViewportSize({ width: 300, height: 200 });
    await page.ask('until', 'resize');
    expect(await page.ask('run', 'take')).toContainEqual({ type: 'resize', width: 600, height: 400 });
  });

  test('the page neither scrolls nor opens a menu over the game, and keeps its shortcuts', async () => {
    const page = await visit();
    await page.ask('open', { parent: '#box' });
    const user = userOf(page);
    await perform(
      'move 50 40, wheel 0 1, down right, up right, press Space, press ArrowDown, press End',
      user,
    );
    expect(await page.ask('passedOn')).toEqual([]);
    await perform('press F2, press ControlLeft, press KeyY, wheel 0 1, release ControlLeft, press Tab', user);
    expect(await page.ask('passedOn')).toEqual(['F2', 'Control', 'y', 'wheel', 'Tab']);
    expect(await page.evaluate('document.activeElement.localName')).toBe('button');
  });

  test('a window that has the page to itself keeps Tab, and a held key repeats', async () => {
    const page = await visit();
    await page.ask('open', {});
    await perform('press Tab, press Tab', userOf(page));
    expect(await page.ask('run', 'take')).toMatchObject([
      { type: 'keydown', code: 'Tab', repeat: false },
      { type: 'key' },
      { type: 'keydown', code: 'Tab', repeat: true },
    ]);
  });

  test('a window leaves the focus with a control that has it, until it is clicked', async () => {
    const page = await visit();
    await page.ask('passedOn');
    await page.focus('button');
    expect(await page.ask('open', { parent: '#box' })).toEqual([]);
    await page.mouse.click(50, 40);
    expect(await page.ask('run', 'take')).toContainEqual({ type: 'focus' });
  });

  test('a lock that the game gave up before it was granted ends at once', async () => {
    const page = await visit();
    await page.ask('open', {});
    await page.ask('lockAndUnlock');
    expect((await page.ask('run', 'take')).map(({ locked }) => locked)).toEqual([true, false]);
  });

  // Playwright's own keys bypass the browser's handling of Escape.
  test.runIf(process.platform === 'linux')('no key sticks when the browser itself ends a lock', async () => {
    const display = await startDisplay();
    onTestFinished(() => display.stop());
    const env = { ...process.env, DISPLAY: display.name, WAYLAND_DISPLAY: undefined };
    const visible = await launchBrowser({ headless: false, env });
    onTestFinished(() => visible.close());
    const page = await openPage(visible, site.url, { viewport: null });
    const ask = (...args) => page.call('/page.js', ...args);
    const xdotool = (line) => execFileSync('xdotool', line.split(' '), { env });
    await ask('open', {});
    // The browser drops input until it has shown the page.
    await page.screenshot();
    xdotool('mousemove 300 300 click 1');
    await ask('until', 'click');
    await ask('run', 'lock');
    xdotool('keydown w');
    await ask('until', 'keydown');
    xdotool('key Escape keyup w');
    await ask('run', 'unlocked');
    const keys = (await ask('run', 'take')).filter(({ code, repeat }) => code && !repeat);
    expect(keys.map(({ type, code }) => `${type} ${code}`)).toEqual(['keydown KeyW', 'keyup KeyW']);
  });

  test('a tap is a click', async () => {
    const page = await visit({ hasTouch: true });
    await page.ask('open', { parent: '#box' });
    await page.touchscreen.tap(50, 40);
    await page.ask('until', 'pointerleave');
    expect(await page.ask('run', 'take')).toContainEqual(
      expect.objectContaining({ type: 'click', pixelX: 50, pixelY: 40 }),
    );
  });

  test('on macOS, a key whose release Command may have hidden comes up with Command', async () => {
    const page = await visit();
    await page.evaluate("void Object.defineProperty(navigator, 'platform', { value: 'MacIntel' })");
    await page.ask('open', {});
    await perform('press MetaLeft, press KeyY, release MetaLeft', userOf(page));
    expect((await page.ask('run', 'take')).at(-1)).toMatchObject({ type: 'keyup', code: 'KeyY' });
  });

  test('a window whose element is removed reports close', async () => {
    const page = await visit();
    await page.ask('open', { parent: '#box' });
    await page.evaluate("document.querySelector('#box').remove()");
    expect((await page.ask('run', 'take')).map(({ type }) => type)).toEqual(['blur', 'close', 'resize']);
  });

  test('bad arguments are refused, and leave the page as it was', async () => {
    const refusal = (pattern) => expect.stringMatching(new RegExp(`^RP_BAD_ARGUMENT.*${pattern}`));
    expect(await (await visit()).ask('refusals')).toEqual({
      opening: ['"#none"', '"##"', 'null', '0.5x720', 'as parent'].map(refusal),
      surface: expect.stringMatching(/^RP_NOT_STARTED/),
      codes: [refusal('KeyW'), refusal('ShiftLeft')],
      closed: expect.stringMatching(/^RP_NO_WINDOW/),
      isUnchanged: true,
    });
  });

  test('the game, built by Vite, marks the pixel that was clicked on a dense display, also with a second runtime', async () => {
    const outDir = mkdtempSync(join(tmpdir(), 'renderpipe-game-'));
    onTestFinished(() => rmSync(outDir, { recursive: true }));
    const config = {
      configFile: false,
      root: fileURLToPath(new URL('./game', import.meta.url)),
      logLevel: 'error',
      plugins: [renderpipe()],
      build: { outDir },
      preview: { host: '127.0.0.1', port: 0 },
    };
    await build(config);
    for (const file of readdirSync(join(outDir, 'assets')))
      expect(readFileSync(join(outDir, 'assets', file), 'utf8')).not.toMatch(/koffi|glfw|browser-external/);
    const server = await preview(config);
    onTestFinished(() => server.close());

    const page = await visit(
      { viewport: { width: 64, height: 48 }, deviceScaleFactor: 2 },
      server.resolvedUrls.local[0],
    );
    async function untilMarked(x, y) {
      for (;;) {
        const { data, width } = PNG.sync.read(await page.screenshot());
        const pixelAt = (column) => [...data.subarray((y * width + column) * 4).subarray(0, 3)];
        if (`${pixelAt(x)}` === '255,128,0') return pixelAt(x + 1);
      }
    }
    await untilMarked(0, 0);
    expect(await page.title()).toBe('Marks');
    await page.keyboard.press('r');
    await page.mouse.click(30, 20);
    expect(await untilMarked(60, 40)).toEqual([0, 0, 255]);
    await Promise.all([page.waitForEvent('console'), page.keyboard.press('q')]);
    expect(page.logs).toEqual(['ended with 0 leaks']);
  }, 120_000);
});
