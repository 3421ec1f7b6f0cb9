// What every `t.*` type implements, and the errors that it throws for a bad value.
import { RenderpipeError } from '../base/errors.js';
import { show } from '../base/keys.js';
import type { ArrayKind, NumberArray } from '../memory/typed-views.js';
import type { Address } from '../memory/views.js';

/** How a fixed-size value lies in a table's column. */
export interface Column<View extends NumberArray = NumberArray> {
  readonly array: ArrayKind<View>;
  /** Elements for each row. */
  readonly count: number;
  /** When present, an element is an index into these. */
  readonly values?: readonly unknown[];
  /** Throws a `Mismatch` when the value is not of this type. */
  check(value: unknown): void;
}

/** Fixed-size shapes that generated code handles without a call. */
export type Inline = 'f32' | 'i32' | 'u32' | 'floats';

/** The type of an argument or a field. `In` is what a caller may pass, and `Out` what a body receives. */
export interface Type<In = never, Out = unknown> {
  /** Says what the type is, so that threads can tell when their declarations differ. */
  readonly signature: string;
  /** The words that every value takes, or -1 when that depends on the value. */
  readonly words: number;
  readonly inline?: Inline;
  readonly isOptional?: boolean;
  /** Whether it is or contains `t.cloned()` or `t.transferred()`, whose values travel in a message. */
  readonly hasObjects?: boolean;
  /** The most words that `write` needs for this value. */
  measure(value: In): number;
  /** Returns the address after the value. Throws a `Mismatch` when the value is not of this type. */
  write(at: Address, value: In): Address;
  /** Makes a function that reads a value at `cursor` and moves past it. Unless `fresh`, it reuses its result. */
  reader(fresh: boolean): () => Out;
}

/** A type that can be a table's field. */
export interface FieldType<In = never, Out = unknown, View extends NumberArray = NumberArray>
  extends Type<In, Out> {
  readonly column: Column<View>;
}

/** Named types: the arguments of a command or task, or the fields of a struct. */
export type Fields = Readonly<Record<string, Type>>;
export type InOf<T> = T extends Type<infer In, unknown> ? In : never;
export type OutOf<T> = T extends Type<never, infer Out> ? Out : never;

type OptionalKeys<F> = { [Key in keyof F]: undefined extends InOf<F[Key]> ? Key : never }[keyof F];
/** The arguments that a caller passes. */
export type Input<F> = { readonly [Key in Exclude<keyof F, OptionalKeys<F>>]: InOf<F[Key]> } & {
  readonly [Key in OptionalKeys<F>]?: InOf<F[Key]>;
};
/** The arguments that a body receives. They are borrowed: copy whatever must outlive the body. */
export type Output<F> = { readonly [Key in keyof F]: OutOf<F[Key]> };

/** Where readers read. With `copies`, typed arrays are copied out instead of viewed in place. */
export const cursor = { at: 0, copies: false };

const MAX_SHOWN_LETTERS = 40;

function describe(value: unknown): string {
  if (typeof value === 'string')
    return value.length > MAX_SHOWN_LETTERS ? 'a string' : `a string, ${show(value)}`;
  if (typeof value !== 'object' || value === null) return show(value);
  const { length } = value as { length?: unknown };
  const kind = value.constructor?.name ?? 'Object';
  return typeof length === 'number' ? `${kind}(${length})` : `an instance of ${kind}`;
}

/** A value that cannot be written. Structs and arrays add to `path` as it passes through them. */
export class BadValue extends Error {
  readonly path: (string | number)[] = [];
  advice: string | undefined;

  constructor(problem: string, advice?: string) {
    super(problem);
    this.advice = advice;
  }

  /** The error for the user. `what` names the value. */
  explain(what: string): RenderpipeError {
    return new RenderpipeError('RP_BAD_ARGUMENT', `${what} ${this.message}. ${this.advice ?? ''}`.trimEnd());
  }
}

/** A value of the wrong type. */
export class Mismatch extends BadValue {
  constructor(expected: string, value: unknown, advice?: string) {
    super(`must be ${expected}, but is ${describe(value)}`, advice);
  }
}

/** Adds a field's name or an element's index to the path of a `BadValue`, and returns the error. */
export function inside(step: string | number, error: unknown): unknown {
  if (error instanceof BadValue) error.path.unshift(step);
  return error;
}
