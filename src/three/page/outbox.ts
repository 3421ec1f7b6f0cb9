import { ENTRY_HEADER, type NumberArray, type Step } from '../protocol.js';

/** One frame, ready to send once its images have been decoded. */
export interface Packet {
  steps: Step[];
  moved: Transferable[];
  stream: Float64Array;
  decoding: Promise<void>[];
}

/** Gathers the changes of a frame. */
export class Outbox {
  steps: Step[] = [];
  moved: Transferable[] = [];
  decoding: Promise<void>[] = [];
  stream = new Float64Array(1024);
  streamEnd = 0;
  /** Changes sent so far. */
  updates = 0;

  add(step: Step): void {
    this.steps.push(step);
    this.updates++;
  }

  /** Appends an entry to the stream. */
  write(id: number, entry: number, numbers: ArrayLike<number>, length: number): void {
    let at = this.streamEnd;
    this.streamEnd += ENTRY_HEADER + length;
    if (this.streamEnd > this.stream.length) {
      const old = this.stream;
      this.stream = new Float64Array(old.length * 2);
      this.stream.set(old);
    }
    const { stream } = this;
    stream[at++] = id;
    stream[at++] = entry;
    for (let i = 0; i < length; i++) stream[at + i] = numbers[i];
    this.updates++;
  }

  /** A copy as of now, which moves to the render thread without a second one. */
  copy(numbers: NumberArray, start = 0, end = numbers.length): NumberArray {
    const copy = numbers.slice(start, end);
    this.moved.push(copy.buffer as ArrayBuffer);
    return copy;
  }

  /** The packet's stream is a view, good until the next write. */
  take(): Packet {
    const { steps, moved, decoding } = this;
    const stream = this.stream.subarray(0, this.streamEnd);
    this.steps = [];
    this.moved = [];
    this.decoding = [];
    this.streamEnd = 0;
    return { steps, moved, stream, decoding };
  }
}
