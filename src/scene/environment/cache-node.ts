// Keeps filtered panoramas between runs. "#environment-cache" in package.json picks this file or cache-browser.ts.
import { version } from '#environment-version';
import { DiskCache } from '../../platform/disk-cache.js';

const MAX_BYTES = 256 * 2 ** 20;

/** What `make` gave for the same plain `inputs` and `bytes`, in this run or an earlier one. */
export async function cached(
  inputs: unknown,
  bytes: Uint8Array,
  make: () => Promise<Uint32Array>,
): Promise<Uint32Array> {
  const cache = DiskCache.open('environments', MAX_BYTES, () => version);
  if (!cache) return make();
  const key = cache.keyOf(inputs, bytes);
  const kept = cache.find(key);
  if (kept) return kept;
  const words = await make();
  // The caller may have filled its array anew while `make` waited for a module, and then the key is another's.
  return cache.keyOf(inputs, bytes) === key ? cache.keep(key, words) : words;
}
