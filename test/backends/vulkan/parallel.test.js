import { flush } from 'renderpipe';
import { expect, onTestFinished, test } from 'vitest';
import { run, startVulkan } from './running.js';

const PIXELS = 32 * 32;
const COUNT = PIXELS + 200;
const SWITCHES = [
  'parallelPasses',
  'secondaries',
  'asyncPrimaries',
  'parallelRecording',
  'pairedTranslation',
  'deferSubmit',
];
const SMALL_PIECES = {
  'rhi.minDrawsPerChunk': 16,
  'rhi.minDrawsPerPrimary': 1,
  'rhi.minItemsPerRecorder': 100,
};

/** Each pixel has the number of the last draw that hit it, so a lost or misplaced range shows. */
const inOrder = Array.from({ length: PIXELS }, (_, pixel) =>
  pixel + PIXELS < COUNT ? pixel + PIXELS : pixel,
);

async function started(settings) {
  const runtime = await startVulkan({ ...SMALL_PIECES, ...settings });
  onTestFinished(async () => expect(await runtime.close()).toMatchObject({ leaks: [] }));
  return runtime;
}

/** Two frames, so that the second is recorded while the first is in flight. */
async function drawFrames(runtime) {
  const pictures = [];
  for (let frame = 0; frame < 2; frame++) {
    await runtime.frame(() => void pictures.push(run('cells', { count: COUNT }, Uint32Array)));
  }
  return Promise.all(pictures);
}

test('every combination of the switches for parallel work gives the pixels of drawing in order', async () => {
  const runtime = await started({});
  for (let combination = 0; combination < 2 ** SWITCHES.length; combination++) {
    const values = SWITCHES.map((name, bit) => [`rhi.${name}`, Boolean((combination >> bit) & 1)]);
    for (const [name, value] of values) runtime.set(name, value);
    expect(await drawFrames(runtime), values.join(' ')).toEqual([inOrder, inOrder]);
  }
}, 180_000);

test.each([
  { threads: 'none', workers: 0 },
  { threads: 'none', workers: 2 },
  { threads: 'render', workers: 1 },
  { threads: 'full', workers: 0, 'rhi.auxThread': false },
  { threads: 'full', workers: 3, pinThreads: true },
  { bypass: true },
])('so does %j', async (settings) => {
  expect(await drawFrames(await started(settings))).toEqual([inOrder, inOrder]);
});

test('a large pass is translated into secondaries, unless the switch is off', async () => {
  const runtime = await started({ trace: true });
  async function secondariesSoFar() {
    await drawFrames(runtime);
    await flush();
    return JSON.parse(runtime.trace()).traceEvents.filter(({ name }) => name === 'Translate secondary')
      .length;
  }
  runtime.set('rhi.secondaries', false);
  expect(await secondariesSoFar()).toBe(0);
  runtime.set('rhi.secondaries', true);
  expect(await secondariesSoFar()).toBeGreaterThan(2);
});
