import { exactDuration } from '../../../timeline/durations.js';
import type { Interval } from '../../../timeline/model.js';
import type { Tooltip } from '../../../timeline/tooltip.js';
import type { PageFrame } from './data.js';

const HEIGHT = 56;
const COLUMN_HEIGHT = 48;
/** Columns are cut off at this many times the median. One slow frame, as the first often is, would flatten the rest. */
const MAX_OVER_MEDIAN = 3;
const COLOURS = { shown: '#6aa3ec', cutOff: '#ee6a5f90', other: '#aab4c480' };

const lengthOf = ({ begin, end }: Interval) => end - begin;

/** A column chart of the length of every frame, which marks those that the timeline shows. */
export class FrameStrip {
  /** Undefined when there are no frames. */
  readonly medianFrame: PageFrame | undefined;
  readonly #canvas: HTMLCanvasElement;
  readonly #frames: readonly PageFrame[];
  readonly #left: number;
  /** The length of a column of full height. */
  readonly #fullMs: number;

  /** The columns start `left` pixels into the canvas. */
  constructor(
    canvas: HTMLCanvasElement,
    frames: readonly PageFrame[],
    left: number,
    tooltip: Tooltip,
    onPick: (frame: PageFrame) => void,
  ) {
    const lengths = frames.map(lengthOf).sort((a, b) => a - b);
    const median = lengths[lengths.length >> 1];
    this.medianFrame = frames.find((frame) => lengthOf(frame) === median);
    this.#canvas = canvas;
    this.#frames = frames;
    this.#left = left;
    this.#fullMs = Math.min(lengths[lengths.length - 1], median * MAX_OVER_MEDIAN);

    canvas.style.height = `${frames.length > 0 ? HEIGHT : 0}px`;
    canvas.addEventListener('click', (event) => {
      const frame = this.#frameAt(event);
      if (frame) onPick(frame);
    });
    canvas.addEventListener('pointermove', (event) => {
      const frame = this.#frameAt(event);
      tooltip.show(event, frame ? describe(frame) : []);
    });
    canvas.addEventListener('pointerleave', () => tooltip.hide());
  }

  draw(shown: Interval): void {
    const canvas = this.#canvas;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const context = canvas.getContext('2d') as CanvasRenderingContext2D;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = '11px system-ui, sans-serif';
    context.textBaseline = 'middle';
    context.fillStyle = getComputedStyle(canvas).getPropertyValue('--quiet');
    context.fillText(exactDuration(this.#fullMs), 0, 7);
    context.fillText('Frames', 0, COLUMN_HEIGHT - 6);

    const step = this.#step();
    for (const [index, frame] of this.#frames.entries()) {
      const share = lengthOf(frame) / this.#fullMs;
      const height = Math.max(Math.min(share, 1) * COLUMN_HEIGHT, 1);
      const isShown = frame.end > shown.begin && frame.begin < shown.end;
      context.fillStyle = isShown ? COLOURS.shown : share > 1 ? COLOURS.cutOff : COLOURS.other;
      context.fillRect(
        this.#left + index * step,
        COLUMN_HEIGHT - height,
        Math.max(step - 2, step / 2, 1),
        height,
      );
    }
  }

  /** From one column to the next, in pixels. */
  #step(): number {
    return (this.#canvas.clientWidth - this.#left) / this.#frames.length;
  }

  #frameAt({ offsetX }: MouseEvent): PageFrame | undefined {
    return this.#frames[Math.floor((offsetX - this.#left) / this.#step())];
  }
}

function describe(frame: PageFrame): string[] {
  const { chain, heapLock } = frame;
  return [
    `Frame ${frame.number}`,
    exactDuration(lengthOf(frame)),
    `latency ${exactDuration(frame.latencyMs)}`,
    ...(chain === undefined
      ? []
      : [
          `work ${exactDuration(chain.workMs)}`,
          `longest chain ${exactDuration(chain.chainMs)}`,
          `parallelism ${chain.parallelism.toFixed(1)}`,
        ]),
    ...(heapLock === undefined ? [] : [`heap locks ${heapLock.locks}, waits ${heapLock.waits}`]),
  ];
}
