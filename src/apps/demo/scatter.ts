/** A number from 0 up to 1 that looks random and depends on its arguments alone, so the demo never changes. */
export function scatter(item: number, aspect: number): number {
  let bits = Math.imul(item + 1, 0x9e3779b1) ^ Math.imul(aspect + 1, 0x7f4a7c15);
  for (let round = 0; round < 2; round++) bits = Math.imul(bits ^ (bits >>> 15), 0x2c1b3c6d);
  return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
}
