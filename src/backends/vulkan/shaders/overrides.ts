// naga checks `override` declarations, but its build cannot give them values. So each becomes a `const` of its value.
import { applyEdits, type Declaration, type Edit, find } from '../../../rhi/wgsl/declarations.js';
import type { ScalarType } from '../../../rhi/wgsl/evaluate.js';
import type { ModuleScope } from '../../../rhi/wgsl/module-scope.js';
import {
  type Constants,
  convertConstant,
  givenValues,
  isOverride,
  RANGES,
  requireValues,
} from '../../../rhi/wgsl/overrides.js';
import { parses } from './naga.js';

const DIRECTIVES = ['enable', 'requires', 'diagnostic'];

/**
 * The source with only what `entryPoints` use, and no override. The rest must go because a value may be missing, or
 * be an error such as a divisor of zero, wherever these entry points do not use it. The source must be valid.
 */
export function specialize(
  scope: ModuleScope,
  entryPoints: readonly Declaration[],
  constants: Constants,
): string {
  const values = givenValues(scope, constants);
  // An override that is given a value does not need its default.
  const used = scope.usedBy(entryPoints, values);
  requireValues(used, values);
  const edits = scope.declarations.flatMap((declaration): Edit[] => {
    const { keyword, name, tokens, start, end } = declaration;
    if (!used.has(declaration)) return DIRECTIVES.includes(keyword) ? [] : [{ start, end, text: '' }];
    if (!isOverride(declaration)) return [];
    const type = typeOf(declaration, scope);
    const value = values.get(declaration);
    if (value === undefined)
      return [{ start, end: tokens[find(tokens, 0, '=')].at, text: `const ${name}: ${type} ` }];
    return [
      {
        start,
        end,
        text: `const ${name}: ${type} = ${literal(type, convertConstant(declaration, type, value))};`,
      },
    ];
  });
  return applyEdits(scope.source, edits);
}

/** The type may follow from any expression at all. So naga is asked which type a `let` of it can have. */
function typeOf(override: Declaration, scope: ModuleScope): ScalarType {
  const needed = [
    ...scope.declarations.filter(({ keyword }) => keyword === 'enable'),
    ...scope.usedBy([override]),
  ];
  const context = needed.map(({ start, end }) => scope.source.slice(start, end)).join('\n');
  const fits = (type: string) =>
    parses(`${context} fn renderpipe_probe() { let v: ${type} = ${override.name}; }`);
  return Object.keys(RANGES).find(fits) as ScalarType;
}

function literal(type: ScalarType, value: number): string {
  if (type === 'bool') return String(value !== 0);
  return type === 'i32' || type === 'u32' ? String(value) : value.toExponential();
}
