// The last part of the heap is kept for the runtime's own needs, so that a user who fills it gets a clean error.
import { heapFull, tryAllocate } from '../memory/heap.js';
import { textWords, writeText } from '../memory/text.js';
import { type Address, i32 } from '../memory/views.js';
import { failRuntime } from './table.js';

/**
 * Zeroed memory for a step of the runtime's own that cannot be refused or undone, such as launching a batch. It may
 * use the heap's reserve. When that is gone too, the runtime fails, rather than lose commands in silence.
 */
export function allocateReserved(bytes: number): Address {
  const address = tryAllocate(bytes, 'reserved');
  if (address === 0) {
    failRuntime(heapFull(bytes));
    throw heapFull(bytes);
  }
  i32.fill(0, address, address + Math.ceil(bytes / 4));
  return address;
}

export function storeReservedText(text: string): Address {
  const address = allocateReserved(textWords(text.length) * 4);
  writeText(address, text);
  return address;
}
