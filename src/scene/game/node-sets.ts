// Sets of a model's nodes, with a bit for each, as the kernels read them.
import { NO_PARENT } from '../../model/index.js';
import type { Records } from '../records.js';

export type NodeSet = Int32Array;

export const hasNode = (set: NodeSet, node: number): boolean => (set[node >> 5] & (1 << node)) !== 0;

/** A node is in the set as `chosen` says, or else as its parent is. A root that it does not name goes by `hasRoots`. */
export function subtreesOf(
  parents: Int32Array,
  chosen: ReadonlyMap<number, boolean>,
  hasRoots: boolean,
): NodeSet {
  // Whole doubles, so that the records after it stay aligned.
  const set = new Int32Array(2 * Math.ceil(parents.length / 64));
  parents.forEach((parent, node) => {
    if (chosen.get(node) ?? (parent === NO_PARENT ? hasRoots : hasNode(set, parent)))
      set[node >> 5] |= 1 << node;
  });
  return set;
}

/** Appends a set, and returns its byte offset from the word `base`, or 0 without one. */
export function writeNodeSet(out: Records, set: NodeSet | undefined, base: number): number {
  if (set === undefined) return 0;
  const at = out.extend(set.length);
  out.words.set(set, at);
  return 4 * (at - base);
}
