// Render bundles and occlusion queries: their rules, lifetimes, barriers and poison.

import { device, flush } from 'renderpipe';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { readBuffer, readTexture, submit } from './support/commands.js';
import { make } from './support/fixtures.js';
import { closeQuietly, gpuDone, logged, startNull, thrownBy } from './support/harness.js';

let runtime;
const the = {};
const errors = [];

beforeAll(async () => {
  runtime = await startNull(
    { 'rhi.minDrawsPerChunk': 2 },
    { onError: (error) => errors.push(error.message) },
  );
  the.target = make.texture('target');
  the.layout = make.layout('layout', { texture: {} });
  the.pipeline = make.pipeline('pipeline');
  the.queries = device.createQuerySet({ label: 'queries', type: 'occlusion', count: 4 });
  the.timestamps = device.createQuerySet({ label: 'timestamps', count: 4 });
});

beforeEach(async () => {
  await logged();
  errors.length = 0;
});

afterAll(() => closeQuietly(runtime));

function record(use) {
  const list = device.createList();
  device.record(list, use);
  return list;
}

const pass = (draw, more) =>
  record((list) => {
    const encoder = list.beginRenderPass({
      colorAttachments: [{ texture: the.target, loadOp: 'clear' }],
      ...more,
    });
    draw(encoder);
    encoder.end();
  });
const querying = (draw) => pass(draw, { occlusionQuerySet: the.queries });
const bundle = (draw = () => {}, more = {}) =>
  device.createRenderBundle({ label: 'bundle', colorFormats: ['rgba8unorm'], ...more }, draw);
const execute = (one, more) => pass((draws) => draws.executeBundles([one]), more);
const sampling = (texture) =>
  bundle((draws) => draws.setBindGroup(0, make.group('group', the.layout, { texture })));
const calls =
  (...list) =>
  (encoder) => {
    for (const [method, ...fields] of list) encoder[method](...fields);
  };

function drawTwice(draws, pipeline = the.pipeline) {
  calls(['setPipeline', pipeline], ['draw', 3], ['draw', 3])(draws);
}

const depthStencilFormat = 'depth24plus-stencil8';
const readOnly = (more) => ({
  depthStencilAttachment: { texture: make.texture('depth', { format: depthStencilFormat }), ...more },
});
const [begin, end] = ['beginOcclusionQuery', 'endOcclusionQuery'];

test.each([
  [
    'a bundle for nothing',
    'RP_BAD_DESCRIPTOR',
    'draws to nothing',
    () => bundle(undefined, { colorFormats: [null] }),
  ],
  [
    'a bundle with a misspelt key',
    'RP_BAD_DESCRIPTOR',
    'sampleCount',
    () => bundle(undefined, { sampleCont: 4 }),
  ],
  [
    'a bundle with depth as a color',
    'RP_BAD_DESCRIPTOR',
    'not a color',
    () => bundle(undefined, { colorFormats: ['stencil8'] }),
  ],
  ['a bundle with no function', 'RP_BAD_ARGUMENT', 'no function', () => bundle(null)],
  [
    'a viewport in a bundle',
    'RP_WRONG_USAGE',
    'in the pass',
    () => bundle(calls(['setViewport', 0, 0, 1, 1])),
  ],
  [
    'a pipeline unlike its bundle',
    'RP_INCOMPATIBLE',
    '4x samples',
    () => bundle(drawTwice, { sampleCount: 4 }),
  ],
  [
    'a bundle unlike its pass',
    'RP_INCOMPATIBLE',
    '[none, rgba8unorm]',
    () => execute(bundle(undefined, { colorFormats: [null, 'rgba8unorm'] })),
  ],
  [
    'a bundle that may write read-only depth',
    'RP_INCOMPATIBLE',
    'depthReadOnly',
    () => execute(bundle(undefined, { depthStencilFormat }), readOnly({ depthReadOnly: true })),
  ],
  [
    'a bundle that may write a read-only stencil',
    'RP_INCOMPATIBLE',
    'stencilReadOnly',
    () =>
      execute(
        bundle(undefined, { depthStencilFormat, depthReadOnly: true }),
        readOnly({ depthReadOnly: true }),
      ),
  ],
  [
    'a draw after no bundles',
    'RP_UNBOUND',
    'no pipeline',
    () => pass(calls(['setPipeline', the.pipeline], ['executeBundles', []], ['draw', 3])),
  ],
  [
    'a draw after a bundle',
    'RP_UNBOUND',
    'no pipeline',
    () => pass(calls(['executeBundles', [bundle(drawTwice)]], ['draw', 3])),
  ],
  [
    "a bundle's encoder that was kept",
    'RP_RHI_LIST_STATE',
    'has ended',
    (kept = []) => {
      bundle((draws) => kept.push(draws));
      drawTwice(kept[0]);
    },
  ],
  ['a query with no set', 'RP_UNBOUND', 'occlusionQuerySet', () => pass(calls([begin, 0]))],
  ['a query past its set', 'RP_OUT_OF_BOUNDS', '"queries"', () => querying(calls([begin, 4]))],
  ['a query written twice', 'RP_WRONG_USAGE', 'twice', () => querying(calls([begin, 1], [end], [begin, 1]))],
  [
    'a query inside another',
    'RP_RHI_LIST_STATE',
    'query 0 is still open',
    () => querying(calls([begin, 0], [begin, 1])),
  ],
  ['a query left open', 'RP_RHI_LIST_STATE', 'query 2 is still open', () => querying(calls([begin, 2]))],
  ['the end of no query', 'RP_RHI_LIST_STATE', 'no occlusion query', () => querying(calls([end]))],
  [
    'timestamps as occlusion queries',
    'RP_WRONG_USAGE',
    '"timestamps"',
    () => pass(calls(), { occlusionQuerySet: the.timestamps }),
  ],
  [
    'occlusion queries as timestamps',
    'RP_WRONG_USAGE',
    '"queries"',
    () => record(calls(['writeTimestamp', the.queries, 0])),
  ],
])('%s is refused', (_, code, message, action) => {
  expect(thrownBy(action)).toMatchObject({ code, message: expect.stringContaining(message) });
});

test('a bundle keeps what it uses until it is released, and one whose recording throws keeps nothing', async () => {
  const [kept, dropped] = ['kept', 'dropped'].map((label) => make.pipeline(label));
  const one = bundle((draws) => drawTwice(draws, kept));
  expect(() => bundle(calls(['setPipeline', dropped], ['draw', -1]))).toThrow(/^RP_BAD_ARGUMENT/);
  [kept, dropped].forEach(device.release);
  await flush();
  expect([kept, dropped].map(device.isLive)).toEqual([true, false]);
  const list = execute(one);
  device.release(one);
  await submit(list);
  await gpuDone();
  expect(await logged(/^(draw|destroy render (bundle|pipeline "kept"))/)).toEqual([
    expect.stringMatching(/^draw/),
    expect.stringMatching(/^draw/),
    'destroy render bundle "bundle"',
    'destroy render pipeline "kept"',
  ]);
});

test('a pass of bundles is split, and each secondary sets the dynamic state', async () => {
  const one = bundle(drawTwice);
  await submit(pass(calls(['setStencilReference', 5], ['executeBundles', [one, one]])));
  const secondary = [
    'executeSecondary',
    'setStencilReference reference=5',
    'executeBundle render bundle "bundle"',
  ];
  expect(await logged(/^(execute|setStencil)/)).toEqual([...secondary, ...secondary]);
});

test('what a bundle reads gets its barrier, and its poison reaches the pass', async () => {
  const source = make.texture('source');
  const one = sampling(source);
  await submit(execute(one));
  expect(await logged(/^barrier texture "source" copyTarget/)).toEqual([
    'barrier texture "source" copyTarget -> sampled levels=0+1 layers=0+1',
  ]);
  expect(await readTexture(the.target)).toHaveLength(256);
  await submit(record(calls(['copyTextureToTexture', make.texture('too big'), source])), execute(one));
  await expect(readTexture(the.target)).rejects.toThrow(/"too big"/);
});

test('a bundle that uses a failed resource fails, and so does its pass', async () => {
  const one = bundle((draws) => drawTwice(draws, make.pipeline('too big')));
  await submit(execute(one));
  await expect(readTexture(the.target)).rejects.toThrow(/"too big"/);
  await flush();
  expect([device.hasFailed(one), errors.length]).toEqual([true, 1]);
});

test('a bundle that samples the attachment of its pass is reported, and the pass skipped', async () => {
  await submit(execute(sampling(the.target)));
  expect(await logged(/^beginRenderPass/)).toEqual([]);
  expect(errors).toEqual([
    expect.stringMatching(/^RP_WRONG_USAGE.*"target" is used as sampled and colorAttachment/),
  ]);
});

test('the queries of a skipped pass are poisoned until they are written again', async () => {
  const buffer = make.buffer('results');
  const resolve = (first) => record(calls(['resolveQuerySet', the.queries, first, 2, buffer, 0]));
  const query = (pipeline) => querying(calls([begin, 1], ['setPipeline', pipeline], [end]));
  await submit(query(make.pipeline('too big')), resolve(2));
  expect(await readBuffer(buffer)).toHaveLength(1024);
  await submit(resolve(0));
  await expect(readBuffer(buffer)).rejects.toThrow(/"too big"/);
  await submit(query(the.pipeline), resolve(0));
  expect(await readBuffer(buffer)).toHaveLength(1024);
});
