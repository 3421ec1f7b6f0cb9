// Checks of what callers pass. One number that is not finite would blank a picture without saying why.
import { quote, RenderpipeError } from '../../core.js';

function show(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  return Array.isArray(value) || ArrayBuffer.isView(value)
    ? `[${Array.from((value as unknown[]).slice(0, 5), show).join(', ')}]`
    : typeof value === 'object' && value !== null
      ? 'an object'
      : String(value);
}

export function refuse(name: string, value: unknown, expected: string): never {
  throw new RenderpipeError('RP_BAD_ARGUMENT', `${name} cannot be ${show(value)}. Use ${expected}.`);
}

export function checkFinite(name: string, value: number): number {
  return Number.isFinite(value) ? value : refuse(name, value, 'a finite number');
}

export function checkAtLeast(name: string, value: number, least: number): number {
  return Number.isFinite(value) && value >= least
    ? value
    : refuse(name, value, `a finite number of at least ${least}`);
}

export function checkCount(name: string, value: number, most: number): number {
  return Number.isInteger(value) && value >= 1 && value <= most
    ? value
    : refuse(name, value, `a whole number from 1 to ${most}`);
}

export function checkPositive(name: string, value: number): number {
  return checkAbove(name, checkFinite(name, value), 0);
}

/** Infinity passes. */
export function checkAbove(name: string, value: number, limit: number): number {
  return typeof value === 'number' && value > limit ? value : refuse(name, value, `a number above ${limit}`);
}

export function checkVector<Vector extends ArrayLike<number>>(
  name: string,
  vector: Vector,
  length = 3,
): Vector {
  let fits = vector?.length === length;
  for (let i = 0; fits && i < length; i++) fits = Number.isFinite(vector[i]);
  return fits ? vector : refuse(name, vector, `${length} finite numbers`);
}

export function checkDirection<Vector extends ArrayLike<number>>(
  name: string,
  vector: Vector,
  length = 3,
): Vector {
  checkVector(name, vector, length);
  for (let i = 0; i < length; i++) if (vector[i] !== 0) return vector;
  return refuse(name, vector, 'numbers that are not all zero');
}

export function checkChoice<Choice>(name: string, value: Choice, choices: readonly Choice[]): Choice {
  return choices.includes(value) ? value : refuse(name, value, `one of ${choices.map(show).join(', ')}`);
}

export function stale(what: string): never {
  throw new RenderpipeError('RP_STALE_HANDLE', `${what}, so it cannot be used any more.`);
}
