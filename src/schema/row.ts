// The objects that `table.get()` returns: each field is an accessor into one column of the table.
import { quote, RenderpipeError } from '../base/errors.js';
import { suggest } from '../base/spelling.js';
import type { NumberArray } from '../memory/typed-views.js';
import { BadValue, type FieldType } from './type.js';

export type RowClass = new (index: number) => object;

/** A symbol, so that no field's name can collide with it. */
const INDEX = Symbol('index');
type RowObject = { [INDEX]: number };

/** The key of the names that errors need. */
const TABLE = Symbol('table');

/** What the rows of all tables inherit from. */
export class TableRow {
  declare [TABLE]: { name: string; fields: string[] };
}

// An assignment gets as far as this proxy only when the table has no such field, so the fields pay nothing for it.
Object.setPrototypeOf(
  TableRow.prototype,
  new Proxy(
    {},
    {
      set(_target, key, _value, row: TableRow): never {
        const { name, fields } = row[TABLE];
        throw new RenderpipeError(
          'RP_BAD_ARGUMENT',
          `table ${quote(name)} has no field ${quote(String(key))}. ${suggest(key, fields)}`,
        );
      },
    },
  ),
);

function accessors(what: string, { column }: FieldType, array: NumberArray): PropertyDescriptor {
  const { count, values } = column;
  const check = (value: unknown): void => {
    try {
      column.check(value);
    } catch (error) {
      throw error instanceof BadValue ? error.explain(what) : error;
    }
  };
  if (count > 1) {
    return {
      get(this: RowObject) {
        return array.subarray(this[INDEX] * count, (this[INDEX] + 1) * count);
      },
      set(this: RowObject, value: ArrayLike<number>) {
        check(value);
        array.set(value, this[INDEX] * count);
      },
    };
  }
  return {
    get(this: RowObject) {
      return values === undefined ? array[this[INDEX]] : values[array[this[INDEX]]];
    },
    set(this: RowObject, value: number) {
      check(value);
      array[this[INDEX]] = values === undefined ? value : values.indexOf(value);
    },
  };
}

/** A class whose instances read and write one row of these columns. */
export function rowClass(
  table: string,
  fields: Record<string, FieldType>,
  arrays: readonly NumberArray[],
): RowClass {
  class Row {
    [INDEX]: number;

    constructor(index: number) {
      this[INDEX] = index;
    }
  }
  // Not `extends`, which would add a call to each `get`.
  Object.setPrototypeOf(Row.prototype, TableRow.prototype);
  Object.defineProperty(Row.prototype, TABLE, { value: { name: table, fields: Object.keys(fields) } });
  Object.entries(fields).forEach(([name, type], column) => {
    const what = `field ${quote(name)} of table ${quote(table)}`;
    Object.defineProperty(Row.prototype, name, {
      ...accessors(what, type, arrays[column]),
      enumerable: true,
    });
  });
  return Row;
}
