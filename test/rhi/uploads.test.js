import fc from 'fast-check';
import { BufferUsage, device } from 'renderpipe';
import { expect, test } from 'vitest';
import { submit } from './support/commands.js';
import { logged, useNull } from './support/harness.js';

/** Writes each `[offset, bytes]` to a new buffer, and returns how many barriers come before each write. */
async function barriersBefore(size, writes) {
  const buffer = device.createBuffer({ size, usage: BufferUsage.COPY_DST });
  await logged();
  const list = device.createList();
  device.record(list, (rhiList) => {
    for (const [offset, bytes] of writes) rhiList.writeBuffer(buffer, offset, new Uint8Array(bytes));
  });
  await submit(list);
  device.release(buffer);
  const counts = [];
  let barriers = 0;
  for (const line of await logged(/^(barrier|writeBuffer)/)) {
    if (line.startsWith('barrier')) barriers++;
    else counts.push(barriers);
  }
  return counts;
}

test('uploads to separate fields of a small buffer share one barrier, in any order', async () => {
  await useNull({ threads: 'none', workers: 0 });
  const fields = [0, 248, 64, 8, 128, 64].map((offset) => [offset, 8]);
  expect(await barriersBefore(256, fields)).toEqual([1, 1, 1, 1, 1, 2]);
});

test('any two uploads that overlap have a barrier between them', async () => {
  await useNull({ threads: 'none', workers: 0 });
  const cases = fc.constantFrom(1, 8, 9, 31, 32, 33, 64, 65, 1000).chain((words) => {
    const write = fc
      .tuple(fc.nat(words - 1), fc.integer({ min: 1, max: Math.ceil(words / 8) }))
      .map(([start, length]) => [start * 4, Math.min(length, words - start) * 4]);
    return fc.tuple(fc.constant(words * 4), fc.array(write, { minLength: 12, maxLength: 12 }));
  });
  const property = fc.asyncProperty(cases, async ([size, writes]) => {
    const counts = await barriersBefore(size, writes);
    for (const [index, [offset, bytes]] of writes.entries()) {
      const overlapped = writes.findLastIndex(
        ([start, length], earlier) => earlier < index && start < offset + bytes && offset < start + length,
      );
      expect(counts[index]).toBeGreaterThan(counts[overlapped] ?? 0);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
