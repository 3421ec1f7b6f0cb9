// Straight-line code for one set of arguments. With many command types in use, the closures of `struct` see
// too many object shapes to be fast (benchmark: enqueue-postmessage). Field names enter the source only as
// JSON string literals, so they stay text.

import { type Address, f32, i32, u32 } from '../memory/views.js';
import { cursor, type Fields, type Type } from './type.js';

export type Write = (
  this: { writeSlowly(at: Address, args: never): Address },
  at: Address,
  args: never,
) => Address;

/** No address has more bits. Saying so spares the compiled code an overflow check for each element. */
const ADDRESS_MASK = 2 ** 29 - 1;

let isAllowed = true;

/** Returns undefined where the host forbids generated code, as a content security policy may. */
function compile<Result>(scope: Record<string, unknown>, body: string): Result | undefined {
  if (!isAllowed) return undefined;
  try {
    return new Function(...Object.keys(scope), `"use strict";${body}`)(...Object.values(scope));
  } catch (error) {
    if (!(error instanceof EvalError)) throw error;
    isAllowed = false;
    return undefined;
  }
}

function times(count: number, line: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => line(index)).join('');
}

const rejects = {
  f32: 'typeof v!=="number"',
  i32: 'typeof v!=="number"||(v|0)!==v',
  u32: 'typeof v!=="number"||v>>>0!==v',
};

function writeField({ inline, words }: Type, place: number): string {
  if (inline === undefined) return `try{at=types[${place}].write(at,v)}catch{break fast}`;
  if (inline !== 'floats') return `if(${rejects[inline]})break fast;${inline}[at++]=v;`;
  // For an array of numbers or a typed array, the check of an element compiles to nothing. The code is
  // terse, so that the writer of an id and a matrix stays within the 460 bytes of bytecode that V8 will inline.
  const isNumber = (element: number) => `typeof(e=v[${element}])==="number"`;
  const store = (element: number) => `floats[${element === 0 ? 'at' : `at+${element}`}]=e`;
  const copy = times(words - 1, (element) => `&&(${store(element)},${isNumber(element + 1)})`);
  return `if(!(v?.length===${words}&&${isNumber(0)}${copy}))break fast;${store(words - 1)};at+=${words};`;
}

/** A value of the wrong type is handed to `writeSlowly`, which throws with the field's name. */
export function generateWrite(fields: Fields): Write | undefined {
  const steps = Object.entries(fields).map(
    ([name, type], place) => `v=args[${JSON.stringify(name)}];${writeField(type, place)}`,
  );
  // Any other value that is no object fails the check of an inline field.
  const isMissing = Object.values(fields).some(({ inline }) => inline)
    ? 'args===undefined'
    : 'typeof args!=="object"';
  return compile(
    { i32, u32, f32, types: Object.values(fields) },
    `return function write(start,args){fast:{if(${isMissing}||args===null)break fast;` +
      `var v,e,floats=f32,at=start&${ADDRESS_MASK};${steps.join('')}return at}return this.writeSlowly(start,args)}`,
  );
}

function readField({ inline, words }: Type, place: number, target: string): string {
  if (inline === undefined) return `cursor.at=at;${target}=parts[${place}]();at=cursor.at;`;
  if (inline !== 'floats') return `${target}=${inline}[at++];`;
  const copy = times(words, (element) => `v[${element}]=f32[at+${element}];`);
  return `${target}=v=parts[${place}];${copy}at+=${words};`;
}

/** The reader reuses one object, and one array for each vector. */
export function generateRead(fields: Fields): ((at: Address) => unknown) | undefined {
  const entries = Object.entries(fields);
  const parts = entries.map(([, type]) =>
    type.inline === 'floats' ? new Float32Array(type.words) : type.reader(false),
  );
  const steps = entries.map(([name, type], place) => readField(type, place, `args[${JSON.stringify(name)}]`));
  const args = Object.fromEntries(entries.map(([name, { inline }]) => [name, inline === 'f32' ? 0.5 : 0]));
  return compile(
    { i32, u32, f32, cursor, parts, args },
    `return function read(start){let v,at=start&${ADDRESS_MASK};${steps.join('')}return args}`,
  );
}
