// The public face of materials and textures. All but `defineMaterial` belongs to the game thread.
import type { Fields, Input, TextureHandle, Type } from '../../core.js';
import type { ModelSampler } from '../../model/index.js';
import type { Picture } from '../picture-api.js';

/** The options of `scene.addTexture`. */
export interface TextureOptions {
  /** `srgb` for colours, which shaders then read as linear; `linear` for data such as normals. Default: `srgb`. */
  readonly colorSpace?: 'srgb' | 'linear';
  /** Default: it repeats, and is filtered within and between mip levels. */
  readonly sampler?: Partial<ModelSampler>;
}

/**
 * An image for the `t.texture` parameters of materials and passes.
 *
 * @example
 * const checker = scene.addTexture({ width: 2, height: 2, pixels }, { sampler: { magFilter: 'nearest' } });
 * model.materials[0].set({ baseColorMap: checker });
 */
export interface Texture {
  /** In pixels. */
  readonly width: number;
  /** In pixels. */
  readonly height: number;
  /** Replaces the image, by one of any size. The pixels are copied. */
  update(image: Picture): void;
  /** Frees it, as soon as no material or pass has it. Calling it twice is harmless. */
  remove(): void;
}

/** The values of declared parameters. A texture may also be a handle of the RHI, or null for none. */
export type ParameterValues<Parameters extends Fields> = {
  readonly [Name in keyof Parameters]: Parameters[Name] extends Type<never, TextureHandle>
    ? Texture | TextureHandle | null
    : Input<Record<'value', Parameters[Name]>> extends { readonly value?: infer Value }
      ? Value
      : never;
};

/** How a material is drawn. A definition has them too, as defaults. */
export interface MaterialOptions {
  /** Whether alpha is ignored, tested against `alphaCutoff`, or blended. Default: `opaque`. */
  readonly alphaMode?: 'opaque' | 'mask' | 'blend';
  /** Default: 0.5. */
  readonly alphaCutoff?: number;
  /** Whether back faces are drawn. Default: false. */
  readonly doubleSided?: boolean;
  /** Shows base colour plus emission, with no lighting. Default: false. */
  readonly unlit?: boolean;
}

/** What a shader is being written for. */
export interface MaterialVariant<Parameters extends Fields = Fields> {
  /** For each texture parameter, whether the material has a texture there. For each of `switches`, whether it is on. */
  readonly has: { readonly [Name in keyof Parameters]?: boolean };
  /** `color` needs only the surface's base colour and alpha, as shadows and picking do. `unlit` also needs its emission. */
  readonly shading: 'color' | 'unlit' | 'lit';
}

/** What `defineMaterial` takes. `vertex`, `surface` and `shade` are the bodies of WGSL functions. */
export interface MaterialSpec<Own extends Fields, Inherited extends Fields> extends MaterialOptions {
  /** For errors and graphics debuggers. */
  readonly name: string;
  /** A material whose parameters and options this one inherits, and whose `vertex` and `surface` run first. */
  readonly extends?: MaterialDefinition<Inherited>;
  /** Each is `t.f32`, `t.i32`, `t.u32`, `t.bool`, `t.vec2` to `t.vec4`, `t.mat3`, `t.mat4` or `t.texture`. */
  readonly parameters?: Own;
  /** A parameter with no default starts as zero, the identity or no texture. */
  readonly defaults?: Partial<ParameterValues<NoInfer<Own & Inherited>>>;
  /**
   * Tests of parameters' values, for a `surface` function to leave out the code that is not needed. A switch comes on
   * when the material or one of its instances gets a value that passes, and then stays on.
   */
  readonly switches?: {
    readonly [Name in keyof Own]?: (value: ParameterValues<NoInfer<Own>>[Name]) => boolean;
  };
  /** Up to six numbers or vectors that `vertex` writes as `vertex.name`, and the others read as `in.name`. */
  readonly varyings?: Fields;
  /** Functions and constants for the three bodies. */
  readonly wgsl?: string;
  /** Changes `vertex`, after skinning. It needs a `displacement`. */
  readonly vertex?: string;
  /** The furthest that `vertex` moves a vertex in the world, so that culling and shadows allow for it. */
  readonly displacement?: number | ((parameters: ParameterValues<NoInfer<Own & Inherited>>) => number);
  /** Changes `surface`. As a function, it gives the WGSL for each variant. */
  readonly surface?: string | ((variant: MaterialVariant<NoInfer<Own & Inherited>>) => string);
  /** Returns the light that leaves the surface, in place of the standard shading. */
  readonly shade?: string;
}

/** A kind of material, from `defineMaterial`. It belongs to no scene or runtime. */
export interface MaterialDefinition<Parameters extends Fields = Fields> {
  /** As declared. */
  readonly name: string;
  /** Its own, and those that it inherits. */
  readonly parameters: Parameters;
}
