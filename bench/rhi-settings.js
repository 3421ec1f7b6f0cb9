// Each default of the RHI against the other values that it could have. A case is timed from the enqueue until its last
// submit, with the GPU idle at the start. The values take turns, and each keeps its median.
import { device, enqueue, fence, flush, settingsTable, start, Worker } from 'renderpipe';
import { backend, compileSomething, createScene, drawPasses } from './support/rhi-settings/commands.js';
import { median } from './support/rounds.js';

const ROUNDS = 31;
const SETTLING_FRAMES = 3;
const NEVER = 2 ** 30;

const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

async function withRuntime(settings, use) {
  const worker = () =>
    new Worker(new URL('./support/rhi-settings/worker.js', import.meta.url), { type: 'module' });
  const runtime = await start({ backend, worker, settings });
  try {
    const scene = createScene();
    await flush();
    const result = await use(runtime, scene);
    Object.values(scene).forEach(device.release);
    return result;
  } finally {
    await runtime.close();
  }
}

async function time(runtime, scene, { passes = 1, draws, parallel = false, frames = 1, before }) {
  await fence({ depth: 'gpu' }).wait();
  const began = performance.now();
  before?.();
  for (let frame = 0; frame < frames; frame++)
    runtime.frameSync(() => enqueue(drawPasses, { scene, passes, draws, parallel }));
  fence({ depth: 'rhi' }).waitSync();
  return performance.now() - began;
}

/** `times[value][case]` are medians. The peer is the best value that is not the default. */
function summarise(name, values, cases, times) {
  const means = times.map(geometricMean);
  const ours = means[values.indexOf(settingsTable[name].default)];
  const peer = Math.min(...means.filter((_, place) => values[place] !== settingsTable[name].default));
  const label = ({ passes = 1, draws }) => `${passes}x${draws}`;
  const rows = values.map(
    (value, place) =>
      `${value}: ${cases.map((each, index) => `${label(each)} ${times[place][index].toFixed(2)}`).join(', ')}`,
  );
  return { ratio: peer / ours, ours, peer, unit: 'ms', rows };
}

function sweep(name, others, cases, settings = {}) {
  const values = [...new Set([settingsTable[name].default, ...others])].sort((a, b) => a - b);
  return {
    name,
    description: `The default of ${name} against the best of its other values, on Vulkan`,
    run: () =>
      withRuntime(settings, async (runtime, scene) => {
        const samples = values.map(() => cases.map(() => []));
        for (const [index, each] of cases.entries()) {
          for (let round = 0; round < ROUNDS; round++) {
            for (const [place, value] of values.entries()) {
              runtime.set(name, value);
              // A frame pays for resetting the pools of an earlier one, which must have had the same value.
              for (let frame = 0; frame < SETTLING_FRAMES; frame++) await time(runtime, scene, each);
              samples[place][index].push(await time(runtime, scene, each));
            }
          }
        }
        return summarise(
          name,
          values,
          cases,
          samples.map((row) => row.map(median)),
        );
      }),
  };
}

const auxThread = {
  name: 'rhi.auxThread',
  description:
    'A frame that follows a new pipeline which it does not use, with and without the auxiliary thread',
  async run() {
    let seed = Date.now() % 1e9;
    const cases = [{ draws: 1000, before: () => compileSomething(seed++) }];
    const samples = [[], []];
    for (const place of [0, 1, 0, 1]) {
      await withRuntime({ 'rhi.auxThread': place === 1 }, async (runtime, scene) => {
        for (let round = 0; round < ROUNDS; round++) {
          samples[place].push(await time(runtime, scene, cases[0]));
          await flush();
        }
      });
    }
    return summarise(
      'rhi.auxThread',
      [false, true],
      cases,
      samples.map((times) => [median(times)]),
    );
  },
};

const both = [false, true];
const sizes = [500, 2000, 8000, 32_000].map((draws) => ({ draws }));
const inParallel = sizes.map((each) => ({ ...each, parallel: true }));
const manyPasses = [100, 400, 1600].map((draws) => ({ passes: 8, draws }));

export default [
  sweep('rhi.minDrawsPerChunk', [256, 1024, 4096, 16_384, NEVER], sizes),
  sweep('rhi.secondaries', both, sizes),
  sweep('rhi.minDrawsPerPrimary', [64, 256, 1024, 4096, NEVER], manyPasses, { 'rhi.secondaries': false }),
  sweep('rhi.parallelPasses', both, manyPasses, { 'rhi.secondaries': false }),
  sweep('rhi.asyncPrimaries', both, [
    { passes: 4, draws: 4000 },
    { passes: 4, draws: 12_000 },
  ]),
  sweep('rhi.minItemsPerRecorder', [256, 1024, 4096, 16_384, NEVER], inParallel),
  sweep('rhi.parallelRecording', both, inParallel),
  sweep('rhi.pairedTranslation', both, inParallel),
  sweep('rhi.deferSubmit', both, [
    { draws: 500, frames: 8 },
    { draws: 8000, frames: 8 },
  ]),
  auxThread,
];
