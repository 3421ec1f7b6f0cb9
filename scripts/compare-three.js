// Draws every glTF model in a folder with plain three.js and through the bridge, and compares the pixels. Then loads
// and disposes of one a hundred times, and compares the heaps of both threads.
// Usage: node scripts/compare-three.js FOLDER [PART-OF-A-NAME]
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { launchBrowser, openPage, serveFolder } from '../test/browser/harness.js';

const [folder, only = ''] = process.argv.slice(2);
if (folder === undefined) {
  console.error('Usage: node scripts/compare-three.js FOLDER [PART-OF-A-NAME]');
  process.exit(2);
}
const models = readdirSync(folder, { recursive: true }).filter(
  (name) => /\.gl(b|tf)$/.test(name) && name.includes(only),
);
const urlOf = (name) => `/${name.split('/').map(encodeURIComponent).join('/')}`;
/** What 100 loads may add to a thread: compiled code, mostly. One kept copy of the model for each load is 10 MB. */
const MAX_GROWTH = 2 ** 20;

const site = await serveFolder(new URL('../test/three/pages', import.meta.url), {
  publicDir: resolve(folder),
});
const browser = await launchBrowser();

function report(isGood, line) {
  if (!isGood) process.exitCode = 1;
  console.log(`${isGood ? 'ok  ' : 'FAIL'} ${line}`);
}

async function comparePixels(page) {
  for (const [seed, name] of models.entries()) {
    const results = [await page.call('/models.js', 'compareModel', urlOf(name), { seed })];
    if (results[0].isAnimated)
      results.push(await page.call('/models.js', 'compareModel', urlOf(name), { clipsOnThread: true }));
    const differing = results.flatMap((result) => result.differing);
    const isGood = results.every(
      ({ changes, wrongMatrices, errors }) => changes > 0 && wrongMatrices + errors.length === 0,
    );
    const isSame = differing.every((count) => count === 0);
    report(
      isGood && isSame,
      `${name}: ${isGood && isSame ? `${differing.length} frames` : JSON.stringify(results)}`,
    );
    for (const line of page.logs.splice(0)) if (line.startsWith('renderpipe')) console.log(`     ${line}`);
  }
}

/** Returns a function that gives the bytes of objects and of array buffers on each thread, after a collection. */
async function watchHeaps(page) {
  const session = await page.context().newCDPSession(page);
  const { targetInfos } = await session.send('Target.getTargets');
  const { targetId } = targetInfos.find(({ type }) => type === 'worker');
  const { sessionId } = await session.send('Target.attachToTarget', { targetId, flatten: false });
  const toWorker = (method) =>
    new Promise((resolve) => {
      session.once('Target.receivedMessageFromTarget', ({ message }) => resolve(JSON.parse(message).result));
      session.send('Target.sendMessageToTarget', { sessionId, message: JSON.stringify({ id: 1, method }) });
    });
  const measure = async (send) => {
    await send('HeapProfiler.collectGarbage');
    const { usedSize, backingStorageSize } = await send('Runtime.getHeapUsage');
    return usedSize + backingStorageSize;
  };
  return async () => ({
    page: await measure((method) => session.send(method)),
    render: await measure(toWorker),
  });
}

async function compareHeaps(page) {
  const heaps = await watchHeaps(page);
  await page.call('/models.js', 'churn', 20);
  const before = await heaps();
  const counts = await page.call('/models.js', 'churn', 100);
  const after = await heaps();
  report(
    JSON.stringify(counts.before) === JSON.stringify(counts.after),
    `100 loads: ${JSON.stringify(counts)}`,
  );
  for (const thread of ['page', 'render']) {
    report(
      after[thread] - before[thread] < MAX_GROWTH,
      `100 loads, ${thread}: ${before[thread]} to ${after[thread]} bytes`,
    );
  }
}

try {
  const page = await openPage(browser, site.url);
  await page.call('/own-worker.js', 'open');
  await compareHeaps(page);
  await comparePixels(page);
} finally {
  await browser.close();
  await site.close();
}
