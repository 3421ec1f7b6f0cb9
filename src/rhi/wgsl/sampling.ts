// Finds the textures that are used with a sampler, also where they reach the call through functions' parameters.
import { type Declaration, referencesIn } from './declarations.js';
import type { Expression } from './expressions.js';
import { type ModuleScope, onceEach } from './module-scope.js';

const TAKES_SAMPLER = /^texture(Sample|Gather)/;

/** What a function, or one that it calls, passes to a sampling function: variables, and its parameters by position. */
export const sampledBy: (scope: ModuleScope, fn: Declaration) => ReadonlySet<Declaration | number> = onceEach(
  (scope, fn) => {
    const sampled = new Set<Declaration | number>();
    const references = referencesIn(fn);
    const note = (argument: Expression | undefined) => {
      if (argument?.kind !== 'name') return;
      const { token } = argument;
      const source = references.has(token)
        ? scope.get(token.text)
        : scope.membersOf(fn).findIndex(({ name }) => name === token.text);
      if (source !== undefined && source !== -1) sampled.add(source);
    };
    for (const [index, token] of fn.tokens.entries()) {
      if (!references.has(token) || fn.tokens[index + 1]?.text !== '(') continue;
      const callee = scope.get(token.text);
      const noteArgument = (position: number) => note(scope.parser(fn.tokens, index).name().args?.[position]);
      if (callee?.keyword === 'fn') {
        for (const source of sampledBy(scope, callee)) {
          if (typeof source === 'number') noteArgument(source);
          else sampled.add(source);
        }
      } else if (!callee && TAKES_SAMPLER.test(token.text)) {
        // The texture is first, but for a textureGather that starts with a component.
        noteArgument(0);
        noteArgument(1);
      }
    }
    return sampled;
  },
);
