// Objects that cannot lie in shared memory. They travel in a message beside the queue: writing collects them
// here, and reading takes them back in the same order.
import type { Type } from './type.js';

export interface Parcel {
  values: unknown[];
  transfer: unknown[];
}

/** The parcel of the command that is being written or read. */
export const parcel: Parcel = { values: [], transfer: [] };

function objectType<Value>(signature: string, moves: boolean): Type<Value, Value> {
  return {
    signature,
    words: 0,
    hasObjects: true,
    measure: () => 0,
    write(at, value) {
      parcel.values.push(value);
      if (moves) parcel.transfer.push(value);
      return at;
    },
    reader: () => () => parcel.values.shift() as Value,
  };
}

export const cloned = <Value>(): Type<Value, Value> => objectType('cloned', false);
export const transferred = <Value>(): Type<Value, Value> => objectType('transferred', true);
