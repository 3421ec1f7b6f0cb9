// naga cannot work out some built-in functions while it compiles. A `const` that needs one is left for the driver to
// fold: at module scope it becomes a function, and in a function a `let`.
import {
  type Declaration,
  type Edit,
  find,
  referencesIn,
  type Token,
} from '../../../../rhi/wgsl/declarations.js';
import type { ModuleScope } from '../../../../rhi/wgsl/module-scope.js';
import { probe, probedType } from './probe.js';
import { insertAfter, localOf, replace, textOf } from './syntax.js';

const UNFOLDED =
  /^(mix|smoothstep|reflect|refract|faceForward|determinant|transpose|ldexp|frexp|modf|quantizeToF16|bitcast|(extract|insert)Bits|(un)?pack(4x8|2x16)(unorm|snorm|float)|(un)?pack4x[IU]8(Clamp)?)$/;

/** The type of a constant, from a function in which it and the deferred ones that it needs are `let`s. */
function typeOf(scope: ModuleScope, constant: Declaration, deferred: readonly Declaration[]): string {
  const needed = scope.usedBy([constant]);
  const context = scope.declarations
    .filter((each) => each.keyword === 'enable' || (needed.has(each) && !deferred.includes(each)))
    .map(({ tokens }) => textOf(tokens));
  const lets = deferred
    .filter((each) => needed.has(each))
    .map(({ tokens }) => `let ${textOf(tokens.slice(1))}`);
  return probedType(
    `${context.join(' ')} fn renderpipe_main() { ${lets.join(' ')} ${probe(constant.name)} }`,
  );
}

export function deferConstants(scope: ModuleScope): Edit[] {
  const isUnfolded = ({ text }: Token, index: number, tokens: readonly Token[]) =>
    ['(', '<'].includes(tokens[index + 1]?.text) && UNFOLDED.test(text) && !scope.get(text);
  const constants = scope.declarations.filter(({ keyword }) => keyword === 'const');
  const direct = constants.filter(({ tokens }) => tokens.some(isUnfolded));
  // A constant needs more declarations than any that it needs, so each comes after those.
  const deferred = (direct.length > 0 ? constants : [])
    .map((constant) => ({ constant, needs: scope.usedBy([constant]) }))
    .filter(({ needs }) => direct.some((each) => needs.has(each)))
    .sort((a, b) => a.needs.size - b.needs.size)
    .map(({ constant }) => constant);
  const names = new Set(deferred.map(({ name }) => name));

  return scope.declarations.flatMap((declaration) => {
    const { keyword, name, tokens } = declaration;
    const uses = names.size > 0 ? [...referencesIn(declaration)].filter(({ text }) => names.has(text)) : [];
    const edits = uses.map((token) => insertAfter(token, '()'));
    if (deferred.includes(declaration)) {
      const head = `fn ${name}() -> ${typeOf(scope, declaration, deferred)} { return `;
      const last = tokens.length - 1;
      edits.push(replace(tokens, [0, find(tokens, 0, '=')], head), replace(tokens, [last, last], '; }'));
    }
    const lets: number[] = [];
    for (const [index, { text }] of keyword === 'fn' ? tokens.entries() : []) {
      if (text !== 'const') continue;
      const isDeferred = (token: Token, offset: number) =>
        isUnfolded(token, index + offset, tokens) ||
        uses.includes(token) ||
        (lets.length > 0 && lets.includes(localOf(tokens, index + offset)?.[0] ?? -1));
      if (tokens.slice(index, find(tokens, index, ';')).some(isDeferred)) lets.push(index);
    }
    return [...edits, ...lets.map((index) => replace(tokens, [index, index], 'let'))];
  });
}
