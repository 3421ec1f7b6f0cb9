// A pack is a set of arrays in one heap block, written once by the game thread and then read by kernels and shaders.
// It opens with the first word and the length of each array.
import { type Block, heap, t } from '../core.js';

export type Pack = Block<Int32Array>;
export const packType = t.block(Int32Array);

/** Arrays start on whole vectors, and the last has one after it, since three floats are read as four. */
const VECTOR = 4;
export const wholeVectors = (words: number): number => Math.ceil(words / VECTOR) * VECTOR;

/** `indices` gives each array's place in the header. */
export function storePack<Name extends string>(
  indices: Readonly<Record<Name, number>>,
  arrays: Readonly<Record<Name, Int32Array | Float32Array>>,
): Pack {
  const names = Object.keys(indices) as Name[];
  let start = wholeVectors(names.length * 2);
  const length = names.reduce((sum, name) => sum + wholeVectors(arrays[name].length), start + VECTOR);
  const pack = heap.allocate(Int32Array, length);
  const words = heap.view(pack);
  for (const name of names) {
    const { buffer, byteOffset, length } = arrays[name];
    words[indices[name] * 2] = start;
    words[indices[name] * 2 + 1] = length;
    words.set(new Int32Array(buffer, byteOffset, length), start);
    start += wholeVectors(length);
  }
  return pack;
}
