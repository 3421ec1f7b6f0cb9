// node bench/support/draws/measure.js dawn|threads|scaling
import { device } from 'renderpipe';
import { interleave, preferSwiftShader, startRuntime, timeFrame } from './timing.js';

const DRAWS = 50_000;
const ONE_THREAD = { threads: 'none', workers: 0 };
const SPLITTING = ['rhi.parallelRecording', 'rhi.secondaries', 'rhi.parallelPasses'];

const cpuOf = (frame, draws) => async () => (await frame(draws)).cpu;
const median = (times) => times[times.length >> 1];

const measurements = {
  async dawn() {
    const dawn = await (await import('./dawn.js')).prepareDawn();
    await startRuntime(ONE_THREAD);
    const times = await interleave([cpuOf(timeFrame, DRAWS), cpuOf(dawn.timeFrame, DRAWS)], { rounds: 12 });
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
    const frame = (split) => async () => {
      for (const name of SPLITTING) runtime.set(name, split);
      return (await timeFrame(DRAWS)).wall;
    };
    const times = await interleave([frame(true), frame(false)], { rounds: 30 });
    const [[ours], [peer]] = times;
    return { ratio: peer / ours, ours, peer, unit: 'ms', medians: times.map(median) };
  },

  async scaling() {
    await startRuntime(ONE_THREAD);
    const [[large], [small]] = await interleave([cpuOf(timeFrame, 10 * DRAWS), cpuOf(timeFrame, DRAWS)], {
      rounds: 6,
    });
    const [ours, peer] = [(large * 1e6) / (10 * DRAWS), (small * 1e6) / DRAWS];
    return { ratio: peer / ours, ours, peer, unit: 'ns of CPU for each draw', growth: large / small };
  },
};

preferSwiftShader();
const result = await measurements[process.argv[2]]();
process.stdout.write(JSON.stringify({ ...result, device: device.info.name }), () => process.exit());
