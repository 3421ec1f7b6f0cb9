// `copyExternalImageToTexture`.
import type { TextureFormat } from '../../core.js';
import { COMMAND_BYTES } from '../encoders/recording.js';
import { textureMembers } from '../encoders/texel-copies.js';
import { operationError, refuse } from '../errors.js';
import {
  type Converted,
  dictionary,
  extent,
  flag,
  oneOf,
  optional,
  origin2d,
  type Triple,
} from '../idl/convert.js';
import { GPUTextureUsage } from '../idl/enums.js';
import type { Owner } from '../owner.js';
import { STATE } from '../state.js';
import { Alpha, type Blit, blit } from './blit.js';
import { DrawingBuffer } from './drawing-buffer.js';
import { crop, invalidState, type Pixels, pixelsOf } from './images.js';

function imageOf(value: unknown): Pixels | DrawingBuffer {
  const pixels = pixelsOf(value);
  if (pixels !== undefined) return pixels;
  const canvas = (value as { [STATE]?: { buffer?: unknown } })?.[STATE];
  if (canvas?.buffer instanceof DrawingBuffer) return canvas.buffer;
  if (canvas !== undefined && 'buffer' in canvas) throw invalidState('Nothing has been drawn on the canvas.');
  throw new TypeError(
    'The source must be an ImageData, an ImageBitmap from createImageBitmap, or a canvas from createCanvas.',
  );
}

const sourceInfo = dictionary({
  source: imageOf,
  origin: optional(origin2d, []),
  flipY: optional(flag, false),
});
const targetInfo = dictionary({
  ...textureMembers,
  colorSpace: optional(oneOf('srgb')),
  premultipliedAlpha: optional(flag, false),
});

type Target = Converted<typeof targetInfo>;

const TARGET_FORMATS =
  /^((r|rg|rgba)(8unorm|16float|32float)|bgra8unorm|rgb10a2unorm|rg11b10ufloat)(-srgb)?$/;

function checkTarget(
  owner: Owner,
  { texture: object, mipLevel, origin, aspect }: Target,
  size: Triple,
): void {
  const texture = object[STATE];
  const { format, dimension, sampleCount, mipLevelCount } = texture.shape;
  texture.requireUsable(owner);
  texture.requireUsage('COPY_DST');
  texture.requireUsage('RENDER_ATTACHMENT');
  if (!TARGET_FORMATS.test(format) || dimension !== '2d' || sampleCount !== 1 || aspect !== 'all')
    refuse(
      `${texture} cannot take an image. Use a 2D texture with one sample, in a format such as rgba8unorm.`,
    );
  const whole = [...texture.sizeAt(mipLevel), texture.layers];
  if (mipLevel >= mipLevelCount || whole.some((side, axis) => origin[axis] + size[axis] > side))
    refuse(`${size.join('x')} texels at ${origin.join(', ')} lie outside level ${mipLevel} of ${texture}.`);
}

function copyPixels(owner: Owner, pixels: Pixels, target: Target, draw: Omit<Blit, 'source'>): void {
  const { rhi, host } = owner;
  const { mipLevel, origin, premultipliedAlpha } = target;
  const size = [pixels.width, pixels.height] as const;
  if (draw.target.format.startsWith('rgba8') && !premultipliedAlpha)
    host.writes.writeTexture(draw.target.texture, pixels.data, { mipLevel, origin, size });
  else {
    const usage = GPUTextureUsage.TEXTURE_BINDING;
    const source = rhi.createTexture({
      label: 'Image',
      size,
      format: 'rgba8unorm',
      usage,
      contents: pixels.data,
    });
    try {
      const alpha = premultipliedAlpha ? Alpha.premultiply : Alpha.keep;
      blit(owner, { ...draw, source, from: [0, 0], flips: false, alpha });
    } finally {
      rhi.release(source);
    }
  }
  host.weigh(COMMAND_BYTES + pixels.data.length);
}

export function copyImage(
  owner: Owner,
  givenSource: unknown,
  givenTarget: unknown,
  givenSize: unknown,
): void {
  const { source, origin: from, flipY: flips } = sourceInfo(givenSource, 'the source');
  const target = targetInfo(givenTarget, 'the target');
  const size = extent(givenSize, 'the size');
  const whole = source instanceof DrawingBuffer ? source.state.shape.size : [source.width, source.height];
  if (size[2] > 1 || from.some((start, axis) => start + size[axis] > whole[axis]))
    throw operationError(
      `${size.join('x')} pixels at ${from.join(', ')} lie outside the image's ${whole[0]}x${whole[1]}.`,
    );
  owner.attempt('copyExternalImageToTexture()', () => {
    checkTarget(owner, target, size);
    if (size.includes(0)) return;
    const { handle: texture, shape } = target.texture[STATE];
    const { mipLevel, origin: to, premultipliedAlpha } = target;
    const attachment = { texture, mipLevel, arrayLayer: to[2], format: shape.format as TextureFormat };
    const draw = { from, target: attachment, to, size, flips, alpha: Alpha.keep };
    if (source instanceof DrawingBuffer) {
      source.state.requireUsable(owner);
      const alpha = source.isOpaque ? Alpha.opaque : premultipliedAlpha ? Alpha.keep : Alpha.unpremultiply;
      blit(owner, { ...draw, source: source.state.handle, alpha });
    } else {
      const isAsItIs = !flips && size[0] === whole[0] && size[1] === whole[1];
      copyPixels(owner, isAsItIs ? source : crop(source, [...from, size[0], size[1]], flips), target, draw);
    }
  });
}
