// The vocabulary of generated/commands.ts: how each C parameter is passed, and what the caller sees of it.
// Allocators and the lengths of struct arrays are supplied for the caller, and an output becomes the result.
import { type Codec, pack } from './codecs.js';
import type { Pointer } from './scratch.js';

/** A parameter that the caller gives. */
export interface Given<Value> {
  readonly role: 'given';
  readonly native: string;
  /** Absent when koffi takes the value as it is. */
  convert?(value: Value): Pointer;
  readonly type?: Value;
}

/** A parameter that the binding supplies. */
export interface Supplied {
  readonly role: 'allocator' | 'length' | 'itemCount';
  readonly native: string;
}

/** A parameter that Vulkan fills, and that becomes the call's result. */
export interface Filled<Value> {
  readonly role: 'output' | 'items';
  readonly native: string;
  readonly codec: Codec<never, unknown>;
  readonly type?: Value;
}

export type Parameter = Given<unknown> | Supplied | Filled<unknown>;

const POINTER = 'void *';

export const u32: Given<number> = { role: 'given', native: 'uint32_t' };
export const i32: Given<number> = { role: 'given', native: 'int32_t' };
export const u64: Given<number | bigint> = { role: 'given', native: 'uint64_t' };
export const f32: Given<number> = { role: 'given', native: 'float' };
export const handle: Given<Pointer> = { role: 'given', native: POINTER };
export const pointer: Given<Pointer | ArrayBufferView> = { role: 'given', native: POINTER };
export const text: Given<string | null> = { role: 'given', native: 'const char *' };

export const allocator: Supplied = { role: 'allocator', native: POINTER };
/** The length of the next array that the caller gives. */
export const length: Supplied = { role: 'length', native: 'uint32_t' };
export const itemCount: Supplied = { role: 'itemCount', native: POINTER };

export function struct<In>(codec: Codec<In, unknown>): Given<In> {
  return { role: 'given', native: POINTER, convert: (value) => pack(codec, [value]) };
}

export function structs<In>(codec: Codec<In, unknown>): Given<readonly In[]> {
  return { role: 'given', native: POINTER, convert: (values) => pack(codec, values) };
}

/** One value. Commands that can create several objects at once are asked for one. */
export function output<Out>(codec: Codec<never, Out>): Filled<Out> {
  return { role: 'output', native: POINTER, codec };
}

/** An array that is asked for twice: for its length, then for its items. */
export function items<Out>(codec: Codec<never, Out>): Filled<Out[]> {
  return { role: 'items', native: POINTER, codec };
}

type Returns = { nothing: undefined; status: number; pointer: Pointer | null };

export interface Command<R extends keyof Returns = keyof Returns, P = readonly Parameter[]> {
  readonly returns: R;
  readonly parameters: P;
}

export function command<R extends keyof Returns, P extends readonly Parameter[]>(
  returns: R,
  ...parameters: P
): Command<R, P> {
  return { returns, parameters };
}

type Arguments<P> = P extends readonly [infer First, ...infer Rest]
  ? First extends Given<infer Value>
    ? [Value, ...Arguments<Rest>]
    : Arguments<Rest>
  : [];

export type Bound<Table> = {
  readonly [Name in keyof Table]: Table[Name] extends Command<infer R, infer P>
    ? (...args: Arguments<P>) => P extends readonly [...unknown[], Filled<infer Out>] ? Out : Returns[R]
    : never;
};
