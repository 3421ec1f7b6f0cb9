// Time to pixels. Threads rest for most of a frame, so stretches in which none of them works are folded away.
export interface Fold {
  readonly begin: number;
  readonly end: number;
}

/** A rest is folded when it is longer than this share of all the work shown. */
const FOLDED_FROM = 0.06;
/** Folds take no more than this share of the width. */
const FOLDS_AT_MOST = 0.2;

export class Axis {
  readonly folds: readonly Fold[];
  readonly foldWidth: number;
  readonly pixelsPerMs: number;
  readonly #whole: Fold;

  constructor(whole: Fold, work: readonly Fold[], width: number, foldWidth: number) {
    const rests: Fold[] = [];
    let busyUntil = whole.begin;
    for (const { begin, end } of work.toSorted((a, b) => a.begin - b.begin)) {
      if (begin > busyUntil && begin <= whole.end) rests.push({ begin: busyUntil, end: begin });
      busyUntil = Math.max(busyUntil, end);
    }
    const lengthOf = (stretches: readonly Fold[]) =>
      stretches.reduce((sum, { begin, end }) => sum + end - begin, 0);
    const workMs = lengthOf([whole]) - lengthOf(rests);
    this.folds = rests.filter(({ begin, end }) => end - begin > FOLDED_FROM * workMs);
    this.foldWidth = Math.min(foldWidth, (FOLDS_AT_MOST * width) / this.folds.length);
    const shownMs = lengthOf([whole]) - lengthOf(this.folds);
    this.pixelsPerMs = (width - this.folds.length * this.foldWidth) / (shownMs || 1);
    this.#whole = whole;
  }

  /** Times outside the excerpt fall on its edges. */
  x(time: number): number {
    const clamped = Math.min(Math.max(time, this.#whole.begin), this.#whole.end);
    let x = (clamped - this.#whole.begin) * this.pixelsPerMs;
    for (const { begin, end } of this.folds) {
      const inside = Math.min(Math.max(clamped - begin, 0), end - begin);
      x += inside * (this.foldWidth / (end - begin) - this.pixelsPerMs);
    }
    return x;
  }
}

export function formatMs(ms: number): string {
  return `${ms < 0.95 ? ms.toFixed(2) : ms < 9.95 ? ms.toFixed(1) : Math.round(ms)} ms`;
}
