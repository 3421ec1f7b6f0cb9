import { Entry, headerOf, MATRIX_LENGTH, type NumberArray, type Pass, type Step } from '../protocol.js';

/** One frame, ready to send once its images have been decoded. */
export interface Packet {
  steps: Step[];
  /** The buffers and bitmaps in `steps` that are transferred, not cloned. */
  transfers: Transferable[];
  stream: Float64Array;
  /** Each resolves when an image has been put in its step. */
  decoding: Promise<void>[];
}

const LONGEST_ENTRY = 1 + MATRIX_LENGTH;

/** Gathers the changes of a frame. */
export class Outbox {
  steps: Step[] = [];
  transfers: Transferable[] = [];
  decoding: Promise<void>[] = [];
  /** It always has room for one more entry. */
  stream = new Float64Array(1024);
  streamEnd = 0;
  /** Counts the steps and entries, for `info.bridge.updates`. */
  updates = 0;

  add(step: Step): void {
    this.steps.push(step);
    this.updates++;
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
    this.updates++;
    if (end + LONGEST_ENTRY > this.stream.length) this.#grow();
  }

  #grow(): void {
    const old = this.stream;
    this.stream = new Float64Array(old.length * 2);
    this.stream.set(old);
  }

  addPass(pass: Pass): void {
    this.steps.push(pass);
    if (pass.op !== 'draw') return;
    this.stream[this.streamEnd++] = headerOf(0, Entry.draw);
    if (this.streamEnd + LONGEST_ENTRY > this.stream.length) this.#grow();
  }

  /** Copies numbers as they are now. The copy is transferred, so it is the only one made. */
  copy(numbers: NumberArray, start = 0, end = numbers.length): NumberArray {
    const copy = numbers.slice(start, end);
    this.transfers.push(copy.buffer as ArrayBuffer);
    return copy;
  }

  /** The packet's stream is a view, good until the next write. */
  take(): Packet {
    const { steps, transfers, decoding } = this;
    const stream = this.stream.subarray(0, this.streamEnd);
    this.steps = [];
    this.transfers = [];
    this.decoding = [];
    this.streamEnd = 0;
    return { steps, transfers, stream, decoding };
  }
}
