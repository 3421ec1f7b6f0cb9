// The rows and heap blocks that the page has allocated, of which each side has a copy. Both sides run this file:
// each finds what it has written, allocated or freed since the last time, and applies what the other has.
import { quote } from '../base/errors.js';
import { type Block, blockKinds, heap } from '../memory/blocks.js';
import { type Handles, indexOf } from '../memory/handles.js';
import type { MirroredTable } from '../memory/peer.js';
import type { NumberArray } from '../memory/typed-views.js';
import type { Address } from '../memory/views.js';
import { type Definition, definitionOf } from '../threads/definitions.js';
import { intern } from '../threads/names.js';
import { type Patch, ShadowCopy } from './shadow-copy.js';
import { followFree, PagePool, RenderPool } from './split-pool.js';

interface TableChanges {
  name: string;
  allocated: number[];
  freed: number[];
  /** By column. */
  patches: (Patch | undefined)[];
  /** Whether the render thread has rows of its own. */
  isPartial: boolean;
}

export interface Changes {
  tables: TableChanges[];
  allocatedBlocks: [block: number, kind: number, length: number][];
  freedBlocks: number[];
  blockPatches: [block: number, patch: Patch][];
}

type Pool = PagePool | RenderPool;

function takeAllocated(pool: Pool): number[] {
  return pool instanceof PagePool ? pool.allocated.splice(0).filter((handle) => pool.isLive(handle)) : [];
}

class TableMirror {
  readonly table: MirroredTable;
  readonly pool: Pool;
  readonly #columns: { array: NumberArray; count: number; shadow: ShadowCopy }[];
  /** The page's rows lie below this index. */
  #rows = 0;
  #wasPartial = false;

  constructor(table: MirroredTable, pool: Pool, capacity: number, columns: readonly NumberArray[]) {
    this.table = table;
    this.pool = pool;
    this.#columns = columns.map((array) => ({
      array,
      count: array.length / capacity,
      shadow: new ShadowCopy(array),
    }));
  }

  #cover(allocated: readonly number[]): void {
    const rows = allocated.reduce((most, handle) => Math.max(most, indexOf(handle) + 1), this.#rows);
    for (const { array, count, shadow } of this.#columns) {
      // The page's shadow copy starts as zeros, but a table's memory starts as whatever was in the heap.
      if (this.pool instanceof RenderPool) array.fill(0, this.#rows * count, rows * count);
      shadow.cover(rows * count);
    }
    this.#rows = rows;
  }

  take(): TableChanges | undefined {
    const { pool } = this;
    // Rows that were freed unreported are covered too, so that the two sides' zeros stay alike.
    const allocated = pool instanceof PagePool ? pool.allocated.splice(0) : [];
    this.#cover(allocated);
    const patches = this.#columns.map(({ shadow }) => shadow.diff());
    const isPartial = pool instanceof RenderPool && pool.ownCount > 0;
    if (
      allocated.length + pool.freed.length === 0 &&
      !patches.some(Boolean) &&
      isPartial === this.#wasPartial
    )
      return;
    this.#wasPartial = isPartial;
    return { name: this.table.name, allocated, freed: pool.freed.splice(0), patches, isPartial };
  }

  apply({ allocated, freed, patches, isPartial }: TableChanges): void {
    const { pool } = this;
    this.#cover(allocated);
    if (pool instanceof PagePool) pool.isPartial = isPartial;
    // In the order of their allocation, so that the last to have an index keeps it.
    else for (const handle of allocated) pool.adopt(handle);
    for (const handle of freed) followFree(pool, handle, () => pool.free(handle));
    patches.forEach((patch, index) => {
      if (patch !== undefined) this.#columns[index].shadow.apply(patch);
    });
  }
}

export class Mirrors {
  readonly #isPage: boolean;
  readonly #tables = new Map<string, TableMirror>();
  readonly #blocks = new Map<number, ShadowCopy>();
  #blockPool: Pool | undefined;

  constructor(isPage: boolean) {
    this.#isPage = isPage;
  }

  #pool(address: Address, capacity: number, noun: string): Pool {
    return this.#isPage ? new PagePool(address, capacity, noun) : new RenderPool(address, capacity);
  }

  mirrorTable(
    table: MirroredTable,
    address: Address,
    capacity: number,
    columns: readonly NumberArray[],
  ): Handles {
    const pool = this.#pool(address, capacity, `row of table ${quote(table.name)}`);
    this.#tables.set(table.name, new TableMirror(table, pool, capacity, columns));
    return pool;
  }

  mirrorBlocks(address: Address, capacity: number): Handles {
    this.#blockPool = this.#pool(address, capacity, 'heap block');
    return this.#blockPool;
  }

  #follow(block: number): NumberArray {
    const view = heap.view(block as Block);
    this.#blocks.set(block, new ShadowCopy(view).cover(view.length));
    return view;
  }

  take(): Changes {
    const pool = this.#blockPool;
    const changes: Changes = {
      tables: [],
      allocatedBlocks: [],
      freedBlocks: pool?.freed.splice(0) ?? [],
      blockPatches: [],
    };
    for (const mirror of this.#tables.values()) {
      if (mirror.table.isKnownEverywhere()) {
        const table = mirror.take();
        if (table !== undefined) changes.tables.push(table);
      } else if (mirror.pool instanceof PagePool) {
        // Should the worker import the table later, it needs only the rows that are live then.
        if (mirror.pool.freed.splice(0).length === 0) continue;
        for (const handle of takeAllocated(mirror.pool)) mirror.pool.allocated.push(handle);
      }
    }
    for (const block of changes.freedBlocks) this.#blocks.delete(block);
    for (const block of pool === undefined ? [] : takeAllocated(pool)) {
      const view = this.#follow(block);
      changes.allocatedBlocks.push([
        block,
        blockKinds.findIndex((kind) => view instanceof kind),
        view.length,
      ]);
    }
    for (const [block, shadow] of this.#blocks) {
      const patch = shadow.diff();
      if (patch !== undefined) changes.blockPatches.push([block, patch]);
    }
    return changes;
  }

  apply({ tables, allocatedBlocks, freedBlocks, blockPatches }: Changes): void {
    for (const changes of tables) {
      // Any use of a table opens it.
      definitionOf<Definition & { has(row: number): boolean }>(intern('table', changes.name)).has(0);
      this.#tables.get(changes.name)?.apply(changes);
    }
    // And any use of the heap opens its directory.
    if (allocatedBlocks.length > 0 && this.#blockPool === undefined) heap.free(heap.allocate(Uint8Array, 0));
    const pool = this.#blockPool;
    if (pool === undefined) return;
    for (const block of freedBlocks) {
      followFree(pool, block, () => heap.free(block as Block));
      this.#blocks.delete(block);
    }
    for (const [block, kind, length] of allocatedBlocks) {
      (pool as RenderPool).adopt(block, () => heap.allocate(blockKinds[kind], length));
      this.#follow(block);
    }
    // A block that this side has freed meanwhile may be something else's memory by now.
    for (const [block, patch] of blockPatches) if (pool.isLive(block)) this.#blocks.get(block)?.apply(patch);
  }
}

/** The buffers that can move with these changes instead of being copied. */
export function buffersOf({ tables, blockPatches }: Changes): ArrayBufferLike[] {
  const patches = [...tables.flatMap((table) => table.patches), ...blockPatches.map(([, patch]) => patch)];
  return patches.flatMap((patch) => patch?.values.buffer ?? []);
}
