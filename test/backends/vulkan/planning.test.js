import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Ranges } from '../../../dist/backends/vulkan/memory/ranges.js';
import { rankMemoryTypes } from '../../../dist/backends/vulkan/memory/types.js';
import { planQueues } from '../../../dist/backends/vulkan/queue-plan.js';
import { queueFamilies } from './gpus.js';

const described = (families) =>
  families.map(([abilities, count]) => ({
    count,
    ...Object.fromEntries(
      ['graphics', 'compute', 'transfer', 'video'].map((name) => [name, abilities.includes(name)]),
    ),
  }));
const placesOf = (families) =>
  Object.values(planQueues(described(families))).map(({ family, index }) => `${family}.${index}`);

describe('graphics, compute and transfer work go to the narrowest queues that can do them', () => {
  test.each([
    ['NVIDIA', ['0.0', '2.0', '1.0']],
    ['AMD on Windows', ['0.0', '1.0', '2.0']],
    ['AMD with Mesa', ['0.0', '1.0', '1.1']],
    ['Intel Arc', ['0.0', '1.0', '2.0']],
    ['Intel integrated', ['0.0', '0.0', '0.0']],
    ['Mali', ['0.0', '0.1', '0.0']],
  ])('on %s', (gpu, places) => expect(placesOf(queueFamilies[gpu])).toEqual(places));

  test('wherever the device lists them', () => {
    expect(placesOf(queueFamilies.NVIDIA.toReversed())).toEqual(['4.0', '2.0', '3.0']);
  });

  test('and a device that cannot draw has no plan', () => {
    expect(planQueues(described([['compute transfer', 8]]))).toBeNull();
  });
});

test('on a discrete GPU resources go to its own memory, uploads avoid it, and readbacks are cached', () => {
  const [local, visible, coherent, cached, lazy] = [1, 2, 4, 8, 16];
  const flags = [
    0,
    local | lazy,
    local | visible | coherent,
    local,
    visible | coherent,
    visible | coherent | cached,
  ];
  const memory = {
    memoryTypeCount: flags.length,
    memoryTypes: flags.map((propertyFlags) => ({ propertyFlags })),
  };
  expect(rankMemoryTypes(memory, ~0, 'resource')).toEqual([3, 2, 0, 4, 5]);
  expect(rankMemoryTypes(memory, ~0, 'upload')).toEqual([4, 5, 2]);
  expect(rankMemoryTypes(memory, ~0, 'readback')).toEqual([5, 4, 2]);
  expect(rankMemoryTypes(memory, 0b010001, 'resource')).toEqual([0, 4]);
});

test('ranges of a block are aligned, never overlap, and merge back into the whole', () => {
  const BLOCK = 100_000;
  const step = fc.record({
    size: fc.integer({ min: 1, max: 9000 }),
    alignment: fc.constantFrom(1, 16, 256, 4096),
    frees: fc.option(fc.nat(), { freq: 2 }),
  });
  const staysValid = (steps) => {
    const ranges = new Ranges(BLOCK);
    const live = [];
    for (const { size, alignment, frees } of steps) {
      const offset = ranges.allocate(size, alignment);
      if (offset < 0) expect(live).not.toEqual([]);
      else {
        expect([offset % alignment, offset + size <= BLOCK]).toEqual([0, true]);
        expect(live.filter(([start, length]) => start < offset + size && offset < start + length)).toEqual(
          [],
        );
        live.push([offset, size]);
      }
      if (frees !== null) ranges.free(...live.splice(frees % live.length, 1)[0]);
    }
    for (const range of live) ranges.free(...range);
    expect([ranges.usedBytes, ranges.allocate(BLOCK, 4096)]).toEqual([0, 0]);
  };
  fc.assert(fc.property(fc.array(step, { maxLength: 80, size: 'max' }), staysValid), { seed: 1 });
});
