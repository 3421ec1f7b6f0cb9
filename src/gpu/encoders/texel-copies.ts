// The arguments of copies of texels, as the RHI takes them, with the rules on them that only WebGPU has.
import type { TexelLayout, TextureRegion } from '../../core.js';
import { refuse } from '../errors.js';
import {
  type Converted,
  dictionary,
  instance,
  optional,
  origin,
  type Triple,
  u32,
  u64,
} from '../idl/convert.js';
import { aspect } from '../idl/enums.js';
import { GPUTexture } from '../resources/texture.js';
import { STATE } from '../state.js';
import { asBuffer } from './draws.js';

const ROW_ALIGNMENT = 256;

const layoutMembers = { offset: optional(u64, 0), bytesPerRow: optional(u32), rowsPerImage: optional(u32) };

export const textureMembers = {
  texture: instance(GPUTexture),
  mipLevel: optional(u32, 0),
  origin: optional(origin, []),
  aspect: optional(aspect, 'all'),
};

export const dataLayout = dictionary(layoutMembers);
export const bufferInfo = dictionary({ ...layoutMembers, buffer: asBuffer });
export const textureInfo = dictionary(textureMembers);

export type TextureInfo = Converted<typeof textureInfo>;

export function regionOf(info: TextureInfo, size: Triple, usage: 'COPY_SRC' | 'COPY_DST'): TextureRegion {
  const { mipLevel, origin, aspect } = info;
  const texture = info.texture[STATE];
  const { depth, stencil } = texture.traits;
  texture.requireUsage(usage);
  if ((depth || stencil) && texture.sizeAt(mipLevel).some((side, axis) => side !== size[axis]))
    refuse(`a copy of ${texture.shape.format} takes only whole layers.`);
  return { mipLevel, origin, aspect, size };
}

/** `bytes` run from the first texel to the last. */
export function layoutOf(
  info: TextureInfo,
  { bytesPerRow, rowsPerImage }: Converted<typeof dataLayout>,
  size: Triple,
  usage: 'COPY_SRC' | 'COPY_DST',
): { layout: TexelLayout; bytes: number } {
  const { traits } = info.texture[STATE];
  const [width, height, layers] = size;
  const rows = Math.ceil(height / traits.blockHeight);
  const rowBytes = Math.ceil(width / traits.blockWidth) * (info.aspect === 'stencil-only' ? 1 : traits.bytes);
  if (bytesPerRow === undefined && (rows > 1 || layers > 1))
    refuse('a copy of several rows needs bytesPerRow.');
  if (rowsPerImage === undefined && layers > 1) refuse('a copy of several layers needs rowsPerImage.');
  const stride = bytesPerRow ?? 0;
  const lastLayer = rows === 0 ? 0 : stride * (rows - 1) + rowBytes;
  const { mipLevel, origin, aspect } = regionOf(info, size, usage);
  return {
    layout: { mipLevel, origin, aspect, size, bytesPerRow, rowsPerImage },
    bytes: layers === 0 ? 0 : stride * (rowsPerImage ?? 0) * (layers - 1) + lastLayer,
  };
}

export function layoutInBuffer(
  info: TextureInfo,
  given: Converted<typeof bufferInfo>,
  size: Triple,
  textureUsage: 'COPY_SRC' | 'COPY_DST',
): TexelLayout {
  const buffer = given.buffer[STATE];
  const { layout, bytes } = layoutOf(info, given, size, textureUsage);
  if ((given.bytesPerRow ?? 0) % ROW_ALIGNMENT !== 0)
    refuse(`a bytesPerRow of ${given.bytesPerRow} is not a multiple of ${ROW_ALIGNMENT}.`);
  buffer.requireUsage(textureUsage === 'COPY_SRC' ? 'COPY_DST' : 'COPY_SRC');
  buffer.sizeOf(given.offset, bytes);
  return layout;
}
