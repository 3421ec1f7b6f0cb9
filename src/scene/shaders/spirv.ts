// The SPIR-V that the build has compiled, in Node. Every thread imports this, and only those that make a shader read the
// files. spirv.bin has the shaders, each deflated, and spirv.json the range of its bytes for each hash.
import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { inflateSync } from 'node:zlib';

let ranges: Record<string, [start: number, end: number] | undefined> | undefined;

export function spirvOf(hash: string): Uint32Array | undefined {
  ranges ??= JSON.parse(readFileSync(new URL('./spirv.json', import.meta.url), 'utf8'));
  const range = ranges?.[hash];
  if (!range) return undefined;
  const deflated = new Uint8Array(range[1] - range[0]);
  const file = openSync(new URL('./spirv.bin', import.meta.url), 'r');
  try {
    readSync(file, deflated, { position: range[0] });
  } finally {
    closeSync(file);
  }
  return new Uint32Array(new Uint8Array(inflateSync(deflated)).buffer);
}
