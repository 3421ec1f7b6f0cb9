// The parameters of materials and passes: which types they may have, and how their values become words for a shader.
import { type Fields, KnownKeys, quote, RenderpipeError, type Type, t } from '../../core.js';
import { checkChoice, checkFinite, checkVector, refuse } from '../game/checks.js';

/** The words of each WGSL type. They are packed with no gaps, and a shader puts them together again. */
export const WORDS = {
  f32: 1,
  i32: 1,
  u32: 1,
  bool: 1,
  vec2f: 2,
  vec3f: 3,
  vec4f: 4,
  mat3x3f: 9,
  mat4x4f: 16,
} as const;
export type ValueType = keyof typeof WORDS;
export type Value = number | boolean | ArrayLike<number>;

const VALUE_TYPES = new Map<Type, ValueType>([
  [t.f32, 'f32'],
  [t.i32, 'i32'],
  [t.u32, 'u32'],
  [t.bool, 'bool'],
  [t.vec2, 'vec2f'],
  [t.vec3, 'vec3f'],
  [t.vec4, 'vec4f'],
  [t.quat, 'vec4f'],
  [t.mat3, 'mat3x3f'],
  [t.mat4, 'mat4x4f'],
]);

export const valueTypeOf = (type: Type): ValueType | undefined => VALUE_TYPES.get(type);

/** A parameter that is not a texture. `at` is its first word. */
export interface Field {
  readonly name: string;
  readonly type: ValueType;
  readonly at: number;
}

export function badDefinition(owner: string, problem: string): never {
  throw new RenderpipeError('RP_BAD_DEFINITION', `${owner}: ${problem}`);
}

/** Names become WGSL, so nothing but an identifier may pass. */
export function checkName(owner: string, name: string): void {
  if (!/^[A-Za-z]\w*$/.test(name))
    badDefinition(
      owner,
      `${quote(name)} is not a name for WGSL. Use letters, digits and _, with a letter first.`,
    );
}

/** Packs the values from the word `first` on. Each has `gap` free words before it. */
export function packFields(
  values: readonly Pick<Field, 'name' | 'type'>[],
  first = 0,
  gap = 0,
): { fields: Field[]; words: number } {
  let words = first;
  const fields = values.map(({ name, type }) => {
    words += gap + WORDS[type];
    return { name, type, at: words - WORDS[type] };
  });
  return { fields, words };
}

/** Checks declared parameters, and parts the values from the textures. */
export function sortParameters(owner: string, parameters: Fields) {
  const values: Pick<Field, 'name' | 'type'>[] = [];
  const textures: string[] = [];
  for (const [name, declared] of Object.entries(parameters)) {
    checkName(owner, name);
    const type = valueTypeOf(declared);
    if (type !== undefined) values.push({ name, type });
    else if (declared === t.texture) textures.push(name);
    else {
      badDefinition(
        owner,
        `a shader cannot take the type of ${quote(name)}. ` +
          'Use t.f32, t.i32, t.u32, t.bool, t.vec2, t.vec3, t.vec4, t.mat3, t.mat4 or t.texture.',
      );
    }
  }
  return { values, textures };
}

/** Zero, or for a matrix the identity. */
export function zeroOf(type: ValueType): Value {
  if (WORDS[type] === 1) return type === 'bool' ? false : 0;
  const diagonal = type.startsWith('mat') ? Math.sqrt(WORDS[type]) + 1 : Number.NaN;
  return Array.from({ length: WORDS[type] }, (_, i) => Number(i % diagonal === 0));
}

/** Returns the value, or a copy of one that could be changed. */
export function checkValue({ name, type }: Pick<Field, 'name' | 'type'>, value: unknown): Value {
  const number = value as number;
  if (type === 'bool') return checkChoice(name, value as boolean, [true, false]);
  if (type === 'f32') return checkFinite(name, number);
  if (WORDS[type] > 1) return Array.from(checkVector(name, value as number[], WORDS[type]));
  if (typeof value === 'number' && (type === 'i32' ? number | 0 : number >>> 0) === number) return number;
  return refuse(name, value, `a whole number that fits ${type}`);
}

export function writeValue(
  { words, floats }: { readonly words: Int32Array; readonly floats: Float32Array },
  at: number,
  type: ValueType,
  value: Value,
): void {
  if (typeof value === 'object') floats.set(value, at);
  else (type === 'f32' ? floats : words)[at] = Number(value);
}

export const keysOf = (declared: Readonly<Record<string, unknown>>): KnownKeys<Record<string, unknown>> =>
  new KnownKeys(Object.fromEntries(Object.keys(declared).map((name) => [name, true])));

export function noDefault(owner: string, name: string): never {
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    `${owner} has no default for ${quote(name)}. Give it a value.`,
  );
}
