/** A set of slots. It remembers which of its words may be in use, so that going through a few members is quick. */
export class Bitset {
  private words = new Int32Array(1);
  private first = 1;
  private end = 0;

  /** Makes room for the members below `count`. */
  grow(count: number): void {
    if (count <= this.words.length * 32) return;
    const larger = new Int32Array(Math.ceil(count / 32));
    larger.set(this.words);
    if (this.first >= this.end) this.first = larger.length;
    this.words = larger;
  }

  has(slot: number): boolean {
    return (this.words[slot >> 5] & (1 << slot)) !== 0;
  }

  add(slot: number): void {
    const word = slot >> 5;
    this.words[word] |= 1 << slot;
    if (word < this.first) this.first = word;
    if (word >= this.end) this.end = word + 1;
  }

  /** Adds the slots from `first` up to `end`, which is greater. */
  addRun(first: number, end: number): void {
    const last = (end - 1) >> 5;
    for (let word = first >> 5, mask = -1 << first; word <= last; word++, mask = -1)
      this.words[word] |= word === last ? mask & (-1 >>> -end) : mask;
    this.first = Math.min(this.first, first >> 5);
    this.end = Math.max(this.end, last + 1);
  }

  delete(slot: number): void {
    this.words[slot >> 5] &= ~(1 << slot);
  }

  clear(): void {
    this.words.fill(0, this.first, this.end);
    this.first = this.words.length;
    this.end = 0;
  }

  addAll(other: Bitset): void {
    for (let word = other.first; word < other.end; word++) this.words[word] |= other.words[word];
    if (other.first >= other.end) return;
    this.first = Math.min(this.first, other.first);
    this.end = Math.max(this.end, other.end);
  }

  deleteAll(other: Bitset): void {
    for (let word = other.first; word < other.end; word++) this.words[word] &= ~other.words[word];
  }

  keepShared(other: Bitset): void {
    for (let word = this.first; word < this.end; word++) this.words[word] &= other.words[word];
  }

  /** The first member from `slot` on, or else `limit`. */
  next(slot: number, limit: number): number {
    const start = Math.max(slot, this.first * 32);
    const end = Math.min(this.end, (limit + 31) >> 5);
    for (let word = start >> 5, mask = -1 << start; word < end; word++, mask = -1) {
      const bits = this.words[word] & mask;
      if (bits !== 0) return Math.min(word * 32 + 31 - Math.clz32(bits & -bits), limit);
    }
    return limit;
  }

  /** The same, of those that another set has too. */
  nextShared(other: Bitset, slot: number, limit: number): number {
    const start = Math.max(slot, this.first * 32, other.first * 32);
    const end = Math.min(this.end, other.end, (limit + 31) >> 5);
    for (let word = start >> 5, mask = -1 << start; word < end; word++, mask = -1) {
      const bits = this.words[word] & other.words[word] & mask;
      if (bits !== 0) return Math.min(word * 32 + 31 - Math.clz32(bits & -bits), limit);
    }
    return limit;
  }

  /** The first slot from `slot` on that is no member, or else `limit`. */
  nextGap(slot: number, limit: number): number {
    for (let word = slot >> 5, mask = -1 << slot; word * 32 < limit; word++, mask = -1) {
      const bits = ~this.words[word] & mask;
      if (bits !== 0) return Math.min(word * 32 + 31 - Math.clz32(bits & -bits), limit);
    }
    return limit;
  }

  /** Visits each run of neighbouring members between two slots. */
  forEachRun(from: number, limit: number, visit: (first: number, end: number) => void): void {
    for (let first = this.next(from, limit); first < limit; ) {
      const end = this.nextGap(first, limit);
      visit(first, end);
      first = this.next(end, limit);
    }
  }
}
