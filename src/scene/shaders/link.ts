// Joins our WGSL and a user's into one module. Of our library, only what is reached goes in, so a shader pays for
// nothing that it does not use, and two variants that need the same code get the same text.
import { quote } from '../../core.js';

/** A user's WGSL, and what errors call it. */
export interface Source {
  readonly origin: string;
  readonly text: string;
  /** The standard material's code means our names, whatever a material that extends it declares. */
  readonly isOurs?: boolean;
}

const DECLARATION = /\b(?:fn|struct|alias|const|override|var(?:\s*<[^>]*>)?)\s+(\w+)/g;
/** Any word but a member of one of our structs. */
const USERS_WORD = /(?<!\b(?:parameters|in|vertex|surface|view)\.)\b\w+/g;

/** Block comments nest, so no one pattern finds their ends. */
function withoutComments(text: string): string {
  const [inCode, inComment] = [/\/\/.*|\/\*/g, /\/\*|\*\//g];
  let code = '';
  for (let at = 0, depth = 0; ; ) {
    const marks = depth === 0 ? inCode : inComment;
    marks.lastIndex = at;
    const mark = marks.exec(text);
    if (depth === 0) code += `${text.slice(at, mark?.index)} `;
    if (mark === null) return code;
    if (mark[0] === '/*') depth++;
    if (mark[0] === '*/') depth--;
    at = marks.lastIndex;
  }
}

const wordsOf = (text: string): string[] => withoutComments(text).match(/\w+/g) ?? [];

/** The identifiers and numbers in the code, outside its comments. */
export const wordsIn = (sources: readonly Source[]): Set<string> =>
  new Set(sources.flatMap(({ text }) => wordsOf(text)));

/** The members of a variable that the code names, outside its comments. */
export function membersIn(sources: readonly Source[], variable: string): Set<string> {
  const pattern = new RegExp(`\\b${variable}\\s*\\.\\s*(\\w+)`, 'g');
  const code = sources.map(({ text }) => withoutComments(text)).join('\n');
  return new Set(Array.from(code.matchAll(pattern), ([, member]) => member));
}

/** The names that the code declares outside any braces. */
function declaredIn(text: string): string[] {
  let depth = 0;
  let outside = '';
  for (const piece of withoutComments(text).split(/([{}])/)) {
    if (piece === '{' || piece === '}') depth += piece === '{' ? 1 : -1;
    else if (depth === 0) outside += `${piece};`;
  }
  return Array.from(outside.matchAll(DECLARATION), ([, name]) => name);
}

/** From here on, a compiler's errors count lines from the start of `origin`. */
export const originWgsl = (origin: string): string => `//#line 1 ${quote(origin)}`;

/** A user's statements, as a function. */
export interface Body extends Source {
  readonly signature: string;
}

export interface ModuleParts {
  /** The entry point. */
  readonly main: string;
  /** Each is left out unless something names one of its declarations. */
  readonly library: readonly string[];
  /** A user's declarations, and the bodies that `main` calls. */
  readonly declarations: readonly Source[];
  readonly bodies: readonly Body[];
}

export function linkModule({ main, library, declarations, bodies }: ModuleParts): string {
  const users = new Set(declarations.flatMap(({ text }) => declaredIn(text)));
  const signatures = bodies.map(({ signature }) => signature).join();
  const sections = library.map((text) => ({ text, names: declaredIn(text), isUsed: false }));
  const ourBodies = bodies.filter(({ isOurs }) => isOurs);
  const reached = new Set([...wordsOf(main + signatures), ...wordsIn(ourBodies)]);
  for (const word of wordsIn([...declarations, ...bodies])) if (!users.has(word)) reached.add(word);
  for (let isGrowing = true; isGrowing; ) {
    const found = sections.filter(({ names, isUsed }) => !isUsed && names.some((name) => reached.has(name)));
    for (const section of found) {
      section.isUsed = true;
      for (const word of wordsOf(section.text)) reached.add(word);
    }
    isGrowing = found.length > 0;
  }
  const ours = [...sections.filter(({ isUsed }) => isUsed).map(({ text }) => text), main].join('\n');
  // A user may declare PI, or any other name of ours. Ours then gives way.
  const clashes = new Set(
    users.size > 0 ? declaredIn(ours + signatures).filter((name) => users.has(name)) : [],
  );
  const renamed = (text: string): string =>
    clashes.size > 0 ? text.replace(/\w+/g, (word) => (clashes.has(word) ? `${word}_scene` : word)) : text;
  // But a built-in function that our code calls cannot give way, so there the user's name does.
  const calling = [ours, ...ourBodies.map(({ text }) => text)].join('\n');
  const called = new Set(users.size > 0 ? withoutComments(calling).match(/\w+(?=\s*[(<])/g) : []);
  const theirs = (text: string): string =>
    text.replace(USERS_WORD, (word) =>
      users.has(word) && called.has(word) && !clashes.has(word) ? `${word}_` : word,
    );
  const placed = ({ origin, text, isOurs }: Source): string =>
    `${originWgsl(origin)}\n${isOurs ? renamed(text) : theirs(text)}`;
  return [
    // Only some compilers check this, and a material must be the same on all.
    'diagnostic(off, derivative_uniformity);',
    renamed(ours),
    ...bodies.map((body) => `${renamed(body.signature)} {\n${placed(body)}\n}`),
    ...declarations.map(placed),
  ].join('\n');
}
