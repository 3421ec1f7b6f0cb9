import { definePassTask, device, enqueue, flush, ShaderStage, start, Worker } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import { expect, onTestFinished, test } from 'vitest';
import { createLatch, isReached, make, openLatch } from '../rhi/support/fixtures.js';
import { logged, threadings, threadsOfSpans, thrownBy, until, useNull } from '../rhi/support/harness.js';
import { DrawNumbers, LaunchSplitPass, LaunchUnknownPass, Paint, TryMistakes } from './tasks.bodies.js';

const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
const drawn = async () => (await logged(/^draw /)).map((line) => Number(line.split('=').at(-1)));
const basics = () => ({ pipeline: make.pipeline('pipeline'), output: make.texture('output') });

test('two passes are recorded at the same time on two threads, and keep their order when the later ends first', async () => {
  const runtime = await useNull({ trace: true }, { worker });
  const latches = [createLatch(), createLatch()];
  onTestFinished(() => latches.forEach(openLatch));
  const the = basics();
  enqueue(DrawNumbers, { ...the, numbers: [1, 2], latches });
  await until(() => latches.every(isReached));
  openLatch(latches[1]);
  await until(() => threadsOfSpans(runtime).Record?.length === 2);
  openLatch(latches[0]);
  expect(await drawn()).toEqual([1, 2, 99]);
  expect(new Set(threadsOfSpans(runtime).Record).size).toBeGreaterThan(1);
  expect(device.isLive(the.pipeline)).toBe(false);
});

test.each(threadings)('a task that throws loses its own pass and no other, with %j', async (settings) => {
  const errors = [];
  await useNull(settings, { worker, onError: (error) => errors.push(error.message) });
  enqueue(DrawNumbers, { ...basics(), numbers: [1, -2, 3] });
  expect(await drawn()).toEqual([1, 3, 99]);
  expect(errors).toEqual([expect.stringContaining('The task failed')]);
});

test('a task can split its pass further', async () => {
  await useNull({}, { worker });
  enqueue(LaunchSplitPass, { ...basics(), count: 12 });
  expect(await drawn()).toEqual([...Array(12).keys()]);
});

test('a pass whose task the workers do not know holds nothing up', async () => {
  const errors = [];
  await useNull({}, { worker, onError: (error) => errors.push(error.message) });
  const the = basics();
  const latch = createLatch();
  onTestFinished(() => openLatch(latch));
  enqueue(LaunchUnknownPass, { latch });
  await until(() => errors.length > 0);
  openLatch(latch);
  enqueue(DrawNumbers, { ...the, numbers: [1] });
  expect(await drawn()).toEqual([1, 99]);
  expect(errors).toEqual([expect.stringContaining('"Only here"')]);
});

test('mistakes in a pass with a task throw from the run, which leaves nothing behind', async () => {
  const runtime = await useNull({}, { worker });
  const the = basics();
  const messages = await enqueue(TryMistakes, the);
  expect(messages).toEqual(
    [
      /"wrong" uses buffer "other" without declaring/,
      /"wrong" needs a task of the kind "render"/,
      /"wrong" has both/,
      /"wrong" has args that are not a function/,
      /"wrong" has args, but no task/,
      /RP_BAD_ARGUMENT.*number/,
      /"wrong": it has no attachment/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  Object.values(the).forEach(device.release);
  await flush();
  expect(Object.values(the).some(device.isLive)).toBe(false);
  expect((await runtime.close()).leaks).toEqual([]);
  expect(thrownBy(() => definePassTask({ name: 'Odd', kind: 'draw', run() {} })).code).toBe(
    'RP_BAD_DEFINITION',
  );
});

const wgsl = `
@group(0) @binding(0) var<storage, read_write> words: array<u32, 3>;
@compute @workgroup_size(1) fn twice() { for (var i = 0; i < 3; i++) { words[i] *= 2u; } }

struct Corner { @builtin(position) position: vec4f, @location(0) @interpolate(flat) word: u32 }
@vertex fn cover(@builtin(vertex_index) corner: u32, @builtin(instance_index) word: u32) -> Corner {
  return Corner(vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0), word);
}
@fragment fn shade(corner: Corner) -> @location(0) u32 { return words[corner.word]; }`;

test.each([{ workers: 2 }, { threads: 'none', workers: 0 }])(
  'copy, compute and render tasks give the pixels of their order, with %j',
  async (settings) => {
    const runtime = await start({
      backend: vulkan(),
      worker: () => new Worker(new URL('./vulkan-worker.js', import.meta.url), { type: 'module' }),
      settings,
    });
    onTestFinished(async () => expect((await runtime.close()).leaks).toEqual([]));
    const module = device.createShader({ wgsl });
    const layout = device.createBindGroupLayout({
      entries: [
        { binding: 0, visibility: ShaderStage.COMPUTE | ShaderStage.FRAGMENT, buffer: { type: 'storage' } },
      ],
    });
    const twice = device.createComputePipeline({
      layout: [layout],
      compute: { module, entryPoint: 'twice' },
    });
    const fill = device.createRenderPipeline({
      layout: [layout],
      vertex: { module, entryPoint: 'cover' },
      fragment: { module, entryPoint: 'shade', targets: [{ format: 'r32uint' }] },
    });
    for (const parallel of [true, false]) {
      runtime.set('rhi.parallelRecording', parallel);
      const bytes = await enqueue(Paint, { layout, twice, fill });
      expect([...new Uint32Array(new Uint8Array(bytes).buffer)]).toEqual([7, 2, 40, 800]);
    }
    [module, layout, twice, fill].forEach(device.release);
  },
);
