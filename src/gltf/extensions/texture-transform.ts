import * as v from 'valibot';
import type { UvTransformParts } from '../../model/index.js';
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

/** Undefined for a map that has no transform. */
export function transformPartsOf(info: TextureInfo): UvTransformParts | undefined {
  const transform = jsonOf(textureTransform, 'textureInfo', info);
  return transform && { offset: transform.offset, rotation: transform.rotation, scale: transform.scale };
}
