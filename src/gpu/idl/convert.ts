// WebIDL's conversions. An argument of the wrong type throws a TypeError, where one with a wrong value is an error of the
// device's. A converted dictionary is a copy with only the known members, so the caller may reuse or extend theirs.
import { isAnyArrayBuffer } from 'node:util/types';
import { show } from '../../base/keys.js';

/** `name` is for the error. */
export type Convert<Value> = (value: unknown, name: string) => Value;

const optionals = new WeakSet<Convert<unknown>>();

function wrong(value: unknown, name: string, wanted: string): never {
  throw new TypeError(`${name} cannot be ${show(value)}. Give ${wanted}.`);
}

function inRange(value: unknown, name: string, min: number, max: number): number {
  const whole = Math.trunc(+(value as number));
  return whole >= min && whole <= max
    ? whole + 0
    : wrong(value, name, `a whole number from ${min} to ${max}`);
}

export function u32(value: unknown, name: string): number {
  return typeof value === 'number' && value >>> 0 === value ? value : inRange(value, name, 0, 2 ** 32 - 1);
}

export function i32(value: unknown, name: string): number {
  return typeof value === 'number' && (value | 0) === value
    ? value
    : inRange(value, name, -(2 ** 31), 2 ** 31 - 1);
}

export function u64(value: unknown, name: string): number {
  return typeof value === 'number' && value >>> 0 === value ? value : inRange(value, name, 0, 2 ** 53 - 1);
}

export function double(value: unknown, name: string): number {
  const number = +(value as number);
  return Number.isFinite(number) ? number : wrong(value, name, 'a finite number');
}

export function float(value: unknown, name: string): number {
  return double(Math.fround(value as number), name);
}

export const flag: Convert<boolean> = (value) => Boolean(value);
export const text: Convert<string> = (value) => `${value}`.toWellFormed();

export function oneOf<const Value extends string>(...values: Value[]): Convert<Value> {
  return (value, name) =>
    values.includes(`${value}` as Value)
      ? (`${value}` as Value)
      : wrong(value, name, `one of ${values.join(', ')}`);
}

export function optional<Value>(convert: Convert<Value>): Convert<Value | undefined>;
export function optional<Value>(convert: Convert<Value>, fallback: unknown): Convert<Value>;
export function optional<Value>(convert: Convert<Value>, fallback?: unknown): Convert<Value | undefined> {
  const orFallback: Convert<Value | undefined> = (value, name) => {
    const given = value === undefined ? fallback : value;
    return given === undefined ? undefined : convert(given, name);
  };
  optionals.add(orFallback);
  return orFallback;
}

export function nullable<Value>(convert: Convert<Value>): Convert<Value | null> {
  return (value, name) => (value == null ? null : convert(value, name));
}

const isObject = (value: unknown): value is object => Object(value) === value;
const isIterable = (value: unknown): value is Iterable<unknown> =>
  isObject(value) && Symbol.iterator in value;

export function sequence<Item>(convert: Convert<Item>): Convert<Item[]> {
  return (value, name) => {
    if (!isIterable(value)) wrong(value, name, 'an array');
    const items: Item[] = [];
    for (const item of value) items.push(convert(item, name));
    return items;
  };
}

export function record<Item>(convert: Convert<Item>): Convert<Record<string, Item>> {
  return (value, name) =>
    isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, convert(item, key)]))
      : wrong(value, name, 'an object');
}

type Members = Record<string, Convert<unknown>>;
export type Converted<Of extends Convert<unknown>> = ReturnType<Of>;

/** A member is required unless it is `optional`. */
export function dictionary<Shape extends Members>(
  members: Shape,
): Convert<{ [Key in keyof Shape]: Converted<Shape[Key]> }> {
  const entries = Object.entries(members).map(([key, convert]) => ({
    key,
    convert,
    isRequired: !optionals.has(convert),
  }));
  return (value, name) => {
    if (value != null && !isObject(value)) wrong(value, name, 'an object');
    const converted: Record<string, unknown> = {};
    for (const { key, convert, isRequired } of entries) {
      const given = (value as Record<string, unknown> | null)?.[key];
      if (given === undefined && isRequired) throw new TypeError(`${name} has no ${key}, which is required.`);
      converted[key] = convert(given, key);
    }
    return converted as never;
  };
}

export function instance<Instance>(type: abstract new (...args: never[]) => Instance): Convert<Instance> {
  return (value, name) => (value instanceof type ? value : wrong(value, name, `a ${type.name}`));
}

/** An extent, origin or colour, as an array of `least` or more numbers, or as a dictionary. */
function vector(
  convert: Convert<number>,
  keys: string[],
  least: number,
  fallback: number,
): Convert<number[]> {
  const asArray = sequence(convert);
  const asDictionary = dictionary(
    Object.fromEntries(
      keys.map((key, index) => [key, index < least ? convert : optional(convert, fallback)]),
    ),
  );
  return (value, name) => {
    const given = isIterable(value) ? asArray(value, name) : Object.values(asDictionary(value, name));
    if (given.length < least || given.length > keys.length)
      throw new TypeError(`${name} has ${given.length} numbers. Give ${keys.join(', ')}.`);
    while (given.length < keys.length) given.push(fallback);
    return given;
  };
}

export type Triple = [number, number, number];

export const extent = vector(u32, ['width', 'height', 'depthOrArrayLayers'], 1, 1) as Convert<Triple>;
export const origin = vector(u32, ['x', 'y', 'z'], 0, 0) as Convert<Triple>;
export const origin2d = vector(u32, ['x', 'y'], 0, 0);
export const color = vector(double, ['r', 'g', 'b', 'a'], 4, 0);

export const label = optional(text, '');
export const labelled = dictionary({ label });

/** The bytes of an ArrayBuffer or of a view, and the size of its elements. */
export function bytesOf(value: unknown, name: string): [bytes: Uint8Array, elementBytes: number] {
  if (ArrayBuffer.isView(value))
    return [
      new Uint8Array(value.buffer, value.byteOffset, value.byteLength),
      (value as Uint8Array).BYTES_PER_ELEMENT ?? 1,
    ];
  return isAnyArrayBuffer(value)
    ? [new Uint8Array(value), 1]
    : wrong(value, name, 'an ArrayBuffer or a view of one');
}
