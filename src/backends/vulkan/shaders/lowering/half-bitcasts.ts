// naga's `bitcast` keeps the number of components, so it is wrong between `f16` vectors and words. Packing does it.
import { applyEdits, type Edit, find, type Token } from '../../../../rhi/wgsl/declarations.js';
import { type ModuleScope, wordOf } from '../../../../rhi/wgsl/module-scope.js';
import { parseError } from '../naga.js';
import { insertAfter, replace, textOf } from './syntax.js';

const FUNCTIONS = [
  'fn renderpipe_pack2(h: vec2h) -> u32 { return pack2x16float(vec2f(h)); }',
  'fn renderpipe_pack4(h: vec4h) -> vec2u { return vec2(renderpipe_pack2(h.xy), renderpipe_pack2(h.zw)); }',
  'fn renderpipe_unpack2(w: u32) -> vec2h { return vec2h(unpack2x16float(w)); }',
  'fn renderpipe_unpack4(w: vec2u) -> vec4h { return vec4(renderpipe_unpack2(w.x), renderpipe_unpack2(w.y)); }',
].join(' ');

/** The indices of `bitcast` and of its parentheses. */
interface Cast {
  readonly tokens: readonly Token[];
  readonly name: number;
  readonly open: number;
  readonly close: number;
}

const encloses = (outer: Cast, inner: Cast) =>
  outer.tokens === inner.tokens && outer.name < inner.name && inner.close < outer.close;

/** How many `f16` the result has, if it is a vector of those. */
function halvesOfResult(scope: ModuleScope, { tokens, name }: Cast): string | undefined {
  const { token, template } = scope.resolve(scope.parser(tokens, name).name().template[0]);
  const isHalf = template.length > 0 && wordOf(scope.resolve(template[0])) === 'f16';
  return /^vec([24])h$/.exec(isHalf ? `${token.text}h` : token.text)?.[1];
}

/** naga names the argument's type when it cannot make a matrix of it. The other casts become zeros meanwhile. */
function halvesOfArgument(source: string, casts: readonly Cast[], cast: Cast): string | undefined {
  const others = casts.filter((each) => each !== cast && !encloses(each, cast));
  const zeros = others
    .filter((each) => !others.some((outer) => encloses(outer, each)))
    .map(({ tokens, name, open, close }) =>
      replace(tokens, [name, close], `${textOf(tokens, [name + 2, open - 2])}()`),
    );
  const asked = replace(cast.tokens, [cast.name, cast.open], 'mat4x3f(');
  return /^error: cannot cast a vec([24])<f16> to a mat4x3/.exec(
    parseError(applyEdits(source, [asked, ...zeros])) ?? '',
  )?.[1];
}

export function packHalfBitcasts(scope: ModuleScope): Edit[] {
  const { source, declarations } = scope;
  if (
    !declarations.some(
      ({ keyword, tokens }) => keyword === 'enable' && tokens.some(({ text }) => text === 'f16'),
    )
  )
    return [];
  const casts = declarations.flatMap(({ tokens }) =>
    tokens.flatMap(({ text }, name): Cast[] => {
      if (text !== 'bitcast' || tokens[name + 1]?.text !== '<') return [];
      const open = find(tokens, name, '(');
      return [{ tokens, name, open, close: find(tokens, open + 1, ')') }];
    }),
  );
  const edits = casts.flatMap((cast) => {
    const { tokens, name, open, close } = cast;
    const [from, to] = [halvesOfArgument(source, casts, cast), halvesOfResult(scope, cast)];
    if (Boolean(from) === Boolean(to)) return [];
    const head = to
      ? `renderpipe_unpack${to}(bitcast<${to === '2' ? 'u32' : 'vec2u'}>(`
      : `${textOf(tokens, [name, open])}renderpipe_pack${from}(`;
    return [replace(tokens, [name, open], head), insertAfter(tokens[close], ')')];
  });
  const { end } = declarations[declarations.length - 1];
  return edits.length > 0 ? [...edits, { start: end, end, text: ` ${FUNCTIONS}` }] : [];
}
