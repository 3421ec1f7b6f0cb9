// Conflicts and poison are tracked for each slice of each level of a texture. The slices are its layers, or the depth of
// a 3D texture. A format with both depth and stencil has twice as many: the depth's layers, and then the stencil's.
import type { Choice } from '../descriptors.js';
import type { TextureDescription, TextureView } from '../driver/descriptions.js';
import { textureFormats } from '../formats.js';

export interface Slices {
  readonly firstLevel: number;
  readonly levelCount: number;
  readonly firstSlice: number;
  readonly sliceCount: number;
}

export function oneLevel(firstLevel: number, firstSlice: number, sliceCount: number): Slices {
  return { firstLevel, levelCount: 1, firstSlice, sliceCount };
}

/** 2 with both depth and stencil, and otherwise 1. */
export function aspectCount({ format }: TextureDescription): number {
  return textureFormats[format].depth && textureFormats[format].stencil ? 2 : 1;
}

/** How many slices level 0 has. */
export function sliceCount(texture: TextureDescription): number {
  return texture.layers * texture.depth * aspectCount(texture);
}

export function sliceOf(texture: TextureDescription, aspect: Choice<'aspect'>, layer: number): number {
  return aspect === 'stencil-only' && aspectCount(texture) === 2 ? texture.layers + layer : layer;
}

export function slicesOfView(texture: TextureDescription, view: TextureView): Slices {
  return {
    firstLevel: view.baseMipLevel,
    levelCount: view.mipLevelCount,
    firstSlice: sliceOf(texture, view.aspect, view.baseArrayLayer),
    sliceCount: view.arrayLayerCount * texture.depth,
  };
}
