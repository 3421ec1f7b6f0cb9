// Works out the constant expressions that give bindings, ids and array lengths, and the types of overrides. It knows
// scalars, vectors, arrays and structs, every operator, and the functions that such numbers are likely to come from.
import { quote } from '../../base/errors.js';
import type { Declaration } from './declarations.js';
import type { Expression, Name } from './expressions.js';
import { WgslFault } from './fault.js';
import { type ModuleScope, onceEach } from './module-scope.js';

export type ScalarType = 'bool' | 'i32' | 'u32' | 'f32' | 'f16';

/** `int` and `float` are WGSL's abstract types. An override's number is NaN. */
interface Scalar {
  readonly type: ScalarType | 'int' | 'float';
  readonly number: number;
}

/** `members` names a struct's items. */
type Value = Scalar | { readonly items: readonly Value[]; readonly members?: readonly string[] };
type Operation = (...numbers: number[]) => number | boolean;

const SUFFIXES: Record<string, ScalarType> = { i: 'i32', u: 'u32', f: 'f32', h: 'f16' };
const SCALARS = ['bool', 'i32', 'u32', 'f32', 'f16'];

/** JavaScript's own bitwise operators would make a large u32 negative. */
const bitwise =
  (operate: (a: bigint, b: bigint) => bigint): Operation =>
  (a, b) =>
    Number.isInteger(a) && Number.isInteger(b) ? Number(operate(BigInt(a), BigInt(b))) : Number.NaN;

const UNARY: Record<string, Operation> = { '-': (a) => -a, '~': (a) => -a - 1, '!': (a) => a === 0 };
const BINARY: Record<string, Operation> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '<<': (a, b) => a * 2 ** b,
  '>>': (a, b) => Math.floor(a / 2 ** b),
  '&': bitwise((a, b) => a & b),
  '|': bitwise((a, b) => a | b),
  '^': bitwise((a, b) => a ^ b),
  '&&': (a, b) => a !== 0 && b !== 0,
  '||': (a, b) => a !== 0 || b !== 0,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '>': (a, b) => a > b,
  '<=': (a, b) => a <= b,
  '>=': (a, b) => a >= b,
};
const FUNCTIONS = new Map<string, Operation>([
  ...(['abs', 'min', 'max', 'sign'] as const).map((name) => [name, Math[name]] as const),
  ['clamp', (x, low, high) => Math.min(Math.max(x, low), high)],
]);
/** These take an abstract integer as a float. */
const FLOAT_FUNCTIONS = new Map<string, Operation>([
  ...(['ceil', 'floor', 'trunc', 'sqrt', 'pow', 'log2'] as const).map((name) => [name, Math[name]] as const),
  ['exp2', (x) => 2 ** x],
]);

const unknown = (what: string) => new WgslFault(`the value of ${what} cannot be worked out`);

function scalar(type: Scalar['type'], number: number): Scalar {
  if (Number.isNaN(number) || type === 'float' || type === 'f16') return { type, number };
  if (type === 'bool') return { type, number: Number(number !== 0) };
  if (type === 'f32') return { type, number: Math.fround(number) };
  return { type, number: type === 'u32' ? number >>> 0 : type === 'i32' ? number | 0 : Math.trunc(number) };
}

/** Applies `operate` to each component, with a scalar standing for all of them. */
function eachComponent(values: readonly Value[], operate: (scalars: Scalar[]) => Value): Value {
  const vector = values.find((value) => 'items' in value);
  if (!vector) return operate(values as Scalar[]);
  const at = (index: number) => values.map((value) => ('items' in value ? itemOf(value, index) : value));
  return { items: vector.items.map((_, index) => eachComponent(at(index), operate)) };
}

function commonType(scalars: readonly Scalar[], least: Scalar['type'] = 'int'): Scalar['type'] {
  const types = scalars.map(({ type }) => type);
  return types.find((type) => SCALARS.includes(type)) ?? (types.includes('float') ? 'float' : least);
}

function apply(
  operation: Operation,
  values: readonly Value[],
  typeOf: (scalars: Scalar[]) => Scalar['type'] = commonType,
): Value {
  return eachComponent(values, (scalars) => {
    const result = operation(...scalars.map(({ number }) => number));
    return scalar(typeof result === 'boolean' ? 'bool' : typeOf(scalars), Number(result));
  });
}

function itemOf(value: Value, index: number): Value {
  if ('items' in value && value.items[index]) return value.items[index];
  throw unknown('an element');
}

function numberIn(value: Value): number {
  return 'number' in value ? value.number : Number.NaN;
}

function literal(text: string): Scalar {
  const isHex = /^0x/i.test(text);
  if (isHex && /[.p]/i.test(text)) throw unknown(text);
  const [, digits, suffix] = (isHex ? /^(.*?)([iu]?)$/ : /^(.*?)([iufh]?)$/).exec(text) as string[];
  return scalar(SUFFIXES[suffix] ?? (!isHex && /[.e]/i.test(digits) ? 'float' : 'int'), Number(digits));
}

/** The scalar type that `type` is, or that it is a vector of. */
function scalarTypeOf(scope: ModuleScope, type: Expression): ScalarType | undefined {
  const { token, template } = scope.resolve(type);
  if (SCALARS.includes(token.text)) return token.text as ScalarType;
  if (!/^vec[234][iufh]?$/.test(token.text)) return undefined;
  return template.length > 0 ? scalarTypeOf(scope, template[0]) : SUFFIXES[token.text[4]];
}

function convert(value: Value, type: ScalarType | undefined): Value {
  return type ? eachComponent([value], ([{ number }]) => scalar(type, number)) : value;
}

const valueOfDeclaration = onceEach((scope, declaration): Value => {
  const { type, value } = scope.definitionOf(declaration);
  const declared = type ? scalarTypeOf(scope, type) : undefined;
  if (declaration.keyword === 'override' && declared) return scalar(declared, Number.NaN);
  if (value === null) throw unknown(quote(declaration.name));
  const result = convert(evaluate(scope, value), declared);
  if (declaration.keyword !== 'override' || 'items' in result) return result;
  return scalar(result.type === 'int' ? 'i32' : result.type === 'float' ? 'f32' : result.type, Number.NaN);
});

function call(scope: ModuleScope, callee: Name, args: readonly Value[]): Value {
  const name = scope.resolve(callee).token.text;
  const declared = scope.get(name);
  if (declared?.keyword === 'struct')
    return { items: args, members: scope.membersOf(declared).map((member) => member.name) };
  if (name === 'array') return { items: args };
  const type = scalarTypeOf(scope, callee);
  const given = args.length > 0 ? args : [scalar('int', 0)];
  if (/^vec[234]/.test(name)) {
    const items = given.flatMap((value) => ('items' in value ? value.items : value));
    return convert({ items: items.length === 1 ? new Array(Number(name[3])).fill(items[0]) : items }, type);
  }
  if (type) return convert(given[0], type);
  if (name === 'select')
    return apply(
      (no, yes, test) => (test ? yes : no),
      args,
      (all) => commonType(all.slice(0, 2)),
    );
  const [plain, onFloats] = [FUNCTIONS.get(name), FLOAT_FUNCTIONS.get(name)];
  if (plain) return apply(plain, args);
  if (onFloats) return apply(onFloats, args, (all) => commonType(all, 'float'));
  throw unknown(quote(`${name}()`));
}

function evaluate(scope: ModuleScope, expression: Expression): Value {
  const of = (operand: Expression) => evaluate(scope, operand);
  switch (expression.kind) {
    case 'number':
      return literal(expression.text);
    case 'unary':
      if (!UNARY[expression.operator]) throw unknown('a pointer');
      return apply(UNARY[expression.operator], [of(expression.operand)]);
    case 'binary': {
      const { operator, left, right } = expression;
      const isShift = operator === '<<' || operator === '>>';
      return apply(BINARY[operator], [of(left), of(right)], isShift ? ([{ type }]) => type : commonType);
    }
    case 'index':
      return itemOf(of(expression.of), numberIn(of(expression.index)));
    case 'member': {
      const value = of(expression.of);
      if ('items' in value && value.members) return itemOf(value, value.members.indexOf(expression.member));
      const items = [...expression.member].map((letter) => itemOf(value, 'xyzwrgba'.indexOf(letter) % 4));
      return items.length === 1 ? items[0] : { items };
    }
    case 'name': {
      const { text } = expression.token;
      if (expression.args) return call(scope, expression, expression.args.map(of));
      if (text === 'true' || text === 'false') return scalar('bool', Number(text === 'true'));
      const declaration = scope.get(text);
      if (declaration?.keyword !== 'const' && declaration?.keyword !== 'override') throw unknown(quote(text));
      return valueOfDeclaration(scope, declaration);
    }
  }
}

export function countOf(scope: ModuleScope, expression: Expression): number {
  const number = numberIn(evaluate(scope, expression));
  if (Number.isSafeInteger(number) && number >= 0) return number;
  throw new WgslFault('a binding, an id or a size is not a whole number from 0 up');
}

/** The number in an attribute such as `@binding`. */
export function attributeOf(scope: ModuleScope, { attributes }: Declaration, name: string): number {
  return countOf(scope, scope.parser(attributes.get(name) ?? []).expression());
}

export function typeOfOverride(scope: ModuleScope, override: Declaration): ScalarType {
  const value = valueOfDeclaration(scope, override);
  if ('items' in value) throw unknown(quote(override.name));
  return value.type as ScalarType;
}
