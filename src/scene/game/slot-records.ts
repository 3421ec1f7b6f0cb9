// A record for each instance of a model, of which the render thread keeps a copy. Each render sends those that changed.
import { enqueue } from '../../core.js';
import { MAX_WORDS_PER_COMMAND } from '../limits.js';
import type { MaterialLibrary, Uploads } from '../materials/library.js';
import { Records } from '../records.js';
import { setSlotRecords } from '../render/commands.js';

/** It reaches up to the last slot that was ever changed. */
export class SlotRecords extends Records implements Uploads {
  /** The words of a record. */
  readonly width: number;
  private readonly library: MaterialLibrary;
  private readonly model: number;
  private readonly kind: 'variants' | 'lightValues';
  private firstChanged = Infinity;
  private changedEnd = 0;

  constructor(library: MaterialLibrary, model: number, kind: SlotRecords['kind'], width: number) {
    super();
    this.library = library;
    this.model = model;
    this.kind = kind;
    this.width = width;
  }

  /** Returns the record's first word. This may replace the views. */
  change(slot: number): number {
    const at = slot * this.width;
    if (at >= this.length) this.extend(at + this.width - this.length);
    if (this.changedEnd === 0) this.library.markChanged(this);
    this.firstChanged = Math.min(this.firstChanged, at);
    this.changedEnd = Math.max(this.changedEnd, at + this.width);
    return at;
  }

  send(all: boolean): void {
    const { library, model, kind } = this;
    const end = all ? this.length : this.changedEnd;
    for (let first = all ? 0 : this.firstChanged; first < end; first += MAX_WORDS_PER_COMMAND) {
      const words = this.words.subarray(first, Math.min(first + MAX_WORDS_PER_COMMAND, end));
      enqueue(setSlotRecords, { scene: library.link.id, model, kind, first, words });
    }
    this.firstChanged = Infinity;
    this.changedEnd = 0;
  }

  release(): void {
    this.library.forget(this);
  }
}
