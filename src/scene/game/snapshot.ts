// A copy of rows of the instance table. Workers pose from it at their own pace, while the game thread goes on writing
// the table and never has to wait for them, which a page could not do (benchmark: page-meshes).
import { isDone, type TaskEvent } from '../../core.js';
import { MAX_INSTANCES } from '../limits.js';
import { sharedIntegers } from '../shared-array.js';
import { Change, type ChangedRows } from './changed-rows.js';
import { type InstanceColumns, instanceTable } from './instance-table.js';

type Column = InstanceColumns[keyof InstanceColumns];
type Copy = [source: Column, target: Column];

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
  /** Subtract this from a row in `changes` to find it in the copy. */
  firstRow = 0;
  rows = 0;
  /** The loop that reads it. */
  reader: TaskEvent | undefined;
  /** The consecutive rows that it has copied. While they only move, the next copy needs a quarter of the bytes. */
  private stretch: { revision: number; moving: Copy[] } | undefined;

  get isFree(): boolean {
    return this.reader === undefined || isDone(this.reader);
  }

  /**
   * Empties `changed` into `changes`, and copies the rows that it names. `revision` differs from the last one given if
   * anything but positions and rotations has changed.
   */
  take(changed: ChangedRows, revision: number): void {
    const { count } = changed;
    // Shared memory is copied several times faster between places that are both multiples of 8 bytes.
    const first = changed.firstRow & ~1;
    const span = changed.lastRow + 1 - first;
    const changes = this.changes.reserve(count * Change.length);
    changed.moveTo(changes);
    if (count < DENSE_SHARE * span) {
      this.layOut(count, (source, target) => pickRows(source, target, changes));
      for (let row = 0; row < count; row++) changes[row * Change.length + Change.row] = row;
      this.firstRow = 0;
      this.stretch = undefined;
      return;
    }
    if (this.firstRow === first && this.stretch?.revision === revision && this.rows === span) {
      for (const [source, target] of this.stretch.moving) target.set(source);
    } else this.stretch = { revision, moving: this.copyStretch(first, span) };
    this.firstRow = first;
  }

  private copyStretch(first: number, rows: number): Copy[] {
    const { x, y, z, rotation } = instanceTable.columns;
    const moving: Copy[] = [];
    this.layOut(rows, (column, target) => {
      const source = column.subarray(first * widthOf(column), (first + rows) * widthOf(column));
      target.set(source);
      if ([x, y, z, rotation].includes(column as never)) moving.push([source, target]);
    });
    return moving;
  }

  private layOut(rows: number, fill: (source: Column, target: Column) => void): void {
    const sources: Column[] = Object.values(instanceTable.columns);
    const words = this.words.reserve(sources.reduce((sum, column) => sum + spaceFor(column, rows), 0));
    const targets: Column[] = Object.values(columnsIn(words, rows));
    for (const [place, source] of sources.entries()) fill(source, targets[place]);
    this.rows = rows;
  }

  free(): void {
    this.changes.free();
    this.words.free();
  }
}

function pickRows(source: Column, target: Column, changes: Int32Array): void {
  const width = widthOf(source);
  for (let to = 0, at = 0; to < target.length; at += Change.length) {
    for (let from = changes[at + Change.row] * width, end = to + width; to < end; )
      target[to++] = source[from++];
  }
}
