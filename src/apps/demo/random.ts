/**
 * A number from 0 up to 1 that looks random but is a hash of its arguments, so the demo never changes. `seed` tells one
 * object from another, and `property` one of its numbers from the next.
 */
export function seededRandom(seed: number, property: number): number {
  let bits = Math.imul(seed + 1, 0x9e3779b1) ^ Math.imul(property + 1, 0x7f4a7c15);
  for (let round = 0; round < 2; round++) bits = Math.imul(bits ^ (bits >>> 15), 0x2c1b3c6d);
  return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
}
