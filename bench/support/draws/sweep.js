// Measures the settings for parallel recording, one at a time with the others at their defaults.
//   node bench/support/draws/sweep.js [part of a setting's name]
import { device, enqueue, fence, settingsTable } from 'renderpipe';
import { drawPasses } from './commands.js';
import { interleave, preferSwiftShader, startRuntime, timeFrame } from './timing.js';

const SIZES = [64, 256, 1024, 4096, 16_384];
const BOTH = [false, true];
const UNSPLIT_RECORDING = { 'rhi.parallelRecording': false };

/** `frames` are [passes, draws in each]; `given` keeps other ways of splitting from hiding this one. */
const sweeps = {
  'rhi.minDrawsPerChunk': {
    values: [16, ...SIZES],
    frames: [
      [1, 500],
      [1, 2000],
      [1, 8000],
    ],
    given: UNSPLIT_RECORDING,
  },
  'rhi.minItemsPerRecorder': {
    values: SIZES,
    frames: [
      [1, 500],
      [1, 2000],
      [1, 8000],
    ],
  },
  'rhi.minDrawsPerPrimary': {
    values: SIZES,
    frames: [
      [8, 64],
      [8, 256],
      [8, 1000],
    ],
    given: { ...UNSPLIT_RECORDING, 'rhi.secondaries': false },
  },
  'rhi.parallelPasses': { values: BOTH, frames: [[32, 250]] },
  'rhi.secondaries': { values: BOTH, frames: [[1, 16_000]] },
  'rhi.asyncPrimaries': { values: BOTH, frames: [[4, 4000]], given: UNSPLIT_RECORDING },
  'rhi.parallelRecording': { values: BOTH, frames: [[1, 16_000]] },
  'rhi.pairedTranslation': { values: BOTH, frames: [[1, 16_000]] },
  'rhi.deferSubmit': { values: BOTH, frames: [[1, 2000]], steady: true },
};

preferSwiftShader();
const runtime = await startRuntime({});

/** What overlaps frames shows only in a run of them. The GPU's time is part of this figure. */
async function timeSteadyFrame(draws, passes) {
  const FRAMES = 8;
  const began = performance.now();
  for (let frame = 0; frame < FRAMES; frame++)
    await runtime.frame(() => enqueue(drawPasses, { passes, draws }));
  await fence({ depth: 'gpu' }).wait();
  return { wall: (performance.now() - began) / FRAMES };
}

console.log(`${device.info.name}, ${runtime.mode.workers} workers. Median ms until a frame is submitted.`);
for (let frame = 0; frame < 10; frame++) await timeFrame(8000);
for (const [name, { values, frames, given = {}, steady }] of Object.entries(sweeps)) {
  if (!name.includes(process.argv[2] ?? '')) continue;
  for (const [other, value] of Object.entries(given)) runtime.set(other, value);
  const rows = {};
  for (const [passes, draws] of frames) {
    const contenders = values.map((value) => async () => {
      runtime.set(name, value);
      return (await (steady ? timeSteadyFrame : timeFrame)(draws, passes)).wall;
    });
    const times = await interleave(contenders, { rounds: 41, seconds: 6 });
    const medians = times.map((list, index) => [values[index], Number(list[list.length >> 1].toFixed(2))]);
    rows[`${passes} x ${draws} draws`] = Object.fromEntries(medians);
  }
  for (const changed of [name, ...Object.keys(given)]) runtime.set(changed, settingsTable[changed].default);
  console.log(`\n${name} (default ${settingsTable[name].default})`);
  console.table(rows);
}
process.exit();
