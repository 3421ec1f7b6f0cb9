// The WGSL through which materials and passes read their values.
import { type Field, WORDS } from '../materials/parameters.js';
import { originWgsl } from './link.js';

/** The WGSL of a field's value. `word` gives that of the `u32` at an index. */
function valueWgsl({ type, at }: Field, word: (index: number) => string): string {
  if (type === 'bool') return `(${word(at)} != 0u)`;
  if (type === 'u32') return word(at);
  if (WORDS[type] === 1) return `bitcast<${type}>(${word(at)})`;
  return `${type}(${Array.from({ length: WORDS[type] }, (_, i) => `bitcast<f32>(${word(at + i)})`).join(', ')})`;
}

/** A word of the uniform block `stored`, which is an array of `vec4u`. */
export const storedWord = (index: number): string => `stored[${index >> 2}][${index & 3}]`;

export const membersWgsl = (fields: readonly Field[]): string =>
  fields.map(({ name, type }) => `${name}: ${type},`).join(' ');

export const loadWgsl = (field: Field, word: (index: number) => string): string =>
  `parameters.${field.name} = ${valueWgsl(field, word)};`;

export const storedWgsl = (binding: string, words: number): string =>
  `${binding} var<uniform> stored: array<vec4u, ${Math.ceil(words / 4)}>;`;

/** A name that WGSL reserves is the user's fault, so errors in `text` name what the user declared. */
export const declaredBy = (origin: string, text: string): string =>
  `${originWgsl(origin)}\n${text}\n${originWgsl("the scene's shader")}`;

/** Nothing, if there are no fields. */
export function parametersWgsl(owner: string, fields: readonly Field[]): string[] {
  const struct = declaredBy(`${owner}, parameters`, `struct Parameters { ${membersWgsl(fields)} }`);
  return fields.length > 0 ? [`${struct}\nvar<private> parameters: Parameters;`] : [];
}
