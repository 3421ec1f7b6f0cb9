// The inputs and outputs of an entry point.
import type { Declaration } from './declarations.js';
import { countOf } from './evaluate.js';
import type { Name } from './expressions.js';
import { type Member, type ModuleScope, onceEach, wordOf } from './module-scope.js';

export interface Varying {
  /** Such as `vec3f`, or `vec1u` for a scalar. */
  readonly type: string;
  readonly components: number;
  /** With its defaults, such as `perspective, center`. */
  readonly interpolation: string;
}

export interface Varyings {
  readonly locations: Map<number, Varying>;
  readonly builtins: Set<string>;
}

function varyingOf(scope: ModuleScope, member: Member, interpolate: Name | undefined): Varying {
  const { token, template } = scope.resolve(member.type);
  const [, components = '1', suffix] = /^vec([234])([iufh]?)$/.exec(token.text) ?? [];
  const scalar = components === '1' ? token.text : suffix || scope.resolve(template[0]).token.text;
  const [kind = 'perspective', sampling = kind === 'flat' ? 'first' : 'center'] =
    interpolate?.args?.map(wordOf) ?? [];
  return {
    type: `vec${components}${scalar === 'f16' ? 'h' : scalar[0]}`,
    components: Number(components),
    interpolation: `${kind}, ${sampling}`,
  };
}

function varyingsOf(scope: ModuleScope, members: readonly Member[]): Varyings {
  const varyings: Varyings = { locations: new Map(), builtins: new Set() };
  const flat = members.flatMap((member) => {
    const declared = scope.get(scope.resolve(member.type).token.text);
    return declared?.keyword === 'struct' ? scope.membersOf(declared) : member;
  });
  for (const member of flat) {
    const [location, builtin, interpolate] = ['location', 'builtin', 'interpolate'].map((name) =>
      member.attributes.find(({ token }) => token.text === name),
    );
    if (builtin?.args) varyings.builtins.add(wordOf(builtin.args[0]));
    if (location?.args)
      varyings.locations.set(countOf(scope, location.args[0]), varyingOf(scope, member, interpolate));
  }
  return varyings;
}

function resultOf(scope: ModuleScope, { tokens }: Declaration): Member[] {
  const body = tokens.findIndex(({ text }) => text === '{');
  const arrow = tokens.findIndex(({ text }, index) => text === '-' && tokens[index + 1]?.text === '>');
  if (arrow < 0 || arrow > body) return [];
  const parser = scope.parser(tokens, arrow + 2);
  const attributes: Name[] = [];
  while (parser.accept('@')) attributes.push(parser.name());
  return [{ name: '', attributes, type: parser.name() }];
}

export const interfaceOf = onceEach((scope, entryPoint): { inputs: Varyings; outputs: Varyings } => ({
  inputs: varyingsOf(scope, scope.membersOf(entryPoint)),
  outputs: varyingsOf(scope, resultOf(scope, entryPoint)),
}));
