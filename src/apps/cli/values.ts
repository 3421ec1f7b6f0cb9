// Readers for the values of flags. Commander puts the flag's name in front of what they throw.
import { statSync } from 'node:fs';
import { InvalidArgumentError } from 'commander';
import type { Vector3 } from '../../scene/index.js';

export interface Size {
  readonly width: number;
  readonly height: number;
}

const MAX_SIDE = 16_384;
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** Stricter than `Number`, which reads an empty text as 0 and knows hexadecimal. */
function decimal(text: string): number {
  return DECIMAL.test(text.trim()) ? Number(text) : Number.NaN;
}

export function numberFrom(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = decimal(text);
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Use a number from ${min} to ${max}.`);
  };
}

export function wholeFrom(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = decimal(text);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Use a whole number from ${min} to ${max}.`);
  };
}

export function oneOf<const Value>(...choices: Value[]): (text: string) => Value {
  return (text) => {
    const value = choices.find((choice) => String(choice) === text);
    if (value !== undefined) return value;
    throw new InvalidArgumentError(
      `Use ${new Intl.ListFormat('en', { type: 'disjunction' }).format(choices.map(String))}.`,
    );
  };
}

export function size(text: string): Size {
  const [width, height] = (text.match(/^(\d+)[x×](\d+)$/i) ?? []).slice(1).map(Number);
  if (Math.min(width, height) >= 1 && Math.max(width, height) <= MAX_SIDE) return { width, height };
  throw new InvalidArgumentError(`Use a width and a height from 1 to ${MAX_SIDE}, as in 1280x720.`);
}

export function point(text: string): Vector3 {
  const [x, y, z, ...more] = text.split(',').map(decimal);
  if (more.length === 0 && [x, y, z].every((value) => Number.isFinite(Math.fround(value)))) return [x, y, z];
  throw new InvalidArgumentError('Use three numbers with commas between them, as in 0,1.5,-4.');
}

export function background(text: string): 'transparent' | 'environment' | Vector3 {
  if (text === 'transparent' || text === 'environment') return text;
  // The # is optional, because a shell takes it for the start of a comment.
  const channels = text.match(/^#?([\da-f]{2})([\da-f]{2})([\da-f]{2})$/i);
  if (!channels)
    throw new InvalidArgumentError("Use transparent, environment, or a colour such as '#336699'.");
  const [red, green, blue] = channels.slice(1).map((digits) => Number.parseInt(digits, 16) / 255);
  return [red, green, blue];
}

export function filePath(text: string): string {
  if (text !== '') return text;
  throw new InvalidArgumentError('Give the name of a file.');
}

export function folderPath(text: string): string {
  try {
    if (statSync(text).isDirectory()) return text;
  } catch {
    throw new InvalidArgumentError('It does not exist, or cannot be reached. Give the name of a folder.');
  }
  throw new InvalidArgumentError('It is not a folder. Give the folder that holds the files of the models.');
}
