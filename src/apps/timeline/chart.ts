// The drawer of timelines, for the viewer and for the page that `inspect` writes. model.ts says what it is given. A page
// that uses it imports timeline.css, and gives each class of bar a `--color`.
import { drawBadges, drawMarks, drawShadings } from './annotations.js';
import { drawBars, drawLanes } from './lanes.js';
import { type Hotspot, Layout } from './layout.js';
import type { Metrics, Timeline } from './model.js';
import { drawFolds, drawGrid, drawScaleBar, FOLD_LABELS_HEIGHT } from './rulers.js';
import type { Tooltip } from './tooltip.js';

/** How far the pointer may miss a bar sideways, since many are one pixel wide. */
const POINTER_SLACK = 1;

/** Draws timelines into an `<svg>`, and describes what is under the pointer. */
export class TimelineChart {
  readonly #svg: SVGElement;
  readonly #tooltip: Tooltip;
  /** In the order painted. */
  #hotspots: readonly Hotspot[] = [];
  /** The pointer's last move, while it is over the chart. */
  #pointer: PointerEvent | undefined;

  constructor(svg: SVGElement, tooltip: Tooltip) {
    this.#svg = svg;
    this.#tooltip = tooltip;
    svg.classList.add('timeline-chart');
    svg.addEventListener('pointermove', (event) => {
      this.#pointer = event;
      this.#describe();
    });
    svg.addEventListener('pointerleave', () => {
      this.#pointer = undefined;
      tooltip.hide();
    });
  }

  /** Replaces what is drawn. The page sets the element's width, and this sets its height. */
  draw(timeline: Timeline, metrics: Metrics): void {
    const { shown, lanes, work, shadings = [], marks = [], badges = [] } = timeline;
    const svg = this.#svg;
    const layout = new Layout(timeline, metrics, svg.clientWidth);
    svg.replaceChildren();
    svg.setAttribute('height', String(layout.bottom + (work ? FOLD_LABELS_HEIGHT : 0)));

    drawLanes(svg, layout, lanes);
    if (work) drawScaleBar(svg, layout);
    else drawGrid(svg, layout, shown);
    drawShadings(svg, layout, shadings);
    drawMarks(svg, layout, marks);
    const bars = drawBars(svg, layout, lanes, shown);
    const folds = drawFolds(svg, layout);
    drawBadges(svg, layout, badges);

    // A wait may run through a fold, and is then what the pointer asks about.
    this.#hotspots = [...folds, ...bars];
    this.#describe();
  }

  #describe(): void {
    const pointer = this.#pointer;
    if (pointer === undefined) return;
    const corner = this.#svg.getBoundingClientRect();
    const [x, y] = [pointer.clientX - corner.x, pointer.clientY - corner.y];
    const topmost = (slack: number) =>
      this.#hotspots.findLast(
        (box) =>
          y >= box.y && y <= box.y + box.height && x >= box.x - slack && x <= box.x + box.width + slack,
      );
    this.#tooltip.show(pointer, (topmost(0) ?? topmost(POINTER_SLACK))?.describe() ?? []);
  }
}
