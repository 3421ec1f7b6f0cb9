import * as v from 'valibot';
import { host } from '#gltf-host';
import { whole } from '../schema-parts.js';
import { defineExtension } from './extension.js';

/** AVIF images. */
export const textureAvif = defineExtension({
  name: 'EXT_texture_avif',
  schemas: { texture: v.object({ source: v.optional(whole) }) },
  imageOf: ({ source }) => source,
  imageFormat: { signature: /^.{4}ftyp(avif|mif1)/s, open: host.openImage },
});
