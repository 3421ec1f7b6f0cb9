// The part of a buffer that is mapped, and the ranges of it that the user has been given.
import { operationError } from '../errors.js';

export class Mapping {
  readonly isForWriting: boolean;
  readonly ranges: { readonly offset: number; readonly size: number; readonly data: ArrayBuffer }[] = [];
  readonly #offset: number;
  readonly #size: number;
  /** From `offset` on. Undefined for zeros. */
  readonly #bytes: Uint8Array | undefined;

  constructor(offset: number, size: number, bytes: Uint8Array | undefined, isForWriting: boolean) {
    this.#offset = offset;
    this.#size = size;
    this.#bytes = bytes;
    this.isForWriting = isForWriting;
  }

  range(offset: number, size: number): ArrayBuffer {
    const start = offset - this.#offset;
    const fail = (problem: string): DOMException =>
      operationError(`getMappedRange(): ${size} bytes at offset ${offset} ${problem}.`);
    if (offset % 8 !== 0 || size % 4 !== 0)
      throw fail('are misaligned. Use an offset of 8s and a size of 4s');
    if (start < 0 || start + size > this.#size)
      throw fail(`lie outside the ${this.#size} that are mapped at ${this.#offset}`);
    if (this.ranges.some((other) => offset < other.offset + other.size && other.offset < offset + size))
      throw fail('overlap a range that was returned before');
    const data = this.#dataOf(start, size);
    this.ranges.push({ offset, size, data });
    return data;
  }

  detach(): void {
    const transfer = this.ranges.flatMap(({ size, data }) => (data.byteLength === size ? data : []));
    // A mapping for writing often has no range yet, and this call takes microseconds.
    if (transfer.length > 0) structuredClone(null, { transfer });
  }

  #dataOf(start: number, size: number): ArrayBuffer {
    const bytes = this.#bytes;
    if (bytes === undefined || size === 0) return new ArrayBuffer(size);
    // A readback is a copy already.
    const isWholeReadback = !this.isForWriting && size === bytes.buffer.byteLength;
    return (isWholeReadback ? bytes : bytes.slice(start, start + size)).buffer as ArrayBuffer;
  }
}
