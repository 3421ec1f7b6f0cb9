// The page's CPU time for a frame of an unchanged three.js application, with its own update, against WebGLRenderer.
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { launchBrowser, openPage, serveFolder } from '../test/browser/harness.js';
import { interleave } from './support/rounds.js';

const FRAMES = 12;
const FOX = fileURLToPath(new URL('../../shared/models/Fox.glb', import.meta.url));

/** The GLB that BENCH_MODEL names, or the fox. With neither, the page makes a model with as many bones. */
function findModel() {
  const path = process.env.BENCH_MODEL ?? (existsSync(FOX) ? FOX : undefined);
  return path ? { name: basename(path), base64: readFileSync(path, 'base64') } : { name: 'generated' };
}

async function measure(workload) {
  const site = await serveFolder(new URL('./support/three', import.meta.url));
  const browser = await launchBrowser();
  try {
    const model = workload === 'meshes' ? undefined : findModel();
    const counts = {};
    // A page for each side, so that neither sees the other's garbage or compiled code.
    const side = async (name) => {
      const page = await openPage(browser, site.url);
      const session = await page.context().newCDPSession(page);
      await session.send('Performance.enable', { timeDomain: 'threadTicks' });
      const threadMs = async () =>
        (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime')
          .value * 1000;
      await page.call('/app.js', 'open', name, workload, model?.base64);
      return async () => {
        const before = await threadMs();
        counts[name] = await page.call('/app.js', 'run', FRAMES);
        return ((await threadMs()) - before) / FRAMES;
      };
    };
    const result = await interleave(
      { rounds: 7, warmUp: 3, unit: 'ms' },
      await side('ours'),
      await side('peer'),
    );
    if (JSON.stringify(counts.ours) !== JSON.stringify(counts.peer)) {
      throw new Error(`the two sides drew different frames: ${JSON.stringify(counts)}`);
    }
    return { ...result, saved: 1 - 1 / result.ratio, ...counts.ours, ...(model && { model: model.name }) };
  } finally {
    await browser.close();
    await site.close();
  }
}

export default [
  ['three-meshes', 'meshes', '5,000 moving meshes'],
  ['three-foxes', 'foxes', '100 animated foxes'],
  ['three-foxes-clips', 'clips', '100 foxes whose clips play on the render thread'],
].map(([name, workload, work]) => ({
  name,
  description: `${work}: the page's CPU time for a frame, against WebGLRenderer on the page`,
  run: () => measure(workload),
}));
