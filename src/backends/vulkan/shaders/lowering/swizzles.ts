// Assignment to a swizzle: `a[i].zx += e;` becomes
//
//   { let p = &(a[i]); var v = p.zx; v += e; p.z = v.x; p.x = v.y; }
import { applyEdits, type Edit, find, type Token } from '../../../../rhi/wgsl/declarations.js';
import type { ModuleScope } from '../../../../rhi/wgsl/module-scope.js';
import { probe, probedType } from './probe.js';
import { insertAfter, type Range, referenceAt, replace, textOf } from './syntax.js';

const SWIZZLE = /^([xyzw]{2,4}|[rgba]{2,4})$/;
const ASSIGNS = /([-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--/y;
const KEYWORDS = ['let', 'var', 'const', 'const_assert', 'return', 'if', 'while', 'switch', 'case'];

interface Assignment {
  readonly tokens: readonly Token[];
  readonly statement: Range;
  /** The steps of its left side that may be swizzles. */
  readonly steps: readonly Range[];
}

function assignmentsIn(source: string, tokens: readonly Token[]): Assignment[] {
  const assignments: Assignment[] = [];
  for (let first = 1; first < tokens.length; first++) {
    const { text } = tokens[first];
    // A block cannot stand in the head of a loop.
    if (text === 'for') first = Math.max(first, find(tokens, first, '{'));
    else if (';{}'.includes(tokens[first - 1].text) && !KEYWORDS.includes(text)) {
      const left = referenceAt(tokens, first);
      const steps = left?.steps.filter(([, last]) => isSwizzle(tokens[last].text)) ?? [];
      if (!left || steps.length === 0) continue;
      ASSIGNS.lastIndex = tokens[left.last + 1]?.at ?? source.length;
      if (ASSIGNS.test(source))
        assignments.push({ tokens, statement: [first, find(tokens, first, ';')], steps });
    }
  }
  return assignments;
}

function isSwizzle(name: string): boolean {
  return SWIZZLE.test(name) && new Set(name).size === name.length;
}

function split({ tokens, statement: [first, last] }: Assignment, swizzles: readonly Range[]): Edit[] {
  const [[dot]] = swizzles;
  const base = textOf(tokens, [first, dot - 1]);
  // A name alone may be a pointer, which has no address.
  const isName = /^\(*[\p{XID_Continue}]+\)*$/u.test(base);
  let vector = isName ? base : 'renderpipe_vector';
  let [loads, stores] = [isName ? '' : `let ${vector} = &(${base}); `, ''];
  for (const [depth, [, name]] of swizzles.entries()) {
    const [outer, letters, part] = [vector, tokens[name].text, `renderpipe_part${depth}`];
    loads += `var ${part} = ${outer}.${letters}; `;
    stores =
      [...letters].map((letter, index) => ` ${outer}.${letter} = ${part}[${index}];`).join('') + stores;
    vector = part;
  }
  const end = swizzles[swizzles.length - 1][1];
  return [replace(tokens, [first, end], `{ ${loads}${vector}`), insertAfter(tokens[last], `${stores} }`)];
}

export function splitSwizzles({ source, declarations }: ModuleScope): Edit[] {
  const assignments = declarations.flatMap(({ keyword, tokens }) =>
    keyword === 'fn' ? assignmentsIn(source, tokens) : [],
  );
  const isMember = (name: string) =>
    declarations.some(
      ({ keyword, tokens }) => keyword === 'struct' && tokens.some(({ text }) => text === name),
    );
  // A struct may have a member such as `rgb`. Then only the type of what it follows can tell.
  const followsVector = (assignment: Assignment, dot: number) => {
    const { tokens, statement } = assignment;
    const asked = probe(textOf(tokens, [statement[0], dot - 1]));
    const edits = assignments.map((each) =>
      replace(each.tokens, each.statement, each === assignment ? asked : ''),
    );
    return /^(ptr<\w+, )?vec[234]</.test(probedType(applyEdits(source, edits)));
  };
  return assignments.flatMap((assignment) => {
    const swizzles = assignment.steps.filter(
      ([dot, name]) => !isMember(assignment.tokens[name].text) || followsVector(assignment, dot),
    );
    return swizzles.length > 0 ? split(assignment, swizzles) : [];
  });
}
