// Finds the blocks of one part of an OpenEXR file.
import { damaged } from '../faults.js';
import { Cursor, type ExrPart } from './exr-header.js';

/** Gives the stored bytes of the next block. `place` is its first line, or its tile's column, row and two levels. */
export type NextBlock = (place: readonly number[]) => Uint8Array;

const MAX_OUT_OF_ORDER = 2 ** 20;

const missing = (): Error => damaged('a block of pixels is missing');

const readPlace = (cursor: Cursor, { tile }: ExrPart): string =>
  Array.from({ length: tile ? 4 : 1 }, () => cursor.int()).join();

/** OpenEXR's own exrmultipart may leave the offsets at 0. The blocks then have to be walked, as its reader does. */
function walk(bytes: Uint8Array, parts: readonly ExrPart[], wanted: ExrPart): NextBlock {
  const cursor = new Cursor(bytes, parts.at(-1)?.multipart?.tableEnd);
  const passed = new Map<string, Uint8Array>();
  return (place) => {
    for (;;) {
      const found = passed.get(place.join());
      if (found && passed.delete(place.join())) return found;
      const part = parts[cursor.int()];
      if (!part || part.isDeep || passed.size > MAX_OUT_OF_ORDER) throw missing();
      const [at, data] = [readPlace(cursor, part), cursor.take(cursor.int())];
      if (part === wanted) passed.set(at, data);
    }
  };
}

/** Blocks are asked for in the table's order: from the top, and a mip map's first level first. */
export function blocksOf(bytes: Uint8Array, parts: readonly ExrPart[], part: ExrPart): NextBlock {
  if (part.multipart && new Cursor(bytes, part.table).offset() === 0) return walk(bytes, parts, part);
  const table = new Cursor(bytes, part.table);
  return (place) => {
    const cursor = new Cursor(bytes, table.offset());
    if (part.multipart && cursor.int() !== part.multipart.number) throw missing();
    if (readPlace(cursor, part) !== place.join()) throw missing();
    return cursor.take(cursor.int());
  };
}
