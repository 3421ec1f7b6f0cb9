// WebGPU's rules for the constants that a pipeline gives to a shader's overrides.
import { quote } from '../../base/errors.js';
import { type Declaration, find } from './declarations.js';
import { attributeOf, type ScalarType, typeOfOverride } from './evaluate.js';
import { unlessFaulty, WgslFault } from './fault.js';
import type { ModuleScope } from './module-scope.js';

/** Values for overrides: by `@id` for one that has it, and otherwise by name. */
export type Constants = Readonly<Record<string, number | boolean>>;

export const RANGES: Record<ScalarType, readonly [least: number, most: number]> = {
  f32: [-3.4028234663852886e38, 3.4028234663852886e38],
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u32: [0, 2 ** 32 - 1],
  bool: [-Infinity, Infinity],
  f16: [-65504, 65504],
};

export const isOverride = ({ keyword }: Declaration): boolean => keyword === 'override';

/** An `@id` that cannot be worked out leaves the name to serve. */
export function keyOf(scope: ModuleScope, override: Declaration): string {
  return String(unlessFaulty(() => attributeOf(scope, override, 'id')) ?? override.name);
}

/** Integers are truncated, and a value that the type cannot hold is a fault. */
export function convertConstant({ name }: Declaration, type: ScalarType, value: number): number {
  const converted = type === 'i32' || type === 'u32' ? Math.trunc(value) : value;
  const [least, most] = RANGES[type];
  if (!Number.isFinite(value) || converted < least || converted > most)
    throw new WgslFault(`the override ${quote(name)} is of type ${type}, which cannot hold ${value}`);
  return type === 'bool' ? Number(value !== 0) : converted;
}

/** The value of each override that is given one. Where its type cannot be worked out, the compiler converts it. */
export function givenValues(scope: ModuleScope, constants: Constants): Map<Declaration, number> {
  const overrides = new Map(scope.declarations.filter(isOverride).map((item) => [keyOf(scope, item), item]));
  const values = new Map<Declaration, number>();
  for (const [key, given] of Object.entries(constants)) {
    const override = overrides.get(key);
    if (!override) {
      const known = [...overrides.keys()].map(quote).join(', ') || 'none';
      throw new WgslFault(`there is no override ${quote(key)}. It has ${known}`);
    }
    const value = typeof given === 'boolean' ? Number(given) : given;
    const type = unlessFaulty(() => typeOfOverride(scope, override));
    values.set(override, type ? convertConstant(override, type, value) : value);
  }
  return values;
}

/** Each of the `used` overrides needs a value or a default. */
export function requireValues(used: Iterable<Declaration>, values: ReadonlyMap<Declaration, number>): void {
  for (const declaration of used) {
    const { name, tokens } = declaration;
    if (isOverride(declaration) && !values.has(declaration) && tokens[find(tokens, 0, '=')].text !== '=')
      throw new WgslFault(
        `the override ${quote(name)} is used, and has no value. Give it a default or a constant`,
      );
  }
}
