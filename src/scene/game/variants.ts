// Which variant each instance of a model shows. Only the render thread's batches depend on it: the rows, the poses and
// the skinned vertices are the same for all variants.
import { quote, RenderpipeError } from '../../core.js';
import type { Model } from '../../model/index.js';
import type { VariantName } from '../instance-api.js';
import type { MaterialLibrary } from '../materials/library.js';
import { refuse } from './checks.js';
import { SlotRecords } from './slot-records.js';

/** A variant's *number* is its index plus 1, and this for the primitives' own materials. */
export const NO_VARIANT = 0;

export function variantNumberOf({ name, variants = [] }: Model, variant: VariantName | null): number {
  if (variant === null) return NO_VARIANT;
  if (typeof variant !== 'string' && typeof variant !== 'number')
    refuse('variant', variant, 'a name, an index, or null for the default');
  const index = typeof variant === 'string' ? variants.indexOf(variant) : variant;
  if (variants[index] !== undefined) return index + 1;
  const known = variants.map((each, position) => `${position} ${quote(each)}`).join(', ');
  throw new RenderpipeError(
    'RP_UNKNOWN_VARIANT',
    `${quote(name)} has no variant ${typeof variant === 'string' ? quote(variant) : variant}. ${known ? `Its variants are ${known}.` : 'It has no variants.'}`,
  );
}

export class InstanceVariants extends SlotRecords {
  constructor(library: MaterialLibrary, model: number) {
    super(library, model, 'variants', 1);
  }

  get(slot: number): number {
    return slot < this.length ? this.words[slot] : NO_VARIANT;
  }

  set(slot: number, number: number): void {
    if (this.get(slot) === number) return;
    this.change(slot);
    this.words[slot] = number;
  }
}
