// Which variant each instance of a model shows. Only the render thread's batches depend on it: the rows, the poses and
// the skinned vertices are the same for all variants.
import { enqueue, quote, RenderpipeError } from '../../core.js';
import type { Model } from '../../model/index.js';
import type { VariantName } from '../instance-api.js';
import { MAX_WORDS_PER_COMMAND } from '../limits.js';
import type { MaterialLibrary, Uploads } from '../materials/library.js';
import { Records } from '../records.js';
import { setVariants } from '../render/commands.js';
import { refuse } from './checks.js';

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

export class InstanceVariants implements Uploads {
  private readonly library: MaterialLibrary;
  private readonly model: number;
  /** By slot, up to the last that ever had a variant. */
  private readonly numbers = new Records();
  private firstChanged = Infinity;
  private changedEnd = 0;

  constructor(library: MaterialLibrary, model: number) {
    this.library = library;
    this.model = model;
  }

  get(slot: number): number {
    return slot < this.numbers.length ? this.numbers.words[slot] : NO_VARIANT;
  }

  set(slot: number, number: number): void {
    const { numbers } = this;
    if (this.get(slot) === number) return;
    if (slot >= numbers.length) numbers.extend(slot + 1 - numbers.length);
    numbers.words[slot] = number;
    this.firstChanged = Math.min(this.firstChanged, slot);
    this.changedEnd = Math.max(this.changedEnd, slot + 1);
    this.library.markChanged(this);
  }

  send(all: boolean): void {
    const { library, model, numbers } = this;
    const end = all ? numbers.length : this.changedEnd;
    for (let first = all ? 0 : this.firstChanged; first < end; first += MAX_WORDS_PER_COMMAND) {
      const some = numbers.words.subarray(first, Math.min(first + MAX_WORDS_PER_COMMAND, end));
      enqueue(setVariants, { scene: library.link.id, model, first, numbers: some });
    }
    this.firstChanged = Infinity;
    this.changedEnd = 0;
  }
}
