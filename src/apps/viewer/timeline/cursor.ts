// Chooses a bar without a mouse: by a tap, or with the arrow keys. It is outlined and described until it is let go.
import type { TimelineChart } from '../../timeline/chart.js';
import type { Hotspot } from '../../timeline/layout.js';
import { add } from '../../timeline/svg.js';
import type { Tooltip } from '../../timeline/tooltip.js';

/** How far a finger may miss a bar sideways. */
const TOUCH_SLACK = 16;
const KEYS = ['ArrowLeft', 'ArrowRight', 'ArrowUp', 'ArrowDown', 'Home', 'End'];

/** The bar that a key leads to. Left and right go along a lane, and up and down to the nearest bar of the next. */
function barAfter(key: string, from: Hotspot | undefined, bars: readonly Hotspot[]): Hotspot | undefined {
  const tops = [...new Set(bars.map(({ y }) => y))].sort((a, b) => a - b);
  const laneAt = (top: number) =>
    bars.filter(({ y }) => y === top).sort((a, b) => a.x - b.x || b.width - a.width);
  if (from === undefined || !bars.includes(from)) return laneAt(tops[0])[0];
  const lane = laneAt(from.y);
  if (key === 'Home' || key === 'End') return lane.at(key === 'Home' ? 0 : -1);
  if (key === 'ArrowLeft' || key === 'ArrowRight')
    return lane[lane.indexOf(from) + (key === 'ArrowLeft' ? -1 : 1)] ?? from;
  const next = laneAt(tops[tops.indexOf(from.y) + (key === 'ArrowUp' ? -1 : 1)]);
  return next.sort((a, b) => Math.abs(a.x - from.x) - Math.abs(b.x - from.x))[0] ?? from;
}

export class Cursor {
  readonly #svg: SVGElement;
  readonly #tooltip: Tooltip;
  #chosen: { readonly bar: Hotspot; readonly outline: SVGElement } | undefined;

  /** `onChoose` must hold the chart still. */
  constructor(svg: SVGElement, chart: TimelineChart, tooltip: Tooltip, onChoose: () => void) {
    this.#svg = svg;
    this.#tooltip = tooltip;
    const choose = (bar: Hotspot | undefined) => {
      this.clear();
      if (bar === undefined) return;
      onChoose();
      const { x, y, width, height } = bar;
      const outline = add(svg, 'rect', {
        class: 'cursor',
        x: x - 1,
        y: y - 1,
        width: width + 2,
        height: height + 2,
      });
      this.#chosen = { bar, outline };
      outline.scrollIntoView({ block: 'nearest' });
      this.#describe();
    };
    svg.addEventListener('click', (event) => choose(chart.hotspotAt(event, TOUCH_SLACK)));
    svg.addEventListener('keydown', (event) => {
      if (event.key === 'Escape') this.clear();
      if (!KEYS.includes(event.key) || event.altKey) return;
      event.preventDefault();
      choose(barAfter(event.key, this.#chosen?.bar, chart.bars));
    });
    svg.addEventListener('blur', () => this.clear());
    svg.addEventListener('pointerleave', () => this.#describe());
    document.addEventListener('scroll', () => this.#describe(), { capture: true });
  }

  clear(): void {
    if (this.#chosen === undefined) return;
    this.#chosen.outline.remove();
    this.#chosen = undefined;
    this.#tooltip.hide();
  }

  #describe(): void {
    if (this.#chosen === undefined) return;
    const { bar } = this.#chosen;
    const { x, y } = this.#svg.getBoundingClientRect();
    this.#tooltip.show({ clientX: x + bar.x, clientY: y + bar.y + bar.height / 2 }, bar.describe());
  }
}
