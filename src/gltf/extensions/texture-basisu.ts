import * as v from 'valibot';
import { openKtx2 } from '../decoders/ktx2.js';
import { whole } from '../schema-parts.js';
import { defineExtension } from './extension.js';

/** KTX2 images with Basis Universal compression, which are transcoded to a format that the device has. */
export const textureBasisu = defineExtension({
  name: 'KHR_texture_basisu',
  schemas: { texture: v.object({ source: v.optional(whole) }) },
  imageOf: ({ source }) => source,
  imageFormat: { signature: /^\xabKTX 20/, open: openKtx2 },
});
