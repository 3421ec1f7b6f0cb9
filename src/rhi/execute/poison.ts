// Poison marks the parts of a resource that failed work should have written, and whose contents are therefore wrong.
// journal.ts spreads and clears it.

/** One step that did not run. */
export interface FailedStep {
  /** Its serialized errors. */
  readonly causes: readonly string[];
  /** Whether a readback has rejected with it, so that the program knows. */
  isReported: boolean;
}

/**
 * A part of a resource, from `low` up to but not including `high`. The first axis counts a buffer's bytes, or a
 * texture's slices level by level. The other two count texels.
 */
export interface Box {
  readonly low: readonly number[];
  readonly high: readonly number[];
}

export interface Poison extends Box {
  readonly failures: readonly FailedStep[];
  /**
   * Set on what is left of reported poison after a write to part of it. A shader that reads the buffer is trusted to
   * avoid it.
   */
  readonly isRemainder?: boolean;
}

/** Past this many parts, a write removes only those that it covers whole. */
const MAX_PARTS = 256;

export const isReported = ({ failures }: Poison): boolean => failures.every((failure) => failure.isReported);

export function overlap(a: Box, b: Box): boolean {
  return a.low.every((low, axis) => low < b.high[axis] && b.low[axis] < a.high[axis]);
}

function subtract(part: Poison, box: Box): Poison[] {
  const rest: Poison[] = [];
  const isRemainder = isReported(part);
  let { low, high } = part;
  for (const axis of low.keys()) {
    if (low[axis] < box.low[axis]) {
      rest.push({ ...part, isRemainder, low, high: high.with(axis, box.low[axis]) });
      low = low.with(axis, box.low[axis]);
    }
    if (high[axis] > box.high[axis]) {
      rest.push({ ...part, isRemainder, low: low.with(axis, box.high[axis]), high });
      high = high.with(axis, box.high[axis]);
    }
  }
  return rest;
}

/** The poison that is left when `box` has been overwritten. */
export function without(poison: readonly Poison[], box: Box): Poison[] {
  return poison.flatMap((part) => {
    if (!overlap(part, box)) return part;
    const rest = subtract(part, box);
    return rest.length > 1 && poison.length >= MAX_PARTS ? part : rest;
  });
}
