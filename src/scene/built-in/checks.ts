// Checks of the options of ropes, hair and particles.
import { quote, RenderpipeError } from '../../core.js';

function show(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (Array.isArray(value) || ArrayBuffer.isView(value))
    return `[${Array.from((value as unknown[]).slice(0, 5), show).join(', ')}]`;
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

function check<Value>(name: string, value: Value, passes: boolean, expected: string): Value {
  if (passes) return value;
  throw new RenderpipeError('RP_BAD_ARGUMENT', `${name} cannot be ${show(value)}. Use ${expected}.`);
}

export const checkPositive = (name: string, value: number): number =>
  check(name, value, Number.isFinite(value) && value > 0, 'a finite number above 0');

export const checkNotNegative = (name: string, value: number): number =>
  check(name, value, Number.isFinite(value) && value >= 0, 'a finite number of at least 0');

export const checkCount = (name: string, value: number, most: number): number =>
  check(
    name,
    value,
    Number.isInteger(value) && value >= 1 && value <= most,
    `a whole number from 1 to ${most}`,
  );

export const checkVector = <Vector extends ArrayLike<number>>(name: string, vector: Vector): Vector =>
  check(name, vector, vector?.length === 3 && Array.from(vector).every(Number.isFinite), '3 finite numbers');
