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

  /** Appends the words of `source`, and empties it. */
  drain(source: WordBuffer): void {
    const at = this.extend(source.length);
    for (let index = 0; index < source.length; index++) this.data[at + index] = source.data[index];
    source.length = 0;
  }
}
