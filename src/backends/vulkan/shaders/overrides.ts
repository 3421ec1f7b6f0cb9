// naga checks `override` declarations, but its build cannot give them values. So each becomes a `const` of its value.
import { quote } from '../../../base/errors.js';
import {
  applyEdits,
  type Declaration,
  type Edit,
  find,
  namesUsedBy,
} from '../../../rhi/wgsl/declarations.js';
import { parses } from './naga.js';

/** Values for overrides, as WebGPU's `constants`: by `@id` for one that has it, and otherwise by name. */
export type Constants = Readonly<Record<string, number | boolean>>;

export class OverrideError extends Error {}

const RANGES = {
  f32: [-3.4028234663852886e38, 3.4028234663852886e38],
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u32: [0, 2 ** 32 - 1],
  bool: [-Infinity, Infinity],
  f16: [-65504, 65504],
};

type ScalarType = keyof typeof RANGES;

const DIRECTIVES = ['enable', 'requires', 'diagnostic'];

export const isOverride = ({ keyword }: Declaration): boolean => keyword === 'override';

/**
 * The source with only what `entryPoints` use, and no override. The rest must go because a value may be missing, or
 * be an error such as a divisor of zero, wherever these entry points do not use it. The source must be valid.
 */
export function specialize(
  source: string,
  declarations: readonly Declaration[],
  entryPoints: readonly Declaration[],
  constants: Constants,
): string {
  const overrides = new Map(declarations.filter(isOverride).map((item) => [keyOf(item), item]));
  const values = new Map<Declaration, number>();
  for (const [key, value] of Object.entries(constants)) {
    const override = overrides.get(key);
    const known = [...overrides.keys()].map(quote).join(', ') || 'none';
    if (!override) throw new OverrideError(`It has no override ${quote(key)}. It has ${known}.`);
    values.set(override, typeof value === 'boolean' ? Number(value) : value);
  }

  const used = usedBy(entryPoints, declarations, values);
  const edits = declarations.flatMap((declaration): Edit[] => {
    const { keyword, name, tokens, start, end } = declaration;
    if (!used.has(declaration)) return DIRECTIVES.includes(keyword) ? [] : [{ start, end, text: '' }];
    if (!isOverride(declaration)) return [];
    const type = typeOf(declaration, source, declarations);
    const value = values.get(declaration);
    if (value !== undefined)
      return [{ start, end, text: `const ${name}: ${type} = ${literal(name, type, value)};` }];
    const equals = tokens[find(tokens, 0, '=')];
    if (equals.text === '=') return [{ start, end: equals.at, text: `const ${name}: ${type} ` }];
    throw new OverrideError(`The override ${quote(name)} is used, and has no value. Give it a default.`);
  });
  return applyEdits(source, edits);
}

/** An `@id` that is not a plain number is not worked out, and then the name serves. */
function keyOf({ name, attributes }: Declaration): string {
  const id = attributes
    .get('id')
    ?.map(({ text }) => text)
    .join('')
    .replace(/[iu]?,?$/, '');
  return Number.isNaN(Number(id)) ? name : String(Number(id));
}

/** `roots` and all that they refer to. An override that is given a value does not need its default. */
function usedBy(
  roots: readonly Declaration[],
  declarations: readonly Declaration[],
  given?: ReadonlyMap<Declaration, number>,
): Set<Declaration> {
  const byName = new Map(declarations.map((declaration) => [declaration.name, declaration]));
  const used = new Set(roots);
  for (const declaration of used) {
    if (given?.has(declaration)) continue;
    for (const name of namesUsedBy(declaration)) {
      const other = byName.get(name);
      if (other) used.add(other);
    }
  }
  return used;
}

/** The type may be an alias, or follow from the default. So naga is asked which type a `let` of it can have. */
function typeOf(override: Declaration, source: string, declarations: readonly Declaration[]): ScalarType {
  const needed = [
    ...declarations.filter(({ keyword }) => keyword === 'enable'),
    ...usedBy([override], declarations),
  ];
  const context = needed.map(({ start, end }) => source.slice(start, end)).join('\n');
  const fits = (type: string) =>
    parses(`${context} fn renderpipe_probe() { let v: ${type} = ${override.name}; }`);
  return Object.keys(RANGES).find(fits) as ScalarType;
}

/** Converts as WebGPU does: integers are truncated, and a value that the type cannot hold is an error. */
function literal(name: string, type: ScalarType, value: number): string {
  const isInteger = type === 'i32' || type === 'u32';
  const converted = isInteger ? Math.trunc(value) : value;
  const [least, most] = RANGES[type];
  if (!Number.isFinite(value) || converted < least || converted > most)
    throw new OverrideError(`The override ${quote(name)} is of type ${type}, which cannot hold ${value}.`);
  if (type === 'bool') return String(value !== 0);
  return isInteger ? String(converted) : converted.toExponential();
}
