import { PNG } from 'pngjs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openPage, serveFolder } from '../../browser/harness.js';
import { Fixture, png } from '../../gltf/fixtures.js';

const TEXELS = [10, 20, 30, 0, 200, 100, 50, 128];
const EVENTUALLY = { timeout: 40_000 };

const textured = (image) =>
  new Fixture().attribute('TEXCOORD_0', 'VEC2', [0, 0, 1, 0, 0, 1]).baseColorTexture(image);
const apart = textured('a picture.png');
const files = {
  'cover.glb': new Fixture([0, 0, 0, 1, 0, 0, 0.5, 2, 0]).glb(),
  'apart.gltf': apart.gltf('apart.bin'),
  'apart.bin': apart.binary,
  'a picture.png': png(2, 1, TEXELS),
  'lost.gltf': textured('lost.png').gltf(),
  'remote.gltf': textured('https://example.invalid/a.png').gltf(),
};

const serveFiles = {
  name: 'models',
  configureServer({ middlewares }) {
    for (const [name, bytes] of Object.entries(files))
      middlewares.use(`/${encodeURIComponent(name)}`, (_request, response) => response.end(bytes));
  },
};

let browser;
let site;
let page;
const app = (name, ...args) => page.call('/app.js', name, ...args);

/** What the user sees in the corner of the box. */
async function seen() {
  const { data } = PNG.sync.read(await page.screenshot({ clip: { x: 2, y: 2, width: 1, height: 1 } }));
  return [...data.subarray(0, 3)];
}

const near = (color) => color.map((value) => expect.closeTo(value, -0.7));

beforeAll(async () => {
  [browser, site] = await Promise.all([
    launchBrowser(),
    serveFolder(new URL('./page', import.meta.url), { plugins: [serveFiles] }),
  ]);
  page = await openPage(browser, site.url, { viewport: { width: 100, height: 80 }, deviceScaleFactor: 2 });
});

afterAll(() => Promise.all([browser?.close(), site?.close()]));

describe.each(['full', 'render', 'none'])('with threads: %s', (threads) => {
  beforeAll(() => app('open', { threads, 'scene.skinTaskVertices': 16 }));
  afterAll(async () => expect(await app('close')).toEqual({ leaks: [], canvases: 0 }));

  test('with the queue never empty, the canvas keeps changing and readbacks resolve', async () => {
    await app('startFlood');
    for (const color of [
      [1, 0, 0],
      [0, 1, 0],
    ]) {
      await app('floodWith', [...color, 1]);
      await expect.poll(seen, EVENTUALLY).toEqual(color.map((value) => 255 * value));
      expect(await app('program', 'roundTrip', { words: 1, fill: 7 })).toEqual([7, 0, 0, 0]);
    }
    await app('stopFlood');
  });

  if (threads !== 'full') return;

  test('an upload from shared memory takes effect at its place in the list', async () => {
    expect(await app('program', 'uploadsInPlace')).toEqual([255, 0, 0, 255, 0, 255, 0, 255]);
  });

  test('the page shows through a half-clear picture, and sRGB stays sRGB', async () => {
    await app('show', [1, 0, 0, 0.5]);
    await expect.poll(seen, EVENTUALLY).toEqual(near([255, 127, 127]));
    await app('show', [0.216, 0, 1, 1], 'rgba8unorm-srgb');
    await expect.poll(seen, EVENTUALLY).toEqual(near([128, 0, 255]));
  });

  test("the canvas follows its box and the pixel ratio, down to nothing and up to the device's limit", async () => {
    expect(await app('resize', { width: '33px' })).toEqual([66, 60]);
    await expect.poll(() => app('canvasSize'), EVENTUALLY).toEqual([66, 60]);
    expect(await app('resize', { width: '0' })).toEqual([1, 60]);
    expect(await app('resize', { width: '20000px', height: '10px' })).toEqual([8192, 4]);
    expect(await app('resize', { width: '40px', height: '30px' })).toEqual([80, 60]);
    await expect.poll(seen, EVENTUALLY).toEqual([0, 0, 255]);
  });

  test('a tab that is frozen in the background with frames in flight goes on when it returns', async () => {
    const tab = await page.context().newCDPSession(page);
    await app('startFlood');
    await tab.send('Page.setWebLifecycleState', { state: 'frozen' });
    await tab.send('Page.setWebLifecycleState', { state: 'active' });
    await app('floodWith', [1, 0, 1, 1]);
    await expect.poll(seen, EVENTUALLY).toEqual([255, 0, 255]);
    await app('stopFlood');
  });

  test('a canvas can be mounted again and again in one element', async () => {
    expect(await app('remount', 10)).toBe(1);
    await app('show', [0, 1, 1, 1]);
    await expect.poll(seen, EVENTUALLY).toEqual([0, 255, 255]);
  });

  test('what cannot be mounted is refused', async () => {
    expect(await app('refusals')).toEqual([
      expect.stringMatching(/^RP_BAD_ARGUMENT.*<div>/),
      expect.stringMatching(/^RP_BAD_ARGUMENT.*maxPixelRatio/),
    ]);
  });

  test.each([4, 20])(
    'a change to one instance in %i just after a frame was sent shows in the next',
    async (step) => {
      const row = (changed) =>
        Array.from({ length: 60 }, (_, x) => ((x + 1) % step ? [255, 255, 255, 255] : changed)).flat();
      const [white, clear, red] = [
        [255, 255, 255, 255],
        [0, 0, 0, 0],
        [255, 0, 0, 255],
      ];
      const pictures = await app('drawChanges', '/cover.glb', 60, step, [
        { y: 9 },
        {},
        { tint: [1, 0, 0] },
        { y: 9 },
      ]);
      expect(pictures).toEqual([white, clear, white, red, clear].map(row));
    },
  );
});

test('a lost device fails every wait, and a new runtime draws in the same element', async () => {
  await app('open');
  expect(await app('lose')).toEqual(Array(2).fill(expect.stringMatching(/^RP_DEVICE_LOST/)));
  expect(await app('close')).toMatchObject({ canvases: 0 });
  await app('open');
  await app('show', [1, 1, 0, 1]);
  await expect.poll(seen, EVENTUALLY).toEqual([255, 255, 0]);
  await app('close');
});

describe('with a stand-in', () => {
  const call = (name, ...args) => page.call('/other-browsers.js', name, ...args);
  const SEVEN = [7, 0, 0, 0];

  describe('for another browser', () => {
    beforeAll(() => call('open'));
    afterAll(() => call('close'));

    test('as in Firefox, work is seen to finish with no further frame, and then nothing is submitted', async () => {
      expect(await call('readBack')).toEqual(SEVEN);
      const submitsWhileIdle = await page
        .workers()
        .at(-1)
        .evaluate(`(async () => {
        const before = submits;
        await new Promise((resolve) => setTimeout(resolve, 30));
        return submits - before;
      })()`);
      expect(submitsWhileIdle).toBe(0);
    });

    test('as in Safari, an error outside any scope is reported', async () => {
      expect(await call('provoke')).toMatch(/^RP_API_FAILED: WebGPU refused a call.*usage/);
    });
  });

  test.each([
    ['an isolated page', true, 1],
    ['a page that shares no memory', false, 2],
  ])('for a phone, %s takes a smaller heap, or says that there is no room', async (_, isolated, heaps) => {
    const own = isolated ? site : await serveFolder(new URL('./page', import.meta.url), { isolated });
    const phone = isolated ? page : await openPage(browser, own.url);
    if (!isolated) onTestFinished(() => phone.close().then(own.close));
    const onPhone = (...args) => phone.call('/other-browsers.js', ...args);
    expect(await onPhone('open', heaps - 1)).toMatch(/^RP_OUT_OF_MEMORY.*"heap.bytes"/);
    expect(await onPhone('open', heaps)).toBe(2 ** 28);
    expect(await onPhone('readBack')).toEqual(SEVEN);
    await onPhone('close');
  });
});

test('without WebGPU, start rejects with the cause and leaves no worker', async () => {
  expect(await app('startWithoutWebGpu')).toMatch(/^RP_NO_DRIVER: this browser has no WebGPU/);
  await expect.poll(() => page.workers().length, EVENTUALLY).toBe(0);
});

test("a model's files are fetched beside it, and clear texels keep their colour", async () => {
  expect(await app('imagesOf', '/apart.gltf')).toEqual([TEXELS]);
});

test('a file that is missing, or on another host, is named', async () => {
  expect(await app('imagesOf', '/lost.gltf')).toMatch(/^RP_FILE_UNREADABLE.*"lost.png".*does not exist/);
  expect(await app('imagesOf', '/remote.gltf')).toMatch(/^RP_FILE_UNREADABLE.*nothing is fetched/);
});

test('nothing was thrown that the page did not catch', () => {
  expect(page.logs.filter((line) => line.startsWith('uncaught'))).toEqual([]);
});
