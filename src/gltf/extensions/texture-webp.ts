import * as v from 'valibot';
import { host } from '#gltf-host';
import { whole } from '../schema-parts.js';
import { defineExtension } from './extension.js';

/** WebP images. */
export const textureWebp = defineExtension({
  name: 'EXT_texture_webp',
  schemas: { texture: v.object({ source: v.optional(whole) }) },
  imageOf: ({ source }) => source,
  imageFormat: { signature: /^RIFF.{4}WEBP/s, open: host.openImage },
});
