import { onTestFinished, test } from 'vitest';
import { glowingStrokes } from '../scene/strokes.js';
import { encoded, expectNear, gridView } from '../scene/studio.js';
import { launchBrowser, openPage, serveFolder } from './harness.js';

test('points and lines without normals show their emission on WebGPU', async () => {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const site = await serveFolder(new URL('..', import.meta.url), { isolated: true });
  onTestFinished(() => site.close());
  const page = await openPage(browser, site.url);
  const { expected } = glowingStrokes();
  const view = { ...gridView(expected.length, 1), view: 'lit', lights: [] };
  expectNear(
    await page.call('/browser/pages/materials.js', 'drawStrokes', view),
    expected.flatMap((light) => [...light.map(encoded), 255]),
  );
}, 180_000);
