// Readers for the values of flags, as people type them. Commander puts the flag's name in front of what they throw.
import { statSync } from 'node:fs';
import { InvalidArgumentError } from 'commander';
import { HIGHEST_LIMITS } from '../../gltf/model-limits.js';
import type { Vector3 } from '../../scene/index.js';
import type { Angle, PictureOptions, PictureSize, StudioLimits } from '../../studio/api.js';
import { ANGLES, MAX_SIDE, readOption } from '../../studio/options.js';

/** What a number is worth with each unit, in lower case. */
type Units = Readonly<Record<string, number>>;
type Orbit = NonNullable<PictureOptions['orbit']>;

export const DEGREES: Units = { '°': 1, deg: 1 };
export const SECONDS: Units = { ms: 0.001, s: 1, sec: 1, m: 60, min: 60, h: 3600 };
const COUNTS: Units = { k: 1e3, m: 1e6, g: 1e9 };
const BYTES: Units = { ...COUNTS, b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };

const QUANTITY = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(\D*)$/;
/** That of an angle which is given by its azimuth alone. */
const ELEVATION = 15;
/** Node's timers take no more. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

const listOf = (choices: readonly unknown[]) =>
  new Intl.ListFormat('en', { type: 'disjunction' }).format(choices.map(String));

/** Stricter than `Number`, which reads an empty text as 0 and knows hexadecimal. */
function quantity(text: string, units: Units = {}): number {
  // Documents and web pages have the typographer's minus sign.
  const [, digits, unit] = text.trim().toLowerCase().replace('−', '-').match(QUANTITY) ?? [];
  if (unit === '') return Number(digits);
  const worth = Object.hasOwn(units, unit) ? units[unit] : Number.NaN;
  // 35% must be the very number that 0.35 is.
  return Number((Number(digits) * worth).toPrecision(15));
}

/** Commas or spaces may part them, and brackets enclose them. */
function numbers(text: string, units?: Units): number[] {
  const list = text.trim().replace(/^[[(](.*)[\])]$/, '$1');
  return list.split(list.includes(',') ? ',' : /\s+/).map((each) => quantity(each, units));
}

/** Finds a choice whatever its letter case, and however its words are joined. */
function find<Value>(choices: readonly Value[], text: string): Value | undefined {
  const fold = (name: string) =>
    name
      .trim()
      .toLowerCase()
      .replace(/(?<=[a-z])[-_ ](?=[a-z])/g, '');
  return choices.find((choice) => fold(String(choice)) === fold(text));
}

export function numberFrom(min: number, max: number, units?: Units): (text: string) => number {
  return (text) => {
    const value = quantity(text, units);
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Use a number from ${min} to ${max}.`);
  };
}

export function wholeFrom(min: number, max: number, units?: Units): (text: string) => number {
  return (text) => {
    const value = quantity(text, units);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Use a whole number from ${min} to ${max}.`);
  };
}

export function oneOf<const Value>(...choices: Value[]): (text: string) => Value {
  return (text) => {
    const value = find(choices, text);
    if (value !== undefined) return value;
    throw new InvalidArgumentError(`Use ${listOf(choices)}.`);
  };
}

/** Reads a value as the studio reads its option of that name. */
export function asOption<Name extends keyof PictureOptions>(name: Name, advice: string) {
  return (text: string) => {
    try {
      return readOption(name, text);
    } catch {
      throw new InvalidArgumentError(advice);
    }
  };
}

export function size(text: string): PictureSize {
  const sides = text.trim().match(/^(\d+)(?:px)?(?:\s*[x×*, ]\s*(\d+))?\s*(?:px)?$/i);
  const [width, height] = [Number(sides?.[1]), Number(sides?.[2] ?? sides?.[1])];
  // 1,024 is more likely one number than a picture of one column.
  const isGrouped = /^\d,\d{3}$/.test(text.trim());
  if (!isGrouped && Math.min(width, height) >= 1 && Math.max(width, height) <= MAX_SIDE)
    return { width, height };
  throw new InvalidArgumentError(
    `Use a width and a height from 1 to ${MAX_SIDE}, as in 1280x720, or 512 for a square.`,
  );
}

export function point(text: string): Vector3 {
  const [x, y, z, ...more] = numbers(text);
  if (more.length === 0 && [x, y, z].every((value) => Number.isFinite(Math.fround(value)))) return [x, y, z];
  throw new InvalidArgumentError('Use three numbers with commas between them, as in 0,1.5,-4.');
}

const ANGLE_NAMES = Object.keys(ANGLES) as Angle[];

function readOrbit(text: string): Orbit | undefined {
  const [azimuth, elevation = ELEVATION, ...more] = numbers(text, DEGREES);
  const isValid = more.length === 0 && Math.abs(azimuth) <= 1e6 && Math.abs(elevation) <= 90;
  return isValid ? [azimuth, elevation] : find(ANGLE_NAMES, text);
}

export function orbit(text: string): Orbit {
  const value = readOrbit(text);
  if (value) return value;
  throw new InvalidArgumentError(
    `Use an azimuth and an elevation from -90 to 90, as in 35,15, or ${listOf(ANGLE_NAMES)}.`,
  );
}

export interface NamedAngle {
  /** What `{angle}` is. */
  readonly name: string;
  readonly orbit: Orbit;
}

/** From 0 to 360, so that no file's name starts with a dash. */
export function nameOfAzimuth(degrees: number): string {
  return String(Number((((degrees % 360) + 360) % 360).toFixed(3)));
}

/** The flag may be repeated. An angle that is given twice counts once. */
export function angles(text: string, earlier: readonly NamedAngle[] = []): NamedAngle[] {
  const named = text
    .replace(/,\s*$/, '')
    .split(',')
    .map((each): NamedAngle => {
      const value = find(ANGLE_NAMES, each) ?? (/\d\s+\S*\d/.test(each) ? undefined : readOrbit(each));
      if (value) return { name: typeof value === 'string' ? value : nameOfAzimuth(value[0]), orbit: value };
      throw new InvalidArgumentError(`Use azimuths, or ${listOf(ANGLE_NAMES)}, with commas between them.`);
    });
  return [...new Map([...earlier, ...named].map((angle) => [angle.name, angle])).values()];
}

export function margin(text: string): number {
  const value = quantity(text, { '%': 0.01 });
  if (value >= 0 && value <= 0.45) return value;
  throw new InvalidArgumentError('Use a share from 0 to 0.45, as in 0.1 or 10%.');
}

/** In milliseconds. */
export function timeout(text: string): number {
  const ms = 1000 * quantity(text, SECONDS);
  if (ms > 0) return Math.min(Number(ms.toPrecision(12)), LONGEST_TIMEOUT_MS);
  throw new InvalidArgumentError('Use a time above 0, as in 30, 30s, 500ms or 2m.');
}

/** The flag may be repeated, and may have several limits with commas between them. */
export function limits(text: string, earlier: StudioLimits = {}): StudioLimits {
  const highest = { ...HIGHEST_LIMITS, pixels: MAX_SIDE ** 2 };
  const names = Object.keys(highest) as (keyof typeof highest)[];
  const entries = text.split(',').map((each) => {
    const [, given = '', amount = ''] = each.match(/^([^=]*)=(.*)$/s) ?? [];
    const name = find(names, given);
    if (!name) throw new InvalidArgumentError(`Use NAME=VALUE, where the name is ${listOf(names)}.`);
    // A texture of 4k has 4,096 pixels a side.
    const units = name === 'textureSize' ? { k: 1024, px: 1 } : name.endsWith('Bytes') ? BYTES : COUNTS;
    const value = quantity(amount, units);
    if (value >= 1 && value <= Math.min(highest[name], Number.MAX_VALUE)) return [name, value];
    const range = highest[name] === Infinity ? 'of 1 or more' : `from 1 to ${highest[name]}`;
    throw new InvalidArgumentError(`Use a number ${range} for ${name}.`);
  });
  return { ...earlier, ...Object.fromEntries(entries) };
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
