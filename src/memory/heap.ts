// The shared heap: segregated free lists with boundary tags, under one lock. Neighbours merge when freed, and free
// blocks are used before the untouched memory at the top, so a steady workload keeps a steady footprint.
//
// A freed block first goes to freed-blocks.ts, so a steady workload takes no lock either. To the free lists, a block
// that is kept there is still in use.
import { RenderpipeError } from '../base/errors.js';
import { keep, keptWords, takeKept } from './freed-blocks.js';
import { lock, unlock } from './lock.js';
import { textWords, writeText } from './text.js';
import { type Address, i32, layout, regions } from './views.js';

const Heap = layout('lock', 'top', 'topNeighbour', 'usedWords', 'locks', 'waits', 'bins');
/** `size` is in words, header included, and negative while the block is free. The links exist only then. */
const Block = layout('size', 'sizeBefore', 'nextFree', 'previousFree');
const HEADER = Block.nextFree;
const BINS = 112;
/** The last 1/64 of the heap is kept for `allocateReserved`. */
const RESERVE_SHIFT = 6;
/** Freed blocks are kept up to 1/8 of the heap. */
const KEPT_SHIFT = 3;
/** A kept block is not split, so it serves a smaller request of its bin only if that wastes at most 1/1024 of the heap. */
const SLACK_SHIFT = 10;
/**
 * A free block of 1/64 of the heap is large. It is likely to be a frame's upload, which the next frame needs again. A
 * small block cut from it would outlive that frame, and leave a hole that is just too small.
 */
const LARGE_SHIFT = 6;
/** Four bins are a factor of two. */
const SPARED_BINS = 12;

const LOCK = regions.heap + Heap.lock;
const TOP = regions.heap + Heap.top;
/** The size of the block just below the top. */
const TOP_NEIGHBOUR = regions.heap + Heap.topNeighbour;
const USED = regions.heap + Heap.usedWords;
const FIRST_BIN = regions.heap + Heap.bins;

/** Four bins for each power of two. */
function binOf(words: number): number {
  const power = 31 - Math.clz32(words);
  return (power - 2) * 4 + ((words >> (power - 2)) & 3);
}

function link(block: Address, words: number): void {
  const bin = FIRST_BIN + binOf(words);
  const next = i32[bin];
  i32[block + Block.size] = -words;
  i32[block + Block.nextFree] = next;
  i32[block + Block.previousFree] = 0;
  i32[block + words + Block.sizeBefore] = words;
  if (next !== 0) i32[next + Block.previousFree] = block;
  i32[bin] = block;
}

function unlink(block: Address): number {
  const words = -i32[block + Block.size];
  const next = i32[block + Block.nextFree];
  const previous = i32[block + Block.previousFree];
  i32[previous === 0 ? FIRST_BIN + binOf(words) : previous + Block.nextFree] = next;
  if (next !== 0) i32[next + Block.previousFree] = previous;
  return words;
}

/** A request that is this much smaller than a large free block leaves it whole, while there is room elsewhere. */
function firstSparedBin(words: number): number {
  return Math.min(Math.max(binOf(words) + SPARED_BINS, binOf(i32.length >> LARGE_SHIFT)), BINS);
}

/** Tries the first block of each bin below `endBin`, or with `triesAll` every one. */
function takeFree(words: number, endBin: number, triesAll: boolean): Address {
  for (let bin = binOf(words); bin < endBin; bin++) {
    let block = i32[FIRST_BIN + bin];
    while (triesAll && block !== 0 && -i32[block + Block.size] < words) block = i32[block + Block.nextFree];
    if (block === 0 || -i32[block + Block.size] < words) continue;
    const spare = unlink(block) - words;
    if (spare < Block.words) {
      i32[block + Block.size] = words + spare;
    } else {
      i32[block + Block.size] = words;
      i32[block + words + Block.sizeBefore] = words;
      link(block + words, spare);
    }
    return block;
  }
  return 0;
}

function takeTop(words: number, spare: number): Address {
  const block = i32[TOP] || regions.end;
  if (block + words + spare > i32.length) return 0;
  i32[block + Block.size] = words;
  i32[block + Block.sizeBefore] = i32[TOP_NEIGHBOUR];
  i32[TOP_NEIGHBOUR] = words;
  i32[TOP] = block + words;
  return block;
}

/** Gives a block back to the free lists. The caller has the lock. */
function release(freed: Address): void {
  let block = freed;
  let words = i32[block + Block.size];
  i32[USED] -= words;
  const before = i32[block + Block.sizeBefore];
  if (before !== 0 && i32[block - before + Block.size] < 0) {
    block -= before;
    words += unlink(block);
  }
  if (block + words === i32[TOP]) {
    i32[TOP] = block;
    i32[TOP_NEIGHBOUR] = i32[block + Block.sizeBefore];
  } else {
    if (i32[block + words + Block.size] < 0) words += unlink(block + words);
    link(block, words);
  }
}

/** Releases the kept blocks of these bins. The caller has the lock, so no other finds them in neither place. */
function releaseKept(firstBin: number, endBin: number): void {
  for (let bin = firstBin; bin < endBin && keptWords() !== 0; bin++)
    for (let block = takeKept(bin, 0, i32.length); block !== 0; block = takeKept(bin, 0, i32.length))
      release(block);
}

function lockAndCount(): void {
  if (lock(LOCK)) i32[regions.heap + Heap.waits]++;
  i32[regions.heap + Heap.locks]++;
}

/** How often the heap's lock has been taken, and how often a thread had to wait for it. Both wrap at 32 bits. */
export function heapLockCounts(): [locks: number, waits: number] {
  return [i32[regions.heap + Heap.locks], i32[regions.heap + Heap.waits]];
}

/** How much of the reserve an allocation leaves. Reports of failures must not take what the runtime needs to go on. */
const RESERVE_LEFT = { user: 1, trace: 1, report: 1 / 2, reserved: 0 } as const;

/** Like `allocate`, but returns 0 when there is no room. For callers that have a lock taken. */
export function tryAllocate(bytes: number, purpose: keyof typeof RESERVE_LEFT = 'user'): Address {
  if (!(bytes >= 0 && bytes < i32.byteLength)) return 0;
  const words = Math.max(HEADER + Math.ceil(bytes / 8) * 2, Block.words);
  const kept = takeKept(binOf(words), words, words + (i32.length >> SLACK_SHIFT));
  if (kept !== 0 && i32[kept + Block.size] >= words) return kept + HEADER;

  // A trace grows all the time, and must not show its own needs as the frame's.
  if (purpose === 'trace') lock(LOCK);
  else lockAndCount();
  if (kept !== 0) release(kept);
  const reserve = i32.length >> RESERVE_SHIFT;
  let block =
    takeFree(words, firstSparedBin(words), false) || takeTop(words, reserve) || takeFree(words, BINS, false);
  if (block === 0) {
    releaseKept(0, BINS);
    block = takeFree(words, BINS, true) || takeTop(words, reserve * RESERVE_LEFT[purpose]);
  }
  if (block !== 0) i32[USED] += i32[block + Block.size];
  unlock(LOCK);
  return block === 0 ? 0 : block + HEADER;
}

export function heapFull(bytes: number): RenderpipeError {
  return new RenderpipeError(
    'RP_HEAP_FULL',
    `the shared heap has no room for ${bytes} bytes: ${heapBytesInUse()} of ${i32.byteLength} are in use. ` +
      'Free what is no longer needed, or raise the setting "heap.bytes".',
  );
}

/** Returns an 8-byte-aligned block that is not cleared. */
export function allocate(bytes: number): Address {
  const address = tryAllocate(bytes);
  if (address === 0) throw heapFull(bytes);
  return address;
}

export function allocateZeroed(bytes: number): Address {
  const address = allocate(bytes);
  i32.fill(0, address, address + Math.ceil(bytes / 4));
  return address;
}

export function free(address: Address): void {
  const block = address - HEADER;
  const words = i32[block + Block.size];
  const bin = binOf(words);
  const mostKept = i32.length >> KEPT_SHIFT;
  // A block in the reserve must rejoin the top, where users cannot have it.
  const mayKeep = words <= mostKept && block + words <= i32.length - (i32.length >> RESERVE_SHIFT);
  const hasRoom = keptWords() + words <= mostKept;
  if (mayKeep && hasRoom && keep(bin, block)) return;
  lockAndCount();
  release(block);
  // What is in the way may be of sizes that nobody asks for any more.
  if (mayKeep && hasRoom) releaseKept(bin, bin + 1);
  else if (mayKeep) releaseKept(0, BINS);
  unlock(LOCK);
}

/** The size of an allocated block, which may be up to a quarter more than was asked for. */
export function wordsAt(address: Address): number {
  return i32[address - HEADER + Block.size] - HEADER;
}

export function heapBytesInUse(): number {
  return (i32[USED] - keptWords()) * 4;
}

/** For the text of an error. It may use the heap's reserve, and returns 0 when there is no room even so. */
export function tryStoreText(text: string): Address {
  const address = tryAllocate(textWords(text.length) * 4, 'report');
  if (address !== 0) writeText(address, text);
  return address;
}

/** Copies text into a new heap block. */
export function storeText(text: string): Address {
  const address = allocate(textWords(text.length) * 4);
  writeText(address, text);
  return address;
}
