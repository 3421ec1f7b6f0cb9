// A pack is a set of named arrays in the shared heap, written once by the game thread and then read by any.
import { defineTable, heap, t } from '../core.js';

type Values = Float32Array | Float64Array | Int32Array;
type ValuesKind<Of extends Values> = {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): Of;
  readonly BYTES_PER_ELEMENT: number;
};

const packs = defineTable(
  'scene.packs',
  { words: t.block(Int32Array), serial: t.u32 },
  { importPath: 'renderpipe/scene' },
);

export const packType = packs.handle;
export type Pack = ReturnType<typeof packs.allocate>;

/**
 * Process-wide, because each format's cache of views outlives a runtime, and must never take an old pack for a new
 * one.
 */
let lastSerial = 0;

const CACHED_PACKS = 256;

/** Every array starts on a multiple of 8 bytes. */
const evenWords = (bytes: number) => Math.ceil(bytes / 8) * 2;

/** Stores and opens packs of one shape. A pack starts with the first word of each array, and then each length. */
export class PackFormat<Arrays extends Record<string, Values>> {
  private readonly kinds: [string, ValuesKind<Values>][];
  private readonly serials = new Uint32Array(CACHED_PACKS);
  private readonly opened = new Array<Arrays | undefined>(CACHED_PACKS).fill(undefined);

  constructor(kinds: { [Name in keyof Arrays]: ValuesKind<Arrays[Name]> }) {
    this.kinds = Object.entries(kinds);
  }

  store(arrays: Arrays): Pack {
    const { kinds } = this;
    const length = kinds.reduce((sum, [name]) => sum + 2 + evenWords(arrays[name].byteLength), 0);
    const block = heap.allocate(Int32Array, length);
    const words = heap.view(block);
    let start = kinds.length * 2;
    kinds.forEach(([name, Kind], index) => {
      const values = arrays[name];
      words[index] = start;
      words[kinds.length + index] = values.length;
      new Kind(words.buffer, words.byteOffset + start * 4, values.length).set(values);
      start += evenWords(values.byteLength);
    });
    const pack = packs.allocate();
    const row = packs.get(pack);
    row.words = block;
    row.serial = ++lastSerial;
    return pack;
  }

  /** Makes no garbage for a pack that this thread opened lately. */
  open(pack: Pack): Arrays {
    const row = packs.indexOf(pack);
    const serial = packs.columns.serial[row];
    const entry = row % CACHED_PACKS;
    if (this.serials[entry] !== serial) {
      this.serials[entry] = serial;
      this.opened[entry] = this.view(wordsOf(pack));
    }
    return this.opened[entry] as Arrays;
  }

  free(pack: Pack): void {
    // The views would keep the heap of a closed runtime alive.
    const entry = packs.indexOf(pack) % CACHED_PACKS;
    this.serials[entry] = 0;
    this.opened[entry] = undefined;
    heap.free(packs.get(pack).words);
    packs.free(pack);
  }

  private view(words: Int32Array): Arrays {
    const { kinds } = this;
    const entries = kinds.map(([name, Kind], index) => [
      name,
      new Kind(words.buffer, words.byteOffset + words[index] * 4, words[kinds.length + index]),
    ]);
    return Object.fromEntries(entries);
  }
}

/** The whole pack, as a shader reads it. */
export function wordsOf(pack: Pack): Int32Array {
  return heap.view(packs.get(pack).words);
}
