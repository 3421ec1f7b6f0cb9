// How the description of a render pass goes from the thread that begins the pass to those that record or translate it.
import { t } from '../schema/types.js';
import { choices } from './descriptors.js';
import type { PassDescription } from './driver/descriptions.js';
import { type TextureFormat, textureFormats } from './formats.js';
import { HeapCodec } from './heap-codec.js';

const attachment = {
  texture: t.i32,
  format: t.enum(...(Object.keys(textureFormats) as TextureFormat[])),
  mipLevel: t.i32,
  arrayLayer: t.i32,
  loadOp: t.enum(...choices.loadOp),
  storeOp: t.enum(...choices.storeOp),
};

export const passCodec = new HeapCodec<PassDescription>(
  t.struct({
    label: t.string,
    width: t.i32,
    height: t.i32,
    sampleCount: t.i32,
    // Doubles, because a 32-bit float cannot clear a uint32 attachment to every value.
    colors: t.array(t.struct({ ...attachment, clearValue: t.array(t.f64), resolveTarget: t.i32 })),
    depth: t.optional(
      t.struct({ ...attachment, clearValue: t.f64, stencilClearValue: t.i32, readOnly: t.bool }),
    ),
  }),
);
