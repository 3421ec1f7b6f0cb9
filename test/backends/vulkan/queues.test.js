import { describe, expect, test } from 'vitest';
import { queueFamilies } from './gpus.js';
import { picture, run } from './running.js';
import { startStandIn } from './stand-in.js';

const CONCURRENT = 1;
const COLOR_ATTACHMENT = 0x10;
/** Top, bottom, transfer, host and "all commands", which any queue may name; then indirect and compute. */
const TRANSFER_STAGES = 0x1 | 0x2000 | 0x1000 | 0x4000 | 0x10000;
const COMPUTE_STAGES = TRANSFER_STAGES | 0x2 | 0x800;

/** Each submit, with its queue, its semaphores, and the commands and pool family of its command buffers. */
function submitsIn({ log }) {
  const familyOfPool = new Map();
  const familyOfBuffer = new Map();
  const recorded = new Map();
  const submits = [];
  for (const { name, args, result } of log) {
    if (name === 'vkCreateCommandPool') familyOfPool.set(result, args[1].queueFamilyIndex);
    if (name === 'vkAllocateCommandBuffers')
      familyOfBuffer.set(result, familyOfPool.get(args[1].commandPool));
    if (name === 'vkBeginCommandBuffer') recorded.set(args[0], []);
    if (name.startsWith('vkCmd')) recorded.get(args[0]).push({ name, args });
    if (name !== 'vkQueueSubmit') continue;
    const [queue, [{ pCommandBuffers, pWaitSemaphores, pSignalSemaphores }]] = args;
    submits.push({
      queue,
      waitsFor: pWaitSemaphores,
      timeline: pSignalSemaphores[0],
      families: pCommandBuffers.map((buffer) => familyOfBuffer.get(buffer)),
      commands: pCommandBuffers.flatMap((buffer) => recorded.get(buffer)),
    });
  }
  return submits;
}

const containing = (submits, command) =>
  submits.find(({ commands }) => commands.some(({ name }) => name === command));

describe.each([
  ['NVIDIA', { compute: '2.0', transfer: '1.0', queues: { 0: 1, 2: 1, 1: 1 } }],
  ['AMD on Windows', { compute: '1.0', transfer: '2.0', queues: { 0: 1, 1: 1, 2: 1 } }],
  ['AMD with Mesa', { compute: '1.0', transfer: '1.1', queues: { 0: 1, 1: 2 } }],
  ['Intel integrated', { compute: '0.0', transfer: '0.0', queues: { 0: 1 } }],
  ['Mali', { compute: '0.1', transfer: '0.0', queues: { 0: 2 } }],
])('with the queues of %s', (name, expected) => {
  const families = queueFamilies[name];

  async function uploadComputeAndDraw() {
    const gpu = await startStandIn({ families });
    expect(await picture('indirect')).toBe('R.R');
    return gpu;
  }

  test('each kind of work goes to its queue, and waits for the timeline of the one that it depends on', async () => {
    const gpu = await uploadComputeAndDraw();
    const [, { pQueueCreateInfos }] = gpu.calls('vkCreateDevice')[0].args;
    const asked = pQueueCreateInfos.map((info) => [info.queueFamilyIndex, info.pQueuePriorities.length]);
    expect(Object.fromEntries(asked)).toEqual(expected.queues);

    const submits = submitsIn(gpu);
    const [dispatch, draw] = [
      containing(submits, 'vkCmdDispatchIndirect'),
      containing(submits, 'vkCmdDrawIndirect'),
    ];
    const sizes = dispatch.commands.find(({ name }) => name === 'vkCmdDispatchIndirect').args[1];
    const upload = submits.find(({ commands }) =>
      commands.some(({ name, args }) => name === 'vkCmdUpdateBuffer' && args[1] === sizes),
    );
    expect([upload.queue, dispatch.queue, draw.queue]).toEqual([expected.transfer, expected.compute, '0.0']);
    if (upload.queue !== dispatch.queue) expect(dispatch.waitsFor).toContain(upload.timeline);
    if (dispatch.queue !== draw.queue) expect(draw.waitsFor).toContain(dispatch.timeline);
  });

  test("a queue gets only its own family's command buffers, and no stage or command that the family lacks", async () => {
    const gpu = await uploadComputeAndDraw();
    expect(await run('computeBetweenPasses', {}, Float32Array)).toEqual([1, 0, 0, 1]);
    for (const { queue, families: pools, commands } of submitsIn(gpu)) {
      const family = Number.parseInt(queue, 10);
      expect(pools.filter((pool) => pool !== family)).toEqual([]);
      const [abilities] = families[family];
      if (abilities.includes('graphics')) continue;
      const computes = abilities.includes('compute');
      for (const { name, args } of commands) {
        expect(name).toMatch(
          computes ? /Barrier|Buffer$|Dispatch|BindPipeline|BindDescriptorSets|Label/ : /Barrier|Buffer$/,
        );
        if (name === 'vkCmdPipelineBarrier')
          expect((args[1] | args[2]) & ~(computes ? COMPUTE_STAGES : TRANSFER_STAGES)).toBe(0);
      }
    }
  });

  test('buffers and sampled textures are shared by the families in use, and attachments are not', async () => {
    const gpu = await uploadComputeAndDraw();
    await run('cube');
    const inUse = Object.keys(expected.queues).map(Number);
    const sharersOf = (info) => (info.sharingMode === CONCURRENT ? info.pQueueFamilyIndices.toSorted() : [0]);
    for (const { args } of gpu.calls('vkCreateBuffer')) expect(sharersOf(args[1])).toEqual(inUse);
    const images = gpu
      .calls('vkCreateImage')
      .map(({ args }) => [args[1].usage & COLOR_ATTACHMENT, sharersOf(args[1])]);
    expect(images).toEqual([
      [COLOR_ATTACHMENT, [0]],
      [0, inUse],
    ]);
  });
});

test('with the switches off, everything goes to the graphics queue and the picture is the same', async () => {
  const settings = { 'rhi.computeQueue': false, 'rhi.transferQueue': false };
  const gpu = await startStandIn({ families: queueFamilies.NVIDIA, settings });
  expect(await picture('indirect')).toBe('R.R');
  expect(new Set(submitsIn(gpu).map(({ queue }) => queue))).toEqual(new Set(['0.0']));
});
