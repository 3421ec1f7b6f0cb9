// The WGSL through which materials and passes read a texture parameter.
import type { BindGroupLayoutEntry } from '../../core.js';

export const textureEntries = (binding: number, visibility: number): BindGroupLayoutEntry[] => [
  { binding, visibility, texture: {} },
  { binding: binding + 1, visibility, sampler: {} },
];

/** Code that names a texture's bindings cannot do without them, and gets a white texture. */
export const namesBindings = (words: ReadonlySet<string>, name: string): boolean =>
  words.has(`${name}Texture`) || words.has(`${name}Sampler`);

/** The bindings of a texture and of its sampler. */
export interface TexturePlace {
  readonly texture: number;
  readonly sampler: number;
  /** Whether other textures may have the same bindings. */
  readonly isShared?: boolean;
  /** For one that is in an array. */
  readonly layer?: number;
}

/** Without a place, the texture reads as white. Textures that share a binding give the same text for it. */
export function textureWgsl(
  name: string,
  stage: 'vertex' | 'fragment',
  group: number,
  place: TexturePlace | undefined,
): string[] {
  const sample = `sample${name[0].toUpperCase()}${name.slice(1)}`;
  const texture = place?.isShared ? `sharedTexture${place.texture}` : `${name}Texture`;
  const sampler = place?.isShared ? `sharedSampler${place.sampler}` : `${name}Sampler`;
  const isLayer = place?.layer !== undefined;
  const at = `${texture}, ${sampler}, uv${isLayer ? `, ${place.layer}` : ''}`;
  const atLevel = place ? `textureSampleLevel(${at}, level)` : 'vec4f(1.0)';
  const filtered = place && stage === 'fragment' ? `textureSample(${at})` : `${sample}Level(uv, 0.0)`;
  const functions = [
    `fn ${sample}(uv: vec2f) -> vec4f { return ${filtered}; }`,
    `fn ${sample}Level(uv: vec2f, level: f32) -> vec4f { return ${atLevel}; }`,
  ];
  if (!place) return functions;
  return [
    `@group(${group}) @binding(${place.texture}) var ${texture}: texture_2d${isLayer ? '_array' : ''}<f32>;`,
    `@group(${group}) @binding(${place.sampler}) var ${sampler}: sampler;`,
    ...functions,
  ];
}
