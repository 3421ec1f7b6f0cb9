// A model's materials, as plain data.
import type { Vector3, Vector4 } from './vectors.js';

/** glTF's metallic-roughness material. Each factor multiplies its map. */
export interface ModelMaterial extends Partial<MaterialLobes>, MaterialMaps {
  /** Empty when the file gives none. */
  readonly name: string;
  /** Linear RGBA. */
  readonly baseColor: Vector4;
  /** From 0 for a dielectric to 1 for a metal. */
  readonly metallic: number;
  /** Perceptual roughness, from 0 for a mirror to 1. */
  readonly roughness: number;
  /**
   * The reflectance of a specular-glossiness material. Its base colour is the diffuse one, its roughness is
   * 1 - glossiness, and its `metallicRoughnessMap` is sRGB reflectance with glossiness in alpha.
   */
  readonly specular?: Vector3;
  /** Already multiplied by the emissive strength, so it may exceed 1. */
  readonly emissive: Vector3;
  /** Multiplies `emissive`. The loader keeps the two apart only where a clip animates one of them. Default: 1. */
  readonly emissiveStrength?: number;
  /** Scales the normal map's X and Y. */
  readonly normalScale: number;
  /** How much of the occlusion map applies, from 0 to 1. */
  readonly occlusionStrength: number;
  /** Whether alpha is ignored, tested against `alphaCutoff`, or blended. */
  readonly alphaMode: 'opaque' | 'mask' | 'blend';
  /** With `mask`, fragments with less alpha are discarded. */
  readonly alphaCutoff: number;
  /** Whether back faces are drawn. */
  readonly doubleSided: boolean;
  /** Whether the base colour is shown with no lighting. */
  readonly unlit: boolean;
}

/** What glTF's `KHR_materials_` extensions add to a material. Colours are linear. */
export interface MaterialLobes {
  /** The index of refraction. 0 stands for an infinite one. Default: 1.5. */
  readonly ior: number;
  /** Scales a dielectric's reflection. Default: 1. */
  readonly specularStrength: number;
  /** Tints a dielectric's reflection where it faces the viewer. Default: white. */
  readonly specularColor: Vector3;
  /** How much of a clear layer lies over all the rest. Default: 0. */
  readonly clearcoat: number;
  /** Default: 0. */
  readonly clearcoatRoughness: number;
  /** Scales the X and Y of the layer's own normal map. Default: 1. */
  readonly clearcoatNormalScale: number;
  /** The glow of a cloth's fibres. Default: black, for none. */
  readonly sheenColor: Vector3;
  /** Default: 0. */
  readonly sheenRoughness: number;
  /** The share of light that passes through, as through glass, in place of being diffused. Default: 0. */
  readonly transmission: number;
  /** Of the volume below the surface, in the mesh's units. Default: 0, for a thin wall, which bends no light. */
  readonly thickness: number;
  /** What white light turns into after `attenuationDistance` in the volume. Default: white. */
  readonly attenuationColor: Vector3;
  /** In the world. Default: 0, which stands for a volume that absorbs nothing. */
  readonly attenuationDistance: number;
  /** How far the volume parts colours: 20 / Abbe's number. Default: 0. */
  readonly dispersion: number;
  /** How much of a thin film covers the surface. Default: 0. */
  readonly iridescence: number;
  /** The film's index of refraction. Default: 1.3. */
  readonly iridescenceIor: number;
  /** In nanometres, where the thickness map is 0. Default: 100. */
  readonly iridescenceThicknessMin: number;
  /** In nanometres, where the thickness map is 1 or there is none. Default: 400. */
  readonly iridescenceThicknessMax: number;
  /** How far highlights are stretched along the tangent, from 0 to 1. Default: 0. */
  readonly anisotropy: number;
  /** Turns that direction counter-clockwise, in radians. Default: 0. */
  readonly anisotropyRotation: number;
  /** The share of diffused light that leaves on the far side, as from a leaf. Default: 0. */
  readonly diffuseTransmission: number;
  /** Tints that light. Default: white. */
  readonly diffuseTransmissionColor: Vector3;
}

/** The images that a material can have. */
export interface MaterialMaps {
  /** sRGB. One image may serve as an sRGB map and as a linear one. */
  readonly baseColorMap?: TextureMap;
  /** Linear: roughness in green, metalness in blue. */
  readonly metallicRoughnessMap?: TextureMap;
  /** Linear, in tangent space. */
  readonly normalMap?: TextureMap;
  /** Linear, in red. */
  readonly occlusionMap?: TextureMap;
  /** sRGB. */
  readonly emissiveMap?: TextureMap;
  /** In alpha. */
  readonly specularStrengthMap?: TextureMap;
  /** sRGB. */
  readonly specularColorMap?: TextureMap;
  /** Linear, in red. */
  readonly clearcoatMap?: TextureMap;
  /** Linear, in green. */
  readonly clearcoatRoughnessMap?: TextureMap;
  /** Linear, in tangent space. */
  readonly clearcoatNormalMap?: TextureMap;
  /** sRGB. */
  readonly sheenColorMap?: TextureMap;
  /** In alpha. */
  readonly sheenRoughnessMap?: TextureMap;
  /** Linear, in red. */
  readonly transmissionMap?: TextureMap;
  /** Linear, in green. */
  readonly thicknessMap?: TextureMap;
  /** Linear, in red. */
  readonly iridescenceMap?: TextureMap;
  /** Linear, in green. */
  readonly iridescenceThicknessMap?: TextureMap;
  /** Linear: a direction in tangent space in red and green, and the strength in blue. */
  readonly anisotropyMap?: TextureMap;
  /** In alpha. */
  readonly diffuseTransmissionMap?: TextureMap;
  /** sRGB. */
  readonly diffuseTransmissionColorMap?: TextureMap;
}

/** An image as a material samples it. */
export interface TextureMap {
  /** An index into `images`. */
  readonly image: number;
  /** How it is filtered and wrapped. */
  readonly sampler: ModelSampler;
  /** Which of the primitive's `uvs` it uses, from 0 to 7. */
  readonly uvSet: number;
  /** Applied to the UVs before sampling. */
  readonly transform: UvTransform;
  /** What `transform` is composed of at rest. Present where a clip animates one of the parts. */
  readonly transformParts?: UvTransformParts;
}

/** A transform of UVs, which are scaled, then rotated, and then offset. */
export interface UvTransformParts {
  /** Along U and V. */
  readonly offset: readonly [number, number];
  /** In radians, counter-clockwise about the UVs' origin. The image so turns clockwise. */
  readonly rotation: number;
  /** Along U and V. */
  readonly scale: readonly [number, number];
}

/** Two rows `[a, b, c, d, e, f]`: the map is sampled at (a u + b v + c, d u + e v + f). */
export type UvTransform = readonly [number, number, number, number, number, number];

/** What a texture shows outside 0 to 1, by WebGPU's names. */
export type AddressMode = 'repeat' | 'mirror-repeat' | 'clamp-to-edge';

/** A sampler, in WebGPU's terms. */
export interface ModelSampler {
  /** Wrapping along U. */
  readonly addressModeU: AddressMode;
  /** Wrapping along V. */
  readonly addressModeV: AddressMode;
  /** The filter where a texel is larger than a pixel. */
  readonly magFilter: 'nearest' | 'linear';
  /** The filter where a texel is smaller than a pixel. */
  readonly minFilter: 'nearest' | 'linear';
  /** The filter between mip levels. 'none' samples the top level alone. */
  readonly mipmapFilter: 'nearest' | 'linear' | 'none';
}

/** Leaves UVs as they are. */
export const IDENTITY_UV_TRANSFORM: UvTransform = [1, 0, 0, 0, 1, 0];

export const IDENTITY_UV_PARTS: UvTransformParts = { offset: [0, 0], rotation: 0, scale: [1, 1] };

/** Composes a map's transform, as KHR_texture_transform defines it. */
export function uvTransformFrom({ offset, rotation, scale }: UvTransformParts): UvTransform {
  const [sin, cos] = [Math.sin(rotation), Math.cos(rotation)];
  return [cos * scale[0], sin * scale[1], offset[0], -sin * scale[0], cos * scale[1], offset[1]];
}

/** For a texture that names no sampler. */
export const DEFAULT_SAMPLER: ModelSampler = {
  addressModeU: 'repeat',
  addressModeV: 'repeat',
  magFilter: 'linear',
  minFilter: 'linear',
  mipmapFilter: 'linear',
};

/** glTF's default material. */
export const DEFAULT_MATERIAL: ModelMaterial = {
  name: 'default',
  baseColor: [1, 1, 1, 1],
  metallic: 1,
  roughness: 1,
  emissive: [0, 0, 0],
  normalScale: 1,
  occlusionStrength: 1,
  alphaMode: 'opaque',
  alphaCutoff: 0.5,
  doubleSided: false,
  unlit: false,
};
