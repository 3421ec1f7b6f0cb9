// naga passes only pointers to whole function and private variables. For any other, and for a storage texture, the
// function is copied, and the copy makes the pointer itself:
//
//   fn f(p: ptr<storage, f32>) { … }      fn f1(none: u32, index: u32) { let p = &items[index].mass; … }
//   f(&items[i].mass);                    f1(0, u32(i));
import {
  applyEdits,
  type Declaration,
  declarationsOf,
  type Edit,
} from '../../../../rhi/wgsl/declarations.js';
import { WgslFault } from '../../../../rhi/wgsl/fault.js';
import { type ModuleScope, onceEach, wordOf } from '../../../../rhi/wgsl/module-scope.js';
import { type Place, Places, type Pointer, valueNames } from './places.js';
import { argumentsOf, callsIn, insertAfter, type Range, replace, textOf } from './syntax.js';

/** Functions that pass several pointers on in different orders could ask for copies without end. */
const MAX_COPIES = 2000;

interface Parameter {
  readonly name: string;
  readonly type: string;
  readonly range: Range;
  /** A local pointer is to a function or private variable. A shared one is to any other. */
  readonly kind: 'value' | 'local' | 'shared' | 'texture';
}

interface Copy {
  readonly fn: Declaration;
  readonly name: string;
  /** For each parameter that the copy makes itself. */
  readonly places: readonly (Place | undefined)[];
}

const parametersOf = onceEach((scope, fn): Parameter[] => {
  const ranges = argumentsOf(fn.tokens, 1);
  return scope.membersOf(fn).map(({ name, type }, index) => {
    const range = ranges[index];
    if (!range) throw new WgslFault('a parameter is missing');
    const { token, template } = scope.resolve(type);
    const isLocal = template.length > 0 && ['function', 'private'].includes(wordOf(template[0]));
    const pointer = isLocal ? 'local' : 'shared';
    const other = token.text.startsWith('texture_storage_') ? 'texture' : 'value';
    const kind = token.text === 'ptr' ? pointer : other;
    return { name, range, kind, type: textOf(fn.tokens, [range[0] + 2, range[1]]) };
  });
});

export function specializePointers(scope: ModuleScope): Edit[] {
  return /\bptr\b|texture_storage_/.test(scope.source) ? new Specializer(scope).run() : [];
}

class Specializer {
  private readonly scope: ModuleScope;
  private readonly copies = new Map<string, Copy>();

  constructor(scope: ModuleScope) {
    this.scope = scope;
  }

  run(): Edit[] {
    const { scope } = this;
    const functions = scope.declarations.filter(({ keyword }) => keyword === 'fn');
    const versions = new Map(functions.map((fn): [Declaration, Edit[][]] => [fn, []]));
    for (const fn of functions) {
      if (parametersOf(scope, fn).every(({ kind }) => kind === 'value' || kind === 'local'))
        versions.get(fn)?.push(this.editsOf({ fn, name: fn.name, places: [] }));
    }
    // The calls in a copy may add more.
    for (const copy of this.copies.values()) versions.get(copy.fn)?.push(this.editsOf(copy));
    // The first version keeps the function's lines, and the others follow on its last one.
    return [...versions].flatMap(([fn, [first, ...others]]) => {
      const { start, end } = fn;
      if (!first) return { start, end, text: '' };
      return [...first, ...others.map((edits) => ({ start: end, end, text: ` ${this.oneLine(fn, edits)}` }))];
    });
  }

  private oneLine({ start, end }: Declaration, edits: readonly Edit[]): string {
    const moved = edits.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start }));
    return textOf(declarationsOf(applyEdits(this.scope.source.slice(start, end), moved))[0].tokens);
  }

  private editsOf(copy: Copy): Edit[] {
    const { scope } = this;
    const { tokens } = copy.fn;
    const pointers = parametersOf(scope, copy.fn).map(({ name, type }, index): [string, Pointer] => {
      const place = copy.places[index];
      if (place) return [name, { place, values: valueNames(`renderpipe_${index}`, place) }];
      return [name, { place: { type: () => type, path: '' }, values: [name] }];
    });
    const places = new Places(scope.source, tokens, new Map(pointers));
    const renames = callsIn(copy.fn, (name) => scope.get(name)?.keyword === 'fn').flatMap((call) => {
      const callee = scope.get(tokens[call].text) as Declaration;
      const args = argumentsOf(tokens, call);
      const passed = parametersOf(scope, callee).map(({ kind }, index) => {
        if (kind === 'value' || !args[index]) return undefined;
        const place = places.placeOf(args[index]);
        if (kind === 'local' && place.path === '') return undefined;
        places.spread(args[index]);
        return place;
      });
      return passed.some(Boolean) ? replace(tokens, [call, call], this.copyFor(callee, passed).name) : [];
    });
    return [...this.headOf(copy), ...renames, ...places.edits];
  }

  private copyFor(fn: Declaration, places: Copy['places']): Copy {
    const key = [
      fn.name,
      ...places.map((place) => place && (place.global ?? place.type?.()) + place.path),
    ].join(';');
    if (this.copies.size > MAX_COPIES) throw new WgslFault('functions need too many copies');
    const copy = this.copies.get(key) ?? { fn, places, name: `renderpipe_${this.copies.size}_${fn.name}` };
    this.copies.set(key, copy);
    return copy;
  }

  /** The parameters get their own names last, so that none hides a variable that a pointer is made from. */
  private headOf({ fn, name, places }: Copy): Edit[] {
    if (places.length === 0) return [];
    const { tokens } = fn;
    const edits = [replace(tokens, [1, 1], name)];
    let [pointers, names] = ['', ''];
    for (const [index, parameter] of parametersOf(this.scope, fn).entries()) {
      const [own, place] = [`renderpipe_${index}`, places[index]];
      names += ` let ${parameter.name} = ${own};`;
      if (!place) {
        edits.push(replace(tokens, parameter.range, `${own}: ${parameter.type}`));
        continue;
      }
      const [root, ...indices] = valueNames(own, place);
      const declared = [`${root}: ${place.type?.() ?? 'u32'}`, ...indices.map((each) => `${each}: u32`)];
      edits.push(replace(tokens, parameter.range, declared.join(', ')));
      const part = (place.global ?? `(*${root})`) + place.path.replaceAll('[]', () => `[${indices.shift()}]`);
      pointers += ` let ${own}: ${parameter.type} = ${parameter.kind === 'texture' ? '' : '&'}${part};`;
    }
    const body = tokens.find(({ text }) => text === '{');
    return body ? [...edits, insertAfter(body, pointers + names)] : edits;
  }
}
