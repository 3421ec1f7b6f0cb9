// Follows a pointer argument back to the variable that it points into.
import { applyEdits, type Edit, find, type Token } from '../../../../rhi/wgsl/declarations.js';
import { WgslFault } from '../../../../rhi/wgsl/fault.js';
import { probe, probedType } from './probe.js';
import { insertAfter, localOf, type Range, type Reference, referenceAt, replace, textOf } from './syntax.js';

/**
 * All that is known of a pointer before the shader runs. The rest is passed as values: a pointer to the whole variable,
 * or 0 for a global one, and then each index.
 */
export interface Place {
  readonly global?: string;
  /** For any other variable, the type of a pointer to it. It may take a parse to find. */
  readonly type?: () => string;
  /** Such as `.cells[].mass`. */
  readonly path: string;
}

/** A place, and the expressions of its values. */
export interface Pointer {
  readonly place: Place;
  readonly values: readonly string[];
}

/** Stands for an index expression, which stays where it is so that calls inside it can be edited too. */
const INDEX = '\0';

export function valueNames(prefix: string, { path }: Place): string[] {
  return path.split('[]').map((_, index) => `${prefix}_${index}`);
}

/** The pointers of one function. */
export class Places {
  readonly edits: Edit[] = [];
  private readonly source: string;
  private readonly tokens: readonly Token[];
  private readonly parameters: ReadonlyMap<string, Pointer>;
  private readonly capturedLets = new Set<number>();

  constructor(source: string, tokens: readonly Token[], parameters: ReadonlyMap<string, Pointer>) {
    this.source = source;
    this.tokens = tokens;
    this.parameters = parameters;
  }

  placeOf(expression: Range): Place {
    const { tokens } = this;
    const { root, steps } = this.reference(expression);
    const { place } = this.pointerNamed(root);
    const path = steps.map((step) => (tokens[step[0]].text === '[' ? '[]' : `.${tokens[step[1]].text}`));
    return { ...place, path: place.path + path.join('') };
  }

  /** Replaces an argument with its values. */
  spread(argument: Range): void {
    this.rewrite(argument, argument, (values) => values.join(', '));
  }

  private reference([first, last]: Range): Reference {
    const reference = referenceAt(this.tokens, first);
    if (reference?.last !== last) throw new WgslFault('an argument is not a pointer');
    return reference;
  }

  private valueOfLet([first, last]: Range): Range {
    return [find(this.tokens, first, '=') + 1, last - 1];
  }

  private pointerNamed(use: number): Pointer {
    const { tokens, source } = this;
    const name = tokens[use].text;
    const local = localOf(tokens, use);
    if (!local) return this.parameters.get(name) ?? { place: { global: name, path: '' }, values: ['0'] };
    if (tokens[local[0]].text === 'var') {
      const type = () => probedType(applyEdits(source, [insertAfter(tokens[local[1]], probe(`&${name}`))]));
      return { place: { type, path: '' }, values: [`&${name}`] };
    }
    const place = this.placeOf(this.valueOfLet(local));
    return { place, values: valueNames(`renderpipe_let${local[0]}`, place) };
  }

  /** Has `write` make the text of `whole` from the values of the pointer `expression`, which is inside it. */
  private rewrite(
    whole: Range,
    expression: Range,
    write: (values: string[], indices: Range[]) => string,
  ): void {
    const { tokens } = this;
    const { root, steps } = this.reference(expression);
    const local = localOf(tokens, root);
    if (local && tokens[local[0]].text === 'let') this.capture(local);
    const indices = steps.filter(([first]) => tokens[first].text === '[');
    const values = [...this.pointerNamed(root).values, ...indices.map(() => `u32(${INDEX})`)];
    const texts = write(values, indices).split(INDEX);
    this.edits.push(...around(whole, indices).map((range, index) => replace(tokens, range, texts[index])));
  }

  /** Names the values of a `let` where it stands, because an index may have changed by the time of the call. */
  private capture(statement: Range): void {
    if (this.capturedLets.has(statement[0])) return;
    this.capturedLets.add(statement[0]);
    const value = this.valueOfLet(statement);
    const names = valueNames(`renderpipe_let${statement[0]}`, this.placeOf(value));
    this.rewrite(statement, value, (values, indices) => {
      const own = names.slice(names.length - indices.length);
      const pieces = around(statement, indices).map(
        (range, index) => textOf(this.tokens, range) + (own[index] ?? ''),
      );
      return values.map((each, index) => `let ${names[index]} = ${each}; `).join('') + pieces.join('');
    });
  }
}

/** What is left of a range without the insides of some brackets. */
function around([first, last]: Range, brackets: readonly Range[]): Range[] {
  const starts = [first, ...brackets.map(([, close]) => close)];
  return starts.map((start, index) => [start, brackets[index]?.[0] ?? last]);
}
