// Rewrites valid WGSL that naga refuses into WGSL that means the same.
import {
  applyEdits,
  declarationsOf,
  type Edit,
  endOfAttribute,
  endOfBlock,
  find,
  type Token,
} from '../../../rhi/wgsl/declarations.js';

/** For source that naga parses and then refuses. These rewrites cost the driver time, so other source goes without. */
export function withWorkarounds(source: string): string {
  const declarations = declarationsOf(source);
  // A variable with no address space is a texture or a sampler.
  const values = declarations.filter(({ keyword, tokens }) => keyword !== 'var' || tokens[1].text === '<');
  const globals = new Set(values.map(({ name }) => name));
  const edits = declarations.flatMap(({ tokens }) => [
    ...letsAsVars(tokens, globals),
    ...returnsAfterLoops(tokens),
  ]);
  return applyEdits(source, edits);
}

/**
 * naga sees through a `let`, and refuses `let i = 9; a[i]` as it would `a[9]`; likewise a divisor of zero or a wide
 * shift. To WGSL those are values of run time. naga agrees when the `let` is a `var`, which any but a pointer, a
 * texture or a sampler can be.
 */
function letsAsVars(tokens: readonly Token[], globals: ReadonlySet<string>): Edit[] {
  return tokens.flatMap(({ text, at }, index) => {
    if (text !== 'let') return [];
    const [first, second] = tokens
      .slice(find(tokens, index, '=') + 1, find(tokens, index, ';'))
      .map((token) => token.text)
      .filter((sign) => sign !== '(' && sign !== ')');
    const mayBePointer = first === '&' || (second === undefined && !globals.has(first) && !/^\d/.test(first));
    return mayBePointer ? [] : { start: at, end: at + text.length, text: 'var' };
  });
}

/** naga wants a `return` after a `loop` or a `for` with no condition, even after one that only a `return` leaves. */
function returnsAfterLoops(tokens: readonly Token[]): Edit[] {
  const body = find(tokens, 0, '{');
  // Past the arrow, which is two tokens, and the result's attributes.
  let from = find(tokens, 0, '-') + 2;
  while (tokens[from]?.text === '@') from = endOfAttribute(tokens, from) + 1;
  if (from >= body) return [];
  const type = tokens
    .slice(from, body)
    .map(({ text }) => text)
    .join('');
  return tokens.flatMap(({ text }, index) => {
    const isEndless =
      text === 'loop' || (text === 'for' && tokens[find(tokens, index + 2, ';') + 1]?.text === ';');
    if (!isEndless || canBreak(tokens, index)) return [];
    const after = tokens[endOfBlock(tokens, index)].at + 1;
    return { start: after, end: after, text: ` return ${type}();` };
  });
}

function canBreak(tokens: readonly Token[], loop: number): boolean {
  const end = endOfBlock(tokens, loop);
  for (let index = loop + 1; index < end; index++) {
    const { text } = tokens[index];
    if (text === 'break') return true;
    if (['loop', 'for', 'while', 'switch'].includes(text)) index = endOfBlock(tokens, index);
  }
  return false;
}
