// The SPIR-V that the build has compiled, in Node. Every thread imports this, and only those that make a shader read the
// file. That has a line of JSON with the range of bytes for each hash, and then the shaders, each deflated.
import { readFileSync } from 'node:fs';
import { inflateSync } from 'node:zlib';

let shipped:
  | { readonly ranges: Record<string, [number, number] | undefined>; readonly bytes: Buffer }
  | undefined;

function read(): NonNullable<typeof shipped> {
  const file = readFileSync(new URL('./spirv.bin', import.meta.url));
  const lineEnd = file.indexOf('\n');
  return { ranges: JSON.parse(file.toString('utf8', 0, lineEnd)), bytes: file.subarray(lineEnd + 1) };
}

export function spirvOf(hash: string): Uint32Array | undefined {
  shipped ??= read();
  const range = shipped.ranges[hash];
  return range && new Uint32Array(new Uint8Array(inflateSync(shipped.bytes.subarray(...range))).buffer);
}
