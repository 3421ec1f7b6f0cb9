import { PNG } from 'pngjs';
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { launchBrowser, openPage, serveFolder } from '../browser/harness.js';
import { apps } from './pages/apps.js';

vi.setConfig({ testTimeout: 120_000, hookTimeout: 120_000 });

const folder = new URL('./pages', import.meta.url);
const sites = [];
let browser;
let page;

async function visit(isolated) {
  await page?.close();
  sites.push(await serveFolder(folder, { isolated }));
  page = await openPage(browser, sites.at(-1).url);
}

beforeAll(async () => {
  browser = await launchBrowser();
  await visit(true);
});
beforeEach(() => void page.logs.splice(0));
afterAll(async () => {
  await browser?.close();
  await Promise.all(sites.map((site) => site.close()));
});

const warnings = () => page.logs.filter((line) => /^(renderpipe\/three|uncaught)/.test(line));

function expectSame({ differing, changes, wrongMatrices, errors }) {
  expect(errors).toEqual([]);
  expect(warnings()).toEqual([]);
  expect(differing).toEqual(differing.map(() => 0));
  expect(wrongMatrices).toBe(0);
  // Or else the frames would agree with nothing mirrored.
  expect(changes).toBe(4);
}

async function expectSameApp(name) {
  const seed = Object.keys(apps).indexOf(name) + 1;
  const readsMatrices = name !== 'clips on the render thread';
  // Edits would move the bones that the clips own.
  expectSame(
    await page.call('/compare.js', 'compareApp', name, {
      seed,
      readsMatrices,
      rounds: readsMatrices ? 4 : 0,
    }),
  );
}

describe('with WebGLRenderer', () => {
  beforeAll(() => page.call('/compare.js', 'open'));

  test('loading and disposing of a model leaves nothing on the render thread', async () => {
    const { before, loaded, after } = await page.call('/models.js', 'churn', 5);
    expect(loaded.geometries).toBe(before.geometries + 2);
    expect(loaded.textures).toBe(before.textures + 2);
    expect(after).toEqual(before);
  });

  test.each(Object.keys(apps))(
    '%s: the same pixels and matrices as plain, also after random edits',
    expectSameApp,
  );

  test('the canvas on the page shows the frame', async () => {
    await page.call('/behaviour.js', 'showRed');
    const corner = async () => [
      ...PNG.sync.read(await page.locator('canvas').screenshot()).data.subarray(0, 3),
    ];
    await expect.poll(corner, { timeout: 60_000 }).toEqual([255, 0, 0]);
  });

  test('a still scene sends no updates', async () => {
    const { updates, calls } = await page.call('/behaviour.js', 'stillScene');
    expect(updates[0]).toBeGreaterThan(50);
    expect(updates.slice(2)).toEqual([0, 1]);
    expect(calls).toBeGreaterThan(9);
  });

  test('while the render thread lags nothing is sent, raycasts stay right, and the last state arrives', async () => {
    expect(await page.call('/behaviour.js', 'lag', 30)).toEqual({
      sentAtOnce: 2,
      sent: 3,
      differing: 0,
      hits: 30,
    });
  });

  test('clips keep playing while the page sends nothing', async () => {
    const { heights, onPage } = await page.call('/behaviour.js', 'playWhileStalled');
    expect(heights.at(-1)).toBeGreaterThan(2);
    expect(onPage).toBe(0);
  });

  test('what is not mirrored gets one warning, with its name and the way out', async () => {
    expect(await page.call('/behaviour.js', 'unsupported')).toEqual([]);
    expect(warnings()).toEqual([
      expect.stringMatching(/RP_NOT_MIRRORED: .*"batch": this kind of object .* objects: { "batch"/),
      expect.stringMatching(/Mesh "callback": onBeforeRender .* objects: { "callback"/),
      expect.stringMatching(/MeshBasicMaterial "screen": map .* materials: { "screen"/),
      expect.stringMatching(/"closed": its image .* Give it one that is open/),
      expect.stringMatching(/"patched": onBeforeCompile .* materials: { "patched"/),
    ]);
  });

  test('a hook that throws is reported, and its frame is still drawn', async () => {
    const result = await page.call('/behaviour.js', 'brokenHook');
    expect(result).toEqual({ errors: [expect.stringContaining('this hook is broken')], colours: 2 });
  });

  test('misuse gets a coded error', async () => {
    expect(await page.call('/behaviour.js', 'misuse')).toEqual([
      'RP_BAD_ARGUMENT',
      'RP_BAD_ARGUMENT',
      'RP_WRONG_THREAD',
      'RP_ALREADY_STARTED',
      'RP_CLOSED',
      'RP_BAD_ARGUMENT',
    ]);
  });
});

test('threads: none runs the mirror and the hooks on the page', async () => {
  await page.call('/compare.js', 'open', { settings: { threads: 'none' } });
  await expect.poll(() => page.workers().length, { timeout: 60_000 }).toBe(0);
  await expectSameApp('hooks and post-processing');
});

describe('with WebGPURenderer', () => {
  beforeAll(async () =>
    expect((await page.call('/compare.js', 'open', { api: 'webgpu' })).hasWebGpu).toBe(true),
  );

  test.each(['hierarchy', 'textures', 'skin, with its helper'])(
    '%s: the same pixels as plain',
    expectSameApp,
  );

  test('a hook stands in for a node material, and follows its properties', async () => {
    expectSame(await page.call('/compare.js', 'compareNodeMaterial'));
  });
});

test('it works without cross-origin isolation', async () => {
  await visit(false);
  expect((await page.call('/compare.js', 'open')).isolated).toBe(false);
  await expectSameApp('textures');
  expect(await page.call('/behaviour.js', 'lag', 30)).toEqual({
    sentAtOnce: 2,
    sent: 3,
    differing: 0,
    hits: 30,
  });
});
