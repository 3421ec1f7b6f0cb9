// The types whose size depends on the value, and those built from other types.

import { quote, RenderpipeError } from '../base/errors.js';
import { nearest } from '../base/spelling.js';
import { loadText, textWords, writeText } from '../memory/text.js';
import type { ArrayKind, NumberArray } from '../memory/typed-views.js';
import { viewAt, wholeView } from '../memory/typed-views.js';
import { i32 } from '../memory/views.js';
import { declareFields, spellingCheck } from './optional-fields.js';
import { cursor, type Fields, type Input, inside, Mismatch, type Output, type Type } from './type.js';

export function requireType(type: unknown, what: string): void {
  if (typeof (type as Type | undefined)?.reader === 'function') return;
  throw new RenderpipeError('RP_BAD_DEFINITION', `${what} has no type. Give it one from "t", such as t.f32.`);
}

function checkText(value: string): string {
  if (typeof value !== 'string') throw new Mismatch('a string', value);
  return value;
}

export const string: Type<string, string> = {
  signature: 'string',
  words: -1,
  measure: (value) => textWords(checkText(value).length),
  write: (at, value) => writeText(at, checkText(value)),
  reader: () => () => {
    const text = loadText(cursor.at);
    cursor.at += textWords(text.length);
    return text;
  },
};

/** The elements start at the even address after the length: copies to those are several times faster. */
function firstElement(at: number): number {
  return (at + 2) & ~1;
}

export function typedArray<View extends NumberArray>(kind: ArrayKind<View>): Type<View, View> {
  const check = (value: View): View => {
    // By tag, since arrays made in another realm fail instanceof.
    if (value?.[Symbol.toStringTag] !== kind.name) throw new Mismatch(`a ${kind.name}`, value);
    return value;
  };
  return {
    signature: kind.name,
    words: -1,
    measure: (value) => 2 + Math.ceil(check(value).byteLength / 4),
    write(at, value) {
      const first = firstElement(at);
      i32[at] = check(value).length;
      wholeView(kind).set(value, (first * 4) / kind.BYTES_PER_ELEMENT);
      return first + Math.ceil(value.byteLength / 4);
    },
    reader: () => () => {
      const first = firstElement(cursor.at);
      const value = viewAt(kind, first, i32[cursor.at]);
      cursor.at = first + Math.ceil(value.byteLength / 4);
      return cursor.copies ? (value.slice() as View) : value;
    },
  };
}

export function optional<In, Out>(type: Type<In, Out>): Type<In | undefined, Out | undefined> {
  requireType(type, 't.optional()');
  return {
    signature: `optional(${type.signature})`,
    words: -1,
    isOptional: true,
    hasObjects: type.hasObjects,
    measure: (value) => 1 + (value === undefined ? 0 : type.measure(value)),
    write(at, value) {
      i32[at] = value === undefined ? 0 : 1;
      return value === undefined ? at + 1 : type.write(at + 1, value);
    },
    reader(fresh) {
      const read = type.reader(fresh);
      return () => (i32[cursor.at++] === 0 ? undefined : read());
    },
  };
}

export function array<In, Out>(type: Type<In, Out>): Type<ArrayLike<In>, Out[]> {
  requireType(type, 't.array()');
  const fold = (values: ArrayLike<In>, start: number, step: (sum: number, value: In) => number): number => {
    if (!Array.isArray(values) && !(ArrayBuffer.isView(values) && 'length' in values))
      throw new Mismatch('an array', values);
    let sum = start;
    let index = 0;
    try {
      for (; index < values.length; index++) sum = step(sum, values[index]);
    } catch (error) {
      throw inside(index, error);
    }
    return sum;
  };
  const addWords = (words: number, value: In): number => words + type.measure(value);
  return {
    signature: `array(${type.signature})`,
    words: -1,
    hasObjects: type.hasObjects,
    measure: (values) => fold(values, 1, addWords),
    write(at, values) {
      const end = fold(values, at + 1, type.write);
      i32[at] = values.length;
      return end;
    },
    reader() {
      const read = type.reader(true);
      return () => Array.from({ length: i32[cursor.at++] }, () => read());
    },
  };
}

export function struct<const F extends Fields>(fields: F): Type<Input<F>, Output<F>> {
  const names = Object.keys(fields);
  const types = Object.values(fields) as Type<unknown, unknown>[];
  for (const name of names) requireType(fields[name], `field ${quote(name)}`);
  declareFields(names);
  const checkSpelling = spellingCheck(
    names,
    names.filter((name) => fields[name].isOptional),
  );
  const fixedWords = types.reduce((sum, type) => sum + Math.max(type.words, 0), 0);
  const varying = [...types.keys()].filter((index) => types[index].words < 0);
  const requireObject = (value: unknown): void => {
    if (names.length > 0 && (typeof value !== 'object' || value === null))
      throw new Mismatch('an object', value);
  };
  const inField = (name: string, value: Record<string, unknown>, error: unknown): unknown => {
    if (error instanceof Mismatch && value[name] === undefined) {
      const key = nearest(
        name,
        Object.keys(value).filter((other) => !names.includes(other)),
      );
      if (key !== undefined) error.advice = `Did you mean ${quote(name)} by ${quote(key)}?`;
    }
    return inside(name, error);
  };
  const measureVarying = (value: Record<string, unknown>): number => {
    requireObject(value);
    let sum = fixedWords;
    let lacksOptional = false;
    let index = 0;
    try {
      for (let step = 0; step < varying.length; step++) {
        index = varying[step];
        const field = value[names[index]];
        sum += types[index].measure(field);
        lacksOptional ||= field === undefined;
      }
    } catch (error) {
      throw inField(names[index], value, error);
    }
    if (lacksOptional) checkSpelling(value);
    return sum;
  };
  return {
    signature: `{${names.map((name, index) => `${quote(name)}:${types[index].signature}`)}}`,
    words: varying.length > 0 ? -1 : fixedWords,
    hasObjects: types.some((type) => type.hasObjects),
    measure: varying.length > 0 ? measureVarying : () => fixedWords,
    write(start, value: Record<string, unknown>) {
      requireObject(value);
      let at = start;
      let index = 0;
      try {
        for (; index < names.length; index++) at = types[index].write(at, value[names[index]]);
      } catch (error) {
        throw inField(names[index], value, error);
      }
      return at;
    },
    reader(fresh) {
      const readers = types.map((type) => type.reader(fresh));
      // Own properties from the start, so that a field named "__proto__" is a field like any other.
      const blank = (): Record<string, unknown> => Object.fromEntries(names.map((name) => [name, undefined]));
      const reused = blank();
      return () => {
        const value = fresh ? blank() : reused;
        for (let index = 0; index < names.length; index++) value[names[index]] = readers[index]();
        return value as Output<F>;
      };
    },
  };
}
