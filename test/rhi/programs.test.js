import fc from 'fast-check';
import { device, enqueue, start, Worker } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import { expect, test } from 'vitest';
import { SubmitProgram } from './programs.bodies.js';
import { readBuffer, readTexture } from './support/commands.js';
import { closeQuietly } from './support/harness.js';
import {
  BUFFERS,
  createMemory,
  createModel,
  createPipelines,
  operations,
  TEXTURES,
  WORDS,
} from './support/programs.js';

const twoOf = (count) => fc.shuffledSubarray([...Array(count).keys()], { minLength: 2, maxLength: 2 });
const operation = (names) =>
  fc
    .tuple(
      fc.constantFrom(...names),
      twoOf(BUFFERS),
      twoOf(TEXTURES),
      fc.nat(WORDS / 4),
      fc.nat((WORDS * 3) / 4),
      fc.nat(1000),
    )
    .map(([name, [a, b], [p, q], at, count, seed]) => ({ name, a, b, p, q, at, count, seed }));
const listOf = (kind, names) =>
  fc.record({ kind: fc.constant(kind), program: fc.array(operation(names), { minLength: 2, maxLength: 8 }) });
const all = Object.keys(operations);
const lists = fc.array(
  fc.oneof(
    listOf('immediate', [...all, 'pass', 'pass']),
    listOf('ordinary', [...all, 'pass', 'pass']),
    listOf(
      'compute',
      all.filter((name) => name !== 'pass'),
    ),
  ),
  { minLength: 4, maxLength: 8 },
);
const samples = fc.sample(lists, { seed: 2024, numRuns: 32, unbiased: true });

async function expectModelResults(settings, prepare = () => {}) {
  const worker = () => new Worker(new URL('./vulkan-worker.js', import.meta.url), { type: 'module' });
  const runtime = await start({ backend: vulkan(), worker, settings });
  try {
    const pipelines = createPipelines();
    for (const [index, sample] of samples.entries()) {
      prepare(runtime, index);
      const [memory, model] = [createMemory(pipelines), createModel()];
      for (const { kind, program } of sample) {
        await runtime.frame(() =>
          enqueue(SubmitProgram, { kind, program, resources: { ...pipelines, ...memory } }),
        );
        for (const step of program) operations[step.name].model(model, step);
      }
      const results = await Promise.all([
        ...memory.buffers.map((buffer) => readBuffer(buffer)),
        ...memory.textures.map((texture) => readTexture(texture)),
      ]);
      expect(
        results.map((bytes) => new Uint32Array(bytes.slice().buffer)),
        `program ${index}`,
      ).toEqual([...model.buffers, ...model.textures]);
      Object.values(memory).flat().forEach(device.release);
    }
    Object.values(pipelines).forEach(device.release);
    expect(await runtime.close()).toEqual({ leaks: [] });
  } finally {
    await closeQuietly(runtime);
  }
}

test('random programs recorded in series on Vulkan give what plain loops give', () =>
  expectModelResults({ threads: 'none', workers: 0, bypass: true }));

const switches = [
  'parallelPasses',
  'secondaries',
  'asyncPrimaries',
  'parallelRecording',
  'pairedTranslation',
];
const small = { 'rhi.minDrawsPerChunk': 3, 'rhi.minDrawsPerPrimary': 8, 'rhi.minItemsPerRecorder': 5 };

test.each([
  { threads: 'full', workers: 3 },
  { threads: 'render', workers: 1, 'rhi.auxThread': false, 'rhi.deferSubmit': false },
])(
  'the same programs give the same in parallel with %j, under every combination of the switches',
  (settings) =>
    expectModelResults({ ...small, ...settings }, (runtime, index) => {
      for (const [bit, name] of switches.entries()) runtime.set(`rhi.${name}`, (index & (1 << bit)) === 0);
    }),
);
