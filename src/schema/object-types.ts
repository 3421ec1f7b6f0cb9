// Objects that cannot lie in shared memory: t.cloned() and t.transferred(). They travel in a message beside the
// queue. Writing a command's arguments collects them, and reading takes them back in the same order.
import { locals } from '../base/locals.js';
import type { Type } from './type.js';

export interface ObjectArguments {
  values: unknown[];
  /** Those of the values that are moved, and not copied. */
  transfer: unknown[];
}

declare module '../base/locals.js' {
  interface Locals {
    /** Those of the command that is being written or read. */
    objectArguments: ObjectArguments;
  }
}

function objectType<Value>(signature: string, moves: boolean): Type<Value, Value> {
  return {
    signature,
    words: 0,
    hasObjects: true,
    measure: () => 0,
    write(at, value) {
      locals.objectArguments.values.push(value);
      if (moves) locals.objectArguments.transfer.push(value);
      return at;
    },
    reader: () => () => locals.objectArguments.values.shift() as Value,
  };
}

export const cloned = <Value>(): Type<Value, Value> => objectType('cloned', false);
export const transferred = <Value>(): Type<Value, Value> => objectType('transferred', true);
