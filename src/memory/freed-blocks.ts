// Keeps freed heap blocks by size, for any thread to use again without the heap's lock.
//
// Each bin is an array of slots. One compare-and-swap puts a block into an empty slot or takes it out, and makes the
// giver's writes visible to the taker. No thread ever waits for another here, and a block has no link that could go
// stale. A bin's `hint` is only where to start looking, so its plain writes may race.
import { atomics } from '../platform/atomics.js';
import { type Address, i32, regions } from './views.js';

/** The count has the region's first cache line, and the bins follow. */
const KEPT_WORDS = regions.freedBlocks;
/** A power of two. With its hint, a bin takes whole cache lines. */
const SLOTS = 128;
const LINE_WORDS = 16;

const slotsOf = (bin: number): Address => regions.freedBlocks + LINE_WORDS + bin * (SLOTS + LINE_WORDS);

export function keptWords(): number {
  return atomics.load(i32, KEPT_WORDS);
}

/** A block's first word is its size. Returns false when the bin is full. */
export function keep(bin: number, block: Address): boolean {
  const slots = slotsOf(bin);
  const words = i32[block];
  for (let step = 0, hint = i32[slots + SLOTS]; step < SLOTS; step++) {
    const slot = (hint + step) & (SLOTS - 1);
    if (i32[slots + slot] !== 0 || atomics.compareExchange(i32, slots + slot, 0, block) !== 0) continue;
    i32[slots + SLOTS] = slot;
    atomics.add(i32, KEPT_WORDS, words);
    return true;
  }
  return false;
}

/**
 * Takes a block whose size was within the bounds, or returns 0. The caller must look at the size again: the block may
 * have been taken, resized and kept again in between.
 */
export function takeKept(bin: number, leastWords: number, mostWords: number): Address {
  const slots = slotsOf(bin);
  for (let step = 0, hint = i32[slots + SLOTS]; step < SLOTS; step++) {
    const slot = (hint - step) & (SLOTS - 1);
    const block = i32[slots + slot];
    if (block === 0 || i32[block] < leastWords || i32[block] > mostWords) continue;
    if (atomics.compareExchange(i32, slots + slot, block, 0) !== block) continue;
    i32[slots + SLOTS] = slot;
    atomics.add(i32, KEPT_WORDS, -i32[block]);
    return block;
  }
  return 0;
}
