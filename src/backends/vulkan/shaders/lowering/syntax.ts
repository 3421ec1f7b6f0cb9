// Finds the parts of a function that the other steps rewrite, as ranges of its tokens.
import {
  type Declaration,
  type Edit,
  endOfBlock,
  find,
  IDENTIFIER,
  nameAfter,
  referencesIn,
  type Token,
} from '../../../../rhi/wgsl/declarations.js';
import { WgslFault } from '../../../../rhi/wgsl/fault.js';

/** The indices of the first token and the last. */
export type Range = readonly [first: number, last: number];

/** Such as `&(*p).cells[i]`: a name and steps into it, whatever `&`, `*` and parentheses are around them. */
export interface Reference {
  readonly root: number;
  /** Each is `.member` or `[index]`. */
  readonly steps: readonly Range[];
  readonly last: number;
}

export function replace(tokens: readonly Token[], [first, last]: Range, text: string): Edit {
  return { start: tokens[first].at, end: tokens[last].at + tokens[last].text.length, text };
}

export function insertAfter({ at, text: own }: Token, text: string): Edit {
  return { start: at + own.length, end: at + own.length, text };
}

/** On one line, without comments. */
export function textOf(tokens: readonly Token[], [first, last]: Range = [0, tokens.length - 1]): string {
  return tokens
    .slice(first, last + 1)
    .map(({ text, at }, index, all) => (all[index + 1]?.at > at + text.length ? `${text} ` : text))
    .join('');
}

/** The index of the bracket that closes the one at `open`. */
function closing(tokens: readonly Token[], open: number): number {
  let depth = 0;
  for (let index = open; index < tokens.length; index++) {
    const { text } = tokens[index];
    if (text === '(' || text === '[') depth++;
    else if ((text === ')' || text === ']') && --depth === 0) return index;
  }
  throw new WgslFault('a bracket is not closed');
}

export function referenceAt(tokens: readonly Token[], first: number): Reference | undefined {
  const text = tokens[first]?.text ?? '';
  if (text === '&' || text === '*') return referenceAt(tokens, first + 1);
  const inner = text === '(' ? referenceAt(tokens, first + 1) : undefined;
  if (inner ? tokens[inner.last + 1]?.text !== ')' : !IDENTIFIER.test(text)) return undefined;
  const steps = [...(inner?.steps ?? [])];
  let last = inner ? inner.last + 1 : first;
  while (last + 2 < tokens.length && ['.', '['].includes(tokens[last + 1].text)) {
    const from = last + 1;
    last = tokens[from].text === '.' ? from + 1 : closing(tokens, from);
    steps.push([from, last]);
  }
  return { root: inner?.root ?? first, steps, last };
}

/** The index of each name in a call that no local hides, for the names that are wanted. */
export function callsIn(declaration: Declaration, isWanted: (name: string) => boolean): number[] {
  const { tokens } = declaration;
  const calls = [...tokens.keys()].filter(
    (index) => tokens[index + 1]?.text === '(' && isWanted(tokens[index].text),
  );
  if (calls.length === 0) return calls;
  const references = referencesIn(declaration);
  return calls.filter((index) => references.has(tokens[index]));
}

/** After any other name, `<` compares. */
const TAKES_TEMPLATE = /^(array|atomic|ptr|bitcast|vec[234]|mat[234]x[234]|texture_\w+)$/;

/** The arguments or parameters that follow the function's name at `name`. */
export function argumentsOf(tokens: readonly Token[], name: number): Range[] {
  const end = closing(tokens, name + 1);
  const ranges: Range[] = [];
  let first = name + 2;
  let templates = 0;
  for (let index = first; index <= end; index++) {
    const { text } = tokens[index];
    if (text === '(' || text === '[') index = closing(tokens, index);
    else if (text === '<' && TAKES_TEMPLATE.test(tokens[index - 1].text)) templates++;
    else if (text === '>' && templates > 0) templates--;
    else if ((index === end || (text === ',' && templates === 0)) && index > first) {
      ranges.push([first, index - 1]);
      first = index + 1;
    }
  }
  return ranges;
}

/** The `let`, `var` or `const` statement that declares the name at `use`, if it is a local. */
export function localOf(tokens: readonly Token[], use: number): Range | undefined {
  for (let index = use - 1; index > 0; index--) {
    if (!['let', 'var', 'const'].includes(tokens[index].text)) continue;
    if (tokens[nameAfter(tokens, index)]?.text !== tokens[use].text) continue;
    const end = find(tokens, index, ';');
    const scopeEnd =
      tokens[index - 2]?.text === 'for' ? endOfBlock(tokens, index - 2) : find(tokens, index, '}');
    if (end < use && use < scopeEnd) return [index, end];
  }
  return undefined;
}
