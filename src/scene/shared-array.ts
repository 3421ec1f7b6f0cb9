import { type Block, heap } from '../core.js';

/** Words in the shared heap that one thread sizes, and that kernels on any thread then fill and read. */
export class SharedArray {
  block: Block<Int32Array> | undefined;
  words: Int32Array = new Int32Array(0);

  get address(): number {
    return this.words.byteOffset;
  }

  /** Makes room for `length` words. The old contents may be lost, and no worker may still be using them. */
  reserve(length: number): Int32Array {
    if (this.block === undefined || length > this.words.length) {
      const larger = heap.allocate(Int32Array, Math.max(length, Math.ceil(this.words.length * 1.5)));
      this.free();
      this.block = larger;
      this.words = heap.view(larger);
    }
    return this.words;
  }

  free(): void {
    if (this.block !== undefined) heap.free(this.block);
    this.block = undefined;
    this.words = new Int32Array(0);
  }
}
