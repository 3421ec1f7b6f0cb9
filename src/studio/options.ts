// Checks the options of a picture, and puts each into the one form that the rest of the studio reads.
import colorString from 'color-string';
import { KnownKeys, quote, RenderpipeError } from '../core.js';
import type { Vector3 } from '../scene/index.js';
import { TONE_MAPPINGS } from '../scene/tone-mappings.js';
import type { Angle, Axis, OutputFormat, PictureOptions, PictureSize } from './api.js';

export const MAX_SIDE = 16_384;
export const MAX_FRAMES = 10_000_000;
/** A round number below a scene's limit on instances. */
export const MAX_COPIES = 250_000;

/** The azimuth and elevation of each. The default has none, since it follows the model's shape. */
export const ANGLES: Readonly<Record<Angle, readonly [number, number] | undefined>> = {
  'three-quarter': undefined,
  front: [0, 0],
  back: [180, 0],
  left: [-90, 0],
  right: [90, 0],
  side: [90, 0],
  top: [0, 90],
  bottom: [0, -90],
};

/** Checked options, as plain data. They are valid options themselves, and mean the same. */
export interface CheckedOptions extends PictureOptions {
  readonly size: PictureSize;
  readonly format: OutputFormat;
  readonly background?: 'transparent' | 'environment' | Vector3;
  readonly orbit?: readonly [azimuth: number, elevation: number];
  readonly frames: number;
  readonly fps: number;
}

type Reader<Value> = (value: unknown, refuse: (expected: string) => never) => Value;

const isBetween = (value: unknown, min: number, max: number): value is number =>
  typeof value === 'number' && value >= min && value <= max;

const number =
  (min: number, max: number): Reader<number> =>
  (value, refuse) =>
    isBetween(value, min, max) ? value : refuse(`a number from ${min} to ${max}`);

const whole =
  (min: number, max: number): Reader<number> =>
  (value, refuse) =>
    isBetween(value, min, max) && Number.isInteger(value)
      ? value
      : refuse(`a whole number from ${min} to ${max}`);

const folded = (value: unknown): unknown => (typeof value === 'string' ? value.trim().toLowerCase() : value);

const choice =
  <const Value>(...choices: Value[]): Reader<Value> =>
  (value, refuse) =>
    choices.find((each) => each === folded(value)) ?? refuse(`one of ${choices.join(', ')}`);

/** A copy of an array of `length` numbers within a range, if that is what the value is. */
function numbersOf(value: unknown, length: number, min: number, max: number): number[] | undefined {
  const list = (Array.isArray(value) || ArrayBuffer.isView(value) ? value : []) as ArrayLike<unknown>;
  const copy = list.length === length ? Array.from(list) : [undefined];
  return copy.every((each) => isBetween(each, min, max)) ? copy : undefined;
}

const point: Reader<Vector3> = (value, refuse) =>
  (numbersOf(value, 3, -3.4e38, 3.4e38) as Vector3 | undefined) ?? refuse('three numbers');

const part: Reader<string | number> = (value, refuse) =>
  typeof value === 'string' || (Number.isInteger(value) && (value as number) >= 0)
    ? (value as string | number)
    : refuse('a name or an index');

const size: Reader<PictureSize> = (value, refuse) => {
  const given = value as PictureSize | null;
  const pair = Array.isArray(value) ? value : [given?.width ?? value, given?.height ?? value];
  const [width, height] = numbersOf(pair, 2, 1, MAX_SIDE) ?? [];
  return Number.isInteger(width) && Number.isInteger(height)
    ? { width, height }
    : refuse(`whole numbers from 1 to ${MAX_SIDE}, as in 512 or [1280, 720]`);
};

const background: Reader<CheckedOptions['background']> = (value, refuse) => {
  const expected = "transparent, environment, or an opaque colour such as white or '#336699'";
  const text = folded(value);
  if (typeof text !== 'string') return (numbersOf(value, 3, 0, 1) as Vector3 | undefined) ?? refuse(expected);
  if (text === 'environment') return text;
  // The # is optional, because a shell takes it for the start of a comment.
  const [red, green, blue, alpha] = colorString.get.rgb(text) ?? colorString.get.rgb(`#${text}`) ?? [];
  if (alpha === 0) return 'transparent';
  return alpha === 1 ? [red / 255, green / 255, blue / 255] : refuse(expected);
};

const orbit: Reader<CheckedOptions['orbit']> = (value, refuse) => {
  const name = folded(value);
  if (typeof name === 'string' && Object.hasOwn(ANGLES, name)) return ANGLES[name as Angle];
  const [azimuth, elevation] = numbersOf(value, 2, -1e6, 1e6) ?? [];
  return isBetween(elevation, -90, 90)
    ? [azimuth, elevation]
    : refuse(`an azimuth and an elevation from -90 to 90, or one of ${Object.keys(ANGLES).join(', ')}`);
};

const READERS: { readonly [Name in keyof Required<PictureOptions>]: Reader<CheckedOptions[Name]> } = {
  size,
  format: (value, refuse) =>
    folded(value) === 'jpg' ? 'jpeg' : choice('png', 'jpeg', 'webp', 'gif', 'mp4')(value, refuse),
  quality: whole(1, 100),
  samples: choice(1, 4),
  supersample: whole(1, 4),
  background,
  view: choice('lit', 'base-color'),
  orbit,
  margin: number(0, 0.45),
  up: (value, refuse) =>
    choice<Axis>('x', 'y', 'z', '-x', '-y', '-z')(String(value).replace(/^\+(?=\w)/, ''), refuse),
  orthographic: choice(true, false),
  halfHeight: number(1e-30, 1e30),
  fov: number(0.01, 179),
  eye: point,
  target: point,
  camera: part,
  variant: part,
  animation: part,
  time: number(-1e9, 1e9),
  frames: whole(1, MAX_FRAMES),
  turntable: whole(1, MAX_FRAMES),
  fps: number(0.02, 1000),
  frame: whole(0, MAX_FRAMES - 1),
  copies: whole(1, MAX_COPIES),
  environment: (value, refuse) => (typeof value === 'string' && value ? value : refuse("a file's path")),
  environmentRotation: number(-1e6, 1e6),
  exposure: number(1e-12, 1e12),
  toneMapping: choice(...TONE_MAPPINGS),
  shadow: choice('soft', 'hard', 'none'),
};

type Name = keyof PictureOptions;
const NAMES = Object.keys(READERS) as Name[];

export const pictureKeys = new KnownKeys<PictureOptions>({
  ...(Object.fromEntries(NAMES.map((name) => [name, true])) as Record<Name, true>),
  orthographic: 'flag',
});

/** Each of these leaves nothing to decide for those after it. */
const CONFLICTS: readonly (readonly [Name, ...Name[]])[] = [
  ['camera', 'eye', 'target', 'fov', 'orbit', 'margin', 'orthographic', 'halfHeight', 'turntable'],
  ['eye', 'orbit'],
  ['orthographic', 'fov'],
  ['halfHeight', 'fov', 'margin'],
];

/** A message names options in backticks, so that the command line can name its flags in their place. */
export const badOption = (problem: string): RenderpipeError =>
  new RenderpipeError('RP_BAD_ARGUMENT', problem);

function show(value: unknown): string {
  if (Array.isArray(value)) return `[${value.slice(0, 5).map(show).join(', ')}]`;
  if (typeof value === 'string') return quote(value);
  return Object(value) === value ? 'this object' : String(value);
}

/** Checks one option's value. */
export function readOption<Key extends Name>(name: Key, value: unknown): CheckedOptions[Key] {
  return READERS[name](value, (expected) => {
    throw badOption(`\`${name}\` cannot be ${show(value)}. Use ${expected}.`);
  });
}

/** Reads the options of a picture from an object that may have other keys too. */
export function resolvePicture(options: PictureOptions): CheckedOptions {
  const given = NAMES.filter((name) => options[name] !== undefined);
  const read = Object.fromEntries(given.map((name) => [name, readOption(name, options[name])]));
  const checked: CheckedOptions = {
    size: { width: 512, height: 512 },
    format: 'png',
    frames: options.turntable ?? 1,
    fps: 30,
    ...read,
  };
  const isSet = (name: Name): boolean => checked[name] !== undefined && checked[name] !== false;
  for (const [name, ...others] of CONFLICTS) {
    const other = isSet(name) && others.find(isSet);
    if (other) throw badOption(`\`${name}\` cannot be used with \`${other}\`. Leave one of them out.`);
  }
  const { size, supersample = 1, frame = 0, frames, turntable = frames } = checked;
  if (turntable !== frames) throw badOption('`turntable` is the number of frames. Leave `frames` out.');
  if (frame >= frames) throw badOption(`\`frame\` counts from 0, and must be below \`frames\`, ${frames}.`);
  if (supersample * Math.max(size.width, size.height) > MAX_SIDE)
    throw badOption(`\`size\` times \`supersample\` can be ${MAX_SIDE} at most. Lower one of them.`);
  return checked;
}

/** The size that a picture is drawn at, before it is scaled down. */
export function drawnSize({ size, supersample = 1 }: CheckedOptions): PictureSize {
  return { width: size.width * supersample, height: size.height * supersample };
}
