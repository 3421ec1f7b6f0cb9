// A handle is an index and a generation, which changes each time that the index is reused.
//
// `allocate` and `free` take the pool's lock. `isLive` takes none: whoever was given a handle got it through a queue
// or lock, which also made its stamp visible.
import { firstGeneration } from './generations.js';
import { allocate } from './heap.js';
import { lock, unlock } from './lock.js';
import { type Address, i32, layout } from './views.js';

declare const handleKind: unique symbol;
/** Names a row or a resource. A small integer, never 0, that goes stale when the thing is freed. */
export type Handle<Kind extends string> = number & { readonly [handleKind]: Kind };

const INDEX_BITS = 20;
export const MAX_HANDLES = 2 ** INDEX_BITS;
const LAST_GENERATION = 2047;
/** A freed entry is reused only once this many are free, so that a stale handle comes round again only after millions. */
const MIN_FREE_ENTRIES = 1024;

const Pool = layout('lock', 'capacity', 'used', 'freeCount', 'firstFree', 'lastFree');
/** `stamp` is the entry's handle while it is live, and the negated handle after that. */
const Entry = layout('stamp', 'nextFree');

export function indexOf(handle: number): number {
  return handle & (MAX_HANDLES - 1);
}

export type Handles = Pick<HandlePool, 'allocate' | 'free' | 'isLive' | 'live'>;

export class HandlePool {
  readonly #pool: Address;
  readonly #entries: Address;

  static bytesFor(capacity: number): number {
    return (Pool.words + capacity * Entry.words) * 4;
  }

  static create(capacity: number, pool: Address = allocate(HandlePool.bytesFor(capacity))): Address {
    i32.fill(0, pool, pool + Pool.words);
    i32[pool + Pool.capacity] = capacity;
    return pool;
  }

  constructor(address: Address) {
    this.#pool = address;
    this.#entries = address + Pool.words;
  }

  #entry(index: number): Address {
    return this.#entries + index * Entry.words;
  }

  /** Returns 0 when the pool is full. */
  allocate(): number {
    const pool = this.#pool;
    let handle = 0;
    lock(pool + Pool.lock);
    const used = i32[pool + Pool.used];
    const freeCount = i32[pool + Pool.freeCount];
    if (used < i32[pool + Pool.capacity] && freeCount < MIN_FREE_ENTRIES) {
      handle = ((firstGeneration() + 1) << INDEX_BITS) | used;
      i32[this.#entry(used) + Entry.stamp] = handle;
      i32[pool + Pool.used] = used + 1;
    } else if (freeCount > 0) {
      const index = i32[pool + Pool.firstFree];
      const entry = this.#entry(index);
      const generation = -i32[entry + Entry.stamp] >> INDEX_BITS;
      handle = (((generation % LAST_GENERATION) + 1) << INDEX_BITS) | index;
      i32[entry + Entry.stamp] = handle;
      i32[pool + Pool.firstFree] = i32[entry + Entry.nextFree];
      i32[pool + Pool.freeCount] = freeCount - 1;
    }
    unlock(pool + Pool.lock);
    return handle;
  }

  /** Returns false, and does nothing, when the handle is not live. */
  free(handle: number): boolean {
    const pool = this.#pool;
    lock(pool + Pool.lock);
    const wasLive = this.isLive(handle);
    if (wasLive) {
      const index = indexOf(handle);
      i32[this.#entry(index) + Entry.stamp] = -handle;
      if (i32[pool + Pool.freeCount]++ === 0) i32[pool + Pool.firstFree] = index;
      else i32[this.#entry(i32[pool + Pool.lastFree]) + Entry.nextFree] = index;
      i32[pool + Pool.lastFree] = index;
    }
    unlock(pool + Pool.lock);
    return wasLive;
  }

  isLive(handle: number): boolean {
    const index = indexOf(handle);
    return (
      handle > 0 && index < i32[this.#pool + Pool.used] && i32[this.#entry(index) + Entry.stamp] === handle
    );
  }

  /** The live handles, by index. */
  live(): number[] {
    const handles: number[] = [];
    lock(this.#pool + Pool.lock);
    for (let index = 0; index < i32[this.#pool + Pool.used]; index++) {
      const stamp = i32[this.#entry(index) + Entry.stamp];
      if (stamp > 0) handles.push(stamp);
    }
    unlock(this.#pool + Pool.lock);
    return handles;
  }
}
