import { readFileSync } from 'node:fs';
import { WebIO } from '@gltf-transform/core';
import { KHRDracoMeshCompression } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { encodeToKTX2 } from 'ktx2-encoder';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openPage } from '../../browser/harness.js';
import { Fixture, folderWith, png } from '../../gltf/fixtures.js';
import { serveViewer } from './serving.js';

const EVENTUALLY = { timeout: 60_000, interval: 200 };
const LONG = 240_000;
const MARKUP = '<img src=x>ä❤.glb';

const sheet = () => new Fixture([-2, -1, 0, 2, -1, 0, 0, 3, 0]).indices([0, 1, 2]);
const colored = (...color) =>
  sheet().material({ doubleSided: true, pbrMetallicRoughness: { baseColorFactor: [...color, 1] } });

/** Its pose changes in every frame, which gives the SkeletalMesh pipe work. */
const morphing = () =>
  colored(1, 0, 0)
    .edit((_, fixture) => {
      fixture.primitive.targets = [{ POSITION: fixture.accessor('VEC3', [0, 0, 0, 0, 0, 0, 0, 0.1, 0]) }];
    })
    .clip('sway', 'weights', [0, 1], 'SCALAR', [0, 1]);

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

const glittering = (fixture) =>
  fixture.edit((json) => Object.assign(json, { extensionsUsed: ['ACME_glitter'] }));

async function openViewer(model = morphing(), flags = '--view base-color --workers 2') {
  const folder = folderWith({ 'red.glb': model.glb() });
  const url = await serveViewer(folder, `red.glb ${flags} --samples 1 --background #000000`);
  const page = await openPage(browser, url.href, { viewport: { width: 360, height: 400 } });
  onTestFinished(() => page.close());
  const count = (selector) => page.locator(selector).count();
  return Object.assign(page, {
    count,
    until: (read) => expect.poll(read, EVENTUALLY),
    // Without the pointer, which would freeze the timeline when it passed over it.
    press: (selector) => page.locator(selector).dispatchEvent('click'),
    lanes: () => page.$$eval('.lane', (lanes) => lanes.map((lane) => lane.dataset.thread)),
    /** The colour in the middle of the picture. */
    async color() {
      await page.evaluate(() => scrollTo(0, 0));
      const { data } = PNG.sync.read(
        await page.screenshot({ clip: { x: 180, y: 130, width: 1, height: 1 } }),
      );
      return [...data.subarray(0, 3)].map((value) => Math.round(value / 255));
    },
    drop: (files) =>
      page.evaluate(
        (given) => {
          const dataTransfer = new DataTransfer();
          for (const [name, bytes] of given) dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
          document.body.dispatchEvent(
            new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }),
          );
        },
        Object.entries(files).map(([name, bytes]) => [name, [...bytes]]),
      ),
  });
}

test('the timeline shows what each switch does to the threads', { timeout: LONG }, async () => {
  const page = await openViewer();
  await page.until(page.color).toEqual([1, 0, 0]);
  await page.until(page.lanes).toEqual(['Page', 'Render', 'Worker 1', 'Worker 2', 'RHI']);
  await page.until(() => page.count('#chart .badge')).toBe(6);
  expect(await page.count('line.gate')).toBeGreaterThan(0);
  expect(await page.count('line.join')).toBeGreaterThan(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  await page.press('#pipes label:has-text("SkeletalMesh") input');
  await page.until(() => page.count('.bar.batch')).toBe(0);
  await page.press('#pipes label:has-text("SkeletalMesh") input');
  await page.until(() => page.count('.bar.batch')).toBeGreaterThan(0);
  await page.press('[name=pipeMode][value="1"]');
  await page.until(() => page.count('line.gate')).toBe(0);

  await page.press('[name=frameLag][value="0"]');
  await page.press('#stall');
  // The live chart can show the stall a refresh before it pauses there.
  await page.until(() => page.textContent('#pause')).toBe('Resume');
  expect(await page.count('.bar.stall')).toBe(1);
  // The figures wrap as they change, which would move the chart from under the pointer.
  await page.$eval('.figures', (figures) => figures.setAttribute('hidden', ''));
  await page.locator('#chart').scrollIntoViewIfNeeded();
  const frame = await page.locator('.bar.page').boundingBox();
  // The wait that follows a very short frame is painted over it.
  await page.mouse.move(frame.x + 0.5, frame.y + frame.height / 2);
  expect(await page.textContent('.tooltip')).toMatch(
    /^(frame \d+|waits for the render thread)\n[\d.]+ [mµ]s$/,
  );
  await page.mouse.move(0, 0);

  const [download] = await Promise.all([page.waitForEvent('download'), page.press('#trace')]);
  const { metadata, traceEvents } = JSON.parse(readFileSync(await download.path(), 'utf8'));
  expect(metadata).toMatchObject({ format: 'renderpipe-trace', droppedEvents: 0, mode: { pipeMode: 1 } });
  expect(traceEvents.map(({ name }) => name)).toEqual(expect.arrayContaining(['Frame', 'Stall', 'Present']));

  await page.press('[name=threads][value=none]');
  await page.until(page.lanes).toEqual(['Page', 'Worker 1', 'Worker 2']);
  await page.until(page.color).toEqual([1, 0, 0]);
  expect([await page.count('canvas'), page.workers().length]).toEqual([1, 2]);
  expect(page.logs.filter((line) => /uncaught|RP_|leak|Content Security/.test(line))).toEqual([]);
});

async function withDraco(fixture) {
  const io = new WebIO()
    .registerExtensions([KHRDracoMeshCompression])
    .registerDependencies({ 'draco3d.encoder': await draco.createEncoderModule() });
  const document = await io.readBinary(new Uint8Array(fixture.glb()));
  document.createExtension(KHRDracoMeshCompression).setRequired(true);
  return io.writeBinary(document);
}

test('dropped models are drawn, their names stay text, and a bad one changes nothing', {
  timeout: LONG,
}, async () => {
  const page = await openViewer();
  await page.until(page.color).toEqual([1, 0, 0]);
  await page.drop({ [MARKUP]: await withDraco(colored(0, 1, 0)) });
  await page.until(page.color).toEqual([0, 1, 0]);
  expect(await page.textContent('#title')).toBe(MARKUP);

  await page.drop({ [MARKUP]: Buffer.from('not a model') });
  await page.until(() => page.textContent('#message-text')).toContain(`RP_BAD_MODEL: "${MARKUP}"`);
  expect(await page.count('img')).toBe(0);
  await page.press('#message-action');
  await page.until(page.color).toEqual([0, 1, 0]);

  const data = Uint8Array.from(Array(16).fill([0, 0, 255, 255]).flat());
  const blue = await encodeToKTX2(new Uint8Array(png(4, 4, data)), {
    imageDecoder: async () => ({ width: 4, height: 4, data }),
  });
  const model = sheet()
    .attribute('TEXCOORD_0', 'VEC2', [0, 0, 1, 0, 0, 1])
    .baseColorTexture('maps/blue.ktx2');
  await page.drop({ 'blue.ktx2': blue, 'model.gltf': model.gltf('model.bin'), 'model.bin': model.binary });
  await page.until(page.color).toEqual([0, 0, 1]);

  // It has one side, so it vanishes when the camera goes half way round.
  await page.mouse.move(40, 100);
  await page.mouse.down();
  await page.mouse.move(280, 100);
  await page.mouse.up();
  await page.until(page.color).toEqual([0, 0, 0]);
  await page.mouse.dblclick(40, 100);
  await page.until(page.color).toEqual([0, 0, 1]);

  const shapesAcross = async () => {
    const { data: pixels } = PNG.sync.read(await page.locator('canvas').screenshot());
    const isBlue = (at) => pixels[at + 2] - pixels[at] > 200;
    const row = Array.from({ length: 360 }, (_, x) => isBlue(4 * (140 * 360 + x)));
    return row.filter((blueHere, x) => blueHere && !row[x - 1]).length;
  };
  expect(await shapesAcross()).toBe(1);
  await page.fill('#copies', '2');
  await page.dispatchEvent('#copies', 'change');
  await page.until(shapesAcross).toBe(2);
});

test('the page shows the warnings of the models that it loads, served or dropped', {
  timeout: LONG,
}, async () => {
  const page = await openViewer(glittering(sheet()), '--threads none');
  const warning = (name) => new RegExp(`^RP_EXTENSION_IGNORED: "${name}": .*"ACME_glitter"`);
  await page.until(() => page.textContent('#message-text')).toMatch(warning('red.glb'));
  await page.drop({ 'other.glb': glittering(sheet()).glb() });
  await page.until(() => page.textContent('#message-text')).toMatch(warning('other.glb'));
});
