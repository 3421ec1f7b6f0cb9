// What failed work has left in a resource, in place of the contents that it should have.

/** One step that did not run. */
export interface Failure {
  /** From `serializeCause`. */
  readonly causes: readonly string[];
  /** Whether a readback has rejected with it, so that the program knows. */
  isKnown: boolean;
}

/**
 * A part of a resource, without its high edges. The first axis counts a buffer's bytes, or a texture's layers level by
 * level. The other two count texels.
 */
export interface Box {
  readonly low: readonly number[];
  readonly high: readonly number[];
}

export interface Damage extends Box {
  readonly failures: readonly Failure[];
  /** What is left of known damage after a write to part of it. A shader that reads the buffer is trusted to avoid it. */
  readonly isRemainder?: boolean;
}

/** Past this many parts, a write removes only those that it covers whole. */
const MAX_PARTS = 256;

export const isKnown = ({ failures }: Damage): boolean => failures.every((failure) => failure.isKnown);

export function overlap(a: Box, b: Box): boolean {
  return a.low.every((low, axis) => low < b.high[axis] && b.low[axis] < a.high[axis]);
}

function subtract(part: Damage, box: Box): Damage[] {
  const rest: Damage[] = [];
  const isRemainder = isKnown(part);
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

/** The damage that is left when `box` has been overwritten. */
export function without(damage: readonly Damage[], box: Box): Damage[] {
  return damage.flatMap((part) => {
    if (!overlap(part, box)) return part;
    const rest = subtract(part, box);
    return rest.length > 1 && damage.length >= MAX_PARTS ? part : rest;
  });
}
