import fc from 'fast-check';
import * as rp from 'renderpipe';
import { expect, test } from 'vitest';
import { HandlePool } from '../../dist/memory/handles.js';
import { allocate, free, heapBytesInUse, tryAllocate } from '../../dist/memory/heap.js';
import { i32, regions } from '../../dist/memory/views.js';
import { A, Arrive, B, Reply, say } from '../support/commands.js';
import { beginWith, coded } from '../support/harness.js';
import { arrived } from '../support/shared-state.js';
import { Fill, LaunchNested, SendToA } from './memory.bodies.js';

const begin = beginWith(new URL('./worker.js', import.meta.url));

const alone = { threads: 'none', workers: 0, 'heap.bytes': 8 << 20 };
const { t } = rp;
const things = rp.defineTable(
  'things',
  { at: t.vec3, mass: t.f64, on: t.bool, side: t.enum('left', 'right') },
  { capacity: 2 },
);

test('heap blocks never overlap, and merge again when freed', async () => {
  await begin(alone);
  const before = heapBytesInUse();
  const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(), fc.oneof(fc.nat(64), fc.nat(30_000))), {
    maxLength: 150,
    size: 'max',
  });
  const staysSound = (steps) => {
    const live = [];
    const release = (place) => {
      const [{ at, words }] = live.splice(place, 1);
      expect(i32.subarray(at, at + words).every((word) => word === at)).toBe(true);
      free(at);
    };
    for (const [frees, pick, bytes] of steps) {
      if (frees && live.length > 0) release(pick % live.length);
      const at = allocate(bytes);
      live.push({ at, words: Math.ceil(bytes / 4) });
      i32.fill(at, at, at + Math.ceil(bytes / 4));
    }
    while (live.length > 0) release(live.length >> 1);
    expect(heapBytesInUse()).toBe(before);
    free(allocate((8 << 20) - before - regions.end * 4 - 180_000));
  };
  fc.assert(fc.property(steps, staysSound), { seed: 1, numRuns: 60 });
});

test('a full heap is a coded error, and the runtime goes on', async () => {
  await begin(alone);
  expect(() => rp.heap.allocate(Float32Array, 8 << 20)).toThrow(coded('RP_HEAP_FULL', /heap.bytes/));
  expect([...rp.heap.view(rp.heap.from(Int16Array.of(1, -2)))]).toEqual([1, -2]);
});

test('a block is shared between threads, and stale once freed', async () => {
  await begin();
  const block = rp.heap.allocate(Float64Array, 2);
  await rp.wait(rp.launch(Fill, { block, value: 0.1 }));
  expect([...rp.heap.view(block)]).toEqual([0.1, 0.1]);
  rp.heap.free(block);
  for (const use of [rp.heap.view, rp.heap.free]) expect(() => use(block)).toThrow(coded('RP_STALE_HANDLE'));
});

test('a handle stays a small positive integer when its generation wraps', async () => {
  await begin(alone);
  const pool = new HandlePool(HandlePool.create(1));
  let previous = 0;
  for (let i = 0; i < 5000; i++) {
    const handle = pool.allocate();
    expect([handle > 0 && handle < 2 ** 31, pool.isLive(previous), pool.free(handle)]).toEqual([
      true,
      false,
      true,
    ]);
    previous = handle;
  }
});

test('a table has typed rows that start as zeros, and says when it is full or a row is stale', async () => {
  await begin(alone);
  const [first, second] = [things.allocate(), things.allocate()];
  Object.assign(things.get(second), { at: [1, 2, 3], mass: 0.1, on: true, side: 'right' });
  expect(things.get(second)).toMatchObject({
    at: Float32Array.of(1, 2, 3),
    mass: 0.1,
    on: true,
    side: 'right',
  });
  expect(things.columns.at[things.indexOf(second) * 3 + 2]).toBe(3);
  expect(() => Object.assign(things.get(first), { side: 'up' })).toThrow(
    coded('RP_BAD_ARGUMENT', /"side" of table "things"/),
  );
  expect(() => things.allocate()).toThrow(coded('RP_TABLE_FULL', /"things"/));
  things.free(second);
  const third = things.allocate();
  expect(() => things.get(second)).toThrow(coded('RP_STALE_HANDLE', /"things"/));
  expect([things.get(third).mass, things.get(third).side, things.handles()]).toEqual([
    0,
    'left',
    [first, third],
  ]);
  expect(() => rp.defineTable('bad', { name: t.string })).toThrow(coded('RP_BAD_DEFINITION', /"name"/));
});

test('frames, lists, tasks and results leave the shared heap as they found it', async () => {
  const runtime = await begin({ checks: true });
  const work = async (frames) => {
    for (let frame = 0; frame < frames; frame++) {
      await runtime.frame(() => {
        rp.parallelRecord(SendToA, 8, {});
        rp.transaction(() => B.enqueue(LaunchNested));
        return rp.syncScope(() => rp.enqueue(Reply, { text: 'x'.repeat(1000) }));
      });
    }
    await rp.flush();
    return heapBytesInUse();
  };
  const warm = await work(100);
  // Each thread may yet open a chunk for each destination.
  expect((await work(2000)) - warm).toBeLessThan(12 * rp.setting('queue.chunkBytes'));
});

test('pipes, fences and errors still work when users have filled the heap', async () => {
  const runtime = await begin({ 'heap.bytes': 16 << 20 });
  await runtime.frame(() => say('first', A));
  await rp.flush();
  while (tryAllocate(4096) || tryAllocate(8));
  for (let frame = 0; frame < 3; frame++) {
    await runtime.frame(() =>
      Array.from({ length: 100 }, () => A.enqueue(Arrive, { latch: 0 }) ?? rp.fence()),
    );
  }
  expect(() => rp.heap.allocate(Uint8Array, 1 << 20)).toThrow(coded('RP_HEAP_FULL'));
  await arrived(0, 300);
});
