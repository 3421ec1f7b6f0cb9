import fc from 'fast-check';
import { device, enqueue, fence, flush, heap, launch, wait } from 'renderpipe';
import { expect, test } from 'vitest';
import { splitRuns } from '../../dist/rhi/execute/split.js';
import {
  CountFrame,
  DrawAroundRanges,
  DrawFromBufferWithGroup,
  DrawInParallel,
  DrawPausedAndLaterPasses,
  DrawSerially,
  DrawUnboundAfterRanges,
  RecordFourRanges,
} from './parallel.bodies.js';
import { Submit, submit, WaitAtLatchTask } from './support/commands.js';
import { beginPass, createLatch, isReached, make, openLatch } from './support/fixtures.js';
import { backend, gpuDone, logged, threadsOfSpans, until, useNull } from './support/harness.js';

const scene = () => ({ pipeline: make.pipeline('pipeline'), target: make.texture('target') });
const instances = (log) =>
  log.filter((line) => line.startsWith('draw')).map((line) => Number(line.split('=').at(-1)));
const upTo = (count) => Array.from({ length: count }, (_, item) => item);
const countOf = (log, start) => log.filter((line) => line.startsWith(start)).length;

test('a large pass is split over secondaries in order, and each binds its own state', async () => {
  await useNull({ 'rhi.minDrawsPerChunk': 10 });
  const layout = make.layout('layout', { buffer: { hasDynamicOffset: true } });
  const buffer = make.buffer('buffer');
  const group = make.group('group', layout, { buffer, size: 16 });
  const pipeline = make.pipeline('pipeline', [layout], { buffers: [{ arrayStride: 0, attributes: [] }] });
  const list = device.createList();
  device.record(list, (recorder) => {
    const pass = beginPass(recorder, make.texture('target'));
    pass.setViewport(1, 2, 3, 4);
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group, 512);
    pass.setVertexBuffer(0, buffer, 8);
    pass.setIndexBuffer(buffer, 'uint16');
    for (let item = 0; item < 35; item++) pass.drawIndexed(3, 1, 0, 0, item);
    pass.end();
  });
  await submit(list);
  const log = await logged();
  expect(instances(log)).toEqual(upTo(35));
  const secondaries = log.join('\n').split('executeSecondary\n').slice(1);
  expect(secondaries.map((text) => text.slice(0, text.indexOf('\ndraw')).split('\n'))).toEqual(
    upTo(3).map(() => [
      'setRenderPipeline render pipeline "pipeline"',
      'setViewport x=1 y=2 width=3 height=4 minDepth=0 maxDepth=1',
      'setScissorRect x=0 y=0 width=8 height=8',
      'setBlendConstant red=0 green=0 blue=0 alpha=0',
      'setStencilReference reference=0',
      'setVertexBuffer slot=0 buffer "buffer" offset=8',
      'setIndexBuffer buffer "buffer" bytesPerIndex=2 offset=0',
      'setBindGroup index=0 bind group "group" offsets=512',
    ]),
  );
});

test('a small pass stays whole, and so does a large one with secondaries switched off', async () => {
  const runtime = await useNull({ 'rhi.minDrawsPerChunk': 10 });
  enqueue(DrawSerially, { ...scene(), count: 19 });
  expect(await logged(/^executeSecondary/)).toEqual([]);
  runtime.set('rhi.secondaries', false);
  enqueue(DrawInParallel, { ...scene(), count: 20_000 });
  const log = await logged();
  expect([countOf(log, 'executeSecondary'), instances(log)]).toEqual([0, upTo(20_000)]);
});

test('a change of pipeline layout binds again the groups that it disturbs, and redundant binds are dropped', async () => {
  await useNull();
  const [a, b] = [
    make.layout('a', { buffer: {} }),
    make.layout('b', { buffer: { type: 'read-only-storage' } }),
  ];
  const [groupA, groupB] = [
    make.group('A', a, { buffer: make.buffer('buffer') }),
    make.group('B', b, { buffer: make.buffer('buffer') }),
  ];
  const list = device.createList();
  device.record(list, (recorder) => {
    const pass = beginPass(recorder, make.texture('target'));
    for (const [layout, first] of [
      [[a, b], groupA],
      [[a, b], groupA],
      [[b, b], groupB],
    ]) {
      pass.setPipeline(make.pipeline('pipeline', layout));
      pass.setBindGroup(0, first);
      pass.setBindGroup(1, groupB);
      pass.draw(3);
    }
    pass.end();
  });
  await submit(list);
  const log = (await logged(/^(setBindGroup|draw)/)).map((line) =>
    line.replace(/setBindGroup index=| bind group| vertex.*/g, ''),
  );
  expect(log).toEqual(['0 "A"', '1 "B"', 'draw', 'draw', '0 "B"', '1 "B"', 'draw']);
});

test.each([
  [true, 'can'],
  [false, 'cannot'],
])(
  'with parallelPasses %s, a pass %s be translated while the one before it is held up',
  async (parallelPasses) => {
    await useNull({
      'rhi.parallelPasses': parallelPasses,
      'rhi.secondaries': false,
      'rhi.minDrawsPerPrimary': 10,
    });
    await expectOvertaking(parallelPasses);
  },
);

test.each([
  [true, 'can'],
  [false, 'cannot'],
])(
  'with asyncPrimaries %s, a pass %s be translated while a secondary before it is held up',
  async (asyncPrimaries) => {
    await useNull({ workers: 3, 'rhi.asyncPrimaries': asyncPrimaries, 'rhi.minDrawsPerChunk': 10 });
    await expectOvertaking(asyncPrimaries);
  },
);

/** Pauses the translation of a pass's last draw, and checks whether the next pass is translated meanwhile. */
async function expectOvertaking(expected) {
  const resources = scene();
  await logged();
  backend.pauseTranslation(true);
  enqueue(DrawPausedAndLaterPasses, resources);
  await until(backend.translationIsPaused);
  await (expected ? until(backend.laterPassBegun) : fence().wait());
  const overtook = backend.laterPassBegun();
  const submittedEarly = backend.takeLog();
  backend.pauseTranslation(false);
  expect(submittedEarly).toEqual([]);
  expect(await logged(/^beginRenderPass/)).toEqual(['beginRenderPass "paused"', 'beginRenderPass "later"']);
  expect(overtook).toBe(expected);
}

test('ranges of a pass are recorded by tasks, inherit its viewport, and run in order between its own draws', async () => {
  const runtime = await useNull({ trace: true, 'rhi.minDrawsPerChunk': 10 });
  enqueue(DrawAroundRanges, scene());
  const log = await logged();
  expect(instances(log)).toEqual([1000, ...upTo(40), 2000]);
  expect(log.filter((line) => line.startsWith('setViewport'))).toEqual(
    upTo(6).map(() => 'setViewport x=0 y=0 width=2 height=2 minDepth=0 maxDepth=1'),
  );
  const spans = threadsOfSpans(runtime);
  expect(spans.Record).toHaveLength(5);
  expect([new Set(spans.Create), new Set(spans.Submit)]).toEqual([new Set(['RHI Aux']), new Set(['RHI'])]);
});

test.each([0, 2])('with %i workers, nothing is bound after drawParallel', async (workers) => {
  await useNull({ workers });
  const drawAfter = enqueue(DrawUnboundAfterRanges, scene());
  await expect(drawAfter).rejects.toThrow('RP_UNBOUND');
});

test('a range is translated as soon as it is recorded, before its pass is submitted, unless that is switched off', async () => {
  const runtime = await useNull({ 'rhi.minDrawsPerChunk': 10, 'rhi.pairedTranslation': false });
  const resources = scene();
  await flush();
  const recordOnly = () => wait(launch(RecordFourRanges, { ...resources, list: device.createList() }));
  await recordOnly();
  runtime.set('rhi.pairedTranslation', true);
  await recordOnly();
  await until(() => backend.secondariesBegun() >= 4);
  expect(backend.secondariesBegun()).toBe(4);
});

test.each([0, 2])(
  'with %i workers, a range that throws loses its whole pass, and the next pass runs',
  async (workers) => {
    const errors = [];
    const runtime = await useNull(
      { workers, 'rhi.minDrawsPerChunk': 10 },
      { onError: (error) => errors.push(error) },
    );
    const resources = scene();
    await flush();
    enqueue(DrawInParallel, { ...resources, count: 40, failAt: 35 });
    enqueue(DrawSerially, { ...resources, count: 2 });
    expect(instances(await logged())).toEqual([0, 1]);
    expect(errors).toMatchObject([{ message: expect.stringContaining('The loop failed.') }]);
    Object.values(resources).forEach(device.release);
    expect(await runtime.close()).toEqual({ leaks: [] });
  },
);

test('ranges that use one buffer in conflicting ways are reported, and their pass is skipped', async () => {
  const errors = [];
  await useNull({}, { onError: (error) => errors.push(error) });
  const [buffer, layout] = [make.buffer('contested'), make.layout('layout', { buffer: { type: 'storage' } })];
  enqueue(DrawFromBufferWithGroup, { ...scene(), buffer, group: make.group('group', layout, { buffer }) });
  expect(await logged(/^draw/)).toEqual([]);
  expect(errors).toMatchObject([{ code: 'RP_WRONG_USAGE', message: expect.stringContaining('"contested"') }]);
});

test.each(['full', 'render', 'none'])(
  'with threads %s, passes are submitted while every worker is stuck',
  async (threads) => {
    await useNull({ threads, workers: 1, 'rhi.minDrawsPerChunk': 10 });
    const latch = createLatch();
    launch(WaitAtLatchTask, { latch });
    await until(() => isReached(latch));
    enqueue(DrawInParallel, { ...scene(), count: 40 });
    const log = await logged().finally(() => openLatch(latch));
    expect(instances(log)).toEqual(upTo(40));
  },
);

/** Runs frames, and returns how many were recorded before the render thread had to wait. */
async function framesRecorded(runtime, expected, unblock) {
  const count = heap.allocate(Int32Array, 1);
  let enqueued = 0;
  const frames = (async () => {
    for (; enqueued < 6; enqueued++) {
      await runtime.frame(() => enqueue(CountFrame, { count }));
    }
  })();
  const recorded = () => Atomics.load(heap.view(count), 0);
  await until(() => enqueued > expected && recorded() >= expected && backend.renderThreadIsAsleep());
  const whileBlocked = recorded();
  unblock();
  await frames;
  await gpuDone();
  return whileBlocked;
}

test.each([0, 2])('the GPU owes at most %i frames when the next is recorded', async (framesInFlight) => {
  const runtime = await useNull({ frameLag: 4, 'rhi.framesInFlight': framesInFlight });
  backend.pauseGpu(true);
  expect(await framesRecorded(runtime, framesInFlight + 1, () => backend.pauseGpu(false))).toBe(
    framesInFlight + 1,
  );
});

test.each([
  [false, 1],
  [true, 2],
])(
  'with deferSubmit %s, %i frames are recorded before the first is submitted',
  async (deferSubmit, expected) => {
    const runtime = await useNull({ frameLag: 4, 'rhi.deferSubmit': deferSubmit, 'rhi.framesInFlight': 8 });
    const blocker = device.createList();
    enqueue(Submit, { lists: [blocker] });
    await fence().wait();
    expect(await framesRecorded(runtime, expected, () => device.record(blocker, () => {}))).toBe(expected);
  },
);

test('splitting keeps every run once and in order, leaves translated runs alone, and makes no needlessly small group', () => {
  const runs = fc.array(
    fc.record({ draws: fc.integer({ min: 0, max: 40 }), secondary: fc.option(fc.constant({}), { freq: 2 }) }),
    { maxLength: 30 },
  );
  const property = fc.property(
    runs,
    fc.integer({ min: 1, max: 50 }),
    fc.integer({ min: 2, max: 8 }),
    (given, minDraws, most) => {
      const translated = given.filter(({ secondary }) => secondary);
      const groups = splitRuns(given, minDraws, most);
      if (groups === null) return translated.length === 0;
      expect(groups.flat()).toEqual(given);
      for (const group of groups) {
        if (group.some(({ secondary }) => secondary)) expect(group).toHaveLength(1);
        if (translated.length === 0)
          expect(group.reduce((sum, { draws }) => sum + draws, 0)).toBeGreaterThanOrEqual(minDraws);
      }
      return translated.length > 0 || groups.length <= most;
    },
  );
  fc.assert(property, { seed: 7, numRuns: 500 });
});
