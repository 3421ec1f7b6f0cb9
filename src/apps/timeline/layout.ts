import { Axis } from './axis.js';
import type { Metrics, Timeline } from './model.js';

/** Above the lanes, for the labels of marks and of the grid. */
const TOP_MARGIN = 20;
const ROW_GAP = 1;

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** A part of the chart that has a tooltip. */
export interface Hotspot extends Box {
  describe(): string[];
}

/** Where a timeline's times, lanes and rows are, in pixels from the chart's top left corner. */
export class Layout {
  readonly metrics: Metrics;
  readonly axis: Axis;
  /** The edges of the area that the bars are in. */
  readonly left: number;
  readonly right: number;
  readonly top = TOP_MARGIN;
  readonly bottom: number;
  /** The top of each lane, and then the bottom of the last. */
  readonly #edges = [TOP_MARGIN];

  constructor({ shown, lanes, work = [] }: Timeline, metrics: Metrics, width: number) {
    const { namesWidth, rightMargin, lanePadding, barHeight, foldWidth = 0 } = metrics;
    this.metrics = metrics;
    this.left = namesWidth;
    this.right = Math.max(width - rightMargin, namesWidth + 1);
    this.axis = new Axis(shown, work, this.right - this.left, foldWidth);
    lanes.forEach(({ tracks }, lane) => {
      const lastRow = tracks.reduce((last, { row }) => Math.max(last, row), 0);
      this.#edges.push(this.rowTop(lane, lastRow) + barHeight + lanePadding);
    });
    this.bottom = this.#edges[lanes.length];
  }

  x(time: number): number {
    return this.left + this.axis.x(time);
  }

  laneTop(lane: number): number {
    return this.#edges[lane];
  }

  laneBottom(lane: number): number {
    return this.#edges[lane + 1];
  }

  rowTop(lane: number, row: number): number {
    return this.laneTop(lane) + this.metrics.lanePadding + row * (this.metrics.barHeight + ROW_GAP);
  }
}
