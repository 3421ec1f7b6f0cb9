// Refuses the keys and values that an options object or descriptor should not have, which would otherwise be ignored.
import { type ErrorCode, quote, RenderpipeError } from './errors.js';
import { nearest, suggest } from './spelling.js';

/**
 * Every key of `Options`, so that the list cannot drift from the type: with `'flag'` for a boolean, the values of an
 * enumeration, or `true` for a value that its reader checks.
 */
export type KeyRules<Options> = {
  readonly [Key in keyof Required<Options>]: [NonNullable<Options[Key]>] extends [boolean]
    ? 'flag'
    : true | readonly Options[Key][];
};

/** A key that users have reason to try, such as one of WebGPU's, but that has no effect here. */
export interface UnsupportedKey<Context> {
  /** What to do instead, as whole sentences. */
  readonly advice: string;
  /** Whether the value only states what happens anyway, and so may stay. */
  allows?(value: unknown, context: Context): boolean;
}

const ANY: readonly unknown[] = [];
const FLAG = [true, false];
/** Stricter than for a suggestion, since here a match refuses the key. */
const LETTERS_PER_EDIT = 10;
/** Bounds the memory that objects with endless distinct keys can take. */
const MAX_REMEMBERED_KEYS = 1024;

/** A value as an error shows it. */
export function show(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'bigint') return `${value}n`;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return 'an array';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

/** Finds misspelt keys in an object that may have other keys too. It allocates nothing for a key that it has seen. */
export class Misspellings {
  readonly #names: readonly string[];
  readonly #meant = new Map<string, string | null>();

  constructor(names: readonly string[]) {
    this.#names = names;
  }

  /** The name that `object` lacks, and that its `key` stands for. */
  meantBy(key: string, object: object): string | undefined {
    let meant = this.#meant.get(key);
    if (meant === undefined) {
      meant = nearest(key, this.#names, LETTERS_PER_EDIT) ?? null;
      if (this.#meant.size === MAX_REMEMBERED_KEYS) this.#meant.clear();
      this.#meant.set(key, meant);
    }
    return meant === null || meant in object || object[key as never] === undefined ? undefined : meant;
  }
}

/** By name, since an object from another realm has another `Object`. */
function isClassInstance({ constructor: made }: object): boolean {
  return typeof made === 'function' && made !== Object && made.name !== 'Object';
}

function problemWithValue(key: string, value: unknown, allowed: readonly unknown[]): string | undefined {
  if (value === undefined || allowed.includes(value)) return undefined;
  return `${key} cannot be ${show(value)}. ${suggest(value, allowed)}`;
}

/**
 * The keys of one kind of options object. A key whose value is `undefined` counts as absent. A class instance has
 * fields of its own, so there only a key that looks like a misspelling is refused.
 *
 * @example
 * const keys = new KnownKeys<RopeOptions>({ length: true, end: ['tied', 'free'], visible: 'flag' });
 * keys.check({ lenght: 2 }, 'addRope()'); // addRope(): "lenght" is not a known key. Did you mean "length"?
 */
export class KnownKeys<Options, Context = Options> {
  readonly rules: KeyRules<Options>;
  readonly unsupported: Readonly<Record<string, UnsupportedKey<Context>>>;
  readonly #names: readonly string[];
  readonly #allowed = new Map<string, readonly unknown[]>();
  readonly #enumerated: readonly string[];
  readonly #misspellings: Misspellings;

  constructor(rules: KeyRules<Options>, unsupported: Record<string, UnsupportedKey<Context>> = {}) {
    this.rules = rules;
    this.unsupported = unsupported;
    this.#names = Object.keys(rules);
    this.#misspellings = new Misspellings(this.#names);
    for (const [key, rule] of Object.entries<true | 'flag' | readonly unknown[]>(rules))
      this.#allowed.set(key, rule === true ? ANY : rule === 'flag' ? FLAG : rule);
    this.#enumerated = this.#names.filter((key) => this.#allowed.get(key) !== ANY);
  }

  /** Throws when `options` has a problem. `owner` names the call or the object, and starts the message. */
  check(options: unknown, owner: string, code: ErrorCode = 'RP_BAD_ARGUMENT'): void {
    const problem = this.problemWith(options);
    if (problem !== undefined) throw new RenderpipeError(code, `${owner}: ${problem}`);
  }

  /** For options whose other keys are passed on: throws only for one that looks like a misspelling. */
  checkSpelling(options: object, owner: string): void {
    for (const key in options) {
      if (this.#misspellings.meantBy(key, options) !== undefined)
        throw new RenderpipeError('RP_BAD_ARGUMENT', `${owner}: ${this.#unknown(key)}`);
    }
  }

  /** What is wrong with `options`, if anything, and what to do. `context` goes to `allows`. */
  problemWith(options: unknown, context: unknown = options): string | undefined {
    if (typeof options !== 'object' || options === null || Array.isArray(options))
      return this.#notOptions(options);
    for (const key in options) {
      const value = options[key as never];
      if (value === undefined) continue;
      const allowed = this.#allowed.get(key);
      if (allowed === ANY) continue;
      const problem =
        allowed === undefined
          ? this.#problemWithOther(key, options, context as Context)
          : problemWithValue(key, value, allowed);
      if (problem !== undefined) return problem;
    }
    if (options.constructor === Object) return undefined;
    // The loop above does not see a class's getters.
    for (const key of this.#enumerated) {
      const problem = problemWithValue(key, options[key as never], this.#allowed.get(key) as unknown[]);
      if (problem !== undefined) return problem;
    }
    return undefined;
  }

  #problemWithOther(key: string, options: object, context: Context): string | undefined {
    if (Object.hasOwn(this.unsupported, key)) {
      const value = options[key as never];
      const { advice, allows } = this.unsupported[key];
      return allows?.(value, context) ? undefined : `${key} is not supported as ${show(value)}. ${advice}`;
    }
    if (ArrayBuffer.isView(options)) return this.#notOptions(options);
    if (isClassInstance(options) && this.#misspellings.meantBy(key, options) === undefined) return undefined;
    return this.#unknown(key);
  }

  #unknown(key: string): string {
    return `${quote(key)} is not a known key. ${suggest(key, this.#names)}`;
  }

  #notOptions(value: unknown): string {
    return `${show(value)} was given in place of an object. Give one with keys from ${this.#names.join(', ')}.`;
  }
}
