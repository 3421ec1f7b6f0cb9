import { device } from 'renderpipe';
import { expect, test } from 'vitest';
import { submit } from './support/commands.js';
import { beginPass, make } from './support/fixtures.js';
import { logged, useNull } from './support/harness.js';

/** Submits one list for each recorder, and returns the matching lines without their fields. */
async function run(pattern, ...recorders) {
  await logged();
  const lists = recorders.map((record) => {
    const list = record.compute ? device.createComputeList() : device.createList();
    if (record.compute) device.recordCompute(list, record.compute);
    else device.record(list, record);
    return list;
  });
  await submit(...lists);
  return (await logged(pattern)).map((line) =>
    line.startsWith('barrier') ? line : line.replace(/ \w+=\S+/g, ''),
  );
}

function computeOn(entry, resource) {
  const layout = make.layout('layout', entry);
  const [pipeline, group] = [
    make.computePipeline('compute', [layout]),
    make.group('group', layout, resource),
  ];
  return (list) => {
    const pass = list.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(1);
    pass.end();
  };
}

function drawFrom(buffer) {
  const [pipeline, target] = [make.pipeline('pipeline'), make.texture('target')];
  return (list) => {
    const pass = beginPass(list, target);
    pass.setPipeline(pipeline);
    pass.drawIndirect(buffer);
    pass.end();
  };
}

test('a write is followed by one barrier, and repeated reads by none, across lists', async () => {
  await useNull();
  const buffer = make.buffer('args');
  const [write, draw] = [computeOn({ buffer: { type: 'storage' } }, { buffer }), drawFrom(buffer)];
  expect(await run(/^(barrier buffer|dispatch|draw)/, write, write, draw, draw, write)).toEqual([
    'barrier buffer "args" copyTarget -> storageWrite',
    'dispatch',
    'barrier buffer "args" storageWrite -> storageWrite',
    'dispatch',
    'barrier buffer "args" storageWrite -> indirect',
    'drawIndirect buffer "args"',
    'drawIndirect buffer "args"',
    'barrier buffer "args" indirect -> storageWrite',
    'dispatch',
  ]);
});

test('independent uploads share their barriers, and only overlapping ones are kept apart', async () => {
  await useNull();
  const [a, b] = [make.buffer('a'), make.buffer('b')];
  const writes = (list) => {
    for (const [buffer, offset] of [
      [a, 0],
      [b, 0],
      [a, 8],
      [a, 4],
    ])
      list.writeBuffer(buffer, offset, new Float32Array(2));
  };
  expect(await run(/^(barrier|write)/, writes)).toEqual([
    'barrier buffer "a" copyTarget -> copyTarget',
    'barrier buffer "b" copyTarget -> copyTarget',
    'writeBuffer buffer "a"',
    'writeBuffer buffer "b"',
    'writeBuffer buffer "a"',
    'barrier buffer "a" copyTarget -> copyTarget',
    'writeBuffer buffer "a"',
  ]);
});

test('each level and layer of a texture has its own state', async () => {
  await useNull();
  const texture = make.texture('chain', { size: [8, 8, 3], mipLevelCount: 3 });
  const sample = computeOn({ texture: { viewDimension: '2d-array' } }, { texture });
  const drawToOne = (list) =>
    list.beginRenderPass({ colorAttachments: [{ texture, mipLevel: 1, arrayLayer: 1 }] }).end();
  expect(
    (await run(/^barrier/, drawToOne, sample, sample)).map((line) =>
      line.replace('barrier texture "chain" ', ''),
    ),
  ).toEqual([
    'copyTarget -> colorAttachment levels=1+1 layers=1+1',
    'copyTarget -> sampled levels=0+1 layers=0+3',
    'copyTarget -> sampled levels=1+1 layers=0+1',
    'colorAttachment -> sampled levels=1+1 layers=1+1',
    'copyTarget -> sampled levels=1+1 layers=2+1',
    'copyTarget -> sampled levels=2+1 layers=0+3',
  ]);
});

test('with three queues, uploads and compute lists go to their own, and wait only for what they depend on', async () => {
  await useNull({ 'rhi.device': 'three queues' });
  const buffer = make.buffer('args');
  const [compute, draw] = [computeOn({ buffer: { type: 'storage' } }, { buffer }), drawFrom(buffer)];
  const upload = (list) => list.clearBuffer(buffer);
  const submits = await run(/^submit/, upload, { compute }, draw, upload);
  const [firstUpload, secondUpload] = submits.filter((line) => line.startsWith('submit transfer'));
  const graphicsValue = submits.find((line) => line.startsWith('submit graphics')).split(' ')[2];
  expect([
    firstUpload,
    ...submits.filter((line) => !line.startsWith('submit transfer')),
    secondUpload,
  ]).toEqual([
    'submit transfer 2',
    'submit compute 1 after transfer 2',
    `submit graphics ${graphicsValue} after compute 1 after transfer 2`,
    `submit transfer 3 after graphics ${graphicsValue} after compute 1`,
  ]);
});

test('a compute list that reads an attachment stays on the graphics queue', async () => {
  await useNull({ 'rhi.device': 'three queues' });
  const compute = computeOn({ texture: {} }, { texture: make.texture('attachment') });
  expect(await run(/^submit/, { compute })).toEqual([expect.stringMatching(/^submit graphics \d+$/)]);
});

test.each([{ 'rhi.device': 'three queues', 'rhi.computeQueue': false, 'rhi.transferQueue': false }, {}])(
  'with %j, all work goes to the graphics queue',
  async (settings) => {
    await useNull(settings);
    const buffer = make.buffer('buffer');
    const compute = computeOn({ buffer: { type: 'storage' } }, { buffer });
    const submits = await run(/^submit/, (list) => list.clearBuffer(buffer), { compute });
    expect([...new Set(submits.map((line) => line.replace(/ \d+$/, '')))]).toEqual(['submit graphics']);
  },
);
