// Time to pixels. Threads are idle for most of a frame, so long gaps in which none of them works can be folded away.
import type { Interval } from './model.js';

/** A gap is folded when it is longer than this share of all the work shown. */
const FOLDED_FROM = 0.06;
/** Folds take no more than this share of the width. */
const FOLDS_AT_MOST = 0.2;

const totalLength = (intervals: readonly Interval[]) =>
  intervals.reduce((sum, { begin, end }) => sum + end - begin, 0);

export class Axis {
  readonly folds: readonly Interval[];
  readonly foldWidth: number;
  /** The scale outside the folds. */
  readonly pixelsPerMs: number;
  readonly #shown: Interval;

  /** With no `work` there is no gap between any, and so nothing is folded. */
  constructor(shown: Interval, work: readonly Interval[], width: number, foldWidth: number) {
    const gaps: Interval[] = [];
    let busyUntil = shown.begin;
    for (const { begin, end } of work.toSorted((a, b) => a.begin - b.begin)) {
      if (begin > busyUntil && begin <= shown.end) gaps.push({ begin: busyUntil, end: begin });
      busyUntil = Math.max(busyUntil, end);
    }
    const workMs = totalLength([shown]) - totalLength(gaps);
    this.folds = gaps.filter(({ begin, end }) => end - begin > FOLDED_FROM * workMs);
    this.foldWidth = Math.min(foldWidth, (FOLDS_AT_MOST * width) / this.folds.length);
    const unfoldedMs = totalLength([shown]) - totalLength(this.folds);
    this.pixelsPerMs = (width - this.folds.length * this.foldWidth) / (unfoldedMs || 1);
    this.#shown = shown;
  }

  /** Times that are not shown fall on the edges. */
  x(time: number): number {
    const clamped = Math.min(Math.max(time, this.#shown.begin), this.#shown.end);
    let x = (clamped - this.#shown.begin) * this.pixelsPerMs;
    for (const { begin, end } of this.folds) {
      const inside = Math.min(Math.max(clamped - begin, 0), end - begin);
      x += inside * (this.foldWidth / (end - begin) - this.pixelsPerMs);
    }
    return x;
  }
}
