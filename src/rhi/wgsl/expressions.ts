// Parses WGSL's expressions, and its types, which have the same grammar.
import { quote } from '../../base/errors.js';
import type { Token } from './declarations.js';
import { WgslFault } from './fault.js';

/** `vec2<f32>(1, 2)` has a template and arguments, `array<f32>` only a template, and `size` neither. */
export interface Name {
  readonly kind: 'name';
  readonly token: Token;
  readonly template: readonly Expression[];
  readonly args: readonly Expression[] | null;
}

export type Expression =
  | Name
  | { readonly kind: 'number'; readonly text: string }
  | { readonly kind: 'unary'; readonly operator: string; readonly operand: Expression }
  | {
      readonly kind: 'binary';
      readonly operator: string;
      readonly left: Expression;
      readonly right: Expression;
    }
  | { readonly kind: 'member'; readonly of: Expression; readonly member: string }
  | { readonly kind: 'index'; readonly of: Expression; readonly index: Expression };

/** From the loosest to the tightest. */
const LEVELS = ['||', '&&', '|', '^', '&', '== != < > <= >=', '<< >>', '+ -', '* / %'].map((level) =>
  level.split(' '),
);
const OPERATOR = /\|\||&&|<<|>>|[=!<>]=|[-+*/%<>&|^]/y;
const NUMBER = /0x[\da-f.]+(p[-+]?\d+[fh]?|[iu])?|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?[iufh]?/iy;
/** After any other name, `<` compares. */
const TAKES_TEMPLATE =
  /^(var|array|atomic|ptr|bitcast|vec[234]|mat[234]x[234]|texture_(storage_|multisampled_)?([123]d|cube)(_array)?)$/;

/** Reads on from one of the tokens of `source`. A number or an operator may be several tokens. */
export class Parser {
  private readonly source: string;
  private readonly tokens: readonly Token[];
  private index: number;

  constructor(source: string, tokens: readonly Token[], index = 0) {
    this.source = source;
    this.tokens = tokens;
    this.index = index;
  }

  /** Passes the next token if it is `text`. */
  accept(text: string): boolean {
    const isNext = this.tokens[this.index]?.text === text;
    if (isNext) this.index++;
    return isNext;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw new WgslFault(`${quote(text)} is missing`);
  }

  name(): Name {
    const token = this.next();
    const template = this.opensTemplate() && this.accept('<') ? this.list('>') : [];
    return { kind: 'name', token, template, args: this.accept('(') ? this.list(')') : null };
  }

  expression(inTemplate = false, loosest = 0): Expression {
    let left = this.unary();
    for (;;) {
      const operator = this.peek(OPERATOR) ?? '';
      const level = LEVELS.findIndex((operators) => operators.includes(operator));
      if (level < loosest || (inTemplate && operator.startsWith('>'))) return left;
      this.skip(operator);
      left = { kind: 'binary', operator, left, right: this.expression(inTemplate, level + 1) };
    }
  }

  /** A local may have a type's name, as in `ptr < end`. So the `<` must be closed within the same expression. */
  private opensTemplate(): boolean {
    const opens = (index: number) =>
      this.peek(OPERATOR, index) === '<' && TAKES_TEMPLATE.test(this.tokens[index - 1].text);
    if (!opens(this.index)) return false;
    let [templates, brackets] = [0, 0];
    for (let index = this.index; index < this.tokens.length && brackets >= 0; index++) {
      const { text } = this.tokens[index];
      if (text === '(' || text === '[') brackets++;
      else if (text === ')' || text === ']') brackets--;
      else if (brackets > 0) continue;
      else if (opens(index)) templates++;
      else if (text === '>' && --templates === 0) return true;
      else if (['&&', '||'].includes(this.peek(OPERATOR, index) ?? '')) break;
    }
    return false;
  }

  private list(end: string): Expression[] {
    const items: Expression[] = [];
    while (!this.accept(end)) {
      items.push(this.expression(end === '>'));
      if (this.tokens[this.index]?.text !== end) this.expect(',');
    }
    return items;
  }

  private unary(): Expression {
    const operator = ['-', '!', '~', '&', '*'].find((sign) => this.accept(sign));
    if (operator) return { kind: 'unary', operator, operand: this.unary() };
    let of = this.primary();
    for (;;) {
      if (this.accept('.')) of = { kind: 'member', of, member: this.next().text };
      else if (this.accept('[')) of = { kind: 'index', of, index: this.enclosed(']') };
      else return of;
    }
  }

  private primary(): Expression {
    const text = this.peek(NUMBER);
    if (text === undefined) return this.accept('(') ? this.enclosed(')') : this.name();
    this.skip(text);
    return { kind: 'number', text };
  }

  private enclosed(end: string): Expression {
    const inner = this.expression();
    this.expect(end);
    return inner;
  }

  private next(): Token {
    if (this.index >= this.tokens.length) throw new WgslFault('an expression is cut off');
    return this.tokens[this.index++];
  }

  private peek(pattern: RegExp, index = this.index): string | undefined {
    pattern.lastIndex = this.tokens[index]?.at ?? this.source.length;
    return pattern.exec(this.source)?.[0];
  }

  private skip(text: string): void {
    const end = this.tokens[this.index].at + text.length;
    while (this.tokens[this.index]?.at < end) this.index++;
  }
}
