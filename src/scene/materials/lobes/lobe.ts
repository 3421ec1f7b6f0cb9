// What a file in this folder declares. A *lobe* is one of glTF's additions to the metallic-roughness model. It has two
// halves: the standard material's parameters and code, which set members of `surface`, and the shading, which any
// material gets whose code names the lobe's own member. So a material pays only for the lobes that it has.
import type { Fields } from '../../../core.js';
import type { MapReader } from '../maps.js';

/**
 * Statements that change how one source of light is reflected. They see `in` and `surface`, and for a punctual light
 * `toLight`, the unit vector to it. shaders/shading.ts declares `Terms` and `Shaded`.
 */
export interface Hooks {
  /** Changes `terms`, the parts of the base material, before they are mixed. */
  readonly terms?: string;
  /** Changes `shaded`, their mix, by a layer on top. */
  readonly layer?: string;
}

export interface Lobe<Parameters extends Fields = Fields> {
  /** The member of `surface` that brings the lobe into a shader, and the parameter that switches it on. */
  readonly name: string;
  readonly parameters: Parameters;
  /** Those that are not zero. With all its defaults, a lobe changes nothing. */
  readonly defaults?: { readonly [Name in keyof Parameters]?: number | readonly number[] };
  /** Other parameters that switch it on, by leaving their defaults. */
  readonly alsoOnWith?: readonly (keyof Parameters)[];
  /** Those of its maps that hold colours. */
  readonly srgbMaps?: readonly (keyof Parameters)[];
  /** The standard material's statements. */
  surface(maps: MapReader): string;

  /** What it adds to `surface`: each member's type, and what it starts as. */
  readonly members: Readonly<Record<string, readonly [type: 'f32' | 'vec3f', initial: string]>>;
  /** The name of another lobe, without which it has no effect. */
  readonly needs?: string;
  /** Declarations for the statements below. */
  readonly wgsl?: string;
  /** Runs once for a fragment, before any source of light. */
  readonly prepare?: string;
  readonly environment?: Hooks;
  readonly light?: Hooks;
  /** Runs last, and changes `shaded`, the sum over all sources, or `emitted`. */
  readonly finish?: string;
}

export const defineLobe = <Parameters extends Fields>(lobe: Lobe<Parameters>): Lobe<Parameters> => lobe;
