// node bench/support/draws/measure.js dawn|c|threads|scaling
import { device, enqueue } from 'renderpipe';
import { buildAccelerator } from '../../../dist/backends/vulkan/accelerator/build.js';
import { median } from '../rounds.js';
import { releaseResources } from './commands.js';
import { compareCpu, cpuOfFrame, interleave, startRuntime, timeFrame, useDriver, warmUp } from './timing.js';

const DRAWS = 50_000;
const FRAMES_IN_A_TURN = 3;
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

const measurements = {
  async dawn() {
    useDriver('swiftshader');
    const dawn = await (await import('./dawn.js')).prepareDawn();
    await warmUp(dawn.timeFrame, 10);
    const compare = (accelerated, seconds) =>
      inRuntime({ ...ONE_THREAD, 'vulkan.accelerator': accelerated }, () =>
        compareCpu(timeFrame, dawn.timeFrame, { draws: DRAWS, seconds }),
      );
    const result = await compare(true, 13);
    const { ratio, ours } = await compare(false, 4);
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
  threads() {
    useDriver('swiftshader');
    return inRuntime({ threads: 'none', workers: 1 }, async (runtime) => {
      const loop = await prepareCLoop();
      const frame = (count, threads) => {
        for (const name of SPLITTING) runtime.set(name, threads === 2);
        return timeFrame(count);
      };
      const contenders = [];
      for (const side of [frame, loop]) {
        for (const threads of [1, 2]) {
          await warmUp((count) => side(count, threads), side === loop ? 2 : 30);
          contenders.push(async () => {
            // The first frame resets the pools that another contender filled.
            await side(DRAWS, threads);
            const walls = [];
            while (walls.length < FRAMES_IN_A_TURN) walls.push((await side(DRAWS, threads)).wall);
            return walls;
          });
        }
      }
      const times = (await interleave(contenders, { rounds: 60, seconds: 22 })).map((turns) => turns.flat());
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

  scaling() {
    useDriver('swiftshader');
    return inRuntime(ONE_THREAD, async () => {
      const contenders = [() => cpuOfFrame(10 * DRAWS), () => cpuOfFrame(DRAWS)];
      const times = await interleave(contenders, { rounds: 6, seconds: 18 });
      const [large, small] = times.map((list) => Math.min(...list));
      const [ours, peer] = [(large * 1e6) / (10 * DRAWS), (small * 1e6) / DRAWS];
      return { ratio: peer / ours, ours, peer, unit: 'ns of CPU for each draw', growth: large / small };
    });
  },
};

const result = await measurements[process.argv[2]]();
const accelerated = buildAccelerator().file !== null;
process.stdout.write(JSON.stringify({ ...result, accelerated }), () => process.exit());
