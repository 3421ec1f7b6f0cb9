// Draws what explains the bars: shadings, marks and badges.
import type { Layout } from './layout.js';
import type { Badge, Mark, Shading } from './model.js';
import { add, widthOfText } from './svg.js';

const BADGE_RADIUS = 8;

export function drawShadings(svg: Element, layout: Layout, shadings: readonly Shading[]): void {
  for (const { begin, end, firstLane, lastLane } of shadings) {
    const [x, y] = [layout.x(begin), layout.laneTop(firstLane)];
    const [width, height] = [layout.x(end) - x, layout.laneBottom(lastLane) - y];
    add(svg, 'rect', { class: 'shading', x, y, width, height });
  }
}

/** `marks` are sorted by time. A label that would overlap the one before is left out. */
export function drawMarks(svg: Element, layout: Layout, marks: readonly Mark[]): void {
  let labelledUntil = 0;
  for (const { time, lastLane, label, className } of marks) {
    const x = layout.x(time);
    const [y1, y2] = [layout.top - 6, layout.laneBottom(lastLane)];
    add(svg, 'line', { class: `mark ${className}`, x1: x, x2: x, y1, y2 });
    const halfLabel = widthOfText(label) / 2 + 1.5;
    if (x - halfLabel < labelledUntil) continue;
    add(svg, 'text', { class: 'mark', x, y: y1 - 3 }, label);
    labelledUntil = x + halfLabel;
  }
}

/** A badge that would overlap the one before in its lane moves to the right. */
export function drawBadges(svg: Element, layout: Layout, badges: readonly Badge[]): void {
  const takenUntil = new Map<number, number>();
  for (const { time, lane, number } of badges) {
    const x = Math.max(layout.x(time), takenUntil.get(lane) ?? 0);
    const y = layout.laneTop(lane) + 5;
    takenUntil.set(lane, x + 2 * BADGE_RADIUS + 1);
    const badge = add(svg, 'g', { class: 'badge' });
    add(badge, 'circle', { cx: x, cy: y, r: BADGE_RADIUS });
    add(badge, 'text', { x, y: y + 3.8 }, String(number));
  }
}
