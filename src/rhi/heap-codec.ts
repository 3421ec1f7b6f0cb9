import type { Address } from '../memory/views.js';
import { cursor, type Type } from '../schema/type.js';
import { t } from '../schema/types.js';
import { allocateReserved } from '../threads/reserved.js';

const fromReserve = (words: number): Address => allocateReserved(words * 4);

/** Passes values of one schema type between threads, through the shared heap. */
export class HeapCodec<Value> {
  readonly type: Type<Value, Value>;
  private readonly read: () => Value;

  constructor(type: Type<Value, Value>) {
    this.type = type;
    // Made once: `readCopy` would build the reader again for each value, and a render pass has one.
    this.read = type.reader(true);
  }

  /** Writes `value` and returns its address. By default it gets a heap block of its own, which the reader frees. */
  store(value: Value, allocateWords = fromReserve): Address {
    const address = allocateWords(this.type.measure(value));
    this.type.write(address, value);
    return address;
  }

  /** Returns a new object each time, which the caller may keep. */
  load(address: Address): Value {
    cursor.at = address;
    return this.read();
  }
}

export const stringsCodec = new HeapCodec<string[]>(t.array(t.string));
