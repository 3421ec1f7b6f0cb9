import * as rp from 'renderpipe';
import { expect, test } from 'vitest';
import { allocate, free, heapBytesInUse, heapLockCounts, tryAllocate } from '../../dist/memory/heap.js';
import { lock, unlock } from '../../dist/memory/lock.js';
import { regions } from '../../dist/memory/views.js';
import { outOfOrder } from '../support/commands.js';
import { beginWith } from '../support/harness.js';
import { Churn, FreeAt } from './memory.bodies.js';

const begin = beginWith(new URL('./worker.js', import.meta.url));
const HEAP_BYTES = 8 << 20;
const alone = { threads: 'none', workers: 0, 'heap.bytes': HEAP_BYTES };

async function locksDuring(work) {
  const [before] = heapLockCounts();
  await work();
  return heapLockCounts()[0] - before;
}

const allocateAll = (sizes) => sizes.map((bytes) => allocate(bytes));

function largestAllocation() {
  let [fits, fails] = [0, HEAP_BYTES];
  while (fails - fits > 8) {
    const bytes = (fits + fails) >> 1;
    const address = tryAllocate(bytes);
    if (address !== 0) free(address);
    [fits, fails] = address === 0 ? [fits, bytes] : [bytes, fails];
  }
  return fits;
}

test('sizes that were allocated and freed before take no lock, nor do slightly smaller ones', async () => {
  await begin(alone);
  const sizes = [8, 100, 100, 100, 5000, 5000, 300_000];
  expect(await locksDuring(() => allocateAll(sizes).forEach(free))).toBeGreaterThan(0);
  expect(await locksDuring(() => allocateAll(sizes).forEach(free))).toBe(0);
  expect(await locksDuring(() => allocateAll([4900, 299_000]).forEach(free))).toBe(0);
});

test('blocks that another thread freed take no lock', async () => {
  await begin({ workers: 0 });
  const round = async () => {
    for (const address of allocateAll([700, 700, 40_000])) rp.enqueue(FreeAt, { address });
    await rp.flush();
  };
  await round();
  expect(await locksDuring(round)).toBe(0);
});

test('kept blocks are there while another thread has the lock, as one that died might', async () => {
  await begin(alone);
  const address = allocate(1000);
  free(address);
  lock(regions.heap);
  const again = allocate(1000);
  free(again);
  unlock(regions.heap);
  expect(again).toBe(address);
});

test('kept blocks do not count as in use, and give way to an allocation that needs their room', async () => {
  await begin(alone);
  const [largest, before] = [largestAllocation(), heapBytesInUse()];
  allocateAll(Array.from({ length: 100 }, (_, index) => 8 + index * 150)).forEach(free);
  expect(heapBytesInUse()).toBe(before);
  expect(tryAllocate(largest)).not.toBe(0);
});

test.each([
  ['a bin', Array(128).fill(1040), [1200]],
  ['all the room', [500_000, 530_000], [100_000]],
])('blocks that nobody asks for do not take up %s for good', async (_, unwanted, wanted) => {
  await begin(alone);
  allocateAll(unwanted).forEach(free);
  const round = () => allocateAll(wanted).forEach(free);
  round();
  round();
  expect(await locksDuring(round)).toBe(0);
});

test("a block from the heap's reserve is not kept for users", async () => {
  await begin(alone);
  while (tryAllocate(4096) || tryAllocate(8));
  free(tryAllocate(1000, 'reserved'));
  expect(tryAllocate(1000)).toBe(0);
});

test('threads that allocate and free at once never share a block, and lose none', async () => {
  await begin({ 'heap.bytes': HEAP_BYTES });
  const churn = (rounds) => rp.wait(rp.launchFor(Churn, 8, { rounds }));
  await churn(1);
  await rp.flush();
  const before = heapBytesInUse();
  await churn(200);
  expect([outOfOrder(), heapBytesInUse()]).toEqual([0, before]);
});

test('small blocks do not spoil the holes that large uploads take in turn', async () => {
  await begin(alone);
  const large = Math.floor(largestAllocation() / 3.5);
  let previous = allocate(large);
  for (let frame = 0; frame < 20; frame++) {
    const next = allocate(large);
    free(previous);
    allocate(1000 + 8 * frame);
    allocate(20_000);
    previous = next;
  }
  expect(tryAllocate(large)).not.toBe(0);
});

test('a full heap still finds the one hole of its bin that fits', async () => {
  await begin(alone);
  const sizes = [1.1, 1.05].map((MiB) => Math.floor(MiB * 2 ** 20));
  const [fits, tooSmall] = sizes.map((bytes) => allocateAll([bytes, 30_000])[0]);
  allocate(largestAllocation());
  free(fits);
  free(tooSmall);
  expect(tryAllocate(sizes[0])).toBe(fits);
});
