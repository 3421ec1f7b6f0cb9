import { type Block, heap } from '../core.js';

type Values = Float32Array | Int32Array;

/** An array in the shared heap that one thread refills for each frame, and that workers then read. */
export class SharedArray<Of extends Values> {
  block: Block<Of>;
  values: Of;
  private readonly allocate: (length: number) => Block<Of>;

  constructor(allocate: (length: number) => Block<Of>) {
    this.allocate = allocate;
    this.block = allocate(256);
    this.values = heap.view(this.block);
  }

  /** Makes room for `length` numbers. The old contents are lost, and no worker may still be reading it. */
  reserve(length: number): Of {
    if (length > this.values.length) {
      const larger = this.allocate(Math.max(length, this.values.length * 2));
      heap.free(this.block);
      this.block = larger;
      this.values = heap.view(larger);
    }
    return this.values;
  }

  free(): void {
    heap.free(this.block);
  }
}

export const sharedIntegers = () => new SharedArray((length) => heap.allocate(Int32Array, length));
export const sharedFloats = () => new SharedArray((length) => heap.allocate(Float32Array, length));
