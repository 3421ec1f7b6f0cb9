import { afterAll, afterEach, expect, test } from 'vitest';
import { systemLibrary } from '../../../dist/backends/vulkan/api/library.js';
import { Gpu } from '../../../dist/backends/vulkan/gpu.js';
import { Allocator } from '../../../dist/backends/vulkan/memory/allocator.js';
import { StagingRing } from '../../../dist/backends/vulkan/memory/staging.js';
import { openDevice } from '../../../dist/backends/vulkan/open-device.js';

const MiB = 2 ** 20;
const gpu = new Gpu(systemLibrary, openDevice(systemLibrary, '', false));
const allocations = () => [...gpu.objects].filter(({ kind }) => kind === 'memory').length;
const needs = (size) => ({ size, alignment: 256, memoryTypeBits: ~0 });

afterEach(() => gpu.destroyAll([...gpu.objects]));

afterAll(() => {
  gpu.vk.vkDestroyDevice(gpu.device);
  gpu.api.vkDestroyInstance(gpu.properties.instance);
});

function turn(ring, ...sizes) {
  const inUse = [];
  for (const size of sizes) ring.reserve(inUse, 'upload', size);
  ring.takeBack(inUse);
}

test('emptied blocks go back to the driver, but for one', () => {
  const allocator = new Allocator(gpu);
  const made = Array.from({ length: 20 }, () => allocator.allocate(needs(2 * MiB), 'linear'));
  expect(allocations()).toBe(3);
  for (const allocation of made) allocator.free(allocation);
  expect(allocations()).toBe(1);
});

test('buffers and images never share a block', () => {
  const allocator = new Allocator(gpu);
  const [first, image, second] = ['linear', 'tiled', 'linear'].map((kind) =>
    allocator.allocate(needs(100), kind),
  );
  expect([second.block === first.block, second.offset, image.block === first.block]).toEqual([
    true,
    256,
    false,
  ]);
});

test('the staging memory of one large upload is freed once frames have done without it', () => {
  const ring = new StagingRing(gpu, new Allocator(gpu));
  turn(ring, 100, 20 * MiB);
  turn(ring, 100);
  expect(allocations()).toBe(2);
  for (let frame = 0; frame < 40; frame++) turn(ring, 100);
  expect(allocations()).toBe(1);
});

test('a ring that goes idle keeps no more than one usual staging buffer', () => {
  const ring = new StagingRing(gpu, new Allocator(gpu));
  turn(ring, 20 * MiB, 20 * MiB, 40 * MiB);
  expect(allocations()).toBe(3);
  ring.trim();
  expect(allocations()).toBe(1);
});
