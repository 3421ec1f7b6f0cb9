// One thread's end of one destination. Commands are written to a private chunk with no lock, and become
// visible when a segment that covers them is linked into a queue or list.
//
// A chunk is freed by whoever drops its last reference, and each segment is one. So that making a segment needs no
// atomic, the writer starts the count at the huge number OPEN, counts its segments in private, and subtracts the rest
// of OPEN when it moves on to another chunk.
import { setting } from '../../base/settings/values.js';
import { allocate, free } from '../../memory/heap.js';
import { type Address, i32 } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { allocateReserved } from '../../threads/reserved.js';
import { isMarking, Mark, mark } from '../../trace/marks.js';
import { charge, type Limit, limitOf, QUEUE_BUDGET, refund } from './budget.js';
import { append, Chunk, Queue, Segment } from './format.js';

const OPEN = 2 ** 30;
export const SMALLEST_CHUNK_WORDS = 64;

function dropReferences(chunk: Address, count: number): void {
  if (atomics.add(i32, chunk + Chunk.references, -count) !== count) return;
  const bytes = i32[chunk + Chunk.chargedBytes];
  const budget = i32[chunk + Chunk.budget];
  free(chunk);
  if (bytes > 0) refund(budget, bytes);
}

/** Frees a segment whose commands have all run, and returns the next one. */
export function releaseSegment(segment: Address): Address {
  const next = i32[segment + Segment.next];
  const chunk = i32[segment + Segment.chunk];
  // A segment with no chunk marks a child's place in a list, and is a heap block of its own.
  if (chunk === 0) free(segment);
  else dropReferences(chunk, 1);
  return next;
}

/** A chunk is a small part of its budget, so that a small limit still leaves room for several. */
export function chunkWordsFor(budget: Address): number {
  return (
    Math.max(Math.min(setting('queue.chunkBytes'), limitOf(budget) >> 3) >> 3, SMALLEST_CHUNK_WORDS / 2) * 2
  );
}

export function allocateChunk(limit: Limit, bytes: number): Address {
  return limit === 'strict' ? allocate(bytes) : allocateReserved(bytes);
}

const LINE_WORDS = 16;

/**
 * A chunk's memory was last in a consumer's cache. One store for each line fetches many lines at once, where the
 * stores of commands would wait for a few at a time (benchmark: enqueue-postmessage).
 */
function claimLines(chunk: Address, words: number): void {
  const memory = i32;
  for (let at = chunk, end = chunk + words; at < end; at += LINE_WORDS) memory[at] = 0;
}

export abstract class Writer {
  /** Where the next command goes. */
  cursor: Address = 0;
  /** A command may reach this far. Beyond it there is always room for one more segment record. */
  end: Address = 0;
  /** How many more commands may take the fast path, which never looks at whether to publish. */
  credit = 0;
  readonly budget: Address;
  /** Commands past this size get a block of their own. */
  largeWords = SMALLEST_CHUNK_WORDS / 4;
  protected chunk: Address = 0;
  protected chunkWords = 0;
  /** The first command that no segment covers yet. */
  protected start: Address = 0;
  protected segments = 0;
  protected lastSegment: Address = 0;

  constructor(budget: Address) {
    this.budget = budget;
  }

  get hasUnpublished(): boolean {
    return this.start !== this.cursor;
  }

  /** Makes the commands written so far visible at their destination. */
  abstract publish(): void;
  /** Moves to a chunk with room. It may wait, and other code on this thread may use the writer meanwhile. */
  protected abstract moveOn(limit: Limit, owner: string): void;
  /** Notes that a large command's block is now part of this destination. */
  abstract adopt(bytes: number): void;

  reserve(words: number, limit: Limit, owner: string): void {
    while (this.cursor + words > this.end) this.moveOn(limit, owner);
  }

  /** Makes a segment of the unpublished commands. */
  protected seal(): Address {
    const segment = this.end;
    i32[segment + Segment.next] = 0;
    i32[segment + Segment.chunk] = this.chunk;
    i32[segment + Segment.start] = this.start;
    i32[segment + Segment.end] = this.cursor;
    this.start = this.cursor;
    this.end -= Segment.words;
    this.segments++;
    this.lastSegment = segment;
    return segment;
  }

  protected open(chunk: Address, words: number): void {
    claimLines(chunk, words);
    i32[chunk + Chunk.references] = OPEN;
    i32[chunk + Chunk.budget] = this.budget;
    this.chunk = chunk;
    this.chunkWords = words;
    this.cursor = this.start = chunk + Chunk.words;
    this.end = chunk + words - Segment.words;
    this.segments = 0;
    this.lastSegment = 0;
  }

  /** Gives the chunk up. Its last reader refunds `chargedBytes`. */
  protected retire(chargedBytes: number): void {
    if (this.chunk === 0) return;
    i32[this.chunk + Chunk.chargedBytes] = chargedBytes;
    dropReferences(this.chunk, OPEN - this.segments);
    this.chunk = this.cursor = this.start = this.end = this.lastSegment = 0;
  }
}

/**
 * Writes to the render queue or a pipe. A chunk counts toward the limit only once it is full: a thread that has
 * gone quiet then takes up no room that others could wait for in vain.
 */
export abstract class QueueWriter extends Writer {
  constructor() {
    super(QUEUE_BUDGET);
  }

  /** Links what was written into `queue`, whose lock the caller has. Returns true when the queue was empty. */
  appendTo(queue: Address, mayExtend: boolean): boolean {
    // In a longer segment, a trace would show the earlier commands as waiting for the later ones.
    if (mayExtend && this.lastSegment !== 0 && i32[queue + Queue.tail] === this.lastSegment && !isMarking()) {
      i32[this.lastSegment + Segment.end] = this.start = this.cursor;
      return false;
    }
    const segment = this.seal();
    mark(Mark.send, segment);
    return append(queue, segment);
  }

  adopt(): void {}

  /** Whether all that this writer was given has run. */
  get isDrained(): boolean {
    // A new chunk with no segment yet says nothing of the one before.
    return this.chunk === 0 || (!this.hasUnpublished && this.segments > 0 && this.#isChunkRead());
  }

  #isChunkRead(): boolean {
    return atomics.load(i32, this.chunk + Chunk.references) === OPEN - this.segments;
  }

  /** Publishes because no more can be kept, and not because the producer has finished. */
  publishFull(): void {
    this.publish();
  }

  protected moveOn(limit: Limit, owner: string): void {
    this.publishFull();
    const { chunk, cursor } = this;
    const words = chunkWordsFor(QUEUE_BUDGET);
    const isRead = chunk === 0 || this.#isChunkRead();
    if (isRead && words === this.chunkWords) {
      this.open(chunk, words);
      return;
    }
    const bytes = isRead ? 0 : this.chunkWords * 4;
    if (bytes > 0) charge(QUEUE_BUDGET, bytes, limit, owner);
    let fresh: Address = 0;
    try {
      // Otherwise a body that ran during the wait has moved the writer already.
      if (this.chunk === chunk && this.cursor === cursor)
        fresh = allocateChunk(limit, Math.max(words, this.largeWords * 4) * 4);
    } finally {
      if (fresh === 0) refund(QUEUE_BUDGET, bytes);
    }
    if (fresh === 0) return;
    this.retire(bytes);
    this.open(fresh, Math.max(words, this.largeWords * 4));
    this.largeWords = words / 4;
  }
}
