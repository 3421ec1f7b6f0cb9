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
  #bars: readonly Hotspot[] = [];
  /** The folds, and then the bars. */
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

  /** In the order painted. */
  get bars(): readonly Hotspot[] {
    return this.#bars;
  }

  /** The topmost bar or fold at a point, or else the nearest that is within `slack` pixels of it sideways. */
  hotspotAt({ clientX, clientY }: MouseEvent, slack: number): Hotspot | undefined {
    const corner = this.#svg.getBoundingClientRect();
    const [x, y] = [clientX - corner.x, clientY - corner.y];
    let [nearest, least]: [Hotspot | undefined, number] = [undefined, slack];
    for (const box of this.#hotspots) {
      const distance = Math.max(box.x - x, x - box.x - box.width, 0);
      if (y >= box.y && y <= box.y + box.height && distance <= least) [nearest, least] = [box, distance];
    }
    return nearest;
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
    this.#bars = drawBars(svg, layout, lanes, shown);
    // A wait may run through a fold, and is then what the pointer asks about.
    this.#hotspots = [...drawFolds(svg, layout), ...this.#bars];
    drawBadges(svg, layout, badges);
    this.#describe();
  }

  /** It keeps its height. */
  clear(): void {
    this.#svg.replaceChildren();
    this.#bars = this.#hotspots = [];
    this.#tooltip.hide();
  }

  #describe(): void {
    const pointer = this.#pointer;
    if (pointer) this.#tooltip.show(pointer, this.hotspotAt(pointer, POINTER_SLACK)?.describe() ?? []);
  }
}
