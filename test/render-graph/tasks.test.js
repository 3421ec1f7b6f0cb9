import { definePassTask, device, flush, ShaderStage, start, Worker } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import { expect, onTestFinished, test } from 'vitest';
import {
  latch,
  logged,
  makePipeline,
  makeTexture,
  onRender,
  readBack,
  sendToRender,
  threadings,
  threadsOfSpans,
  thrownBy,
  until,
  useNull,
} from '../rhi/support/harness.js';

const drawn = async () => (await logged(/^draw /)).map((line) => Number(line.split('=').at(-1)));
const basics = () => ({ pipeline: makePipeline('pipeline'), output: makeTexture('output') });

/** A task pass for each number, and then a pass that the render thread records. All is released inside the run. */
function drawNumbers({ list, device, RenderGraph, drawNumber }, { pipeline, output, numbers, gates = [] }) {
  new RenderGraph().run(list, (frame) => {
    const colorAttachments = [{ texture: frame.importTexture(output) }];
    for (const [place, number] of numbers.entries()) {
      const args = () => ({ pipeline, number, gate: gates[place] });
      frame.addRenderPass({ label: `pass ${number}`, colorAttachments, task: drawNumber, args });
    }
    frame.addRenderPass({
      label: 'last',
      colorAttachments,
      record(pass) {
        pass.setPipeline(pipeline);
        pass.draw(3, 1, 0, 99);
        device.release(pipeline);
        device.release(output);
      },
    });
  });
}

test('two passes are recorded at the same time on two threads, and keep their order when the later ends first', async () => {
  const runtime = await useNull({ trace: true });
  const gates = [latch.create(), latch.create()];
  onTestFinished(() => gates.forEach(latch.open));
  const the = basics();
  sendToRender(drawNumbers, { ...the, numbers: [1, 2], gates });
  await until(() => gates.every(latch.isReached));
  latch.open(gates[1]);
  await until(() => threadsOfSpans(runtime).Record?.length === 2);
  latch.open(gates[0]);
  expect(await drawn()).toEqual([1, 2, 99]);
  expect(new Set(threadsOfSpans(runtime).Record).size).toBeGreaterThan(1);
  expect(device.isLive(the.pipeline)).toBe(false);
});

test.each(threadings)('a task that throws loses its own pass and no other, with %j', async (settings) => {
  const errors = [];
  await useNull(settings, (error) => errors.push(error.message));
  sendToRender(drawNumbers, { ...basics(), numbers: [1, -2, 3] });
  expect(await drawn()).toEqual([1, 3, 99]);
  expect(errors).toEqual([expect.stringContaining('The task failed')]);
});

test('a task can split its pass further', async () => {
  await useNull();
  sendToRender(
    ({ list, drawMany }, { pipeline, output }) =>
      list.launchPass(drawMany, { pipeline, count: 12 }, { colorAttachments: [{ texture: output }] }),
    basics(),
  );
  expect(await drawn()).toEqual([...Array(12).keys()]);
});

test('a pass whose task the workers do not know holds nothing up', async () => {
  const errors = [];
  await useNull({}, (error) => errors.push(error.message));
  const the = basics();
  const gate = latch.create();
  onTestFinished(() => latch.open(gate));
  // The render thread knows the task, so it is kept from taking it back.
  sendToRender(
    ({ list, definePassTask, latch }, { gate }) => {
      list.launchPass(definePassTask({ name: 'Only here', kind: 'copy', run() {} }), {});
      latch.wait(gate);
    },
    { gate },
  );
  await until(() => errors.length > 0);
  latch.open(gate);
  sendToRender(drawNumbers, { ...the, numbers: [1] });
  expect(await drawn()).toEqual([1, 99]);
  expect(errors).toEqual([expect.stringContaining('"Only here"')]);
});

test('mistakes in a pass with a task throw from the run, which leaves nothing behind', async () => {
  const runtime = await useNull();
  const the = basics();
  const messages = await onRender(({ list, RenderGraph, drawNumber, writeWords }, { pipeline, output }) => {
    const fine = () => ({ pipeline, number: 1 });
    const mistakes = [
      (other) => ({ task: drawNumber, args: (resources) => resources.buffer(other) }),
      () => ({ task: writeWords, args: fine }),
      () => ({ task: drawNumber, args: fine, record() {} }),
      () => ({ task: drawNumber, args: fine() }),
      () => ({ args: fine }),
      () => ({ task: drawNumber, args: () => ({ pipeline }) }),
      () => ({ task: drawNumber, args: fine, colorAttachments: [], sideEffect: true }),
    ];
    return mistakes.map((mistake) => {
      try {
        new RenderGraph().run(list, (frame) => {
          const other = frame.createBuffer({ label: 'other', size: 4, usage: 1 });
          const colorAttachments = [{ texture: frame.importTexture(output) }];
          frame.addRenderPass({ label: 'wrong', colorAttachments, ...mistake(other) });
        });
        return 'nothing';
      } catch (error) {
        return error.message;
      }
    });
  }, the);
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

function paint(kit, { layout, twice, fill }) {
  const { list, RenderGraph, BufferUsage, TextureUsage, writeWords, dispatchOnce, fillFrom } = kit;
  const graph = new RenderGraph();
  let pixels;
  graph.run(list, (frame) => {
    const buffer = frame.createBuffer({ size: 12, usage: BufferUsage.STORAGE | BufferUsage.COPY_DST });
    const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC;
    const texture = frame.createTexture({ size: [4, 1], format: 'r32uint', usage });
    const group = (resources) => resources.bindGroup({ layout, entries: [{ binding: 0, buffer }] });
    frame.addPass({
      label: 'write',
      writes: [buffer],
      task: writeWords,
      args: (resources) => ({ buffer: resources.buffer(buffer), words: Uint32Array.of(1, 10, 100) }),
    });
    for (const word of [0, 1, 2]) {
      frame.addComputePass({
        label: 'double',
        async: word === 1,
        writes: [buffer],
        task: dispatchOnce,
        args: (resources) => ({ pipeline: twice, group: group(resources) }),
      });
      frame.addRenderPass({
        label: 'fill',
        reads: [buffer],
        colorAttachments: [{ texture, clearValue: word === 0 ? Float32Array.of(7, 0, 0, 0) : undefined }],
        task: fillFrom,
        args: (resources) => ({ pipeline: fill, group: group(resources), left: word + 1, word }),
      });
    }
    frame.addPass({
      label: 'read',
      reads: [texture],
      sideEffect: true,
      record(immediate, resources) {
        pixels = immediate.readTexture(resources.texture(texture));
      },
    });
  });
  graph.release();
  return pixels;
}

test.each([{ workers: 2 }, { threads: 'none', workers: 0 }])(
  'copy, compute and render tasks give the pixels of their order, with %j',
  async (settings) => {
    const runtime = await start({
      backend: vulkan(),
      worker: () =>
        new Worker(new URL('../rhi/support/vulkan-worker.js', import.meta.url), { type: 'module' }),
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
      const bytes = await readBack(paint, { layout, twice, fill });
      expect([...new Uint32Array(new Uint8Array(bytes).buffer)]).toEqual([7, 2, 40, 800]);
    }
    [module, layout, twice, fill].forEach(device.release);
  },
);
