// Checks the descriptors of textures, and fills in their defaults.
import { rhiContext } from '../context.js';
import { type TextureDescriptor, TextureUsage } from '../descriptors.js';
import {
  isCompressed,
  isDepthOrStencil,
  levelBytes,
  type TextureFormat,
  textureFormats,
  withoutSrgb,
} from '../formats.js';
import type { Checker } from './checker.js';
import type { Fields } from './describe-data.js';
import { checkFormat, isScalable, requireCapability } from './format-checks.js';

type Texture = Fields<'texture'>;

export function describeTexture(check: Checker, descriptor: TextureDescriptor): Texture {
  const { limits } = rhiContext();
  const size = check.array('size', descriptor.size, 3);
  const dimension = check.choice('dimension', descriptor.dimension ?? '2d', 'dimension');
  const side = {
    '1d': limits.maxTextureDimension1D,
    '2d': limits.maxTextureDimension2D,
    '3d': limits.maxTextureDimension3D,
  }[dimension];
  const width = check.size('the width', size[0], side);
  const height = check.size('the height', size[1] ?? 1, side);
  const depth = dimension === '3d' ? check.size('the depth', size[2] ?? 1, side) : 1;
  const fullChain = dimension === '1d' ? 1 : 32 - Math.clz32(Math.max(width, height, depth));
  const format = checkFormat(check, 'format', descriptor.format);
  const { mipLevelCount = 1, sampleCount = 1 } = descriptor;
  const texture = {
    dimension,
    width,
    height,
    depth,
    layers:
      dimension === '3d' ? 1 : check.size('the number of layers', size[2] ?? 1, limits.maxTextureArrayLayers),
    format,
    viewFormat: describeViewFormat(check, format, descriptor.viewFormats ?? []),
    usage: check.flags('usage', descriptor.usage, TextureUsage),
    mipLevelCount:
      mipLevelCount === 'full' ? fullChain : check.integer('mipLevelCount', mipLevelCount, 1, fullChain),
    sampleCount: check.oneOf('sampleCount', sampleCount, [1, 4]),
  };
  checkShape(check, texture);
  checkUsage(check, texture);
  return texture;
}

function describeViewFormat(
  check: Checker,
  format: TextureFormat,
  given: readonly TextureFormat[],
): TextureFormat | null {
  const others = check
    .array('viewFormats', given, Infinity)
    .map((other) => checkFormat(check, 'a view format', other))
    .filter((other) => other !== format);
  for (const other of others) {
    if (withoutSrgb(other) !== withoutSrgb(format))
      check.fail(
        `${format} cannot be viewed as ${other}. Give viewFormats that differ from it only in sRGB.`,
      );
  }
  return others[0] ?? null;
}

function checkShape(check: Checker, { dimension, width, height, layers, format }: Texture): void {
  const { blockWidth, blockHeight, available } = textureFormats[format];
  if (dimension === '1d' && height * layers > 1) check.fail('a 1D texture is one row. Give it only a width.');
  if (dimension !== '2d' && isDepthOrStencil(format))
    check.fail(`${format} is only for 2D textures. Leave dimension out.`);
  if (!isCompressed(format)) return;
  if (dimension !== '2d') {
    const canSlice =
      dimension === '3d' &&
      (available === 'texture-compression-bc' || available === 'texture-compression-astc');
    requireCapability(check, format, canSlice && `${available}-sliced-3d`, `a ${dimension} texture`);
  }
  if (width % blockWidth !== 0 || height % blockHeight !== 0)
    check.fail(
      `${width}x${height} texels are not whole blocks of ${format}. Use multiples of ${blockWidth}x${blockHeight}.`,
    );
}

function checkUsage(
  check: Checker,
  { dimension, layers, format, usage, mipLevelCount, sampleCount }: Texture,
): void {
  const { renderable, storage } = textureFormats[format];
  const isAttachment = (usage & TextureUsage.RENDER_ATTACHMENT) !== 0;
  if (isAttachment) {
    requireCapability(check, format, renderable, 'drawn to');
    if (dimension === '1d') check.fail('a 1D texture cannot be drawn to. Use a 2D one with a height of 1.');
  }
  if (usage & TextureUsage.STORAGE_BINDING) {
    requireCapability(check, format, storage, 'a storage texture');
    if (sampleCount > 1) check.fail('a multisampled texture cannot be a storage texture. Use one sample.');
  }
  if (sampleCount > 1 && (dimension !== '2d' || layers > 1 || mipLevelCount > 1 || !isAttachment)) {
    check.fail(
      'a multisampled texture is drawn to and resolved. Make it 2D, with one layer, one level and RENDER_ATTACHMENT.',
    );
  }
}

export function checkTextureContents(
  check: Checker,
  texture: Texture,
  levels: readonly Uint8Array[],
  generated: boolean,
): void {
  if (isDepthOrStencil(texture.format) || texture.sampleCount > 1)
    check.fail('a depth, stencil or multisampled texture takes no contents. Draw to it.');
  if (generated && texture.mipLevelCount > 1 && !isScalable(texture.format)) {
    check.fail(
      `${texture.format} cannot be filtered and drawn to, so its mips cannot be generated. Give a list with every level.`,
    );
  }
  if (!generated && levels.length !== texture.mipLevelCount) {
    check.fail(
      `contents has ${levels.length} levels, and the texture ${texture.mipLevelCount}. Give every level, or one array.`,
    );
  }
  levels.forEach(({ length }, level) => {
    const expected = levelBytes(texture, level);
    if (length !== expected)
      check.fail(
        `level ${level} has ${length} bytes of contents. Give ${expected}, tightly packed.`,
        'RP_OUT_OF_BOUNDS',
      );
  });
}
