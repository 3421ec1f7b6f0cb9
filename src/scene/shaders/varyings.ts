// Gives locations to what a vertex shader hands its fragments. Each varying has one to itself, unless they are too
// many: then their numbers are packed four to a location.

/** WebGPU has 16 by default, and `front_facing` takes one. */
const LOCATIONS = 15;

export const FLAT = '@interpolate(flat)';

/** How the two entry points come by a `Varyings`, which is `out` in one and `given` in the other. */
export interface VaryingsWgsl {
  readonly declarations: string;
  /** What the vertex stage returns, and its type. */
  readonly result: string;
  readonly type: string;
  /** The fragment stage's parameter, and its first statement. */
  readonly parameter: string;
  readonly receive: string;
}

const structWgsl = (name: string, members: readonly string[]): string =>
  `struct ${name} {\n  @builtin(position) clip: vec4f,\n  ${members.map((member, location) => `@location(${location}) ${member},`).join('\n  ')}\n}`;

/** Each of `members` is written as in a struct, with no location. */
export function locateVaryings(members: readonly string[]): VaryingsWgsl {
  if (members.length > LOCATIONS) return packVaryings(members);
  return {
    declarations: structWgsl('Varyings', members),
    result: 'out',
    type: 'Varyings',
    parameter: 'given: Varyings',
    receive: '',
  };
}

const MEMBER = /(\w+): (?:vec([234]))?([fiu])/;

function packVaryings(members: readonly string[]): VaryingsWgsl {
  const [packing, unpacking]: string[][] = [[], []];
  // Flat numbers of all types travel as their bits.
  const lanes = { smooth: 0, bits: 0 };
  for (const member of members) {
    const [, name, width, scalar] = MEMBER.exec(member) as RegExpExecArray;
    const kind = member.includes(FLAT) ? 'bits' : 'smooth';
    const cast = (type: string, value: string): string =>
      kind === 'bits' && scalar !== 'u' ? `bitcast<${type}>(${value})` : value;
    for (const own of width ? [...'xyzw'.slice(0, Number(width))].map((lane) => `.${lane}`) : ['']) {
      const place = `packedVaryings.${kind}${lanes[kind] >> 2}.${'xyzw'[lanes[kind]++ & 3]}`;
      packing.push(`${place} = ${cast('u32', `plain.${name}${own}`)};`);
      unpacking.push(`plain.${name}${own} = ${cast(`${scalar}32`, place)};`);
    }
  }
  const vectors = (count: number, member: (index: number) => string): string[] =>
    Array.from({ length: Math.ceil(count / 4) }, (_, index) => member(index));
  const located = [
    ...vectors(lanes.smooth, (index) => `smooth${index}: vec4f`),
    ...vectors(lanes.bits, (index) => `${FLAT} bits${index}: vec4u`),
  ];
  const declarations = /* wgsl */ `
struct Varyings { clip: vec4f, ${members.map((member) => member.replace(FLAT, '')).join(', ')} }
${structWgsl('PackedVaryings', located)}

fn packVaryings(plain: Varyings) -> PackedVaryings {
  var packedVaryings: PackedVaryings;
  packedVaryings.clip = plain.clip;
  ${packing.join('\n  ')}
  return packedVaryings;
}

fn unpackVaryings(packedVaryings: PackedVaryings) -> Varyings {
  var plain: Varyings;
  plain.clip = packedVaryings.clip;
  ${unpacking.join('\n  ')}
  return plain;
}`;
  return {
    declarations,
    result: 'packVaryings(out)',
    type: 'PackedVaryings',
    parameter: 'packedVaryings: PackedVaryings',
    receive: 'let given = unpackVaryings(packedVaryings);',
  };
}
