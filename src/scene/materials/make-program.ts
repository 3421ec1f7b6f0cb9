import { membersIn, type Source, wordsIn } from '../shaders/link.js';
import { storedWord } from '../shaders/parameters.js';
import { namesBindings } from '../shaders/textures.js';
import type { MaterialVariant } from './api.js';
import { ALPHA_CUTOFF_WORD, type DefinedMaterial } from './define.js';
import { LOBES } from './lobes/index.js';
import { packFields } from './parameters.js';
import type { Program } from './program.js';
import { standardMaterial } from './standard.js';
import { ownPlace } from './texture-slots.js';

/** A member that the `color` variant lacks, anywhere but as the target of an assignment. */
const READS_LIT_SURFACE = /\bsurface\s*\.\s*(?!baseColor\b|alpha\b)\w+\b(?!\s*[-+*/]?=[^=])/;

/** The lobes whose members of `surface` the code names. */
function lobesIn(sources: readonly Source[]): string[] {
  const named = membersIn(sources, 'surface');
  return LOBES.filter(({ name, needs = name }) => named.has(name) && named.has(needs)).map(
    ({ name }) => name,
  );
}

/** The option `alphaCutoff` as a parameter, for instances whose clips animate it. No user's parameter has such a name. */
export const OWN_CUTOFF = '_alphaCutoff';
const cutoffField = { name: OWN_CUTOFF, type: 'f32', at: ALPHA_CUTOFF_WORD } as const;

/** A mask is tested against the material's cutoff, so the alpha moves by as much as the instance's differs from that. */
const cutoffSource = {
  origin: "the scene's shader",
  text: `if (alphaRule.x < 0.0) {
    surface.alpha = (surface.alpha - parameters.${OWN_CUTOFF}) + bitcast<f32>(${storedWord(ALPHA_CUTOFF_WORD)});
  }`,
};

/** The record of an instance that can override these parameters. */
export function overrideRecord(
  { fields }: DefinedMaterial,
  names: ReadonlySet<string>,
): Program['overrides'] {
  const overridden = [...fields.values(), cutoffField].filter(({ name }) => names.has(name));
  return packFields(overridden, 0, 1);
}

/** `present` names the textures that the material has, and its switches that are on. */
export function makeProgram(
  definition: DefinedMaterial,
  present: readonly string[],
  overrides: Program['overrides'] = { fields: [], words: 0 },
): Program {
  const { name, fields, words, varyings } = definition;
  const has = Object.fromEntries(
    [...definition.textures, ...present].map((key) => [key, present.includes(key)]),
  );
  const isStandard = definition.startsWith(standardMaterial as unknown as DefinedMaterial);
  const sourcesFor = (shading: MaterialVariant['shading']) =>
    definition
      .sourcesOf('surface', { has, shading })
      .map((source, index) => (index === 0 && isStandard ? { ...source, isOurs: true } : source));
  // An inherited body leaves out what a shading does not need, but the bodies after it may still read that.
  const later = [...sourcesFor('color').slice(1), ...definition.sourcesOf('wgsl')];
  const readsMore = later.some(({ text }) => READS_LIT_SURFACE.test(text));
  const hasOwnCutoff = overrides.fields.some((field) => field.name === OWN_CUTOFF);
  const surfaceFor = (shading: MaterialVariant['shading']) => [
    ...sourcesFor(readsMore ? 'lit' : shading),
    ...(hasOwnCutoff ? [cutoffSource] : []),
  ];
  const surface = { color: surfaceFor('color'), unlit: surfaceFor('unlit'), lit: surfaceFor('lit') };
  const [wgsl, vertex] = [definition.sourcesOf('wgsl'), definition.sourcesOf('vertex')];
  const shade = definition.sourcesOf('shade').slice(-1);
  const used = wordsIn([wgsl, vertex, shade, ...Object.values(surface)].flat());
  let bound = 0;
  const textures = definition.textures.map((texture) => {
    const isPinned = namesBindings(used, texture);
    return { name: texture, isPinned, place: has[texture] || isPinned ? ownPlace(bound++) : undefined };
  });
  const isOptional = (definition as unknown) !== standardMaterial;
  return {
    name,
    isOptional,
    fields: [...fields.values(), ...(hasOwnCutoff ? [cutoffField] : [])],
    words,
    textures,
    varyings,
    overrides,
    wgsl,
    vertex,
    surface,
    lobes: lobesIn([...surface.lit, ...shade, ...wgsl]),
    shade,
  };
}
