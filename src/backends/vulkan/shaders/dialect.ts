// Rewrites valid WGSL that naga refuses into WGSL that means the same.
import { applyEdits, type Declaration, declarationsOf, type Edit, find } from './declarations.js';

/** naga has the subgroup functions, but refuses the directive that WGSL asks for before them. */
export function withoutEnableSubgroups(source: string): string {
  if (!source.includes('subgroups')) return source;
  const edits = declarationsOf(source)
    .filter(({ keyword }) => keyword === 'enable')
    .map(({ tokens, start, end }) => {
      const names = tokens.slice(1).filter(({ text }) => ![',', ';', 'subgroups'].includes(text));
      return { start, end, text: names.map(({ text }) => `enable ${text};`).join(' ') };
    });
  return applyEdits(source, edits);
}

/**
 * naga sees through a `let`, and refuses `let i = 9; a[i]` as it would `a[9]`; likewise a divisor of zero or a wide
 * shift. To WGSL those are values of run time. naga agrees when the `let` is a `var`, which any but a pointer can be.
 */
export function withLetsAsVars(source: string): string {
  const declarations = declarationsOf(source);
  const globals = new Set(declarations.map(({ name }) => name));
  const editsOf = ({ tokens }: Declaration): Edit[] =>
    tokens.flatMap(({ text, at }, index) => {
      if (text !== 'let') return [];
      const [first, second] = tokens
        .slice(find(tokens, index, '=') + 1, find(tokens, index, ';'))
        .map((token) => token.text)
        .filter((sign) => sign !== '(' && sign !== ')');
      const mayBePointer =
        first === '&' || (second === undefined && !globals.has(first) && !/^\d/.test(first));
      return mayBePointer ? [] : { start: at, end: at + text.length, text: 'var' };
    });
  return applyEdits(source, declarations.flatMap(editsOf));
}
