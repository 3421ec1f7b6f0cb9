/** Gives out ranges of a scene's rows, the lowest that fits first. */
export class RowRanges {
  /** Past the last row in use. */
  end = 0;
  /** The gaps below `end`, in order. No two touch. */
  private readonly gaps: { first: number; end: number }[] = [];

  /** Returns the first row, or undefined if the range would reach past `limit`. */
  take(count: number, limit: number): number | undefined {
    const index = this.gaps.findIndex(({ first, end }) => end - first >= count);
    if (index < 0) {
      if (this.end + count > limit) return undefined;
      this.end += count;
      return this.end - count;
    }
    const gap = this.gaps[index];
    gap.first += count;
    if (gap.first === gap.end) this.gaps.splice(index, 1);
    return gap.first - count;
  }

  giveBack(first: number, count: number): void {
    if (count === 0) return;
    const { gaps } = this;
    const gap = { first, end: first + count };
    let index = gaps.findLastIndex(({ end }) => end <= first) + 1;
    if (gaps[index - 1]?.end === first) gap.first = gaps.splice(--index, 1)[0].first;
    if (gaps[index]?.first === gap.end) gap.end = gaps.splice(index, 1)[0].end;
    if (gap.end === this.end) this.end = gap.first;
    else gaps.splice(index, 0, gap);
  }
}
