// Handles for two memories. The page gives out the lower half of the indices and the render thread the upper, so
// neither has to ask the other. The page's are known on both sides, and either may free one; the render thread's
// never leave it.
import { HandlePool, type Handles, indexOf } from '../memory/handles.js';
import { needsIsolation } from '../memory/peer.js';
import type { Address } from '../memory/views.js';

export interface SplitPool extends Handles {
  /** The page's handles that were freed on this side, and have not been reported yet. */
  readonly freed: number[];
}

/** Runs `free` for a handle that the other side has freed, without reporting it back. */
export function followFree(pool: SplitPool, handle: number, free: () => unknown): void {
  if (!pool.isLive(handle)) return;
  free();
  pool.freed.pop();
}

export class PagePool implements SplitPool {
  readonly freed: number[] = [];
  /** Allocated, and not reported yet. Some may have been freed since. */
  readonly allocated: number[] = [];
  /** Whether the render thread has said that it has handles of its own. */
  isPartial = false;
  readonly #own: HandlePool;
  readonly #half: number;
  readonly #noun: string;

  constructor(address: Address, capacity: number, noun: string) {
    this.#half = capacity >> 1;
    this.#own = new HandlePool(HandlePool.create(this.#half, address));
    this.#noun = noun;
  }

  owns(handle: number): boolean {
    return !(handle > 0 && indexOf(handle) >= this.#half && indexOf(handle) < this.#half * 2);
  }

  #outOfReach(): Error {
    return needsIsolation(
      `the page cannot reach a ${this.#noun} that a command made`,
      'Make it on the page, or return its contents from a command',
    );
  }

  allocate(): number {
    const handle = this.#own.allocate();
    if (handle !== 0) this.allocated.push(handle);
    return handle;
  }

  isLive(handle: number): boolean {
    if (!this.owns(handle)) throw this.#outOfReach();
    return this.#own.isLive(handle);
  }

  free(handle: number): boolean {
    if (!this.isLive(handle)) return false;
    this.freed.push(handle);
    return this.#own.free(handle);
  }

  live(): number[] {
    if (this.isPartial) throw this.#outOfReach();
    return this.#own.live();
  }
}

export class RenderPool implements SplitPool {
  readonly freed: number[] = [];
  /** How many of its own are live. */
  ownCount = 0;
  readonly #own: HandlePool;
  readonly #half: number;
  /** By index: the page's live handles. */
  readonly #adopted: Int32Array;
  #next = 0;

  constructor(address: Address, capacity: number) {
    this.#half = capacity >> 1;
    this.#own = new HandlePool(HandlePool.create(this.#half, address));
    this.#adopted = new Int32Array(this.#half);
  }

  /** Runs `create`, whose one allocation gets this handle of the page's. */
  adopt(handle: number, create: () => unknown = () => this.allocate()): void {
    this.#next = handle;
    try {
      create();
    } finally {
      this.#next = 0;
    }
  }

  allocate(): number {
    if (this.#next !== 0) {
      this.#adopted[indexOf(this.#next)] = this.#next;
      return this.#next;
    }
    const handle = this.#own.allocate();
    if (handle === 0) return 0;
    this.ownCount++;
    return handle + this.#half;
  }

  isLive(handle: number): boolean {
    const index = indexOf(handle);
    return index < this.#half
      ? handle > 0 && this.#adopted[index] === handle
      : this.#own.isLive(handle - this.#half);
  }

  free(handle: number): boolean {
    if (!this.isLive(handle)) return false;
    if (indexOf(handle) >= this.#half) {
      this.ownCount--;
      return this.#own.free(handle - this.#half);
    }
    this.#adopted[indexOf(handle)] = 0;
    this.freed.push(handle);
    return true;
  }

  live(): number[] {
    return [
      ...this.#adopted.filter((handle) => handle !== 0),
      ...this.#own.live().map((handle) => handle + this.#half),
    ];
  }
}
