// A page has no disk cache. "#environment-cache" in package.json picks this file or cache-node.ts.

export function cached(
  _inputs: unknown,
  _bytes: Uint8Array,
  make: () => Promise<Uint32Array>,
): Promise<Uint32Array> {
  return make();
}
