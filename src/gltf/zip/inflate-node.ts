// Deflate and CRC-32 in Node. "#inflate" in package.json picks this file or inflate-browser.ts.
import { promisify } from 'node:util';
import { constants, inflateRaw } from 'node:zlib';

export { crc32 } from 'node:zlib';

/** Rejects if the data is malformed, or as soon as it unpacks to more than `size`. It runs off this thread. */
export function inflate(packed: Uint8Array, size: number): Promise<Uint8Array> {
  // One chunk with a byte to spare takes the whole file, so nothing is copied.
  const chunkSize = Math.max(size + 1, constants.Z_MIN_CHUNK);
  return promisify(inflateRaw)(packed, { chunkSize, maxOutputLength: Math.max(size, 1) });
}
