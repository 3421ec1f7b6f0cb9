// The WGSL around the fragment body of a full-screen draw.
import { quote } from '../../core.js';
import type { Field } from '../materials/parameters.js';
import { linkModule, wordsIn } from '../shaders/link.js';
import { loadWgsl, parametersWgsl, storedWgsl, storedWord } from '../shaders/parameters.js';
import { fullScreenUvWgsl, fullScreenWgsl } from '../shaders/screen.js';
import { ViewStruct } from '../shaders/structs.js';
import { namesBindings, textureWgsl } from '../shaders/textures.js';
import { srgbWgsl } from '../shaders/tone-mapping.js';

/** Each texture from `textures` on has its sampler after it. */
export const DrawBinding = { stored: 0, view: 1, depth: 2, textures: 3 } as const;

/**
 * Declares `struct View` in WGSL, for shaders of your own that bind a pass's `frame.view`. It has `clipFromRelative`,
 * `relativeFromClip`, `eye`, `time`, `right`, `up`, `back` and `size`.
 */
export const viewWgsl: string = ViewStruct.wgsl;

const DEPTH_FUNCTIONS = ['depthAt', 'distanceAt', 'positionAt'];

const depthWgsl = /* wgsl */ `
@group(0) @binding(${DrawBinding.depth}) var sceneDepth: texture_depth_2d;

fn depthAt(uv: vec2f) -> f32 {
  return textureLoad(sceneDepth, vec2i(clamp(uv * view.size, vec2f(0.0), view.size - 1.0)), 0);
}

// Without a far plane, a depth of 0 is infinitely far. The limit keeps sums and squares of it finite.
fn relativeAt(uv: vec2f) -> vec3f {
  let point = view.relativeFromClip * vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, depthAt(uv), 1.0);
  return point.xyz / max(point.w, 1e-18 * length(point.xyz));
}

fn positionAt(uv: vec2f) -> vec3f {
  return view.eye + relativeAt(uv);
}

fn distanceAt(uv: vec2f) -> f32 {
  return select(1e18, -dot(relativeAt(uv), view.back), depthAt(uv) > 0.0);
}
`;

interface DrawCode {
  readonly label: string;
  readonly fragment: string;
  readonly wgsl: string;
  readonly fields: readonly Field[];
  readonly words: number;
  readonly textures: readonly { readonly name: string; readonly isBound: boolean }[];
}

export interface DrawShader {
  readonly wgsl: string;
  readonly usesView: boolean;
  readonly usesDepth: boolean;
  readonly discards: boolean;
  /** Those that are bound. */
  readonly textures: readonly { readonly name: string; readonly binding: number }[];
}

export function drawShaderOf({ label, fragment, wgsl, fields, words, textures }: DrawCode): DrawShader {
  const originOf = (part: string): string => `pass ${quote(label)}, ${part}`;
  const body = {
    origin: originOf('fragment'),
    text: fragment,
    signature: 'fn fragmentBody(in: Fragment) -> vec4f',
  };
  const declarations = wgsl === '' ? [] : [{ origin: originOf('wgsl'), text: wgsl }];
  const used = wordsIn([body, ...declarations]);
  const bound = textures
    .filter(({ name, isBound }) => isBound || namesBindings(used, name))
    .map(({ name }, index) => ({ name, binding: DrawBinding.textures + 2 * index }));
  const main = /* wgsl */ `
struct Fragment { uv: vec2f, pixel: vec2f }${fullScreenUvWgsl}
@fragment fn fragmentMain(given: Varyings) -> @location(0) vec4f {
  ${fields.map((field) => loadWgsl(field, storedWord)).join('\n  ')}
  return fragmentBody(Fragment(given.uv, given.clip.xy));
}
`;
  const library = [
    ...parametersWgsl(`pass ${quote(label)}`, fields),
    storedWgsl(`@group(0) @binding(${DrawBinding.stored})`, words),
    `${viewWgsl}@group(0) @binding(${DrawBinding.view}) var<uniform> view: View;`,
    depthWgsl,
    srgbWgsl,
    ...textures.flatMap(({ name }) => {
      const binding = bound.find((texture) => texture.name === name)?.binding;
      return textureWgsl(
        name,
        'fragment',
        0,
        binding === undefined ? undefined : { texture: binding, sampler: binding + 1 },
      );
    }),
  ];
  const usesDepth = DEPTH_FUNCTIONS.some((name) => used.has(name));
  const linked = linkModule({ main, library, declarations, bodies: [body] });
  return {
    wgsl: linked,
    usesView: usesDepth || used.has('view'),
    usesDepth,
    discards: used.has('discard'),
    textures: bound,
  };
}

export const resolveDepthWgsl = /* wgsl */ `
@group(0) @binding(0) var samples: texture_depth_multisampled_2d;
${fullScreenWgsl}
@fragment fn fragmentMain(@builtin(position) pixel: vec4f) -> @builtin(frag_depth) f32 {
  return textureLoad(samples, vec2i(pixel.xy), 0);
}
`;
