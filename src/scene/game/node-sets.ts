// Sets of a model's nodes, with a bit for each, as the kernels read them.
import { type Model, NO_PARENT } from '../../model/index.js';
import type { Records } from '../records.js';

export type NodeSet = Int32Array;

export const hasNode = (set: NodeSet, node: number): boolean => (set[node >> 5] & (1 << node)) !== 0;

/** `has` is asked of each node in turn, and gets the set so far. */
export function nodeSetOf(count: number, has: (node: number, set: NodeSet) => boolean): NodeSet {
  // Whole doubles, so that the records after it stay aligned.
  const set = new Int32Array(2 * Math.ceil(count / 64));
  for (let node = 0; node < count; node++) if (has(node, set)) set[node >> 5] |= 1 << node;
  return set;
}

/** A node is in the set as `chosen` says, or else as its parent is. A root that it does not name goes by `hasRoots`. */
export function subtreesOf(
  parents: Int32Array,
  chosen: ReadonlyMap<number, boolean>,
  hasRoots: boolean,
): NodeSet {
  return nodeSetOf(
    parents.length,
    (node, set) => chosen.get(node) ?? (parents[node] === NO_PARENT ? hasRoots : hasNode(set, parents[node])),
  );
}

/** The nodes whose flag is off, with all that hangs from them. `flags` takes the place of the model's own. */
export function hiddenNodes({ nodes }: Model, flags?: ReadonlyMap<number, boolean>): NodeSet {
  return nodeSetOf(nodes.length, (node, set) => {
    const { parent, visible = true } = nodes[node];
    return !(flags?.get(node) ?? visible) || (parent !== NO_PARENT && hasNode(set, parent));
  });
}

/** Appends a set, and returns its byte offset from the word `base`, or 0 without one. */
export function writeNodeSet(out: Records, set: NodeSet | undefined, base: number): number {
  if (set === undefined) return 0;
  const at = out.extend(set.length);
  out.words.set(set, at);
  return 4 * (at - base);
}
