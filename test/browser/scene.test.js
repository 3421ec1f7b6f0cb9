import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openPage, serveFolder } from './harness.js';

test('a scene that uses every pipe gives the same pixels with and without isolation', async () => {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const drawn = [];
  for (const isolated of [true, false]) {
    const site = await serveFolder(new URL('..', import.meta.url), { isolated });
    onTestFinished(() => site.close());
    const page = await openPage(browser, site.url);
    drawn.push(await page.call('/browser/pages/scene.js', 'draw'));
    await page.close();
  }
  const [shared, unshared] = drawn;
  expect(shared).toMatchObject({ threads: 'full', leaks: [] });
  expect(new Set(shared.pixels).size).toBeGreaterThan(50);
  expect(unshared).toEqual({ ...shared, threads: 'render' });
}, 180_000);

test("under a content security policy, the scene asks for 'wasm-unsafe-eval', and needs no more", async () => {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  async function createUnder(sources) {
    const headers = { 'Content-Security-Policy': `default-src 'self' data: ${sources}` };
    const site = await serveFolder(new URL('..', import.meta.url), { headers });
    onTestFinished(() => site.close());
    return (await openPage(browser, site.url)).call('/browser/pages/scene.js', 'drawCard');
  }
  expect(await createUnder('')).toEqual({
    error: expect.stringMatching(/^RP_NO_WEBASSEMBLY.*'wasm-unsafe-eval'/),
    leaks: [],
  });
  expect(await createUnder("'wasm-unsafe-eval'")).toEqual({ pixel: [255, 0, 0, 255], leaks: [] });
}, 120_000);

test.each([true, false])(
  'materials, passes, views and picks work in a page with isolation %s',
  async (isolated) => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const site = await serveFolder(new URL('..', import.meta.url), { isolated });
    onTestFinished(() => site.close());
    expect(await (await openPage(browser, site.url)).call('/browser/pages/scene.js', 'extend')).toEqual({
      pixels: [0, 255, 0, 255, 0, 0, 255, 255, 0, 0, 0, 0, 255, 0, 0, 255],
      isPicked: true,
      errors: [expect.stringMatching(/material "Wrong", surface, line 2: /)],
      leaks: [],
    });
  },
  120_000,
);

test.each([true, false])(
  "a worker's bundle that its own chunks load again is refused, with isolation %s",
  async (isolated) => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const site = await serveFolder(new URL('..', import.meta.url), {
      isolated,
      bundled: ['/browser/pages/scene-worker.js'],
    });
    onTestFinished(() => site.close());
    const page = await openPage(browser, site.url);
    expect(await page.call('/browser/pages/scene.js', 'startAtQuery')).toMatch(/loaded twice.*query/s);
  },
  40_000,
);
