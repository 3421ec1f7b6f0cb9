// The heap as users see it: typed arrays in shared memory, under handles that any thread can resolve.

import { requireRuntime } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { type Handle, HandlePool, type Handles, indexOf, MAX_HANDLES } from './handles.js';
import { allocate, allocateZeroed, free } from './heap.js';
import { sharedOnce } from './once.js';
import type { ArrayKind, NumberArray } from './typed-views.js';
import { viewAt } from './typed-views.js';
import { type Address, i32, layout, regions, webAssemblyMemory } from './views.js';

declare const viewType: unique symbol;
/** A typed array in the shared heap. */
export type Block<View extends NumberArray = NumberArray> = Handle<'block'> & { readonly [viewType]: View };

/** `Float32Array` for any `Float32Array<Buffer>`, so that blocks of one element type are one type. */
export type Plain<View extends NumberArray> = Extract<
  NumberArray,
  { [Symbol.toStringTag]: View[typeof Symbol.toStringTag] }
>;

export const blockKinds: readonly ArrayKind[] = [
  Float32Array,
  Float64Array,
  Int32Array,
  Uint32Array,
  Int16Array,
  Uint16Array,
  Int8Array,
  Uint8Array,
];
const Header = layout('kind', 'length');

/** Finds a block from its handle. */
interface Directory {
  pool: Handles;
  /** An array in shared memory: by handle index, the block's address. */
  addresses: Address;
  /** This thread's last view at each index, so that looking a block up makes no garbage. */
  views: Map<number, NumberArray>;
}

declare module '../base/locals.js' {
  interface Locals {
    /** Opened on first use. */
    blocks: Directory | null;
  }
}

function open(): Directory {
  if (locals.blocks !== null) return locals.blocks;
  requireRuntime('The shared heap');
  const capacity = Math.min(MAX_HANDLES, i32.length >> 6);
  const poolBytes = HandlePool.bytesFor(capacity);
  const address = sharedOnce(regions.blocks, () =>
    HandlePool.create(capacity, allocate(poolBytes + capacity * 4)),
  );
  const pool = locals.peer?.mirrorBlocks(address, capacity) ?? new HandlePool(address);
  locals.blocks = { pool, addresses: address + poolBytes / 4, views: new Map() };
  return locals.blocks;
}

function stale(block: number): RenderpipeError {
  return new RenderpipeError(
    'RP_STALE_HANDLE',
    `heap block ${block} was freed, or never allocated. Free a block only after its last use, for example ` +
      'through deferCleanup().',
  );
}

/** `allocator` decides whether the block is cleared. */
export function createBlock(kindName: string | undefined, length: number, allocator: typeof allocate): Block {
  const { pool, addresses } = open();
  const kind = blockKinds.findIndex(({ name }) => name === kindName);
  if (kind < 0 || !Number.isSafeInteger(length) || length < 0) {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `a heap block cannot be a ${kindName} of length ${length}. Use a whole length and one of ` +
        `${blockKinds.map(({ name }) => name).join(', ')}.`,
    );
  }
  const address = allocator(Header.words * 4 + length * blockKinds[kind].BYTES_PER_ELEMENT);
  const block = pool.allocate();
  if (block === 0) {
    free(address);
    throw new RenderpipeError(
      'RP_TABLE_FULL',
      'too many heap blocks are live. Free some, or use larger ones.',
    );
  }
  i32[address + Header.kind] = kind;
  i32[address + Header.length] = length;
  i32[addresses + indexOf(block)] = address;
  return block as Block;
}

/**
 * Bulk data that every thread can read and write. Order the accesses through commands, tasks or `Atomics`.
 *
 * @example
 * const positions = heap.from(new Float32Array([0, 1, 0]));
 * enqueue(upload, { positions }); // declared with args: { positions: t.block(Float32Array) }
 * deferCleanup(() => heap.free(positions));
 */
export const heap = {
  /** A new block of zeros. */
  allocate<View extends NumberArray>(kind: ArrayKind<View>, length: number): Block<Plain<View>> {
    return createBlock(kind?.name, length, allocateZeroed) as Block<Plain<View>>;
  },

  /** A new block with a copy of `source`. */
  from<View extends NumberArray>(source: View): Block<Plain<View>> {
    const block = createBlock(source?.[Symbol.toStringTag], source?.length, allocate);
    heap.view(block).set(source);
    return block as Block<Plain<View>>;
  },

  /** The block's memory. The view must not be used after the block is freed. */
  view<View extends NumberArray>(block: Block<View>): View {
    const { pool, addresses, views } = open();
    if (!pool.isLive(block)) throw stale(block);
    const index = indexOf(block);
    const cached = views.get(index);
    const address = i32[addresses + index];
    const kind = blockKinds[i32[address + Header.kind]];
    const length = i32[address + Header.length];
    const first = address + Header.words;
    if (cached?.byteOffset === first * 4 && cached.length === length && cached.constructor === kind) {
      return cached as View;
    }
    const view = viewAt(kind, first, length);
    views.set(index, view);
    return view as View;
  },

  /** Frees the block at once. `deferCleanup` puts that off until the commands that use it have run. */
  free(block: Block): void {
    const { pool, addresses } = open();
    const address = i32[addresses + indexOf(block)];
    if (!pool.free(block)) throw stale(block);
    free(address);
  },

  /**
   * The heap as a WebAssembly memory, for kernels of your own to import. A block's address in it is the `byteOffset` of
   * its view. It is undefined where none could be reserved, as under `ulimit -v`.
   */
  memory(): WebAssembly.Memory | undefined {
    requireRuntime('The shared heap');
    return webAssemblyMemory;
  },
};
