// The heap block that a readback is delivered to: a header, and then the bytes. The executor writes it, and triggers
// the readback's `ready` event afterwards.
import { RenderpipeError } from '../base/errors.js';
import { allocateZeroed, free } from '../memory/heap.js';
import { type Address, i32, layout, u8 } from '../memory/views.js';
import { serializeError } from '../tasks/faults.js';
import { stringsCodec } from './heap-codec.js';

/** `causes` is 0, or the address of the serialized errors that explain why there are no bytes. */
const Header = layout('causes', 'byteLength');

export function allocateReadback(byteLength: number): Address {
  const block = allocateZeroed(Header.words * 4 + byteLength);
  i32[block + Header.byteLength] = byteLength;
  return block;
}

/** Where the driver writes the bytes. */
export const targetOf = (block: Address): Address => block + Header.words;

/** `causes` are from `serializeCause`. */
export function failReadback(block: Address, causes: string[]): void {
  i32[block + Header.causes] = stringsCodec.store(causes);
}

export function freeReadback(block: Address): void {
  if (i32[block + Header.causes] !== 0) free(i32[block + Header.causes]);
  free(block);
}

export function takeReadback(block: Address): Uint8Array | string[] {
  try {
    if (i32[block + Header.causes] !== 0) return stringsCodec.load(i32[block + Header.causes]);
    return u8.slice(targetOf(block) * 4, targetOf(block) * 4 + i32[block + Header.byteLength]);
  } catch (cause) {
    const problem = `this thread has no memory for a readback of ${i32[block + Header.byteLength]} bytes (${cause})`;
    return [serializeError(new RenderpipeError('RP_OUT_OF_MEMORY', `${problem}. Read it in parts.`))];
  } finally {
    freeReadback(block);
  }
}
