// Draws the lanes and their bars. A trace may have 300,000 bars in view, and is redrawn as the pointer drags it, so
// bars that others would hide are skipped, and a track's bars of one class make a single path.
import { exactDuration } from './durations.js';
import type { Box, Hotspot, Layout } from './layout.js';
import type { Bar, Interval, Lane, Metrics } from './model.js';
import { add, addClipped, widthOfText } from './svg.js';

/** Between bars that touch in time. */
const BAR_GAP = 0.5;
const LABEL_PADDING = 4;
/** A track with this many bars in view is drawn without antialiasing, which halves the time of a redraw. */
const DENSE_FROM = 400;

/** Each lane's name, and the band that its bars lie on. */
export function drawLanes(svg: Element, layout: Layout, lanes: readonly Lane[]): void {
  const { left, right, metrics } = layout;
  lanes.forEach(({ name, caption }, index) => {
    const y = layout.laneTop(index);
    const height = layout.laneBottom(index) - y;
    const lane = add(svg, 'g', { class: 'lane', 'data-thread': name });
    add(lane, 'rect', { x: left, y: y + 2, width: right - left, height: height - 4, rx: 4 });
    const names = addClipped(lane, { x: 0, y, width: left, height }, 'names');
    const middle = metrics.lanePadding + metrics.barHeight / 2;
    add(names, 'text', { class: 'name', y: caption ? middle - 3 : middle + 4 }, name);
    if (caption) add(names, 'text', { y: middle + 10 }, caption);
  });
}

export function drawBars(svg: Element, layout: Layout, lanes: readonly Lane[], shown: Interval): Hotspot[] {
  return lanes.flatMap(({ tracks }, lane) =>
    tracks.flatMap(({ row, bars }) => {
      const placed = placeBars(layout, bars, shown, layout.rowTop(lane, row));
      paint(svg, placed, layout.metrics);
      return placed;
    }),
  );
}

class PlacedBar implements Hotspot {
  readonly bar: Bar;
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;

  constructor(bar: Bar, { x, y, width, height }: Box) {
    this.bar = bar;
    this.x = x;
    this.y = y;
    this.width = width;
    this.height = height;
  }

  describe(): string[] {
    const { labels, begin, end, detail = '' } = this.bar;
    return [labels[0], exactDuration(end - begin), detail];
  }
}

function placeBars(layout: Layout, bars: readonly Bar[], shown: Interval, y: number): PlacedBar[] {
  const { minBarWidth, barHeight: height } = layout.metrics;
  const placed: PlacedBar[] = [];
  let coveredUntil = -Infinity;
  for (const bar of bars) {
    if (bar.begin > shown.end) break;
    if (bar.end < shown.begin) continue;
    const until = layout.x(bar.end);
    if (until <= coveredUntil) continue;
    const x = layout.x(bar.begin);
    const width = Math.max(until - x - BAR_GAP, minBarWidth);
    coveredUntil = Math.max(until, x + width);
    placed.push(new PlacedBar(bar, { x, y, width, height }));
  }
  return placed;
}

function paint(svg: Element, placed: readonly PlacedBar[], { barRadius, cutLabelsFrom }: Metrics): void {
  const outlines = new Map<string, string>();
  for (const box of placed) {
    const { className } = box.bar;
    outlines.set(className, (outlines.get(className) ?? '') + outlineOf(box, barRadius));
  }
  const rendering = placed.length < DENSE_FROM ? 'auto' : 'crispEdges';
  for (const [className, d] of outlines)
    add(svg, 'path', { class: `bar ${className}`, d, 'shape-rendering': rendering });
  for (const box of placed) drawLabel(svg, box, cutLabelsFrom);
}

/** The path of a rectangle, with corners rounded as far as its width allows. */
function outlineOf({ x, y, width, height }: Box, radius: number): string {
  if (radius === 0) return `M${x.toFixed(2)} ${y}h${width.toFixed(2)}v${height}H${x.toFixed(2)}z`;
  const across = Math.min(radius, width / 2);
  const corner = (right: number, down: number) =>
    `a${across} ${radius} 0 0 1 ${right * across} ${down * radius}`;
  return (
    `M${x + across} ${y}H${x + width - across}${corner(1, 1)}V${y + height - radius}${corner(-1, 1)}` +
    `H${x + across}${corner(-1, -1)}V${y + radius}${corner(1, -1)}z`
  );
}

/** The longest label that fits, in the middle. Failing that, the start of the shortest. */
function drawLabel(svg: Element, { bar, x, y, width, height }: PlacedBar, cutFrom = Infinity): void {
  if (bar.isCovered) return;
  const whole = bar.labels.find((text) => widthOfText(text) + 2 * LABEL_PADDING < width);
  if (whole === undefined && width < cutFrom) return;
  const label = addClipped(svg, { x, y, width: width - LABEL_PADDING / 2, height }, `label ${bar.className}`);
  const baseline = height / 2 + 4;
  if (whole === undefined) add(label, 'text', { x: LABEL_PADDING, y: baseline }, bar.labels.at(-1));
  else add(label, 'text', { x: width / 2, y: baseline, 'text-anchor': 'middle' }, whole);
}
