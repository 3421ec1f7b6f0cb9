// The renderer that `new WebGLRenderer()` gives under the plugin, on a page that is not isolated.
import { PNG } from 'pngjs';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { OLDEST, visit } from './site.js';

vi.setConfig({ testTimeout: 120_000, hookTimeout: 120_000 });

let page;
const call = (name, ...args) => page.call('/behaviour.js', name, ...args);

beforeAll(async () => {
  page = await visit({ three: true });
  await page.call('/compare.js', 'open');
});
afterEach(() => expect(page.warnings()).toEqual([]));
afterAll(() => page?.end());

test('loading and disposing of a model leaves nothing on the render thread', async () => {
  const { before, loaded, after } = await page.call('/models.js', 'churn', 5);
  expect(loaded.geometries).toBe(before.geometries + 2);
  expect(loaded.textures).toBe(before.textures + 2);
  expect(after).toEqual(before);
});

test('the canvas on the page shows the frame', async () => {
  await call('showRed');
  const corner = async () => [
    ...PNG.sync.read(await page.locator('canvas').screenshot()).data.subarray(0, 3),
  ];
  await expect.poll(corner, { timeout: 60_000 }).toEqual([255, 0, 0]);
});

test('a still scene sends no updates', async () => {
  const { updates, calls } = await call('stillScene');
  expect(updates[0]).toBeGreaterThan(50);
  expect(updates.slice(2)).toEqual([0, 0, 0, 1]);
  expect(calls).toBeGreaterThan(9);
});

test('a material that is left alone is no longer read', async () => {
  const [atFirst, later] = await call('readsOfMaterials');
  expect(atFirst).toBeGreaterThan(50);
  expect(later).toBe(0);
});

test.each([{}, { antialias: true, alpha: true, stencil: true, logarithmicDepthBuffer: true }])(
  'made with %o, it answers at once as a plain renderer does',
  async (parameters) => {
    const [plain, threaded] = await call('answers', parameters);
    expect(threaded).toEqual(plain);
    expect(threaded.isInstance).toBe(true);
  },
);

test('compile and info agree with a plain renderer', async () => {
  const [plain, threaded] = await call('counts');
  expect(threaded).toEqual(plain);
  expect(threaded).toMatchObject({ materials: 4, isScene: true, frames: 4 });
});

test('an asynchronous read sees the pixels as they were at its call', async () => {
  expect(await call('reads')).toEqual({
    areRed: [true, true, true, true],
    outside: expect.stringContaining('out of range'),
  });
});

test('a synchronous read and an XR session are refused by name, with the way out', async () => {
  const calls = [
    'readRenderTargetPixels',
    'gl.readPixels',
    'gl.VIEWPORT',
    'toDataURL',
    'drawImage',
    'texImage2D',
    'setSession',
  ];
  expect(await call('refusals')).toEqual(
    calls.map((name) => expect.stringMatching(`^RP_WRONG_THREAD: .*${name}.*renderThread: false`)),
  );
});

test('what is not mirrored gets one warning, with its name and the way out', async () => {
  expect(await call('unsupported')).toEqual([]);
  expect(page.warnings()).toEqual([
    expect.stringMatching(/RP_NOT_MIRRORED: .*"closed": its image .* Give it one that is open/),
    expect.stringMatching(/"external": map \(ExternalTexture\) .* renderThread: false/),
    expect.stringMatching(/"curious": shader.numDirLights/),
  ]);
});

test('a lost context is told of, and draws the same once it is restored', async () => {
  expect(await call('loseContext')).toEqual({ states: [true, false], differing: 0 });
});

test('several renderers share a scene, and one can show the canvas of another', async () => {
  expect(await call('severalRenderers')).toEqual({ differing: 0, showsFirst: true, isMatrixRight: true });
});

test('a canvas takes a second renderer, and a renderer draws again after dispose', async () => {
  expect(await call('reuseCanvas')).toEqual(['ff0000ff', 'ff00ff00']);
});

test("a renderer's last frame comes before those of the next one on its canvas", async () => {
  expect(await call('replaceWhileDecoding')).toBe(true);
});

test('after dispose and forceContextLoss, calls do nothing and reads reject', async () => {
  expect(await call('callAfterEnd')).toBe('RP_CLOSED');
});

test('a new size does not blank the canvas before the next draw', async () => {
  expect(await call('resizeWithoutDrawing')).toEqual([
    [64 * 64, true, true],
    [32 * 32, false, true],
  ]);
});

test('the animation loop gets its turns while other frames take all the room', async () => {
  expect(await call('loopBesideOtherFrames')).toBe(3);
});

test("two renderers can show each other's canvas", async () => {
  expect(await call('showEachOther')).toBe(true);
});

describe('with the oldest three.js', () => {
  let oldest;
  beforeAll(async () => {
    oldest = await visit({ three: true, ...OLDEST });
  });
  afterAll(() => oldest?.end());

  test('a material may be disposed of while compileAsync waits for it', async () => {
    expect(await oldest.call('/behaviour.js', 'disposeWhileCompiling')).toBe(true);
  });

  test('it has every member of a plain renderer', async () => {
    expect(await oldest.call('/behaviour.js', 'lackingMembers')).toEqual([]);
  });
});

test('where the browser refuses the worker, the renderer stays on the page and says why', async () => {
  expect(await call('withoutWorkers')).toBe(true);
  expect(page.warnings()).toEqual([expect.stringMatching(/draws on the page.*Worker/)]);
});

test("with another library's context, or an offscreen canvas, the renderer stays on the page", async () => {
  expect(await call('staysOnPage')).toEqual([true, true, true]);
});

test('with no clear, the canvas keeps what one animation frame draws, and no more', async () => {
  expect(await call('blanking')).toEqual([
    [true, true],
    [true, true],
    [false, true],
  ]);
});
