import { context, onDetach } from '../base/context.js';
import { quote } from '../base/errors.js';
import type { Address } from '../memory/views.js';
import { struct } from './composite-types.js';
import { generateRead, generateWrite, type Write } from './generate.js';
import { BadValue, cursor, type Fields, type Type } from './type.js';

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

type Read = (at: Address) => unknown;

interface Generated {
  write: Write | undefined;
  /** One for each depth of scope, since a body may run another at once while its arguments are still in use. */
  readers: Read[];
}

/** By signature. Commands with the same arguments share code, which then stays in the CPU's caches. */
const generated = new Map<string, Generated>();
onDetach(() => generated.clear());

function slowReader(type: Type): Read {
  const read = type.reader(false);
  return (at) => {
    cursor.at = at;
    return read();
  };
}

/** Moves the arguments of one command or task into and out of shared memory. */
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
    if (!generated.has(signature))
      generated.set(signature, { write: generateWrite(this.#fields), readers: [] });
    return generated.get(signature) as Generated;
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

  forget(): void {
    this.write = this.#writeFirst;
    this.#readers = [];
  }
}
