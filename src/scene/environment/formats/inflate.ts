// Stands in for fflate inside hdrify's codecs, which would let a small block inflate a thousandfold.
// scripts/build-environment.js makes the swap.
import { unzlibSync as unzlib } from 'fflate';

let limit = 0;

/** The most that each of the next calls may return. */
export function limitInflation(bytes: number): void {
  limit = bytes;
}

export function unzlibSync(data: Uint8Array): Uint8Array {
  const inflated = unzlib(data, { out: new Uint8Array(limit + 1) });
  if (inflated.length > limit) throw new Error('a block holds more than its pixels');
  return inflated;
}
