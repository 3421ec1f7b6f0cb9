import { MAX_UV_SETS } from '../model/index.js';
import { ModelFault } from './faults.js';

/** The n of the TEXCOORD_n that each of a primitive's UV sets is read from. */
export type UvLayout = readonly number[];

const IN_ORDER: UvLayout = Array.from({ length: MAX_UV_SETS }, (_, set) => set);

/**
 * Finds a place for each TEXCOORD set that `owner` samples. A set keeps its number where it can, so that TEXCOORD_2 is
 * a shader's `uv2`. One with a higher number than a model has takes the first place that no map needs.
 */
export function layOutUvSets(sampled: Iterable<number>, owner: string): UvLayout {
  const wanted = new Set(sampled);
  if (wanted.size > MAX_UV_SETS) {
    throw new ModelFault(
      'RP_MODEL_TOO_LARGE',
      `${owner} uses ${wanted.size} UV sets, and the limit is ${MAX_UV_SETS}. Let some of its maps share a set.`,
    );
  }
  const high = [...wanted].filter((set) => set >= MAX_UV_SETS).sort((a, b) => a - b);
  return high.length === 0
    ? IN_ORDER
    : IN_ORDER.map((set) => (wanted.has(set) ? set : (high.shift() ?? set)));
}
