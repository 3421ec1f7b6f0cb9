// The types whose values have one size, and so can also be a table's fields.

import { quote, RenderpipeError } from '../base/errors.js';
import { show } from '../base/keys.js';
import { nearest } from '../base/spelling.js';
import { type Block, blockKinds, type Plain } from '../memory/blocks.js';
import type { Handle } from '../memory/handles.js';
import type { ArrayKind, NumberArray } from '../memory/typed-views.js';
import { f32, i32, u32 } from '../memory/views.js';
import { BadValue, cursor, type FieldType, type Inline, Mismatch } from './type.js';

interface WordSpec<Value, View extends NumberArray> {
  signature: string;
  expected: string;
  array: ArrayKind<View>;
  inline?: Inline;
  values?: readonly Value[];
  accepts(value: unknown): boolean;
  store(at: number, value: Value): void;
  load(at: number): Value;
}

function oneWord<Value, View extends NumberArray>(
  spec: WordSpec<Value, View>,
): FieldType<Value, Value, View> {
  const mismatch = (value: unknown): Mismatch => {
    const meant = nearest(value, spec.values ?? []);
    return new Mismatch(spec.expected, value, meant && `Did you mean ${quote(meant)}?`);
  };
  return {
    signature: spec.signature,
    words: 1,
    inline: spec.inline,
    column: {
      array: spec.array,
      count: 1,
      values: spec.values,
      check(value) {
        if (!spec.accepts(value)) throw mismatch(value);
      },
    },
    measure: () => 1,
    write(at, value) {
      if (!spec.accepts(value)) throw mismatch(value);
      spec.store(at, value);
      return at + 1;
    },
    reader: () => () => spec.load(cursor.at++),
  };
}

export const float32 = oneWord<number, Float32Array>({
  signature: 'f32',
  expected: 'a number',
  array: Float32Array,
  inline: 'f32',
  accepts: (value) => typeof value === 'number',
  store: (at, value) => (f32[at] = value),
  load: (at) => f32[at],
});

export const int32 = oneWord<number, Int32Array>({
  signature: 'i32',
  expected: 'a whole number that fits 32 bits',
  array: Int32Array,
  inline: 'i32',
  accepts: (value) => typeof value === 'number' && (value | 0) === value,
  store: (at, value) => (i32[at] = value),
  load: (at) => i32[at],
});

export function unsigned<Value extends number>(
  signature: string,
  expected: string,
): FieldType<Value, Value, Uint32Array> {
  return oneWord<Value, Uint32Array>({
    signature,
    expected,
    array: Uint32Array,
    inline: 'u32',
    accepts: (value) => typeof value === 'number' && value >>> 0 === value,
    store: (at, value) => (u32[at] = value),
    load: (at) => u32[at] as Value,
  });
}

export type HandleType<Kind extends string> = FieldType<Handle<Kind>, Handle<Kind>, Uint32Array>;

export function handleOf<Kind extends string>(kind: Kind): HandleType<Kind> {
  return unsigned(`handle ${quote(kind)}`, `a handle of ${quote(kind)}`);
}

function oneOf<Value>(values: readonly Value[]): FieldType<Value, Value, Uint32Array> {
  const list = values.map((value) => JSON.stringify(value)).join(', ');
  return oneWord<Value, Uint32Array>({
    signature: `enum(${list})`,
    expected: `one of ${list}`,
    array: Uint32Array,
    values,
    accepts: (value) => values.includes(value as Value),
    store: (at, value) => (u32[at] = values.indexOf(value)),
    load: (at) => values[u32[at]],
  });
}

export const bool = oneOf<boolean>([false, true]);

export function enumOf<const Value extends string>(...values: Value[]): FieldType<Value, Value, Uint32Array> {
  if (values.length > 0) return oneOf(values);
  throw new RenderpipeError('RP_BAD_DEFINITION', 't.enum() has no values. List them as its arguments.');
}

// A double is stored as two words, so that it needs no alignment.
const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

export function doubleOf<Value extends number>(signature: string): FieldType<Value, Value, Float64Array> {
  return {
    signature,
    words: 2,
    column: {
      array: Float64Array,
      count: 1,
      check(value) {
        if (typeof value !== 'number') throw new Mismatch('a number', value);
      },
    },
    measure: () => 2,
    write(at, value) {
      if (typeof value !== 'number') throw new Mismatch('a number', value);
      double[0] = value;
      i32[at] = halves[0];
      i32[at + 1] = halves[1];
      return at + 2;
    },
    reader: () => () => {
      halves[0] = i32[cursor.at++];
      halves[1] = i32[cursor.at++];
      return double[0] as Value;
    },
  };
}

export function floats(count: number): FieldType<ArrayLike<number>, Float32Array, Float32Array> {
  const expected = `${count} numbers`;
  const requireLength = (value: ArrayLike<unknown>): void => {
    if (typeof value !== 'object' || value?.length !== count) throw new Mismatch(expected, value);
  };
  const notNumber = (value: ArrayLike<unknown>, element: number): BadValue =>
    new BadValue(`must be ${expected}, but has ${show(value[element])} at index ${element}`);
  const check = (value: ArrayLike<unknown>): void => {
    requireLength(value);
    if (value instanceof Float32Array) return;
    for (let element = 0; element < count; element++)
      if (typeof value[element] !== 'number') throw notNumber(value, element);
  };
  return {
    signature: `floats(${count})`,
    words: count,
    inline: 'floats',
    column: { array: Float32Array, count, check },
    measure: () => count,
    write(at, value) {
      requireLength(value);
      // In a local, the view is not looked up again for each element, which pays for the check.
      const words = f32;
      for (let element = 0; element < count; element++) {
        const number = value[element];
        if (typeof number !== 'number') throw notNumber(value, element);
        words[at + element] = number;
      }
      return at + count;
    },
    reader(fresh) {
      const reused = new Float32Array(count);
      return () => {
        const vector = fresh ? new Float32Array(count) : reused;
        for (let element = 0; element < count; element++) vector[element] = f32[cursor.at++];
        return vector;
      };
    },
  };
}

export function blockOf<View extends NumberArray>(
  kind: ArrayKind<View>,
): FieldType<Block<Plain<View>>, Block<Plain<View>>, Uint32Array> {
  if (!blockKinds.some(({ name }) => name === kind?.name)) {
    const names = blockKinds.map(({ name }) => name);
    throw new RenderpipeError('RP_BAD_DEFINITION', `t.block() takes one of ${names.join(', ')}.`);
  }
  return unsigned(`block(${kind.name})`, `a heap block of ${kind.name}`);
}
