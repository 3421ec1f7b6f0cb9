// Opens the viewer in Chromium, and builds the small models that its tests show.
import { readFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchBrowser, openPage } from '../../browser/harness.js';
import { Fixture, folderWith } from '../../gltf/fixtures.js';
import { serveViewer } from './serving.js';

export const LONG = { timeout: 240_000 };
export const [RED, GREEN, BLUE, BLACK] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
  [0, 0, 0],
];
/** Flat colours on black, from the front. */
export const FLAT = '--view base-color --samples 1 --background #000000 --orbit front';

export const until = (read) => expect.poll(read, { timeout: 60_000, interval: 50 });

export const sheet = () => new Fixture([-2, -1, 0, 2, -1, 0, 0, 3, 0]).indices([0, 1, 2]);
export const paint = (color) => ({
  doubleSided: true,
  pbrMetallicRoughness: { baseColorFactor: [...color, 1] },
});
export const colored = (color) => sheet().material(paint(color));

/** Its pose changes in every frame, which gives the SkeletalMesh pipe work. */
export const morphing = () =>
  colored(RED)
    .edit((_, fixture) => {
      fixture.primitive.targets = [{ POSITION: fixture.accessor('VEC3', [0, 0, 0, 0, 0, 0, 0, 0.1, 0]) }];
    })
    .clip('sway', 'weights', [0, 1], 'SCALAR', [0, 1]);

/** A Radiance panorama of 4 by 2 pixels, whose columns have these colours in turn. */
export const panorama = (...colors) =>
  Buffer.concat([
    Buffer.from('#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n'),
    Buffer.from(
      Array.from({ length: 8 }, (_, x) => [
        ...colors[x % colors.length].map((part) => 128 * part),
        129,
      ]).flat(),
    ),
  ]);

/** The box around what is not black, as shares of the picture, and the number of shapes across its middle row. */
function measure({ width, height, data }) {
  const isLit = (x, y) => Math.max(...data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3)) > 128;
  const [columns, rows] = [new Set(), new Set()];
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) if (isLit(x, y)) columns.add(x) && rows.add(y);
  const [left, right] = [Math.min(...columns) / width, (Math.max(...columns) + 1) / width];
  const [top, bottom] = [Math.min(...rows) / height, (Math.max(...rows) + 1) / height];
  return { left, right, top, bottom, shapes: [...columns].filter((x) => !columns.has(x - 1)).length };
}

/** Serves `files`, which is a model or a folder's contents, and opens the viewer with that command line. */
export async function openViewer(browser, files, line, options) {
  const isModel = files instanceof Fixture;
  const folder = folderWith(isModel ? { 'red.glb': files.glb() } : files);
  const url = await serveViewer(folder, isModel ? `red.glb ${line}` : line);
  const page = await openPage(browser, url.href, { viewport: { width: 640, height: 560 }, ...options });
  onTestFinished(() => page.close());
  // The controls come to life when the models have been read.
  await page.waitForSelector('#title:not(:empty)', { timeout: 60_000 });
  const download = async (button) => {
    const [started] = await Promise.all([page.waitForEvent('download'), page.dispatchEvent(button, 'click')]);
    return { name: started.suggestedFilename(), path: await started.path() };
  };
  /** What the canvas shows, without what lies over it. */
  const picture = async () => {
    const clip = await page.locator('#picture').boundingBox();
    await page.$$eval('#picture ~ *', (all) => all.map(({ style }) => style.setProperty('opacity', '0')));
    const { width, height, data } = PNG.sync.read(await page.screenshot({ clip }));
    // The edge has the ring of the keyboard's focus.
    for (let at = 0; at < width * height; at++) {
      const [x, y] = [at % width, Math.floor(at / width)];
      if (Math.min(x, y, width - 1 - x, height - 1 - y) < 3) data.fill(0, 4 * at, 4 * at + 3);
    }
    return { width, height, data };
  };
  const pixel = async () => {
    const { width, height, data } = await picture();
    const at = 4 * ((height >> 1) * width + (width >> 1));
    return [...data.subarray(at, at + 3)];
  };
  return Object.assign(page, {
    folder,
    download,
    pixel,
    count: (selector) => page.locator(selector).count(),
    text: (selector) => () => page.textContent(selector),
    labels: (selector) => page.locator(`${selector} option`).allTextContents(),
    lanes: () => page.$$eval('.lane', (lanes) => lanes.map((lane) => lane.dataset.thread)),
    /** In the middle of the picture. */
    color: async () => (await pixel()).map((value) => Math.round(value / 255)),
    shape: async () => measure(await picture()),
    save: async () => PNG.sync.read(readFileSync((await download('#save')).path)),
    pick: (picked) =>
      page.setInputFiles(
        '#files',
        Object.entries(picked).map(([name, bytes]) => ({ name, mimeType: '', buffer: Buffer.from(bytes) })),
      ),
    /** Drags files or folders from the disk, as the system does. */
    async drop(...paths) {
      const session = await page.context().newCDPSession(page);
      const data = { items: [], files: paths, dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop'])
        await session.send('Input.dispatchDragEvent', { type, x: 50, y: 100, data });
    },
    async setCopies(copies) {
      await page.click('#tab-view');
      await page.fill('#copies', String(copies));
      await page.keyboard.press('Enter');
    },
    faults: () => page.logs.filter((text) => /uncaught|RP_(?!STALLED)|leak|Content Security/.test(text)),
  });
}

/** Gives a test file one browser, and returns `openViewer` for it. */
export function useViewer() {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());
  return (...given) => openViewer(browser, ...given);
}
