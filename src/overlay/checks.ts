// Checks of what callers pass. One number that is not finite would lose a shape without saying why.
import { KnownKeys, quote, RenderpipeError } from '../core.js';
import type { Color, ImageOptions, RectOptions, Stroke, TextOptions } from './api.js';

/** Past this, a 32-bit float no longer holds every whole pixel. */
const FURTHEST = 2 ** 24;

const placement = { x: true, y: true, opacity: true } as const;
const box = { ...placement, width: true, height: true, radius: true } as const;

export const rectKeys = new KnownKeys<RectOptions>({ ...box, color: true, border: true });
export const imageKeys = new KnownKeys<ImageOptions>({ ...box, source: true, tint: true });
export const textKeys = new KnownKeys<TextOptions>({
  ...placement,
  font: true,
  size: true,
  lineHeight: true,
  maxWidth: true,
  color: true,
  align: ['left', 'center', 'right'],
  verticalAlign: ['top', 'middle', 'bottom', 'baseline'],
  outline: true,
  shadow: true,
});
const strokeKeys = new KnownKeys<Stroke>({ width: true, color: true });
const shadowKeys = new KnownKeys<NonNullable<TextOptions['shadow']>>({ offset: true, color: true });

export const WHITE: Color = [1, 1, 1];
export const BLACK: Color = [0, 0, 0];

function show(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (Array.isArray(value)) return `[${value.slice(0, 5).map(show).join(', ')}]`;
  if (typeof value === 'function') return 'a function';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

export function refuse(name: string, value: unknown, expected: string): never {
  throw new RenderpipeError('RP_BAD_ARGUMENT', `${name} cannot be ${show(value)}. Use ${expected}.`);
}

const isWithin = (value: unknown, least: number, most: number): boolean =>
  typeof value === 'number' && value >= least && value <= most;

function checkRange(name: string, value: number, least: number, most: number): void {
  if (!isWithin(value, least, most)) refuse(name, value, `a number from ${least} to ${most}`);
}

const checkCoordinate = (name: string, value: number): void => checkRange(name, value, -FURTHEST, FURTHEST);
export const checkLength = (name: string, value: number): void => checkRange(name, value, 0, FURTHEST);

export function checkPlacement(x: number, y: number, opacity: number): void {
  checkCoordinate('x', x);
  checkCoordinate('y', y);
  checkRange('opacity', opacity, 0, 1);
}

export function checkNumbers(name: string, values: ArrayLike<number>, count: number): void {
  if (values?.length !== count) refuse(name, values, `${count} numbers`);
  for (let i = 0; i < count; i++) checkCoordinate(name, values[i]);
}

export function checkColor(name: string, color: Color): void {
  let fits = color?.length === 3 || color?.length === 4;
  for (let i = 0; fits && i < color.length; i++) fits = isWithin(color[i], 0, 1);
  if (!fits) refuse(name, color, '3 or 4 numbers from 0 to 1');
}

export function checkStroke(name: string, stroke: Stroke | undefined): void {
  if (stroke === undefined) return;
  strokeKeys.check(stroke, name);
  checkLength(`${name}.width`, stroke.width);
  if (stroke.color !== undefined) checkColor(`${name}.color`, stroke.color);
}

export function checkShadow(shadow: TextOptions['shadow']): void {
  if (shadow === undefined) return;
  shadowKeys.check(shadow, 'shadow');
  checkNumbers('shadow.offset', shadow.offset, 2);
  if (shadow.color !== undefined) checkColor('shadow.color', shadow.color);
}
