// Draws what tells the time: a grid where time runs evenly, and the folds and a scale bar where it does not.
import { roughDuration } from './durations.js';
import type { Hotspot, Layout } from './layout.js';
import type { Interval } from './model.js';
import { add, widthOfText } from './svg.js';

/** Below the lanes, for the lengths of the folds and for the scale bar. */
export const FOLD_LABELS_HEIGHT = 20;
const MIN_GRID_SPACING = 100;
/** What the scale bar leaves of the names' column for its label. */
const SCALE_LABEL_WIDTH = 50;
const ZIGZAG = { across: 2.5, down: 4.25 };

/** 1, 2, 5 and 10 times the power of ten at or below `value`. */
function roundNumbersAround(value: number): number[] {
  const power = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 5, 10].map((factor) => factor * power);
}

export function drawGrid(svg: Element, layout: Layout, { begin, end }: Interval): void {
  const least = MIN_GRID_SPACING / layout.axis.pixelsPerMs;
  const step = roundNumbersAround(least).find((ms) => ms >= least) ?? least;
  const first = Math.ceil(begin / step);
  // Counted, because far from 0 adding a small step to a time may not change it.
  for (let line = 0; line <= (end - begin) / step; line++) {
    const time = (first + line) * step;
    if (time > end) break;
    const x = layout.x(time);
    add(svg, 'line', { class: 'grid', x1: x, x2: x, y1: 2, y2: layout.bottom });
    add(svg, 'text', { x: x + 4, y: 12 }, `${+time.toFixed(4)} ms`);
  }
}

/** A zigzag through the lanes for each fold, with its length below where there is room. */
export function drawFolds(svg: Element, layout: Layout): Hotspot[] {
  const { axis, top, bottom } = layout;
  const { across, down } = ZIGZAG;
  const zigzag = `l ${across} ${down} l ${-across} ${down} `.repeat(Math.round((bottom - top) / (2 * down)));
  let labelledUntil = 0;
  return axis.folds.map(({ begin, end }) => {
    const x = layout.x(begin) + axis.foldWidth / 2;
    const length = roughDuration(end - begin);
    const fold = add(svg, 'g', { class: 'fold' });
    add(fold, 'path', { d: `M ${x - across / 2} ${top} ${zigzag}` });
    const halfLabel = widthOfText(length) / 2;
    if (x - halfLabel >= labelledUntil) {
      add(fold, 'text', { x, y: bottom + 13 }, length);
      labelledUntil = x + halfLabel + 10;
    }
    const box = {
      x: layout.x(begin),
      y: top,
      width: axis.foldWidth,
      height: bottom - top + FOLD_LABELS_HEIGHT,
    };
    return { ...box, describe: () => [`No thread worked on a frame for ${length}.`] };
  });
}

/** A line of a round length of time, under the lanes' names. */
export function drawScaleBar(svg: Element, { axis, left, bottom }: Layout): void {
  const most = (left - SCALE_LABEL_WIDTH) / axis.pixelsPerMs;
  const ms = roundNumbersAround(most).findLast((length) => length <= most) ?? most;
  const width = ms * axis.pixelsPerMs;
  add(svg, 'path', { class: 'scale', d: `M 1 ${bottom + 6} v 3 h ${width} v -3` });
  add(svg, 'text', { x: width + 5, y: bottom + 13 }, `${Number(ms.toPrecision(1))} ms`);
}
