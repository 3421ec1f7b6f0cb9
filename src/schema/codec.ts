// Moves the arguments of a command or task into and out of shared memory.
//
// Each set of arguments gets straight-line code of its own. With many command types in use, the closures of `struct`
// see too many object shapes to be fast (benchmark: enqueue-postmessage), so they serve only to explain a bad value,
// and where generated code is forbidden. Field names enter the code only as JSON string literals, so they stay text.
import { context } from '../base/context.js';
import { quote } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { type Address, f32, i32, u32 } from '../memory/views.js';
import { struct } from './composite-types.js';
import { BadValue, cursor, type Fields, type Type } from './type.js';

type Write = (this: Pick<Codec, 'writeSlowly'>, at: Address, args: never) => Address;
type Read = (at: Address) => unknown;

interface Generated {
  write: Write | undefined;
  /** One for each depth of scope, since a body may run another at once while its arguments are still in use. */
  readers: Read[];
}

declare module '../base/locals.js' {
  interface Locals {
    /** By signature. Commands with the same arguments share code, which then stays in the CPU's caches. */
    codecs: Map<string, Generated>;
  }
}

/** The writer and reader of one command's or task's arguments. `owner` names that in errors. */
export class Codec {
  readonly type: Type<never, unknown>;
  /** The words that the arguments take, or -1 when that depends on them. */
  readonly words: number;
  /** Returns the address after the arguments. Generated on first use, for this runtime's memory. */
  write: Write;
  readonly #fields: Fields;
  readonly #owner: string;
  #readers: Read[] = [];

  constructor(fields: Fields, owner: string) {
    this.type = struct(fields);
    this.words = this.type.words;
    this.write = this.#writeFirst;
    this.#fields = fields;
    this.#owner = owner;
  }

  measure(args: never): number {
    try {
      return this.type.measure(args);
    } catch (error) {
      throw explainMismatch(error, 'argument', this.#owner);
    }
  }

  writeSlowly(at: Address, args: never): Address {
    try {
      return this.type.write(at, args);
    } catch (error) {
      throw explainMismatch(error, 'argument', this.#owner);
    }
  }

  #generated(): Generated {
    const { signature } = this.type;
    if (!locals.codecs.has(signature))
      locals.codecs.set(signature, { write: generateWrite(this.#fields), readers: [] });
    return locals.codecs.get(signature) as Generated;
  }

  #writeFirst(at: Address, args: never): Address {
    this.write = this.#generated().write ?? this.writeSlowly;
    return this.write(at, args);
  }

  /** The result is valid until the next read at this depth. */
  read(at: Address): never {
    const { depth } = context;
    return (this.#readers[depth] ?? this.#addReader(depth))(at) as never;
  }

  #addReader(depth: number): Read {
    this.#readers = this.#generated().readers;
    this.#readers[depth] ??= generateRead(this.#fields) ?? slowReader(this.type);
    return this.#readers[depth];
  }

  /** Drops the code that was generated for the memory of a runtime that has closed. */
  forget(): void {
    this.write = this.#writeFirst;
    this.#readers = [];
  }
}

/** Turns a `BadValue` into the user's error, and passes any other error on. */
export function explainMismatch(error: unknown, noun: string, owner: string): unknown {
  if (!(error instanceof BadValue)) return error;
  const what = error.path.length > 0 ? `${noun} ${quote(error.path.join('.'))}` : `the ${noun}s`;
  return error.explain(`${what} of ${owner}`);
}

/** Reads a value that shares nothing with shared memory or with the next read. */
export function readCopy<Out>(type: Type<never, Out>, at: Address): Out {
  cursor.at = at;
  cursor.copies = true;
  try {
    return type.reader(true)();
  } finally {
    cursor.copies = false;
  }
}

function slowReader(type: Type): Read {
  const read = type.reader(false);
  return (at) => {
    cursor.at = at;
    return read();
  };
}

/** No address has more bits. Saying so spares the compiled code an overflow check for each element. */
const ADDRESS_MASK = 2 ** 29 - 1;

/** Remembered for the life of the thread, since a browser reports each refusal as a violation. */
const codeGeneration = { isAllowed: true };

/** Returns undefined where the environment forbids generated code, as a content security policy may. */
function compile<Result>(scope: Record<string, unknown>, body: string): Result | undefined {
  if (!codeGeneration.isAllowed) return undefined;
  try {
    return new Function(...Object.keys(scope), `"use strict";${body}`)(...Object.values(scope));
  } catch (error) {
    if (!(error instanceof EvalError)) throw error;
    codeGeneration.isAllowed = false;
    return undefined;
  }
}

function times(count: number, line: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => line(index)).join('');
}

const rejects = {
  f32: 'typeof v!=="number"',
  i32: 'typeof v!=="number"||(v|0)!==v',
  u32: 'typeof v!=="number"||v>>>0!==v',
};

function writeField({ inline, words }: Type, index: number): string {
  if (inline === undefined) return `try{at=types[${index}].write(at,v)}catch{break fast}`;
  if (inline !== 'floats') return `if(${rejects[inline]})break fast;${inline}[at++]=v;`;
  // For an array of numbers or a typed array, the check of an element compiles to nothing. The code is
  // terse, so that the writer of an id and a matrix stays within the 460 bytes of bytecode that V8 will inline.
  const isNumber = (element: number) => `typeof(e=v[${element}])==="number"`;
  const store = (element: number) => `floats[${element === 0 ? 'at' : `at+${element}`}]=e`;
  const copy = times(words - 1, (element) => `&&(${store(element)},${isNumber(element + 1)})`);
  return `if(!(v?.length===${words}&&${isNumber(0)}${copy}))break fast;${store(words - 1)};at+=${words};`;
}

/** A value of the wrong type is handed to `writeSlowly`, which throws with the field's name. */
function generateWrite(fields: Fields): Write | undefined {
  const steps = Object.entries(fields).map(
    ([name, type], index) => `v=args[${JSON.stringify(name)}];${writeField(type, index)}`,
  );
  // Any other value that is no object fails the check of an inline field.
  const isMissing = Object.values(fields).some(({ inline }) => inline)
    ? 'args===undefined'
    : 'typeof args!=="object"';
  return compile(
    { i32, u32, f32, types: Object.values(fields) },
    `return function write(start,args){fast:{if(${isMissing}||args===null)break fast;` +
      `var v,e,floats=f32,at=start&${ADDRESS_MASK};${steps.join('')}return at}return this.writeSlowly(start,args)}`,
  );
}

function readField({ inline, words }: Type, index: number, target: string): string {
  if (inline === undefined) return `cursor.at=at;${target}=parts[${index}]();at=cursor.at;`;
  if (inline !== 'floats') return `${target}=${inline}[at++];`;
  const copy = times(words, (element) => `v[${element}]=f32[at+${element}];`);
  return `${target}=v=parts[${index}];${copy}at+=${words};`;
}

/** The reader reuses one object, and one array for each vector. */
function generateRead(fields: Fields): ((at: Address) => unknown) | undefined {
  const entries = Object.entries(fields);
  const parts = entries.map(([, type]) =>
    type.inline === 'floats' ? new Float32Array(type.words) : type.reader(false),
  );
  const steps = entries.map(([name, type], index) => readField(type, index, `args[${JSON.stringify(name)}]`));
  const args = Object.fromEntries(entries.map(([name, { inline }]) => [name, inline === 'f32' ? 0.5 : 0]));
  return compile(
    { i32, u32, f32, cursor, parts, args },
    `return function read(start){let v,at=start&${ADDRESS_MASK};${steps.join('')}return args}`,
  );
}
