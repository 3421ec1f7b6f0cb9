import { device, enqueue, Worker } from 'renderpipe';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { make } from '../rhi/support/fixtures.js';
import { closeQuietly, logged, startNull } from '../rhi/support/harness.js';
import {
  AsyncCompute,
  Chain,
  DeclareWhileRecording,
  LoadUnwritten,
  NameRawHandle,
  ReadUnwritten,
  RecordNothing,
  ReleaseGraph,
  ReleaseWhileBuilding,
  RunInsideItself,
  TwoParallelPasses,
  UseUndeclared,
  WithKeptStencil,
  WithQueries,
  WithUnneededPasses,
  WithUnreadAttachment,
} from './graph.bodies.js';

const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });

let runtime;
let the;

beforeAll(async () => {
  runtime = await startNull({ 'rhi.device': 'three queues' }, { worker });
  const layout = make.layout('layout', { texture: {} });
  the = {
    layout,
    output: make.texture('output'),
    buffer: make.buffer('buffer'),
    pipeline: make.pipeline('pipeline'),
  };
});

beforeEach(async () => {
  await enqueue(ReleaseGraph);
  await logged();
});

afterAll(() => closeQuietly(runtime));

/** Runs one of the graphs of graph.bodies.js on the render thread, and resolves to its report. */
const run = async (graph, args) => JSON.parse(await enqueue(graph, { ...the, ...args }));

test('passes whose results nothing needs are culled, with their transients', async () => {
  const report = await run(WithUnneededPasses);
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

test('transients whose lives do not overlap share a texture, and later runs create nothing', async () => {
  expect(await run(Chain)).toMatchObject({ transients: 4, allocations: 2 });
  const log = await logged(/^(create|attach)/);
  expect(log.filter((line) => line.startsWith('attach')).map((line) => line.split(' ')[2])).toEqual([
    '"a"',
    '"b"',
    '"a"',
    '"b"',
    '"output"',
  ]);
  expect(log.filter((line) => line.startsWith('create'))).toHaveLength(4);
  for (let again = 0; again < 5; again++) await run(Chain);
  expect(await logged(/^(create|destroy)/)).toEqual([]);
});

test('what a graph no longer uses is released after a few runs, and the rest with the graph', async () => {
  await run(Chain);
  for (let again = 0; again < 3; again++) await run(Chain, { width: 16 });
  expect(await logged(/^destroy/)).toHaveLength(4);
  await enqueue(ReleaseGraph);
  expect(await logged(/^destroy/)).toHaveLength(4);
});

test('an attachment that nothing reads afterwards is discarded', async () => {
  await run(WithUnreadAttachment);
  expect(await logged(/^attach/)).toEqual([
    'attach texture "scratch" clear discard',
    'attach texture "wanted" clear store',
    'attach texture "output" clear store',
  ]);
});

test('the draws of several passes are recorded by tasks at once, and keep their order', async () => {
  await run(TwoParallelPasses);
  const upTo = (count) => Array.from({ length: count }, (_, item) => `${item}`);
  expect((await logged(/^draw/)).map((line) => line.split('=').at(-1))).toEqual([...upTo(30), ...upTo(20)]);
});

test('an async compute pass runs on the compute queue', async () => {
  await run(AsyncCompute);
  expect(await logged()).toEqual(['submit compute 1', 'pushDebugGroup "sums"', 'popDebugGroup']);
});

test('a run holds what is released during it', async () => {
  const doomed = make.buffer('doomed');
  await run(ReleaseWhileBuilding, { buffer: doomed });
  expect(await logged(/^(insert|destroy)/)).toEqual(['insertDebugMarker "true"', 'destroy buffer "doomed"']);
  expect(device.isLive(doomed)).toBe(false);
});

test.each([
  ['reading what no pass has written', /"reader" reads texture "blank"/, ReadUnwritten],
  ['loading what no pass has written', /"loader" reads texture "blank"/, LoadUnwritten],
  ['naming a raw handle', /"raw" names \d+/, NameRawHandle],
  ['using what a pass did not declare', /"sly" uses texture "hidden"/, UseUndeclared],
  ['declaring while recording', /"late" was declared after/, DeclareWhileRecording],
  ['a pass with nothing to record', /"idle" has no record/, RecordNothing],
  ['running a graph inside itself', /its own run/, RunInsideItself],
])('%s is an error, after which the graph still runs', async (_, message, mistake) => {
  await expect(run(mistake)).rejects.toThrow(new RegExp(`RP_BAD_GRAPH.*${message.source}`));
  expect(await run(Chain)).toMatchObject({ allocations: 2 });
});

test('a pass that clears the depth and keeps the stencil needs the pass that wrote the stencil', async () => {
  expect(await run(WithKeptStencil)).toMatchObject({
    recorded: ['stencil', 'masked'],
    culled: ['overwritten'],
  });
  expect((await logged(/^attach/)).slice(-3)).toEqual([
    'attach texture "volume" clear discard',
    'attach texture "mask" clear discard',
    'attach stencil of texture "mask" load store',
  ]);
});

test('a pass with occlusion queries is kept, with the passes that it needs', async () => {
  expect(await run(WithQueries)).toMatchObject({ recorded: ['occluders', 'queries'], culled: [] });
});
