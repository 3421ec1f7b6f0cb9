import { start, Worker } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openPage, serveFolder } from '../browser/harness.js';
import { expectNear } from '../scene/studio.js';
import { drawOnWebGpu, drawSampler } from './sampler.js';

// Dawn refuses Mesa's software driver, and takes the one that comes with Chromium.
const DAWN_DRIVER = '/usr/lib/chromium/vk_swiftshader_icd.json';

let png, expected, browser;
beforeAll(async () => {
  const texels = Uint8Array.of(255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 128, 255, 255, 255, 255);
  png = await sharp(texels, { raw: { width: 2, height: 2, channels: 4 } })
    .png()
    .toBuffer();
  const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  expected = await drawSampler(await start({ backend: vulkan(), worker, settings: { workers: 0 } }), png);
  expect(expected.pixels.filter((value) => value > 0).length).toBeGreaterThan(20_000);
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

function expectSame({ pixels, leaks }) {
  expectNear(pixels, expected.pixels, 4);
  expect([...leaks, ...expected.leaks]).toEqual([]);
}

test('Dawn draws what Vulkan does', async () => {
  process.env.VK_ADD_DRIVER_FILES ??= DAWN_DRIVER;
  expectSame(await drawOnWebGpu(png));
});

test.each([true, false])(
  'a page draws what Vulkan does (isolated: %s)',
  async (isolated) => {
    const servesImage = {
      name: 'image',
      configureServer: ({ middlewares }) =>
        void middlewares.use('/tile.png', (_, response) => response.end(png)),
    };
    const site = await serveFolder(new URL('.', import.meta.url), {
      isolated,
      plugins: [servesImage],
    });
    onTestFinished(() => site.close());
    const page = await openPage(browser, site.url);
    onTestFinished(() => page.close());
    expectSame(await page.call('/sampler.js', 'drawOnWebGpu', '/tile.png'));
  },
  90_000,
);
