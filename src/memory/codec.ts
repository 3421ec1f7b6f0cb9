import { context } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { struct } from './composite-types.js';
import { generateRead, generateWrite, type Write } from './generate.js';
import { cursor, type Fields, Mismatch, type Type } from './type.js';
import type { Address } from './views.js';

export function explainMismatch(error: unknown, noun: string, owner: string): unknown {
  if (!(error instanceof Mismatch)) return error;
  const what = error.path.length > 0 ? `${noun} ${quote(error.path.join('.'))}` : `the ${noun}s`;
  return new RenderpipeError('RP_BAD_ARGUMENT', `${what} of ${owner} ${error.message}.`);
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

/** Moves the arguments of one command or task into and out of shared memory. */
export class Codec {
  readonly type: Type<never, unknown>;
  /** The words that the arguments take, or -1 when that depends on them. */
  readonly words: number;
  /** Returns the address after the arguments. Generated on first use, for this runtime's memory. */
  write: Write;
  readonly #fields: Fields;
  readonly #owner: string;
  /** One for each depth of scope, since a body may run its own command while its arguments are still in use. */
  #readers: ((at: Address) => unknown)[] = [];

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

  #writeFirst(at: Address, args: never): Address {
    const slow: Write = (start, value) => {
      try {
        return this.type.write(start, value);
      } catch (error) {
        throw explainMismatch(error, 'argument', this.#owner);
      }
    };
    this.write = generateWrite(this.#fields, slow) ?? slow;
    return this.write(at, args);
  }

  /** The result is valid until the next read at this depth. */
  read(at: Address): never {
    const { depth } = context;
    return (this.#readers[depth] ?? this.#addReader(depth))(at) as never;
  }

  #addReader(depth: number): (at: Address) => unknown {
    const slow = this.type.reader(false);
    this.#readers[depth] =
      generateRead(this.#fields) ??
      ((at) => {
        cursor.at = at;
        return slow();
      });
    return this.#readers[depth];
  }

  forget(): void {
    this.write = this.#writeFirst;
    this.#readers = [];
  }
}
