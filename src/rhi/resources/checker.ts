// Checks of the user's values that descriptors and commands share.
import { type ErrorCode, RenderpipeError } from '../../base/errors.js';
import { type KnownKeys, show } from '../../base/keys.js';
import { suggest } from '../../base/spelling.js';
import { BufferUsage, type Choice, choices, TextureUsage } from '../descriptors.js';
import type { Resource } from './resource.js';

/** Drivers take 32-bit floats, in which anything larger is infinite. */
const MAX_FLOAT = 3.4028234663852886e38;

/** WebGPU's blend factors, and texture and vertex formats, that the RHI lacks. */
const ONLY_IN_WEBGPU = /^((one-minus-)?src1(-alpha)?|(r|rg|rgba)16[us]norm|snorm10-10-10-2)$/;

export { show };

export type Keys = Pick<KnownKeys<unknown>, 'problemWith'>;

/** Reads the fields of one descriptor, and names its owner in every error. */
export class Checker {
  private readonly owner: string;

  constructor(owner: string) {
    this.owner = owner;
  }

  fail(problem: string, code: ErrorCode = 'RP_BAD_DESCRIPTOR'): never {
    throw new RenderpipeError(code, `${this.owner}: ${problem}`);
  }

  integer(field: string, value: unknown, min: number, max: number, code?: ErrorCode): number {
    if (Number.isInteger(value) && (value as number) >= min && (value as number) <= max)
      return value as number;
    return this.fail(`${field} cannot be ${show(value)}. Use a whole number from ${min} to ${max}.`, code);
  }

  /** A positive size, which is unsupported rather than malformed when it is past the device's limit. */
  size(field: string, value: unknown, limit: number): number {
    return this.integer(field, value, 1, limit, (value as number) > limit ? 'RP_UNSUPPORTED' : undefined);
  }

  number(field: string, value: unknown, min = -MAX_FLOAT, max = MAX_FLOAT): number {
    if (Number.isFinite(value) && (value as number) >= min && (value as number) <= max)
      return value as number;
    return this.fail(`${field} cannot be ${show(value)}. Use a finite number from ${min} to ${max}.`);
  }

  oneOf<const Value>(field: string, value: unknown, allowed: readonly Value[]): Value {
    if (allowed.includes(value as Value)) return value as Value;
    const isWebGpus = typeof value === 'string' && ONLY_IN_WEBGPU.test(value);
    const advice = isWebGpus
      ? `WebGPU has that, but it is not supported here. Use one of ${allowed.join(', ')}.`
      : suggest(value, allowed);
    return this.fail(`${field} cannot be ${show(value)}. ${advice}`);
  }

  choice<Name extends keyof typeof choices>(field: string, value: unknown, name: Name): Choice<Name> {
    return this.oneOf<string>(field, value, choices[name]) as Choice<Name>;
  }

  keyOf<Table extends object>(field: string, value: unknown, table: Table): keyof Table {
    return this.oneOf(field, value, Object.keys(table)) as keyof Table;
  }

  flags(field: string, value: unknown, table: Record<string, number>): number {
    const all = Object.values(table).reduce((mask, flag) => mask | flag);
    if (Number.isInteger(value) && value !== 0 && ((value as number) & all) === value) return value as number;
    return this.fail(
      `${field} cannot be ${show(value)}. Combine the flags ${Object.keys(table).join(', ')} with |.`,
    );
  }

  object<Value>(field: string, value: Value): NonNullable<Value> {
    if (typeof value === 'object' && value !== null) return value;
    return this.fail(`${field} cannot be ${show(value)}. Give an object.`);
  }

  /** An object that has only the keys of `known`. `field` is empty for the descriptor itself. */
  keys<Value>(field: string, value: Value, known: Keys, context?: unknown): NonNullable<Value> {
    const problem = known.problemWith(value, context);
    if (problem === undefined) return value as NonNullable<Value>;
    return this.fail(field === '' ? problem : `in ${field}, ${problem}`);
  }

  /** An array or typed array of at most `maxLength` items, where WebGPU also takes an object such as `{ x, y }`. */
  sequence(field: string, value: ArrayLike<unknown> | undefined, maxLength: number): void {
    if (value === undefined || (typeof value === 'object' && value?.length <= maxLength)) return;
    this.fail(`${field} cannot be ${show(value)}. Give an array of at most ${maxLength} numbers.`);
  }

  array<Item>(field: string, value: readonly Item[], maxLength: number): Item[] {
    if (!Array.isArray(value)) this.fail(`${field} cannot be ${show(value)}. Give an array.`);
    if (value.length > maxLength)
      this.fail(`${field} has ${value.length} items. Give at most ${maxLength}.`, 'RP_UNSUPPORTED');
    return [...value];
  }

  objects<Item>(field: string, value: readonly Item[], maxLength: number, known: Keys): Item[] {
    const items = this.array(field, value, maxLength);
    for (let index = 0; index < items.length; index++) {
      const problem = known.problemWith(items[index]);
      if (problem !== undefined) this.fail(`in ${field}[${index}], ${problem}`);
    }
    return items;
  }

  /** Like `objects`, where an item may be null or absent. Those at the end are dropped. */
  slots<Item>(
    field: string,
    value: readonly (Item | null)[],
    maxLength: number,
    known?: Keys,
  ): (Item | null)[] {
    const items = this.array(field, value, maxLength);
    let length = 0;
    for (let index = 0; index < items.length; index++) {
      items[index] ??= null;
      if (items[index] === null) continue;
      length = index + 1;
      const problem = known?.problemWith(items[index]);
      if (problem !== undefined) this.fail(`in ${field}[${index}], ${problem}`);
    }
    items.length = length;
    return items;
  }

  distinct(field: string, values: readonly number[]): void {
    const repeated = values.find((value, index) => values.indexOf(value) !== index);
    if (repeated !== undefined) this.fail(`${field} ${repeated} appears twice. Give each once.`);
  }
}

export function requireUsage(resource: Resource<'buffer'> | Resource<'texture'>, flag: number): void {
  if ((resource.usage & flag) !== 0) return;
  const [table, flags] =
    resource.kind === 'buffer' ? ['BufferUsage', BufferUsage] : ['TextureUsage', TextureUsage];
  const [name] = Object.entries(flags).find(([, value]) => value === flag) as [string, number];
  throw new RenderpipeError(
    'RP_WRONG_USAGE',
    `${resource} is used as ${name}, but was not created for that. Add ${table}.${name} to its usage.`,
  );
}

export function requireRange(
  buffer: Resource<'buffer'>,
  offset: number,
  size: number,
  alignment = 4,
  sizeAlignment = 4,
): void {
  const whole = buffer.size;
  const inside =
    (offset | 0) === offset && (size | 0) === size && (offset | size) >= 0 && offset + size <= whole;
  if (inside && offset % alignment === 0 && size % sizeAlignment === 0) return;
  const remedy = inside
    ? `are misaligned. Make the offset a multiple of ${alignment}${sizeAlignment > 1 ? ` and the size a multiple of ${sizeAlignment}` : ''}`
    : `do not lie within its ${whole} bytes. Use a smaller range or a larger buffer`;
  throw new RenderpipeError(
    'RP_OUT_OF_BOUNDS',
    `${buffer}: ${show(size)} bytes at offset ${show(offset)} ${remedy}.`,
  );
}

export function bytesOf(data: ArrayBufferView, owner: Resource | string): Uint8Array {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    `${owner}: the data cannot be ${show(data)}. Give a typed array or a DataView.`,
  );
}
