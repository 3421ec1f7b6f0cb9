// Typed rows in shared memory, stored as one array for each field.

import { context, describePlace, requireRuntime } from '../../base/context.js';
import { quote, RenderpipeError } from '../../base/errors.js';
import { KnownKeys } from '../../base/keys.js';
import { locals } from '../../base/locals.js';
import { type Handle, HandlePool, type Handles, indexOf, MAX_HANDLES } from '../../memory/handles.js';
import { allocate } from '../../memory/heap.js';
import { sharedOnce } from '../../memory/once.js';
import type { NumberArray } from '../../memory/typed-views.js';
import { viewAt } from '../../memory/typed-views.js';
import { i32 } from '../../memory/views.js';
import { struct } from '../../schema/composite-types.js';
import { type RowClass, rowClass } from '../../schema/row.js';
import { type HandleType, handleOf } from '../../schema/scalar-types.js';
import type { FieldType, InOf, OutOf } from '../../schema/type.js';
import { Definition } from '../../threads/definitions.js';
import { NameEntry } from '../../threads/names.js';
import { asPipe, type Pipe, type PipeDefinition } from '../define/pipe.js';
import { checksAreOn, pipeName, Slot, slotRecord } from '../queue/slots.js';

export type TableFields = Readonly<Record<string, FieldType>>;
/** One row's fields, to read and assign. A vector or matrix is a view of the table itself. */
export type Row<F> = { -readonly [Key in keyof F]: OutOf<F[Key]> & InOf<F[Key]> };
/** Names a row of the table called `Name`. It goes stale when the row is freed. */
export type RowHandle<Name extends string = string> = Handle<`row:${Name}`>;

/** Rows of typed fields in shared memory, which any thread can reach by handle. */
export interface Table<F extends TableFields = TableFields, Name extends string = string> {
  readonly name: Name;
  /** The type of this table's handles, for arguments and fields. */
  readonly handle: HandleType<`row:${Name}`>;
  /** For hot loops: each field of all rows as one array, to index with `indexOf`. */
  readonly columns: {
    readonly [Key in keyof F]: F[Key] extends FieldType<never, unknown, infer View> ? View : never;
  };
  /** A new row of zeros. Any thread may call it. */
  allocate(): RowHandle<Name>;
  free(handle: RowHandle<Name>): void;
  /** Whether the row is live. */
  has(handle: RowHandle<Name>): boolean;
  /** The row's fields, to read and assign. It throws for a stale handle. */
  get(handle: RowHandle<Name>): Row<F>;
  /** The row's place in the columns, after the same checks as `get`. */
  indexOf(handle: RowHandle<Name>): number;
  /** The live rows, by index. */
  handles(): RowHandle<Name>[];
}

export interface TableOptions {
  /** The pipe whose state this is. Others may touch it only while that pipe is not replaying. */
  owner?: Pipe;
  /** The most rows that can be live. Default 65,536, at most 1,048,576. Unused rows cost no memory. */
  capacity?: number;
  /** For a library: what its users import to get this table. An error names it when a thread lacks the table. */
  importPath?: string;
}

const tableKeys = new KnownKeys<TableOptions>({ owner: true, capacity: true, importPath: true });

interface Storage {
  pool: Handles;
  columns: Record<string, NumberArray>;
  arrays: NumberArray[];
  Row: RowClass;
}

class TableDefinition extends Definition {
  readonly handle: HandleType<string>;
  readonly #fields: TableFields;
  readonly #counts: readonly number[];
  readonly #capacity: number;
  readonly #owner: PipeDefinition | undefined;
  #storage: Storage | undefined;

  constructor(name: string, fields: TableFields, { owner, capacity = 65_536, importPath }: TableOptions) {
    super('table', name, `${struct(fields).signature} ${capacity}`, importPath);
    const unsized = Object.keys(fields).find((field) => fields[field].column === undefined);
    if (unsized !== undefined || !Number.isInteger(capacity) || capacity < 1 || capacity > MAX_HANDLES) {
      const problem =
        unsized === undefined
          ? `needs a capacity from 1 to ${MAX_HANDLES}`
          : `cannot hold field ${quote(unsized)}. Use numbers, vectors, enums and handles, and t.block() for bulk data`;
      throw new RenderpipeError('RP_BAD_DEFINITION', `table ${quote(name)} ${problem}.`);
    }
    this.handle = handleOf(`row:${name}`);
    this.#fields = fields;
    this.#counts = Object.values(fields).map(({ column }) => column.count);
    this.#capacity = capacity;
    this.#owner = owner === undefined ? undefined : asPipe(owner);
    this.declare();
  }

  #open(): Storage {
    requireRuntime(`Table ${quote(this.name)}`);
    const { peer } = locals;
    // With two memories, each side has rows of its own.
    const capacity = peer === null ? this.#capacity : Math.min(this.#capacity * 2, MAX_HANDLES);
    const types = Object.values(this.#fields);
    const sizes = types.map(({ words }) => Math.ceil((words * capacity) / 2) * 2);
    const poolBytes = HandlePool.bytesFor(capacity);
    const address = sharedOnce(this.announce() + NameEntry.data, () =>
      HandlePool.create(capacity, allocate(sizes.reduce((bytes, words) => bytes + words * 4, poolBytes))),
    );
    let next = address + poolBytes / 4;
    const arrays = types.map(({ column }, index) => {
      next += sizes[index];
      return viewAt(column.array, next - sizes[index], capacity * column.count);
    });
    const columns = Object.fromEntries(Object.keys(this.#fields).map((name, index) => [name, arrays[index]]));
    this.#storage = {
      pool: peer?.mirrorTable(this, address, capacity, arrays) ?? new HandlePool(address),
      columns,
      arrays,
      Row: rowClass(this.name, this.#fields, arrays),
    };
    return this.#storage;
  }

  get #opened(): Storage {
    return this.#storage ?? this.#open();
  }

  #checkOwner(owner: PipeDefinition): void {
    const { role, access } = context.scope;
    if (access === owner.slot) return;
    // Another pipe's command is at fault in every mode, even where it happens to run alone.
    if (access === 0 && i32[slotRecord(owner.slot) + Slot.replaying] === 0) return;
    const from = role === 'pipe' ? `, for pipe ${quote(pipeName(access))}` : '';
    throw new RenderpipeError(
      'RP_TABLE_OWNER',
      `table ${quote(this.name)} belongs to pipe ${quote(owner.name)}, but was touched ${describePlace()}${from}, ` +
        'while that pipe may be running. Send the command to that pipe, or put it inside a syncScope().',
    );
  }

  #stale(handle: number): RenderpipeError {
    return new RenderpipeError(
      'RP_STALE_HANDLE',
      `table ${quote(this.name)} has no row ${handle}: it was freed, or never allocated. Free a row after its last use.`,
    );
  }

  get columns(): Record<string, NumberArray> {
    const { columns } = this.#opened;
    if (this.#owner !== undefined && checksAreOn()) this.#checkOwner(this.#owner);
    return columns;
  }

  allocate(): number {
    const { pool, arrays } = this.#opened;
    const handle = pool.allocate();
    if (handle === 0) {
      throw new RenderpipeError(
        'RP_TABLE_FULL',
        `all ${this.#capacity} rows of table ${quote(this.name)} are in use. Free some, or raise its capacity.`,
      );
    }
    for (let field = 0; field < arrays.length; field++) {
      const count = this.#counts[field];
      const first = indexOf(handle) * count;
      for (let element = 0; element < count; element++) arrays[field][first + element] = 0;
    }
    return handle;
  }

  indexOf(handle: number): number {
    if (!this.#opened.pool.isLive(handle)) throw this.#stale(handle);
    if (this.#owner !== undefined && checksAreOn()) this.#checkOwner(this.#owner);
    return indexOf(handle);
  }

  free(handle: number): void {
    this.indexOf(handle);
    this.discard(handle);
  }

  /** Frees a row that its owner has never seen. */
  discard(handle: number): void {
    if (!this.#opened.pool.free(handle)) throw this.#stale(handle);
  }

  has(handle: number): boolean {
    return this.#opened.pool.isLive(handle);
  }

  get(handle: number): object {
    return new this.#opened.Row(this.indexOf(handle));
  }

  handles(): number[] {
    return this.#opened.pool.live();
  }

  override forget(): void {
    super.forget();
    this.#storage = undefined;
  }
}

/**
 * Declares a table in shared memory. A pipe's commands move from thread to thread, so this is where their state lives.
 * Do it at the top of a module.
 *
 * @example
 * const ropes = defineTable('ropes', { length: t.f32, end: t.vec3 }, { owner: Ropes });
 * const rope = ropes.allocate();
 * ropes.get(rope).length = 2;
 */
export function defineTable<const Name extends string, const F extends TableFields>(
  name: Name,
  fields: F,
  options: TableOptions = {},
): Table<F, Name> {
  tableKeys.check(options, `table ${quote(name)}`, 'RP_BAD_DEFINITION');
  return new TableDefinition(name, fields, options) as unknown as Table<F, Name>;
}

export function discardRow(table: Table, handle: number): void {
  (table as unknown as TableDefinition).discard(handle);
}
