// Adds SVG elements. Text reaches them only through `textContent`, so a name from a trace is never markup.
import type { Box } from './layout.js';

/** An average for the chart's font. Measuring each label would force a layout for each. */
const CHARACTER_WIDTH = 6.3;

export const widthOfText = (text: string): number => text.length * CHARACTER_WIDTH;

export function add(
  parent: Element,
  tag: string,
  attributes: Record<string, string | number>,
  text = '',
): SVGElement {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return parent.appendChild(element);
}

/** A group that cuts its contents off at the box's edges. Their coordinates start at its corner. */
export function addClipped(parent: Element, { x, y, width, height }: Box, className: string): SVGElement {
  return add(parent, 'svg', { class: className, x, y, width, height });
}
