import { device } from 'renderpipe';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import {
  closeQuietly,
  logged,
  makeBuffer,
  makeLayout,
  makePipeline,
  makeTexture,
  onRender,
  startNull,
} from '../rhi/support/harness.js';

let runtime;
let the;

beforeAll(async () => {
  runtime = await startNull({ 'rhi.device': 'three queues' });
  const layout = makeLayout('layout', { texture: {} });
  the = {
    layout,
    output: makeTexture('output'),
    buffer: makeBuffer('buffer'),
    pipeline: makePipeline('pipeline'),
  };
  await onRender(({ kept, RenderGraph, TextureUsage }) => {
    const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING | TextureUsage.COPY_SRC;
    Object.assign(kept.get(), {
      graph: new RenderGraph(),
      image: (builder, label, width = 8) =>
        builder.createTexture({ label, size: [width, 8], format: 'rgba8unorm', usage }),
      clear: (texture) => [{ texture, clearValue: [0, 0, 0, 0] }],
    });
  });
});

beforeEach(async () => {
  await onRender(({ kept }) => kept.get().graph.release());
  await logged();
});

afterAll(() => closeQuietly(runtime));

/** Runs the graph on the render thread. `build` is sent as text, and gets what the test keeps there. */
const run = (build, values) =>
  onRender(
    (kit, { source, values }) => {
      const kept = kit.kept.get();
      return kept.graph.run(kit.list, (builder) =>
        new Function(`return ${source}`)()(builder, { ...kit, ...kept, ...values }),
      );
    },
    { source: String(build), values: { ...the, ...values } },
  );

test('passes whose results nothing needs are culled, with their transients', async () => {
  const report = await run((builder, { image, clear, output }) => {
    const [used, unused, unusedToo] = ['used', 'unused', 'unused too'].map((label) => image(builder, label));
    builder.addRenderPass({ label: 'overwritten', colorAttachments: clear(used) });
    builder.addRenderPass({ label: 'base', colorAttachments: clear(used) });
    builder.addRenderPass({ label: 'blended', colorAttachments: [{ texture: used }] });
    builder.addRenderPass({ label: 'feeds a dead pass', colorAttachments: clear(unused) });
    builder.addRenderPass({ label: 'dead', reads: [unused, used], colorAttachments: clear(unusedToo) });
    builder.addRenderPass({
      label: 'final',
      reads: [used],
      colorAttachments: clear(builder.importTexture(output)),
    });
    builder.addPass({ label: 'marker', sideEffect: true, record: (list) => list.insertDebugMarker('kept') });
  });
  expect(report).toEqual({
    recorded: ['base', 'blended', 'final', 'marker'],
    culled: ['overwritten', 'feeds a dead pass', 'dead'],
    transients: 1,
    allocations: 1,
  });
  expect((await logged(/^(beginRenderPass|insert)/)).map((line) => line.split(' ')[1])).toEqual([
    '"base"',
    '"blended"',
    '"final"',
    '"kept"',
  ]);
});

function chain(builder, { image, clear, output, layout, width }) {
  let reads = [];
  for (const label of ['a', 'b', 'c', 'd', 'final']) {
    const texture = label === 'final' ? builder.importTexture(output) : image(builder, label, width);
    const [source] = reads;
    const record = (pass, resources) =>
      source &&
      pass.setBindGroup(
        0,
        resources.bindGroup({ label: 'group', layout, entries: [{ binding: 0, texture: source }] }),
      );
    builder.addRenderPass({ label, reads, colorAttachments: clear(texture), record });
    reads = [texture];
  }
}

test('transients whose lives do not overlap share a texture, and later runs create nothing', async () => {
  expect(await run(chain)).toMatchObject({ transients: 4, allocations: 2 });
  const log = await logged(/^(create|attach)/);
  expect(log.filter((line) => line.startsWith('attach')).map((line) => line.split(' ')[2])).toEqual([
    '"a"',
    '"b"',
    '"a"',
    '"b"',
    '"output"',
  ]);
  expect(log.filter((line) => line.startsWith('create'))).toHaveLength(4);
  for (let again = 0; again < 5; again++) await run(chain);
  expect(await logged(/^(create|destroy)/)).toEqual([]);
});

test('what a graph no longer uses is released after a few runs, and the rest with the graph', async () => {
  await run(chain);
  for (let again = 0; again < 3; again++) await run(chain, { width: 16 });
  expect(await logged(/^destroy/)).toHaveLength(4);
  await onRender(({ kept }) => kept.get().graph.release());
  expect(await logged(/^destroy/)).toHaveLength(4);
});

test('an attachment that nothing reads afterwards is discarded', async () => {
  await run((builder, { image, clear, output }) => {
    const [scratch, wanted] = [image(builder, 'scratch'), image(builder, 'wanted')];
    builder.addRenderPass({ label: 'first', colorAttachments: [...clear(scratch), ...clear(wanted)] });
    builder.addRenderPass({
      label: 'final',
      reads: [wanted],
      colorAttachments: clear(builder.importTexture(output)),
    });
  });
  expect(await logged(/^attach/)).toEqual([
    'attach texture "scratch" clear discard',
    'attach texture "wanted" clear store',
    'attach texture "output" clear store',
  ]);
});

test('the draws of several passes are recorded by tasks at once, and keep their order', async () => {
  await run((builder, { clear, output, pipeline, numberedDraws }) => {
    for (const count of [30, 20]) {
      const record = (pass) =>
        pass.drawParallel(numberedDraws, count, { pipeline, failAt: -1 }, { grain: 10 });
      builder.addRenderPass({
        label: 'pass',
        colorAttachments: clear(builder.importTexture(output)),
        record,
      });
    }
  });
  const upTo = (count) => Array.from({ length: count }, (_, item) => `${item}`);
  expect((await logged(/^draw/)).map((line) => line.split('=').at(-1))).toEqual([...upTo(30), ...upTo(20)]);
});

test('an async compute pass runs on the compute queue', async () => {
  await run((builder, { buffer }) => {
    builder.addComputePass({
      label: 'sums',
      async: true,
      writes: [builder.importBuffer(buffer)],
      record() {},
    });
  });
  expect(await logged()).toEqual(['submit compute 1', 'pushDebugGroup "sums"', 'popDebugGroup']);
});

test('a run holds what is released during it', async () => {
  const doomed = makeBuffer('doomed');
  await run(
    (builder, { device, doomed, latch, onRhiThread }) => {
      device.release(doomed);
      // Without the graph's own hold, the end of this one would dispatch the deletion.
      device.hold(() => {});
      const gate = latch.create();
      onRhiThread(({ latch }, { gate }) => latch.open(gate), { gate });
      latch.wait(gate);
      builder.addPass({
        label: 'late',
        sideEffect: true,
        record: (list) => list.insertDebugMarker(`${device.isLive(doomed)}`),
      });
    },
    { doomed },
  );
  expect(await logged(/^(insert|destroy)/)).toEqual(['insertDebugMarker "true"', 'destroy buffer "doomed"']);
  expect(device.isLive(doomed)).toBe(false);
});

test.each([
  [
    'reading what no pass has written',
    /"reader" reads texture "blank"/,
    (builder, { image }) => builder.addPass({ label: 'reader', reads: [image(builder, 'blank')] }),
  ],
  [
    'loading what no pass has written',
    /"loader" reads texture "blank"/,
    (builder, { image }) =>
      builder.addRenderPass({ label: 'loader', colorAttachments: [{ texture: image(builder, 'blank') }] }),
  ],
  [
    'naming a raw handle',
    /"raw" names \d+/,
    (builder, { output }) => builder.addPass({ label: 'raw', writes: [output] }),
  ],
  [
    'using what a pass did not declare',
    /"sly" uses texture "hidden"/,
    (builder, { output }) => {
      const hidden = builder.importTexture(output, 'hidden');
      builder.addPass({
        label: 'sly',
        sideEffect: true,
        record: (_, resources) => resources.texture(hidden),
      });
    },
  ],
  [
    'declaring while recording',
    /"late" was declared after/,
    (builder) =>
      builder.addPass({
        label: 'first',
        sideEffect: true,
        record: () => builder.addPass({ label: 'late', record() {} }),
      }),
  ],
  [
    'a pass with nothing to record',
    /"idle" has no record/,
    (builder) => builder.addComputePass({ label: 'idle' }),
  ],
  ['running a graph inside itself', /its own run/, (_, { graph, list }) => graph.run(list, () => {})],
])('%s is an error, after which the graph still runs', async (_, message, build) => {
  await expect(run(build)).rejects.toThrow(new RegExp(`RP_BAD_GRAPH.*${message.source}`));
  expect(await run(chain)).toMatchObject({ allocations: 2 });
});
