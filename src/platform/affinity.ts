import { readTopology, type Topology } from './topology.js';

/**
 * Keeps the calling thread on performance cores (a recorder) or on efficiency cores (the auxiliary thread).
 * It may still move among them. Says whether it was pinned: that takes Linux and cores of both kinds.
 */
export async function pinThread(
  kind: 'recorder' | 'auxiliary',
  topology: Topology = readTopology(),
): Promise<boolean> {
  if (topology.efficiencyCpus.length === 0) return false;
  const cpus = kind === 'recorder' ? topology.performanceCpus : topology.efficiencyCpus;
  const mask = new BigUint64Array((Math.max(...cpus) >> 6) + 1);
  for (const cpu of cpus) mask[cpu >> 6] |= 1n << BigInt(cpu & 63);

  const { load } = await import('koffi');
  const setAffinity = load(null).func('int sched_setaffinity(int thread, size_t bytes, void *mask)');
  const CALLING_THREAD = 0;
  return setAffinity(CALLING_THREAD, mask.byteLength, mask) === 0;
}
