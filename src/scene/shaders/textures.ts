// The WGSL through which materials and passes read a texture parameter.
import type { BindGroupLayoutEntry } from '../../core.js';

export const textureEntries = (binding: number, visibility: number): BindGroupLayoutEntry[] => [
  { binding, visibility, texture: {} },
  { binding: binding + 1, visibility, sampler: {} },
];

/** Code that names a texture's bindings cannot do without them, and gets a white texture. */
export const namesBindings = (words: ReadonlySet<string>, name: string): boolean =>
  words.has(`${name}Texture`) || words.has(`${name}Sampler`);

/** `binding` is the texture's, and its sampler's is the next. Without one, the texture reads as white. */
export function textureWgsl(
  name: string,
  stage: 'vertex' | 'fragment',
  place: { readonly group: number; readonly binding: number } | undefined,
): string[] {
  const sample = `sample${name[0].toUpperCase()}${name.slice(1)}`;
  const both = `${name}Texture, ${name}Sampler`;
  const atLevel = place ? `textureSampleLevel(${both}, uv, level)` : 'vec4f(1.0)';
  const filtered = place && stage === 'fragment' ? `textureSample(${both}, uv)` : `${sample}Level(uv, 0.0)`;
  const functions = [
    `fn ${sample}(uv: vec2f) -> vec4f { return ${filtered}; }`,
    `fn ${sample}Level(uv: vec2f, level: f32) -> vec4f { return ${atLevel}; }`,
  ];
  if (!place) return functions;
  return [
    `@group(${place.group}) @binding(${place.binding}) var ${name}Texture: texture_2d<f32>;`,
    `@group(${place.group}) @binding(${place.binding + 1}) var ${name}Sampler: sampler;`,
    ...functions,
  ];
}
