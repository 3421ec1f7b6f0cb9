// node bench/support/draws/measure.js dawn|threads|scaling
import { device, parallelFor } from 'renderpipe';
import { spin } from './commands.js';
import {
  cpuOfFrame,
  interleave,
  preferSwiftShader,
  startRuntime,
  timed,
  timeFrame,
  warmUp,
} from './timing.js';

const DRAWS = 50_000;
const SPINS = 8_000_000;
const ONE_THREAD = { threads: 'none', workers: 0 };
const SPLITTING = ['rhi.parallelRecording', 'rhi.secondaries', 'rhi.parallelPasses'];

const median = (times) => times[times.length >> 1];

const measurements = {
  async dawn() {
    const dawn = await (await import('./dawn.js')).prepareDawn();
    await startRuntime(ONE_THREAD);
    await warmUp(timeFrame);
    await warmUp(dawn.timeFrame);
    const times = await interleave([() => cpuOfFrame(DRAWS), async () => (await dawn.timeFrame(DRAWS)).cpu], {
      rounds: 12,
    });
    const [[ours], [peer]] = times;
    return {
      ratio: peer / ours,
      ours,
      peer,
      unit: 'ms of CPU',
      medians: times.map(median),
      peerDevice: dawn.name,
    };
  },

  /** The game thread plays every named role, so that with one worker exactly two threads record and translate. */
  async threads() {
    const runtime = await startRuntime({ threads: 'none', workers: 1 });
    await warmUp(timeFrame);
    const frame = (split) => async () => {
      for (const name of SPLITTING) runtime.set(name, split);
      // The first frame resets the pools that the other contender filled.
      await timeFrame(DRAWS);
      return (await timeFrame(DRAWS)).wall;
    };
    const spinning = (grain) => () => timed(() => parallelFor(spin, SPINS, {}, { grain })).wall;
    const contenders = [frame(true), frame(false), spinning(SPINS / 4), spinning(SPINS)];
    const times = await interleave(contenders, { rounds: 30 });
    const [[ours], [peer], [spunByTwo], [spunByOne]] = times;
    const medians = times.slice(0, 2).map(median);
    return { ratio: peer / ours, ours, peer, unit: 'ms', medians, limit: spunByOne / spunByTwo };
  },

  async scaling() {
    await startRuntime(ONE_THREAD);
    await warmUp(timeFrame);
    const [[large], [small]] = await interleave([() => cpuOfFrame(10 * DRAWS), () => cpuOfFrame(DRAWS)], {
      rounds: 6,
    });
    const [ours, peer] = [(large * 1e6) / (10 * DRAWS), (small * 1e6) / DRAWS];
    return { ratio: peer / ours, ours, peer, unit: 'ns of CPU for each draw', growth: large / small };
  },
};

preferSwiftShader();
const result = await measurements[process.argv[2]]();
process.stdout.write(JSON.stringify({ ...result, device: device.info.name }), () => process.exit());
