// The WGSL that gives a material's code its parameters, its textures and the view.
import { quote } from '../../core.js';
import type { Field } from '../materials/parameters.js';
import { FRAGMENT_MEMBERS, MaterialBinding, type Program, VERTEX_MEMBERS } from '../materials/program.js';
import { Group } from '../render/layouts.js';
import { vectorsWgsl } from './brdf.js';
import { declaredBy, loadWgsl, membersWgsl, parametersWgsl, storedWgsl, storedWord } from './parameters.js';
import { FrameBinding, frameWgsl, ViewStruct } from './structs.js';
import { textureWgsl } from './textures.js';
import { uvSetsIn } from './uv-sets.js';

const bindingOf = (name: keyof typeof MaterialBinding): string =>
  `@group(${Group.material}) @binding(${MaterialBinding[name]})`;

function structWgsl(program: Program, name: string, members: Readonly<Record<string, string>>): string {
  const ours = Object.entries(members).map(([member, type]) => `${member}: ${type},`);
  const { varyings } = program;
  const users =
    varyings.length > 0
      ? `\n${declaredBy(`material ${quote(program.name)}, varyings`, membersWgsl(varyings))}\n`
      : '';
  return `struct ${name} { ${ours.join(' ')} ${users}}`;
}

const ownWord = (index: number): string => `overrides[record + ${index}u]`;

const overrideWgsl = (field: Field): string =>
  `if (${ownWord(field.at - 1)} != 0u) { ${loadWgsl(field, ownWord)} }`;

/**
 * Lavapipe reads zeros from a storage buffer in the pixels of a quad that lie outside the triangle. They would keep the
 * material's value, and spoil the derivatives of all that depends on it, such as the UVs that choose a mip level.
 */
function quadOverrideWgsl(field: Field): string {
  const isWhole = ['i32', 'u32', 'bool'].includes(field.type);
  const word = (index: number): string =>
    isWhole
      ? `select(bitcast<u32>(i32(fromQuad(f32(bitcast<i32>(${ownWord(index)})), has))), ${ownWord(index)}, has != 0.0)`
      : `bitcast<u32>(fromQuad(bitcast<f32>(${ownWord(index)}), has))`;
  return `{
    let has = f32(${ownWord(field.at - 1)} != 0u);
    if (fromQuad(has, has) != 0.0) { ${loadWgsl(field, word)} }
  }`;
}

const fromQuadWgsl = /* wgsl */ `
// The value that some pixels of the quad have. In the others, both arguments are 0.
fn fromQuad(value: f32, has: f32) -> f32 {
  let inRow = value + (1.0 - has) * dpdxFine(value) * dpdxFine(has);
  let rowHas = max(has, abs(dpdxFine(has)));
  return inRow + (1.0 - rowHas) * dpdyFine(inRow) * dpdyFine(rowHas);
}
`;

/** Fills the parameters that `words` name. `record` is the first word of the instance's own values. */
function loaderWgsl(program: Program, stage: 'vertex' | 'fragment', words: ReadonlySet<string>): string {
  const isUsed = ({ name }: Field): boolean => words.has(name);
  const lines = [
    ...program.fields.filter(isUsed).map((field) => loadWgsl(field, storedWord)),
    ...program.overrides.fields.filter(isUsed).map(stage === 'vertex' ? overrideWgsl : quadOverrideWgsl),
  ];
  return `fn loadParameters(record: u32) {\n  ${lines.join('\n  ')}\n}`;
}

/** The last record is empty, and stands for all the slots past the end. */
const overrideRecordWgsl = (words: number): string => /* wgsl */ `
@group(${Group.frame}) @binding(${FrameBinding.rowSlots}) var<storage, read> rowSlots: array<u32>;

fn overrideRecord(row: u32) -> u32 {
  return min(rowSlots[row], arrayLength(&overrides) / ${words}u - 1u) * ${words}u;
}
`;

/** `words` are those of the material's code in that stage. */
export function materialLibrary(
  program: Program,
  stage: 'vertex' | 'fragment',
  words: ReadonlySet<string>,
): string[] {
  const { fields, textures, overrides } = program;
  const uvSets = Object.fromEntries(uvSetsIn(program, words).map(({ name }) => [name, 'vec2f']));
  return [
    ViewStruct.wgsl,
    frameWgsl,
    `@group(${Group.frame}) @binding(${FrameBinding.view}) var<uniform> view: View;`,
    vectorsWgsl,
    `${structWgsl(program, 'Vertex', { ...VERTEX_MEMBERS, ...uvSets })}\nvar<private> vertex: Vertex;`,
    structWgsl(program, 'Fragment', { ...FRAGMENT_MEMBERS, ...uvSets }),
    storedWgsl(bindingOf('stored'), program.words),
    `${bindingOf('alpha')} var<uniform> alphaRule: vec4f;`,
    `${bindingOf('overrides')} var<storage, read> overrides: array<u32>;`,
    overrideRecordWgsl(overrides.words),
    ...parametersWgsl(
      `material ${quote(program.name)}`,
      fields.filter(({ name }) => words.has(name)),
    ),
    loaderWgsl(program, stage, words),
    fromQuadWgsl,
    ...new Set(textures.flatMap(({ name, place }) => textureWgsl(name, stage, Group.material, place))),
  ];
}
