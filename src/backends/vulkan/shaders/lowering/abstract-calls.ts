// naga neither works out `mix(0.0, 1.0, 0.5)` nor gives it a type. So such a call gets an argument of `f32`.
import { type Declaration, type Edit, IDENTIFIER, referencesIn } from '../../../../rhi/wgsl/declarations.js';
import type { ModuleScope } from '../../../../rhi/wgsl/module-scope.js';
import { argumentsOf, callsIn, insertAfter, localOf, type Range } from './syntax.js';

const NEEDS_TYPE = ['mix', 'smoothstep', 'determinant', 'transpose'];
/** A number with a suffix, or a type that says what its numbers are. */
const CONCRETE = /^(\d.*[fhiu]|[fiu](32|16)|(vec\d|mat\dx\d)[fhiu])$/;

/** Whether tokens have only plain numbers, constants of those, and calls of built-in functions. */
function isAbstract(
  scope: ModuleScope,
  within: Declaration,
  [first, last]: Range,
  seen = new Set<unknown>(),
): boolean {
  const { tokens } = within;
  return tokens.slice(first, last + 1).every((token, offset) => {
    const index = first + offset;
    if (CONCRETE.test(token.text)) return false;
    if (!IDENTIFIER.test(token.text) || tokens[index - 1].text === '.') return true;
    const global = scope.get(token.text);
    if (tokens[index + 1]?.text === '(') return !global;
    const local = within.keyword === 'fn' ? localOf(tokens, index) : undefined;
    const owner = local ? within : global;
    if (!owner) return false;
    const [keyword, end] = local ?? [0, owner.tokens.length - 1];
    if (owner.tokens[keyword].text !== 'const' || !(local || referencesIn(within).has(token))) return false;
    const start = owner.tokens[keyword];
    return seen.has(start) || isAbstract(scope, owner, [keyword + 2, end], seen.add(start));
  });
}

export function typeAbstractCalls(scope: ModuleScope): Edit[] {
  return scope.declarations.flatMap((declaration) =>
    callsIn(declaration, (name) => NEEDS_TYPE.includes(name) && !scope.get(name)).flatMap((call) => {
      const { tokens } = declaration;
      const last = argumentsOf(tokens, call).at(-1);
      if (!last || !isAbstract(scope, declaration, [call + 2, last[1]])) return [];
      return [insertAfter(tokens[last[0] - 1], '('), insertAfter(tokens[last[1]], ') * 1f')];
    }),
  );
}
