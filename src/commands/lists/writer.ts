import { type Address, i32 } from '../../memory/views.js';
import { charge, LIST_BUDGET, type Limit, pin, refund } from '../queue/budget.js';
import { allocateChunk, chunkWordsFor, SMALLEST_CHUNK_WORDS, Writer } from '../queue/writer.js';
import { appendSegment, List, underListLock } from './tree.js';

/** Writes to a list for as long as one record scope binds it. Most lists are short, so its chunks start small. */
export class ListWriter extends Writer {
  /** The slots written to. They reach the list's record with each segment. */
  slots = 0;
  readonly #list: Address;
  #unrecordedBytes = 0;

  constructor(list: Address) {
    super(LIST_BUDGET);
    this.#list = list;
    this.largeWords = chunkWordsFor(LIST_BUDGET) / 4;
  }

  publish(): void {
    if (!this.hasUnpublished && this.#unrecordedBytes === 0) return;
    underListLock(() => {
      if (this.hasUnpublished) appendSegment(this.#list, this.seal());
      i32[this.#list + List.slots] |= this.slots;
      i32[this.#list + List.pinnedBytes] += this.#unrecordedBytes;
    });
    this.#unrecordedBytes = 0;
  }

  adopt(bytes: number): void {
    pin(bytes);
    this.#unrecordedBytes += bytes;
  }

  finish(): void {
    // A chunk with no segment is freed at once, so the list must not count it.
    if (this.chunk !== 0 && this.segments === 0 && !this.hasUnpublished) this.adopt(-this.chunkWords * 4);
    this.publish();
    this.retire(this.chunkWords * 4);
  }

  protected moveOn(limit: Limit, owner: string): void {
    const words = Math.min(Math.max(this.chunkWords * 4, SMALLEST_CHUNK_WORDS), this.largeWords * 4);
    this.finish();
    charge(LIST_BUDGET, words * 4, limit, owner);
    try {
      this.open(allocateChunk(limit, words * 4), words);
    } catch (error) {
      refund(LIST_BUDGET, words * 4);
      throw error;
    }
    this.adopt(words * 4);
  }
}
