/**
 * A growable array of words that keeps its memory when it is emptied, so that planning a frame makes little garbage.
 */
export class WordBuffer {
  data = new Int32Array(1024);
  length = 0;

  /** Adds `count` words, and returns the index of the first. */
  extend(count: number): number {
    const at = this.length;
    this.length += count;
    if (this.length > this.data.length) {
      const larger = new Int32Array(this.length * 2);
      larger.set(this.data);
      this.data = larger;
    }
    return at;
  }

  push(word: number): void {
    const at = this.extend(1);
    this.data[at] = word;
  }

  /** Moves the first `count` words of `source` to the end of this. */
  take(source: WordBuffer, count: number): void {
    const at = this.extend(count);
    const from = source.data;
    const to = this.data;
    for (let index = 0; index < count; index++) to[at + index] = from[index];
    for (let index = count; index < source.length; index++) from[index - count] = from[index];
    source.length -= count;
  }
}
