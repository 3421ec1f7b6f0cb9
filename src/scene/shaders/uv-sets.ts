// Carries the UV sets after the second to a material's code. They travel in pairs, as `uvs1` to `uvs3`, and a pair is
// left out of a shader whose code names neither of its sets.
import { UV_NAMES } from '../../model/index.js';
import { UV_PAIRS } from '../geometry/attributes.js';
import type { Program } from '../materials/program.js';

export interface UvSet {
  /** As a member of `vertex` and `in`. */
  readonly name: string;
  /** The attribute, variable and varying that has it. */
  readonly pair: string;
  readonly lanes: 'xy' | 'zw';
}

const PAIR_NAMES = UV_PAIRS.map((_, index) => `uvs${index + 1}`);

const PAIRED_SETS = UV_NAMES.slice(2).map(
  (name, index): UvSet => ({ name, pair: PAIR_NAMES[index >> 1], lanes: index % 2 === 0 ? 'xy' : 'zw' }),
);

/** The sets that `words` name. A material's own varying of the same name hides a set. */
export function uvSetsIn({ varyings }: Program, words: ReadonlySet<string>): UvSet[] {
  return PAIRED_SETS.filter(({ name }) => words.has(name) && !varyings.some((own) => own.name === name));
}

export const pairsOf = (sets: readonly UvSet[]): string[] =>
  PAIR_NAMES.filter((name) => sets.some(({ pair }) => pair === name));

/** Members of the vertex shader's input. */
export const uvAttributesWgsl = (pairs: readonly string[]): string =>
  pairs
    .map((pair) => `@location(${UV_PAIRS[PAIR_NAMES.indexOf(pair)].location}) ${pair}: vec4f,`)
    .join('\n  ');

/** Declares a variable for each pair in the vertex shader. */
export function readUvsWgsl(pairs: readonly string[], isMorphed: boolean): string {
  const morphed = (pair: string): string =>
    `morphUvPair(given.${pair}, ${2 * PAIR_NAMES.indexOf(pair)}, given.deformer.x, given.deformer.y, given.index)`;
  return pairs.map((pair) => `var ${pair} = ${isMorphed ? morphed(pair) : `given.${pair}`};`).join('\n  ');
}
