import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openPage, serveFolder } from './harness.js';

const serve = (options) => serveFolder(new URL('..', import.meta.url), options);

let browser;
/** By whether they isolate their pages. */
const sites = new Map();

beforeAll(async () => {
  browser = await launchBrowser();
  for (const isolated of [true, false]) sites.set(isolated, await serve({ isolated }));
});

afterAll(() => Promise.all([browser, ...sites.values()].map((each) => each?.close())));

/** Calls an export of pages/scene.js in a new page. */
async function inPage(site, name) {
  const page = await openPage(browser, site.url);
  onTestFinished(() => page.close());
  return page.call('/browser/pages/scene.js', name);
}

test('a scene that uses every pipe gives the same pixels with and without isolation', async () => {
  const shared = await inPage(sites.get(true), 'draw');
  const unshared = await inPage(sites.get(false), 'draw');
  expect(shared).toMatchObject({ threads: 'full', leaks: [] });
  expect(new Set(shared.pixels).size).toBeGreaterThan(50);
  expect(unshared).toEqual({ ...shared, threads: 'render' });
}, 180_000);

test("under a content security policy, the scene asks for 'wasm-unsafe-eval', and needs no more", async () => {
  async function createUnder(sources) {
    const headers = { 'Content-Security-Policy': `default-src 'self' data: ${sources}` };
    const site = await serve({ headers });
    onTestFinished(() => site.close());
    return inPage(site, 'drawCard');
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
    expect(await inPage(sites.get(isolated), 'extend')).toEqual({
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
    const site = await serve({
      isolated,
      bundled: ['/browser/pages/scene-worker.js'],
    });
    onTestFinished(() => site.close());
    expect(await inPage(site, 'startAtQuery')).toMatch(/loaded twice.*query/s);
  },
  40_000,
);
