// Reads a pack (see ../../packs.ts). It opens with the first word and the length of each of its arrays.

/** @inline */
export function arrayOf(pack: usize, index: i32): usize {
  return pack + load<u32>(pack + index * 8) * 4;
}

/** @inline */
export function endOf(pack: usize, index: i32): usize {
  return arrayOf(pack, index) + load<u32>(pack + index * 8 + 4) * 4;
}

/**
 * A field that holds an offset or an address.
 * @inline
 */
export function offsetAt(at: usize): usize {
  return load<u32>(at);
}

/**
 * Whether a node set has a node.
 * @inline
 */
export function hasNode(nodes: usize, node: u32): bool {
  return ((load<u8>(nodes + (node >> 3)) >> <u8>(node & 7)) & 1) !== 0;
}
