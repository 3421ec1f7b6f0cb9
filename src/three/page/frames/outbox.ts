import {
  type Edit,
  Entry,
  headerOf,
  MATRIX_LENGTH,
  type NumberArray,
  RECYCLED_BYTES,
  type Step,
} from '../../protocol.js';

import { writeEdit } from '../../streamed-edits.js';

/** What a frame has gathered. It is ready to send once its images have been decoded. */
export interface Packet {
  steps: Step[];
  /** The buffers and bitmaps in `steps` that are transferred, not cloned. */
  transfers: Transferable[];
  stream: Float64Array;
  /** Each resolves when an image has been put in its step. */
  decoding: Promise<void>[];
  /** About the memory that it takes. */
  bytes: number;
  /** Its changes, for `info.bridge.updates`. */
  updates: number;
}

const LONGEST_ENTRY = 1 + MATRIX_LENGTH;
const MOST_SPARES = 2;
const BYTES_OF_A_STEP = 200;

/** Gathers the steps and the stream of a frame. */
export class Outbox {
  transfers: Transferable[] = [];
  decoding: Promise<void>[] = [];
  /** It always has room for one more entry. */
  stream = new Float64Array(1024);
  streamEnd = 0;
  /** Of the copies of arrays and images. */
  bytes = 0;
  #steps: Step[] = [];
  readonly #spares: ArrayBuffer[] = [];
  #updates = 0;
  /** Where the entries start that no `move` step applies yet. */
  #movedUpTo = 0;
  #hasUnmovedEdits = false;
  /** The keys of streamed edits. */
  readonly #names = new Map<string, number>();

  /** Adds a change to the mirror. It keeps its place among edits, but transforms may be applied after it. */
  add(step: Step): void {
    if (this.#hasUnmovedEdits) this.#applyEntries();
    this.#steps.push(step);
    this.bytes += BYTES_OF_A_STEP;
    this.#updates++;
  }

  /** Adds a step that must see every change so far, such as a draw. */
  addInOrder(step: Step): void {
    this.#applyEntries();
    this.#steps.push(step);
    this.bytes += BYTES_OF_A_STEP;
  }

  addEdit(id: number, edit: Edit): void {
    const numbers = [headerOf(id, Entry.edit)];
    if (!writeEdit(edit, numbers, this.#indexOfName)) {
      this.add({ op: 'edit', id, edit });
      return;
    }
    const { streamEnd } = this;
    while (streamEnd + numbers.length > this.stream.length) this.#grow();
    for (let i = 0; i < numbers.length; i++) this.stream[streamEnd + i] = numbers[i];
    this.endEntry(streamEnd + numbers.length);
    this.#hasUnmovedEdits = true;
  }

  readonly #indexOfName = (name: string): number => {
    const index = this.#names.get(name);
    if (index !== undefined) return index;
    this.#steps.push({ op: 'key', name });
    return this.#names.set(name, this.#names.size).size - 1;
  };

  #applyEntries(): void {
    this.#hasUnmovedEdits = false;
    if (this.#movedUpTo === this.streamEnd) return;
    this.#steps.push({ op: 'move', start: this.#movedUpTo, end: this.streamEnd });
    this.#movedUpTo = this.streamEnd;
  }

  /** Puts what `action` sends into `steps`, and not into the frame's own. */
  divert(steps: Step[], action: () => void): void {
    this.#applyEntries();
    const outer = this.#steps;
    this.#steps = steps;
    try {
      action();
    } finally {
      this.#applyEntries();
      this.#steps = outer;
    }
  }

  /** Grows with each change. */
  get updates(): number {
    return this.#updates;
  }

  /** Appends an entry to the stream. */
  write(id: number, entry: number, numbers: ArrayLike<number>, length: number): void {
    const { stream, streamEnd } = this;
    stream[streamEnd] = headerOf(id, entry);
    for (let i = 0; i < length; i++) stream[streamEnd + 1 + i] = numbers[i];
    this.endEntry(streamEnd + 1 + length);
  }

  /** Takes in an entry that the caller wrote straight into `stream`, up to `end`. */
  endEntry(end: number): void {
    this.streamEnd = end;
    this.#updates++;
    if (end + LONGEST_ENTRY > this.stream.length) this.#grow();
  }

  #grow(): void {
    const old = this.stream;
    this.stream = new Float64Array(old.length * 2);
    this.stream.set(old);
  }

  /** Copies numbers as they are now. The copy is transferred, so it is the only one made. */
  copy(numbers: NumberArray, start = 0, end = numbers.length): NumberArray {
    const copy = numbers.slice(start, end);
    this.transfers.push(copy.buffer as ArrayBuffer);
    this.bytes += copy.byteLength;
    return copy;
  }

  /** New memory costs a page fault for every 4 kB, which is more than the writing does (benchmark: three-meshes). */
  #takeStream(): Float64Array {
    const { stream, streamEnd } = this;
    if (streamEnd * 8 < RECYCLED_BYTES) return stream.slice(0, streamEnd);
    // A scene's first frame is far larger than the rest.
    const length = streamEnd * 4 < stream.length ? stream.length / 2 : stream.length;
    const spare = this.#spares.pop();
    this.stream = spare?.byteLength === length * 8 ? new Float64Array(spare) : new Float64Array(length);
    return stream.subarray(0, streamEnd);
  }

  recycle(memory: ArrayBuffer): void {
    if (this.#spares.length < MOST_SPARES) this.#spares.push(memory);
  }

  take(): Packet {
    this.#applyEntries();
    const stream = this.#takeStream();
    const { transfers, decoding } = this;
    const bytes = this.bytes + stream.buffer.byteLength;
    const packet = { steps: this.#steps, transfers, stream, decoding, bytes, updates: this.#updates };
    this.#steps = [];
    this.transfers = [];
    this.decoding = [];
    this.streamEnd = this.#movedUpTo = this.bytes = this.#updates = 0;
    return packet;
  }
}
