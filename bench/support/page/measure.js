// Runs the sides in turn in one page, each in a loop of animation frames, and takes CPU time rather than wall time:
// a software GPU shares the cores. The page's comes from the thread clock in Chromium's trace, at marks before and
// after the app's update, so it includes garbage collection and the browser's own work for the canvas. What an
// animation frame costs with no engine at all is measured too, and taken off every side. The workers' comes from Linux.
import { readdirSync, readFileSync } from 'node:fs';
import { launchBrowser, openPage, serveFolder } from '../../../test/browser/harness.js';
import { pageTimes } from '../page-times.js';
import { median } from '../rounds.js';

const FRAMES = 12;
/** Ten seconds of an app's life. Code that runs once a frame is still interpreted until then. */
const AGEING_FRAMES = 600;
const WARM_UP_FRAMES = 12;
const ROUNDS = { fewest: 3, most: 15 };
const LAST_START_MS = 38_000;
/** How far the sides may differ in the pixels that they cover. */
const COVER_TOLERANCE = 0.03;

function workersMs(processes) {
  const read = (id, thread, file) => readFileSync(`/proc/${id}/task/${thread}/${file}`, 'utf8');
  let nanoseconds = 0;
  for (const id of processes) {
    for (const thread of readdirSync(`/proc/${id}/task`)) {
      try {
        if (read(id, thread, 'comm').startsWith('DedicatedWorker'))
          nanoseconds += Number.parseInt(read(id, thread, 'schedstat'), 10);
      } catch {
        // One of the browser's pooled threads has just ended.
      }
    }
  }
  return nanoseconds / 1e6;
}

async function rendererProcesses(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
  return processInfo.filter(({ type }) => type === 'renderer').map(({ id }) => id);
}

async function checkSameWork(page, sides) {
  const pictures = [];
  for (const side of sides) pictures.push(await page.call('/sides.js', 'inspect', side));
  const [{ covered: expected }] = pictures;
  if (!pictures.every(({ covered }) => covered > 0 && Math.abs(covered / expected - 1) < COVER_TOLERANCE))
    throw new Error(`the sides drew different pictures: ${JSON.stringify(pictures)}`);
}

/** Resolves to an array of rounds, each with `{ updateMs, drawMs, workersMs }` for each side. */
export async function measure({ work, sides, model }) {
  const began = performance.now();
  const [browser, server] = await Promise.all([launchBrowser(), serveFolder(new URL('.', import.meta.url))]);
  try {
    const page = await openPage(browser, server.url);
    const all = [...sides, 'idle'];
    await page.call('/sides.js', 'prepare', work, all, model && Buffer.from(model).toString('base64'));
    for (const side of sides) await page.call('/sides.js', 'age', side, AGEING_FRAMES);
    await checkSameWork(page, sides);
    for (const side of sides) await page.call('/sides.js', 'run', side, 'warm-up', WARM_UP_FRAMES);

    const processes = await rendererProcesses(browser);
    const rounds = [];
    await browser.startTracing(page, { categories: ['blink.user_timing'] });
    while (rounds.length < (performance.now() - began < LAST_START_MS ? ROUNDS.most : ROUNDS.fewest)) {
      const round = {};
      for (const side of all) {
        const before = workersMs(processes);
        await page.call('/sides.js', 'run', side, `${side} ${rounds.length}`, FRAMES);
        round[side] = { workersMs: (workersMs(processes) - before) / FRAMES };
      }
      rounds.push(round);
    }
    const { traceEvents } = JSON.parse(await browser.stopTracing());
    rounds.forEach((round, number) => {
      for (const side of all) {
        const { frame, update } = pageTimes(traceEvents, `${side} ${number}`, FRAMES);
        Object.assign(round[side], { updateMs: update, restMs: frame - update });
      }
    });
    const idleMs = median(rounds.map(({ idle }) => idle.restMs));
    for (const round of rounds) for (const side of sides) round[side].drawMs = round[side].restMs - idleMs;
    return rounds;
  } finally {
    await Promise.all([browser.close(), server.close()]);
  }
}
