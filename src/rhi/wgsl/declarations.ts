// Splits WGSL into its module-scope declarations, and finds which of them refer to which. It checks nothing: the
// back end's compiler does.

export interface Token {
  readonly text: string;
  /** Its offset in the source. */
  readonly at: number;
}

export interface Declaration {
  /** 'fn', 'override', 'struct', 'enable' and so on. */
  readonly keyword: string;
  readonly name: string;
  /** The arguments of each attribute, by its name. */
  readonly attributes: ReadonlyMap<string, readonly Token[]>;
  /** From the keyword on. */
  readonly tokens: readonly Token[];
  readonly start: number;
  readonly end: number;
}

/** Replaces the source from `start` up to `end`. */
export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

const LINE_BREAK = '\\n\\v\\f\\r\\x85\\u2028\\u2029';
/** A line comment, the start of a block comment, a word or number, or any other sign. */
const TOKEN = `//[^${LINE_BREAK}]*|/\\*|\\p{XID_Continue}+|\\P{Pattern_White_Space}`;
/** The arguments of these attributes are words of their own, whatever the module declares. */
const TAKES_WORDS = ['builtin', 'interpolate', 'diagnostic'];
export const IDENTIFIER = /^[\p{XID_Start}_]/u;

function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  const pattern = new RegExp(TOKEN, 'gu');
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    if (match[0] === '/*') pattern.lastIndex = endOfComment(source, match.index);
    else if (!match[0].startsWith('//')) tokens.push({ text: match[0], at: match.index });
  }
  return tokens;
}

/** Block comments nest. */
function endOfComment(source: string, start: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(source); mark; mark = marks.exec(source)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return source.length;
}

/** The index of the first `text` from `from` on that no bracket opened since then encloses, or else of the last token. */
export function find(tokens: readonly Token[], from: number, text: string): number {
  let depth = 0;
  for (let index = from; index < tokens.length; index++) {
    const token = tokens[index].text;
    if (depth === 0 && token === text) return index;
    if (token === '(' || token === '{') depth++;
    if (token === ')' || token === '}') depth--;
  }
  return tokens.length - 1;
}

/** The index of the brace that closes the first block from `from` on. */
export function endOfBlock(tokens: readonly Token[], from: number): number {
  return find(tokens, find(tokens, from, '{') + 1, '}');
}

/** The index of the last token of the attribute whose `@` is at `index`. */
export function endOfAttribute(tokens: readonly Token[], index: number): number {
  return tokens[index + 2].text === '(' ? find(tokens, index + 3, ')') : index + 1;
}

/** The index of the name that the keyword at `index` declares. It skips the address space of `var<private> name`. */
export function nameAfter(tokens: readonly Token[], index: number): number {
  return (tokens[index + 1]?.text === '<' ? find(tokens, index, '>') : index) + 1;
}

export function declarationsOf(source: string): Declaration[] {
  const tokens = tokenize(source);
  const declarations: Declaration[] = [];
  for (let index = 0; index < tokens.length; ) {
    const start = tokens[index].at;
    const attributes = new Map<string, Token[]>();
    while (tokens[index].text === '@' && index + 2 < tokens.length) {
      const last = endOfAttribute(tokens, index);
      attributes.set(tokens[index + 1].text, tokens.slice(index + 3, last));
      index = Math.min(last + 1, tokens.length - 1);
    }
    const keyword = tokens[index].text;
    const hasBody = keyword === 'fn' || keyword === 'struct';
    const last = hasBody ? endOfBlock(tokens, index) : find(tokens, index, ';');
    const isNamed = hasBody || ['var', 'const', 'override', 'alias'].includes(keyword);
    declarations.push({
      keyword,
      name: (isNamed && tokens[nameAfter(tokens, index)]?.text) || '',
      attributes,
      tokens: tokens.slice(index, last + 1),
      start,
      end: tokens[last].at + tokens[last].text.length,
    });
    index = last + 1;
  }
  return declarations;
}

/** The names that a declaration takes from module scope. */
export function namesUsedBy(declaration: Declaration): Set<string> {
  return new Set([...referencesIn(declaration)].map(({ text }) => text));
}

/** The tokens that name something at module scope: not members, attributes, or what the declaration's locals hide. */
export function referencesIn({ keyword, tokens, attributes }: Declaration): Set<Token> {
  const used = new Set(
    [...attributes].flatMap(([name, args]) =>
      TAKES_WORDS.includes(name) ? [] : args.filter((_, index) => args[index - 1]?.text !== '.'),
    ),
  );
  const body = keyword === 'fn' ? find(tokens, 0, '{') : tokens.length;
  // Each local is in scope from one index to another.
  const locals = new Map<string, [from: number, to: number][]>();
  const declare = (name: string, from: number, to: number) =>
    locals.set(name, [...(locals.get(name) ?? []), [from, to]]);
  const blockEnds: number[] = [];
  let declaredAt = nameAfter(tokens, 0);
  let caseEnd = 0;
  let wordsEnd = -1;
  for (const [index, { text }] of tokens.entries()) {
    if (index <= wordsEnd) continue;
    while ((blockEnds.at(-1) ?? index) < index) blockEnds.pop();
    const before = tokens[index - 1]?.text;
    if (text === '{' || text === 'for') blockEnds.push(endOfBlock(tokens, index));
    else if (before === '@' && TAKES_WORDS.includes(text)) wordsEnd = find(tokens, index + 2, ')');
    else if (text === 'case') caseEnd = find(tokens, index, '{');
    else if (index > body && ['let', 'var', 'const'].includes(text)) {
      declaredAt = nameAfter(tokens, index);
      declare(tokens[declaredAt]?.text, find(tokens, index, ';'), blockEnds.at(-1) as number);
    } else if (index === declaredAt || !IDENTIFIER.test(text)) continue;
    else if (tokens[index + 1]?.text === ':' && index > caseEnd) declare(text, body, tokens.length);
    else if (before === '.' || before === '@') continue;
    else if (!locals.get(text)?.some(([from, to]) => from < index && index < to)) used.add(tokens[index]);
  }
  return used;
}

/** Makes edits that do not overlap. Line breaks stay, so that a compiler's messages give the user's own line numbers. */
export function applyEdits(source: string, edits: readonly Edit[]): string {
  let edited = '';
  let from = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    edited += source.slice(from, start) + text + source.slice(start, end).replace(/[^\n]/g, '');
    from = end;
  }
  return edited + source.slice(from);
}
