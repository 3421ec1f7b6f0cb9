import { fence, flush } from 'renderpipe';
import { expect, test } from 'vitest';
import { VulkanError } from '../../../dist/backends/vulkan/api/bind.js';
import { picture, run } from './running.js';
import { startStandIn } from './stand-in.js';

const OUT_OF_DEVICE_MEMORY = -2;
const DEVICE_LOST = -4;
const MiB = 2 ** 20;
const RESOURCE_KINDS = [
  'Image',
  'ImageView',
  'Sampler',
  'ShaderModule',
  'DescriptorSetLayout',
  'DescriptorPool',
  'PipelineLayout',
  'QueryPool',
];
const ALL_KINDS = [...RESOURCE_KINDS, 'Buffer', 'CommandPool', 'Semaphore', 'Device', 'Instance'];

const failWith = (result) => () => {
  throw new VulkanError('the call', result);
};

async function settle() {
  await fence({ depth: 'gpu' }).wait();
  await flush();
}

function stillLive(gpu, kinds) {
  const pipelines = ['Graphics', 'Compute'].flatMap((kind) => gpu.calls(`vkCreate${kind}Pipelines`));
  const undestroyed = pipelines.length > gpu.calls('vkDestroyPipeline').length ? ['Pipeline'] : [];
  return [...kinds.filter((kind) => gpu.live(kind) !== 0), ...undestroyed];
}

test('20,000 buffers can be live at once, in far fewer allocations than any driver allows', async () => {
  const gpu = await startStandIn();
  const numbers = await run('manyBuffers', { count: 20_000 }, Uint32Array);
  expect([numbers.length, numbers.findIndex((value, place) => value !== place)]).toEqual([20_000, -1]);
  expect(gpu.calls('vkAllocateMemory').length).toBeLessThan(200);
});

test('released resources are destroyed while the runtime runs, and everything else at close', async () => {
  const gpu = await startStandIn();
  for (const name of ['cube', 'indirect', 'timestamps', 'multisample']) await run(name);
  await settle();
  expect(RESOURCE_KINDS.filter((kind) => gpu.calls(`vkCreate${kind}`).length === 0)).toEqual([]);
  expect(stillLive(gpu, RESOURCE_KINDS)).toEqual([]);
  await gpu.runtime.close();
  expect([stillLive(gpu, ALL_KINDS), gpu.allocations()]).toEqual([[], 0]);
});

test('steady frames recycle pools, command buffers, staging memory and descriptor sets', async () => {
  const gpu = await startStandIn();
  const FRAMES = 60;
  for (let frame = 1; frame <= FRAMES; frame++) {
    let readback;
    await gpu.runtime.frame(() => {
      readback = run('churnGroups', { isLast: frame === FRAMES }, Uint32Array);
    });
    await readback;
    await settle();
  }
  const count = (name) => gpu.calls(name).length;
  expect(count('vkResetCommandPool')).toBeGreaterThanOrEqual(FRAMES - 1);
  expect(count('vkCreateCommandPool')).toBeLessThan(6);
  expect(count('vkAllocateCommandBuffers')).toBeLessThan(20);
  expect(count('vkAllocateMemory')).toBeLessThan(10);
  expect(count('vkAllocateDescriptorSets')).toBe(20);
});

test('when the driver refuses a large block, a resource gets a small one of its own', async () => {
  const gpu = await startStandIn();
  gpu.faults.vkAllocateMemory = (_, { allocationSize }) =>
    allocationSize > 4 * MiB && failWith(OUT_OF_DEVICE_MEMORY)();
  expect(await picture('corner')).toBe('R...');
});

test('running out of memory fails that resource alone, by name, and leaves nothing behind', async () => {
  const errors = [];
  const gpu = await startStandIn({ onError: (error) => errors.push(error) });
  gpu.faults.vkAllocateMemory = (_, { allocationSize }) =>
    allocationSize > 20 * MiB && failWith(OUT_OF_DEVICE_MEMORY)();
  const descriptor = { label: 'terrain', size: [4096, 4096], format: 'rgba8unorm', usage: 4 };
  await run('tryCreate', { call: 'createTexture', descriptor });
  await settle();
  expect(errors).toMatchObject([
    { code: 'RP_OUT_OF_MEMORY', message: expect.stringMatching(/"terrain".*MiB/) },
  ]);
  expect(gpu.live('Image')).toBe(0);
  expect(await picture('corner')).toBe('R...');
});

test.each(['vkQueueSubmit', 'vkGetSemaphoreCounterValue', 'vkCreateImage'])(
  'a device lost in %s fails this wait and later ones, and close still destroys everything',
  async (command) => {
    const gpu = await startStandIn();
    await picture('corner');
    gpu.faults[command] = failWith(DEVICE_LOST);
    await expect(picture('corner')).rejects.toMatchObject({ code: 'RP_DEVICE_LOST' });
    await expect((async () => flush())()).rejects.toMatchObject({ code: 'RP_DEVICE_LOST' });
    await gpu.runtime.close().catch((error) => expect(error.code).toBe('RP_DEVICE_LOST'));
    expect([stillLive(gpu, ALL_KINDS), gpu.allocations()]).toEqual([[], 0]);
  },
);
