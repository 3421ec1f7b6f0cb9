// Decides how the draws of a pass are shared out among secondary command buffers.
import type { Address } from '../../memory/views.js';
import type { Secondary } from './translation.js';

/** A stream of draws that binds its own state. `secondary` is set if its translation has begun already. */
export interface Run {
  readonly stream: Address;
  readonly draws: number;
  readonly secondary: Secondary | null;
}

/**
 * Groups neighbouring runs into about `maxSecondaries` of at least `minDraws` each. A run that is being translated
 * stays alone. Returns null for a pass that is too small to split.
 */
export function splitRuns(runs: readonly Run[], minDraws: number, maxSecondaries: number): Run[][] | null {
  const total = drawsIn(runs);
  if (total < 2 * minDraws && runs.every(({ secondary }) => secondary === null)) return null;
  const share = Math.max(minDraws, total / maxSecondaries);
  const groups: Run[][] = [];
  let open: Run[] | null = null;
  let openDraws = 0;
  let left = total;
  for (const run of runs) {
    if (open === null || run.secondary !== null || (openDraws >= share && left >= minDraws)) {
      open = [];
      openDraws = 0;
      groups.push(open);
    }
    open.push(run);
    openDraws += run.draws;
    left -= run.draws;
    if (run.secondary !== null) open = null;
  }
  return groups.length > 1 || runs[0].secondary !== null ? groups : null;
}

export function drawsIn(runs: readonly Run[]): number {
  return runs.reduce((sum, { draws }) => sum + draws, 0);
}
