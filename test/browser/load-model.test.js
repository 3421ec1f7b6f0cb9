import { afterAll, beforeAll, expect, test } from 'vitest';
import { Fixture, png } from '../gltf/fixtures.js';
import { zip } from '../gltf/zips.js';
import { backgroundAt, colorAt, exrFile } from '../scene/environment/files.js';
import { launchBrowser, openPage, serveFolder } from './harness.js';

const PIXEL = [10, 20, 30, 255];
const IMAGE = png(1, 1, PIXEL);
const textured = (image) => new Fixture().baseColorTexture(image).glb();

/** Hardly compressible, so that it is unpacked in several slices. */
const NOISE = new Uint32Array(20_000).map((_, i) => Math.imul(i, i * 2654435761));
const zipped = (fields) => {
  const data = new Fixture()
    .edit((_, fixture) => fixture.view(NOISE))
    .baseColorTexture('a.png')
    .glb();
  return zip({ 'a.glb': { data, ...fields }, 'a.png': { data: IMAGE, method: 0 } });
};

const FILES = {
  '/site/good.zip': zipped(),
  '/site/false-size.zip': zipped({ size: 100 }),
  '/site/false-crc.zip': zipped({ crc: 1 }),
  '/site/models/query.glb': textured('a%20b.png?key=1#top'),
  '/site/models/a%20b.png?key=1': IMAGE,
  '/site/models/hash.glb': textured('a#1.png'),
  '/site/models/a%231.png': IMAGE,
  '/site/models/up.glb': textured('%2e%2e/private.png'),
  '/site/models/absolute.glb': textured('/site/private.png'),
  '/site/private.png': IMAGE,
  '/site/sky.exr': exrFile(40, 20),
};
const requests = [];
const files = {
  name: 'files',
  configureServer: ({ middlewares }) =>
    void middlewares.use(({ url }, response, next) => {
      if (!url.startsWith('/site/')) return next();
      requests.push(url);
      response.writeHead(url in FILES ? 200 : 404).end(FILES[url]);
    }),
};

let browser;
let site;
let page;
const call = (...args) => page.call('/browser/pages/load-model.js', ...args);

beforeAll(async () => {
  browser = await launchBrowser();
  site = await serveFolder(new URL('..', import.meta.url), { plugins: [files] });
  page = await openPage(browser, site.url);
});

afterAll(async () => {
  await browser?.close();
  await site?.close();
});

test('a model and its files may lie in shared memory', async () => {
  for (const image of [IMAGE, 'a.png']) {
    expect(await call('fromSharedMemory', [...textured(image)], [...IMAGE])).toEqual(PIXEL);
  }
});

test("a URI's query goes to the server, and a file may have a # in its name", async () => {
  for (const name of ['query', 'hash'])
    expect(await call('fromUrl', `/site/models/${name}.glb`)).toEqual(PIXEL);
});

test('a page unpacks a zip, and holds its entries to their sizes and checksums', async () => {
  expect(await call('fromUrl', '/site/good.zip')).toEqual(PIXEL);
  expect(await call('fromUrl', '/site/false-size.zip')).toContain('does not unpack to the 100 bytes');
  expect(await call('fromUrl', '/site/false-crc.zip')).toContain('checksum');
});

test('a page loads a panorama from its URL', async () => {
  expect(backgroundAt(await call('panoramaFromUrl', '/site/sky.exr'), 9, 5)).toEqual(colorAt(9, 5));
});

test.each(['up', 'absolute'])('%s.glb fetches from outside its folder only under root', async (name) => {
  const url = `/site/models/${name}.glb`;
  requests.length = 0;
  expect(await call('fromUrl', url)).toMatch(/^RP_FILE_UNREADABLE: /);
  expect(requests).not.toContain('/site/private.png');
  expect(await call('fromUrl', url, { root: '/site' })).toEqual(PIXEL);
});
