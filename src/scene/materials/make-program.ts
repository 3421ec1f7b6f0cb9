import { wordsIn } from '../shaders/link.js';
import type { MaterialVariant } from './api.js';
import type { DefinedMaterial } from './define.js';
import { packFields } from './parameters.js';
import { MaterialBinding, type Program } from './program.js';
import { standardMaterial } from './standard.js';

/** The record of an instance that can override these parameters. */
export function overrideRecord(
  { fields }: DefinedMaterial,
  names: ReadonlySet<string>,
): Program['overrides'] {
  const overridden = [...fields.values()].filter(({ name }) => names.has(name));
  return packFields(overridden, 0, 1);
}

/** `present` names the textures that the material has. */
export function makeProgram(
  definition: DefinedMaterial,
  present: readonly string[],
  overrides: Program['overrides'] = { fields: [], words: 0 },
): Program {
  const { name, fields, words, varyings } = definition;
  const has = Object.fromEntries(definition.textures.map((texture) => [texture, present.includes(texture)]));
  const surfaceFor = (shading: MaterialVariant['shading']) =>
    definition.sourcesOf('surface', { has, shading });
  const surface = { color: surfaceFor('color'), unlit: surfaceFor('unlit'), lit: surfaceFor('lit') };
  const [wgsl, vertex] = [definition.sourcesOf('wgsl'), definition.sourcesOf('vertex')];
  const shade = definition.sourcesOf('shade').slice(-1);
  const used = wordsIn([wgsl, vertex, shade, ...Object.values(surface)].flat());
  const textures = definition.textures.map((texture, index) => ({
    name: texture,
    binding: MaterialBinding.textures + 2 * index,
    // Code that names the texture itself cannot do without one, and gets a white one.
    isBound: has[texture] || used.has(`${texture}Texture`) || used.has(`${texture}Sampler`),
  }));
  const isOptional = (definition as unknown) !== standardMaterial;
  return {
    name,
    isOptional,
    fields: [...fields.values()],
    words,
    textures,
    varyings,
    overrides,
    wgsl,
    vertex,
    surface,
    shade,
  };
}
