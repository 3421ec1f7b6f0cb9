// A *program* is all that a material's shaders are written from, as plain data. The game thread makes one for each
// definition and set of textures, so the other threads need not know the definition.
import type { Source } from '../shaders/link.js';
import type { TexturePlace } from '../shaders/textures.js';
import type { MaterialVariant } from './api.js';
import type { Field } from './parameters.js';

/**
 * What a `vertex` body sees, besides its varyings and the later UV sets that it names. Positions and directions are in
 * the world, unless named for the mesh.
 */
export const VERTEX_MEMBERS = {
  position: 'vec3f',
  normal: 'vec3f',
  uv0: 'vec2f',
  uv1: 'vec2f',
  color: 'vec4f',
  meshPosition: 'vec3f',
  origin: 'vec3f',
  worldFromMesh: 'mat3x3f',
} as const;

/** What the other bodies see as `in`. */
export const FRAGMENT_MEMBERS = {
  position: 'vec3f',
  normal: 'vec3f',
  tangent: 'vec4f',
  toViewer: 'vec3f',
  uv0: 'vec2f',
  uv1: 'vec2f',
  color: 'vec4f',
  meshPosition: 'vec3f',
  meshScale: 'f32',
  tint: 'vec3f',
  pixel: 'vec2f',
  isFront: 'bool',
} as const;

/** In a material's group. Its textures and samplers follow. */
export const MaterialBinding = { stored: 0, alpha: 1, overrides: 2, textures: 3 } as const;

export interface ProgramTexture {
  readonly name: string;
  /** Whether the material's code names its bindings. */
  readonly isPinned: boolean;
  /** Absent if it is not bound. */
  readonly place?: TexturePlace | undefined;
}

export interface Program {
  readonly name: string;
  /** A user's material that cannot be built must take down nothing else. */
  readonly isOptional: boolean;
  readonly fields: readonly Field[];
  readonly words: number;
  readonly textures: readonly ProgramTexture[];
  readonly varyings: readonly Field[];
  /** The record of an instance that has values of its own. The word before each field says whether it is set. */
  readonly overrides: { readonly fields: readonly Field[]; readonly words: number };
  readonly wgsl: readonly Source[];
  readonly vertex: readonly Source[];
  readonly surface: Readonly<Record<MaterialVariant['shading'], readonly Source[]>>;
  /** The names of those that its shading has. */
  readonly lobes: readonly string[];
  /** None or one. */
  readonly shade: readonly Source[];
}
