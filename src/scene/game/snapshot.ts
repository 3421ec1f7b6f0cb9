// A copy of rows of the instance table. Workers pose from it at their own pace, while the game thread goes on writing
// the table and never has to wait for them, which a page could not do (benchmark: page-meshes).
import { isDone, type TaskEvent } from '../../runtime/index.js';
import { MAX_INSTANCES } from '../limits.js';
import { sharedIntegers } from '../shared-list.js';
import { type InstanceColumns, instanceTable } from './instance-table.js';

type Column = InstanceColumns[keyof InstanceColumns];

/** Copying a whole stretch of each column beats picking rows out of it, down to this share of changed rows. */
const DENSE_SHARE = 1 / 8;

const widthOf = (column: Column): number => column.length / MAX_INSTANCES;
/** In words, and even, so that every column starts where doubles can. */
const spaceFor = (column: Column, rows: number): number =>
  Math.ceil((column.byteLength / MAX_INSTANCES) * (rows / 8)) * 2;

/** The columns of a snapshot with `rows` rows. */
export function columnsIn(words: Int32Array, rows: number): InstanceColumns {
  const columns: Record<string, Column> = { ...instanceTable.columns };
  let offset = words.byteOffset;
  for (const [name, column] of Object.entries(columns)) {
    const View = column.constructor as new (
      buffer: ArrayBufferLike,
      offset: number,
      length: number,
    ) => Column;
    columns[name] = new View(words.buffer, offset, rows * widthOf(column));
    offset += spaceFor(column, rows) * 4;
  }
  return columns as InstanceColumns;
}

export class Snapshot {
  readonly changes = sharedIntegers();
  readonly words = sharedIntegers();
  rows = 0;
  /** The loop that reads it. */
  reader: TaskEvent | undefined;

  get isFree(): boolean {
    return this.reader === undefined || isDone(this.reader);
  }

  /** Copies the row that starts each of the first `count` changes, and leaves there its place in the copy. */
  take(count: number, stride: number): void {
    const changes = this.changes.values;
    const end = count * stride;
    let first = MAX_INSTANCES;
    let last = 0;
    for (let at = 0; at < end; at += stride) {
      first = Math.min(first, changes[at]);
      last = Math.max(last, changes[at]);
    }
    const isDense = count >= DENSE_SHARE * (last + 1 - first);
    const rows = isDense ? last + 1 - first : count;
    const sources: Column[] = Object.values(instanceTable.columns);
    const words = this.words.reserve(sources.reduce((sum, column) => sum + spaceFor(column, rows), 0));
    Object.values<Column>(columnsIn(words, rows)).forEach((target, place) => {
      const source = sources[place];
      const width = widthOf(source);
      if (isDense) target.set(source.subarray(first * width, (last + 1) * width));
      else pickRows(source, target, width, changes, stride);
    });
    for (let row = 0, at = 0; at < end; row++, at += stride)
      changes[at] = isDense ? changes[at] - first : row;
    this.rows = rows;
  }

  free(): void {
    this.changes.free();
    this.words.free();
  }
}

function pickRows(source: Column, target: Column, width: number, changes: Int32Array, stride: number): void {
  for (let to = 0, at = 0; to < target.length; at += stride) {
    for (let from = changes[at] * width, end = to + width; to < end; ) target[to++] = source[from++];
  }
}
