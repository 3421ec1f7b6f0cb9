// The page's CPU time for a frame of an unchanged three.js application, with its own update, against WebGLRenderer.
// It comes from the thread clock in Chromium's trace, since a software GPU shares the cores, and covers all that the
// page's thread does from one animation frame to the next. An animation frame that does nothing is taken off both sides.
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { launchBrowser, openPage, serveFolder } from '../test/browser/harness.js';
import { pageTimes } from './support/page-times.js';
import { median } from './support/rounds.js';

const FRAMES = 16;
const ROUNDS = { fewest: 3, most: 9 };
const LAST_START_MS = 42_000;
const SIDES = ['ours', 'peer', 'idle'];
const UNIQUE = { count: 1500, materials: 1500, geometries: 1500 };
const FOX = fileURLToPath(new URL('../../shared/models/Fox.glb', import.meta.url));

/** The GLB that BENCH_MODEL names, or the fox. With neither, the page makes a model with as many bones. */
function findModel() {
  const path = process.env.BENCH_MODEL ?? (existsSync(FOX) ? FOX : undefined);
  return path ? { name: basename(path), base64: readFileSync(path, 'base64') } : { name: 'generated' };
}

function summarise(rounds) {
  const idle = (part) => median(rounds.map((round) => round.idle[part]));
  const costs = (side, part = 'frame') => rounds.map((round) => round[side][part] - idle(part));
  const [ours, peer] = [costs('ours'), costs('peer')];
  const ratios = peer.map((cost, round) => cost / ours[round]).sort((a, b) => a - b);
  const drawing = (side) => median(costs(side, 'update').map((update, i) => costs(side)[i] - update));
  return {
    ratio: median(ratios),
    ours: median(ours),
    peer: median(peer),
    unit: 'ms',
    quartiles: [ratios[ratios.length >> 2], ratios[(ratios.length * 3) >> 2]],
    saved: 1 - 1 / median(ratios),
    update: median(costs('ours', 'update')),
    savedBesideUpdate: 1 - drawing('ours') / drawing('peer'),
    idle: idle('frame'),
  };
}

async function measure(workload) {
  const began = performance.now();
  const folder = new URL('./support/three', import.meta.url);
  // The same application, served with the plugin's option and without.
  const [ours, plain] = await Promise.all(
    [true, false].map((three) => serveFolder(folder, { three, isolated: false })),
  );
  const browser = await launchBrowser();
  try {
    const model = workload.count ? undefined : findModel();
    // A page for each side, so that neither sees the other's garbage or compiled code.
    const pages = {};
    for (const side of SIDES) {
      pages[side] = await openPage(browser, (side === 'ours' ? ours : plain).url);
      await pages[side].call('/app.js', 'open', side, workload, model?.base64);
    }
    await browser.startTracing(undefined, { categories: ['blink.user_timing'] });
    const drawn = {};
    let rounds = 0;
    for (; rounds < (performance.now() - began < LAST_START_MS ? ROUNDS.most : ROUNDS.fewest); rounds++) {
      for (const side of SIDES)
        drawn[side] = await pages[side].call('/app.js', 'run', FRAMES, `${side} ${rounds}`);
      if (JSON.stringify(drawn.ours) !== JSON.stringify(drawn.peer))
        throw new Error(`the two sides drew different frames: ${JSON.stringify(drawn)}`);
    }
    const { traceEvents } = JSON.parse(await browser.stopTracing());
    const times = Array.from({ length: rounds }, (_, round) =>
      Object.fromEntries(SIDES.map((side) => [side, pageTimes(traceEvents, `${side} ${round}`, FRAMES)])),
    );
    const { calls, triangles } = drawn.ours;
    return { ...summarise(times), calls, triangles, ...(model && { model: model.name }) };
  } finally {
    await browser.close();
    await Promise.all([ours.close(), plain.close()]);
  }
}

export default [
  ['three-meshes', { count: 5000, materials: 8, geometries: 1 }, '5,000 moving meshes'],
  ['three-shared', { count: 1500, materials: 1, geometries: 1 }, '1,500 moving meshes with one material'],
  ['three-unique', UNIQUE, '1,500 moving meshes with a material and a geometry each'],
  ['three-off-screen', { ...UNIQUE, isOffScreen: true }, 'The same 1,500, all off screen'],
  [
    'three-recoloured',
    { ...UNIQUE, isRecoloured: true },
    'The same 1,500, each with a new colour in each frame',
  ],
  ['three-foxes', {}, '100 animated foxes'],
  ['three-foxes-clips', { hasClipsOnThread: true }, '100 foxes whose clips play on the render thread'],
].map(([name, workload, work]) => ({
  name,
  description: `${work}: the page's CPU time for a frame, against WebGLRenderer on the page`,
  run: () => measure(workload),
}));
