import { quote, RenderpipeError } from '../base/errors.js';
import { type FieldType, Mismatch, type NumberArray } from './type.js';

export type RowClass = new (index: number) => object;

/** A symbol, so that no field's name can collide with it. */
const INDEX = Symbol('index');
type RowObject = { [INDEX]: number };

function accessors(what: string, { column }: FieldType, array: NumberArray): PropertyDescriptor {
  const { count, values } = column;
  const check = (value: unknown): void => {
    if (column.accepts(value)) return;
    throw new RenderpipeError('RP_BAD_ARGUMENT', `${what} ${new Mismatch(column.expected, value).message}.`);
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
  Object.entries(fields).forEach(([name, type], place) => {
    const what = `field ${quote(name)} of table ${quote(table)}`;
    Object.defineProperty(Row.prototype, name, { ...accessors(what, type, arrays[place]), enumerable: true });
  });
  return Row;
}
