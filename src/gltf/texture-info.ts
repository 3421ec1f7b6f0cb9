import * as v from 'valibot';
import { extensionsSchema } from './extensions/extension.js';
import { textureTransform } from './extensions/texture-transform.js';
import { numberOr, whole } from './schema-parts.js';

/** The schema of a material's reference to a texture. `scale` is for a normal map, and `strength` for occlusion. */
export const textureInfo = v.object({
  index: whole,
  texCoord: v.optional(whole, 0),
  scale: numberOr(1),
  strength: numberOr(1),
  extensions: extensionsSchema([textureTransform], 'textureInfo'),
});
