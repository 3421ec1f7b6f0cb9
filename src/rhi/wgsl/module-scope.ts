// The declarations of one WGSL module, by name.
import { quote } from '../../base/errors.js';
import { type Declaration, declarationsOf, namesUsedBy, type Token } from './declarations.js';
import { type Expression, type Name, Parser } from './expressions.js';
import { WgslFault } from './fault.js';

export type StageName = 'vertex' | 'fragment' | 'compute';

/** The parts of `var<storage, read> name: type = value`, or of a `const`, an `override` or an `alias`. */
export interface Definition {
  readonly template: readonly string[];
  readonly type: Expression | null;
  readonly value: Expression | null;
}

export interface Member {
  readonly name: string;
  readonly type: Expression;
  readonly attributes: readonly Name[];
}

export class ModuleScope {
  readonly source: string;
  readonly declarations: readonly Declaration[];
  private readonly byName: ReadonlyMap<string, Declaration>;

  constructor(source: string) {
    this.source = source;
    this.declarations = declarationsOf(source);
    this.byName = new Map(this.declarations.map((declaration) => [declaration.name, declaration]));
  }

  get(name: string): Declaration | undefined {
    return this.byName.get(name);
  }

  entryPoints(stage: StageName): Declaration[] {
    return this.declarations.filter(({ attributes }) => attributes.has(stage));
  }

  /** `roots` and all that they refer to, however indirectly: WGSL's static use. It does not look inside `ends`. */
  usedBy(roots: readonly Declaration[], ends?: { has(declaration: Declaration): boolean }): Set<Declaration> {
    const used = new Set(roots);
    for (const declaration of used) {
      if (ends?.has(declaration)) continue;
      for (const name of namesUsedBy(declaration)) {
        const other = this.get(name);
        if (other) used.add(other);
      }
    }
    return used;
  }

  parser(tokens: readonly Token[], index?: number): Parser {
    return new Parser(this.source, tokens, index);
  }

  definitionOf({ tokens }: Declaration): Definition {
    const parser = this.parser(tokens);
    const template = parser.name().template.map(wordOf);
    parser.name();
    const type = parser.accept(':') ? parser.name() : null;
    return { template, type, value: parser.accept('=') ? parser.expression() : null };
  }

  /** The members of a struct, or the parameters of a function. */
  membersOf({ keyword, tokens }: Declaration): Member[] {
    const parser = this.parser(tokens, 3);
    const members: Member[] = [];
    while (!parser.accept(keyword === 'fn' ? ')' : '}')) {
      const attributes: Name[] = [];
      while (parser.accept('@')) attributes.push(parser.name());
      const name = parser.name().token.text;
      parser.expect(':');
      members.push({ name, attributes, type: parser.name() });
      parser.accept(',');
    }
    return members;
  }

  /** The type behind any aliases. */
  resolve(type: Expression | null | undefined): Name {
    const passed = new Set<Declaration>();
    for (let next = type; next?.kind === 'name'; ) {
      const alias = this.get(next.token.text);
      if (alias?.keyword !== 'alias') return next;
      if (passed.has(alias)) break;
      passed.add(alias);
      next = this.definitionOf(alias).value;
    }
    throw new WgslFault('a type is missing');
  }
}

export function wordOf(expression: Expression): string {
  return expression.kind === 'name' ? expression.token.text : '';
}

/** Has `work` run once for each declaration, and refuses one that depends on itself. */
export function onceEach<Result>(
  work: (scope: ModuleScope, declaration: Declaration) => Result,
): (scope: ModuleScope, declaration: Declaration) => Result {
  const results = new WeakMap<Declaration, { result: Result } | 'begun'>();
  return (scope, declaration) => {
    const known = results.get(declaration);
    if (known === 'begun') throw new WgslFault(`${quote(declaration.name)} depends on itself`);
    if (known) return known.result;
    results.set(declaration, 'begun');
    try {
      const result = work(scope, declaration);
      results.set(declaration, { result });
      return result;
    } catch (error) {
      results.delete(declaration);
      throw error;
    }
  };
}
