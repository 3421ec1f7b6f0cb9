// node bench/support/draws/measure.js dawn|c|threads|threads-typescript|scaling
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { device, enqueue } from 'renderpipe';
import { buildAccelerator } from '../../../dist/backends/vulkan/accelerator/build.js';
import { median } from '../rounds.js';
import { releaseResources } from './commands.js';
import {
  compareCpu,
  interleave,
  startRuntime,
  timeFrame,
  useDriver,
  warmUp,
  withResetApart,
} from './timing.js';

const DRAWS = 50_000;
/** Enough to be split over both threads, so that each resets its pools. */
const SMALL_SPLIT_FRAME = 8192;
const ONE_THREAD = { threads: 'none', workers: 0 };
const SPLITTING = ['rhi.parallelRecording', 'rhi.secondaries', 'rhi.parallelPasses'];

const prepareCLoop = async () => (await import('./c-loop.js')).prepareCLoop();

/** Runs `measure` in a runtime of its own, and adds the device's name to its result. */
async function inRuntime(settings, measure) {
  const runtime = await startRuntime(settings);
  await warmUp(timeFrame);
  const result = { ...(await measure(runtime)), device: device.info.name };
  enqueue(releaseResources, {});
  await runtime.close();
  return result;
}

/** In a process of its own, so that neither side works in a heap that the other has broken up. */
async function startDawn() {
  const child = fork(new URL('./dawn.js', import.meta.url));
  child.once('exit', (code) => {
    throw new Error(`Dawn's process ended with ${code}.`);
  });
  const answer = async () => (await once(child, 'message'))[0];
  return { name: await answer(), timeFrame: (draws) => child.send(draws) && answer() };
}

const measurements = {
  async dawn() {
    useDriver('swiftshader');
    const dawn = await startDawn();
    await warmUp(dawn.timeFrame, 10);
    const compare = (accelerated, seconds) =>
      inRuntime({ ...ONE_THREAD, 'vulkan.accelerator': accelerated }, () =>
        compareCpu(timeFrame, dawn.timeFrame, { draws: DRAWS, seconds }),
      );
    const result = await compare(true, 24);
    const { ratio, ours } = await compare(false, 6);
    return { ...result, typescript: { ratio, ours }, peerDevice: dawn.name };
  },

  c() {
    useDriver('lavapipe');
    return inRuntime(ONE_THREAD, async () => {
      const loop = await prepareCLoop();
      return compareCpu(timeFrame, loop, { draws: DRAWS, seconds: 18 });
    });
  },

  /** The game thread plays every named role, so that with one worker exactly two threads record and translate. */
  threads(accelerated = true) {
    useDriver('swiftshader');
    return inRuntime({ threads: 'none', workers: 1, 'vulkan.accelerator': accelerated }, async (runtime) => {
      const loop = await prepareCLoop();
      const ourFrame = (count, threads) => {
        for (const name of SPLITTING) runtime.set(name, threads === 2);
        return timeFrame(count);
      };
      const contenders = [];
      for (const side of [ourFrame, loop]) {
        for (const threads of [1, 2]) {
          await warmUp((count) => side(count, threads), side === loop ? 2 : 15, SMALL_SPLIT_FRAME);
          const frame = (count) => side(count, threads);
          contenders.push(async () => (await withResetApart(frame, DRAWS, SMALL_SPLIT_FRAME)).wall);
        }
      }
      const times = await interleave(contenders, { rounds: 60, seconds: 36 });
      const [bestMs, medianMs] = [times.map((list) => Math.min(...list)), times.map(median)];
      const speedUps = (ms) => [ms[0] / ms[1], ms[2] / ms[3]];
      const [ours, peer] = speedUps(bestMs);
      const named = (ms) => ({ ours: ms.slice(0, 2), peer: ms.slice(2) });
      return {
        ratio: ours / peer,
        ours,
        peer,
        unit: 'speed-up',
        medianSpeedUps: speedUps(medianMs),
        bestMs: named(bestMs),
        medianMs: named(medianMs),
        frames: times[0].length,
      };
    });
  },

  'threads-typescript': async () => ({ ...(await measurements.threads(false)), accelerated: false }),

  scaling() {
    useDriver('swiftshader');
    return inRuntime(ONE_THREAD, async () => {
      const contenders = [10 * DRAWS, DRAWS].map(
        (draws) => async () => (await withResetApart(timeFrame, draws)).cpu,
      );
      // The first large frame mostly pays for fresh pages of memory.
      await contenders[0]();
      const times = await interleave(contenders, { rounds: 6, seconds: 18 });
      const [large, small] = times.map((list) => Math.min(...list));
      const [ours, peer] = [(large * 1e6) / (10 * DRAWS), (small * 1e6) / DRAWS];
      return { ratio: peer / ours, ours, peer, unit: 'ns of CPU for each draw', growth: large / small };
    });
  },
};

const result = await measurements[process.argv[2]]();
const accelerated = buildAccelerator().file !== null;
process.stdout.write(JSON.stringify({ accelerated, ...result }), () => process.exit());
