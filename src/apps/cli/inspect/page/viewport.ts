import type { Interval } from '../../../timeline/model.js';

const SHORTEST_MS = 0.005;
/** For each pixel that the wheel scrolls. */
const WHEEL_ZOOM = 1.002;
/** As a share of what is shown. */
const KEY_MOVES: Record<string, number | undefined> = { ArrowLeft: -0.2, ArrowRight: 0.2 };
const KEY_ZOOMS: Record<string, number | undefined> = { '+': 0.7, '=': 0.7, '-': 1 / 0.7 };

/** Which part of the trace is shown. Dragging, the wheel and the keys move and zoom it. */
export class Viewport {
  readonly #lastTime: number;
  readonly #onChange: () => void;
  #begin = 0;
  #length: number;

  /** Time runs evenly from `left` pixels into the chart to its right edge, and the trace from 0 to `lastTime`. */
  constructor(chart: SVGElement, left: number, lastTime: number, onChange: () => void) {
    this.#lastTime = this.#length = lastTime;
    this.#onChange = onChange;
    const shareOf = (pixels: number) => pixels / (chart.clientWidth - left);

    chart.addEventListener('pointerdown', ({ pointerId }) => chart.setPointerCapture(pointerId));
    chart.addEventListener('pointermove', ({ buttons, movementX }) => {
      if (buttons === 1) this.#change(shareOf(-movementX));
    });
    chart.addEventListener('dblclick', () => this.show(0, lastTime));
    chart.addEventListener('wheel', (event) => {
      event.preventDefault();
      const pointer = shareOf(event.clientX - chart.getBoundingClientRect().x - left);
      this.#change(shareOf(event.deltaX), WHEEL_ZOOM ** event.deltaY, pointer);
    });
    chart.addEventListener('keydown', ({ key }) => this.#change(KEY_MOVES[key] ?? 0, KEY_ZOOMS[key]));
  }

  get shown(): Interval {
    return { begin: this.#begin, end: this.#begin + this.#length };
  }

  /** Stays within the trace. */
  show(begin: number, length: number): void {
    this.#length = Math.min(Math.max(length, SHORTEST_MS), this.#lastTime);
    this.#begin = Math.min(Math.max(begin, 0), this.#lastTime - this.#length);
    this.#onChange();
  }

  /** Moves by `move`, and then scales the length about `pivot`. Both are shares of the chart's width. */
  #change(move: number, scale = 1, pivot = 0.5): void {
    this.show(this.#begin + this.#length * (move + pivot * (1 - scale)), this.#length * scale);
  }
}
