import * as v from 'valibot';
import { IDENTITY_UV_TRANSFORM, type UvTransform } from '../../model/index.js';
import { numberOr, vector2, whole } from '../schema-parts.js';
import { defineExtension, jsonOf, type TextureInfo } from './extension.js';

/** Offsets, rotates and scales the UVs of one map, and can choose another UV set for it. */
export const textureTransform = defineExtension({
  name: 'KHR_texture_transform',
  schemas: {
    textureInfo: v.object({
      offset: v.optional(vector2, [0, 0]),
      rotation: numberOr(0),
      scale: v.optional(vector2, [1, 1]),
      texCoord: v.optional(whole),
    }),
  },
});

/** The n of the TEXCOORD_n that a map is sampled with. */
export function uvSetOf(info: TextureInfo): number {
  return jsonOf(textureTransform, 'textureInfo', info)?.texCoord ?? info.texCoord;
}

export function uvTransformOf(info: TextureInfo): UvTransform {
  const transform = jsonOf(textureTransform, 'textureInfo', info);
  if (!transform) return IDENTITY_UV_TRANSFORM;
  const { offset, rotation, scale } = transform;
  const [sin, cos] = [Math.sin(rotation), Math.cos(rotation)];
  return [cos * scale[0], sin * scale[1], offset[0], -sin * scale[0], cos * scale[1], offset[1]];
}
