interface Range {
  offset: number;
  size: number;
}

export function alignUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}

const sizeClass = (size: number): number => Math.floor(Math.log2(size));

/** Small holes that turn out not to fit must not make every allocation slower. */
const TRIES_FOR_EACH_CLASS = 16;

/** Hands out aligned ranges of a block. Free ranges are binned by power of two and merge with their neighbours. */
export class Ranges {
  private readonly bins: Set<Range>[];
  private readonly byStart = new Map<number, Range>();
  private readonly byEnd = new Map<number, Range>();
  usedBytes = 0;

  constructor(size: number) {
    this.bins = Array.from({ length: sizeClass(size) + 1 }, () => new Set());
    this.add(0, size);
  }

  /** Returns the offset, or -1 when there is no room. */
  allocate(size: number, alignment: number): number {
    for (let bin = sizeClass(size); bin < this.bins.length; bin++) {
      let tries = 0;
      for (const range of this.bins[bin]) {
        const offset = alignUp(range.offset, alignment);
        const spare = range.offset + range.size - (offset + size);
        if (spare >= 0) {
          const start = range.offset;
          this.shrink(range, spare);
          this.add(start, offset - start);
          this.usedBytes += size;
          return offset;
        }
        if (++tries === TRIES_FOR_EACH_CLASS) break;
      }
    }
    return -1;
  }

  free(offset: number, size: number): void {
    const before = this.byEnd.get(offset);
    const after = this.byStart.get(offset + size);
    if (before) this.remove(before);
    if (after) this.remove(after);
    this.add(before?.offset ?? offset, (before?.size ?? 0) + size + (after?.size ?? 0));
    this.usedBytes -= size;
  }

  private add(offset: number, size: number): void {
    if (size === 0) return;
    const range = { offset, size };
    this.bins[sizeClass(size)].add(range);
    this.byStart.set(offset, range);
    this.byEnd.set(offset + size, range);
  }

  /** Keeps the last `size` bytes. It stays in `byEnd`, since V8 slows down when a key is deleted and set in turns. */
  private shrink(range: Range, size: number): void {
    if (size === 0) {
      this.remove(range);
      return;
    }
    if (sizeClass(size) !== sizeClass(range.size)) {
      this.bins[sizeClass(range.size)].delete(range);
      this.bins[sizeClass(size)].add(range);
    }
    this.byStart.delete(range.offset);
    range.offset += range.size - size;
    range.size = size;
    this.byStart.set(range.offset, range);
  }

  private remove(range: Range): void {
    this.bins[sizeClass(range.size)].delete(range);
    this.byStart.delete(range.offset);
    this.byEnd.delete(range.offset + range.size);
  }
}
