// Checks the descriptors of buffers, textures, samplers and query sets, and fills in their defaults.

import { rhiContext } from '../context.js';
import {
  type BufferDescriptor,
  BufferUsage,
  type QuerySetDescriptor,
  type SamplerDescriptor,
  type TextureDescriptor,
  TextureUsage,
} from '../descriptors.js';
import type { DescriptionOf, ResourceKind, TextureDescription } from '../driver/descriptions.js';
import { mipSize, textureFormats } from '../formats.js';
import type { Checker } from './checker.js';

export type Fields<Kind extends ResourceKind> = Omit<DescriptionOf<Kind>, 'kind' | 'label'>;

export function levelBytes(texture: Omit<TextureDescription, 'kind' | 'label'>, level: number): number {
  return (
    mipSize(texture.width, level) *
    mipSize(texture.height, level) *
    texture.layers *
    textureFormats[texture.format].bytes
  );
}

export function describeBuffer(
  check: Checker,
  { size, usage, contents }: BufferDescriptor,
): Fields<'buffer'> {
  const bytes = check.size('size', size ?? contents?.byteLength, rhiContext().limits.maxBufferSize);
  if (contents && contents.byteLength > bytes) {
    check.fail(
      `${contents.byteLength} bytes of contents do not fit a size of ${bytes}. Raise the size, or leave it out.`,
      'RP_OUT_OF_BOUNDS',
    );
  }
  return { size: (bytes + 3) & ~3, usage: check.flags('usage', usage, BufferUsage) };
}

export function describeTexture(check: Checker, descriptor: TextureDescriptor): Fields<'texture'> {
  const { limits } = rhiContext();
  const size = check.array('size', descriptor.size, 3);
  const width = check.size('the width', size[0], limits.maxTextureDimension2D);
  const height = check.size('the height', size[1], limits.maxTextureDimension2D);
  const fullChain = 32 - Math.clz32(Math.max(width, height));
  const { mipLevelCount = 1, sampleCount = 1 } = descriptor;
  const texture = {
    width,
    height,
    layers: check.size('the number of layers', size[2] ?? 1, limits.maxTextureArrayLayers),
    format: check.keyOf('format', descriptor.format, textureFormats),
    usage: check.flags('usage', descriptor.usage, TextureUsage),
    mipLevelCount:
      mipLevelCount === 'full' ? fullChain : check.integer('mipLevelCount', mipLevelCount, 1, fullChain),
    sampleCount: check.oneOf('sampleCount', sampleCount, [1, 4]),
  };
  const traits = textureFormats[texture.format];
  if (texture.usage & TextureUsage.STORAGE_BINDING && (!traits.storage || sampleCount > 1)) {
    check.fail(
      `${texture.format} with ${sampleCount}x samples cannot be a storage texture. Use one sample, and a format such as rgba8unorm.`,
    );
  }
  if (
    sampleCount > 1 &&
    (texture.layers > 1 || texture.mipLevelCount > 1 || !(texture.usage & TextureUsage.RENDER_ATTACHMENT))
  ) {
    check.fail(
      'a multisampled texture is drawn to and resolved. Give it one layer, one level and RENDER_ATTACHMENT.',
    );
  }
  return texture;
}

export function checkTextureContents(
  check: Checker,
  texture: Fields<'texture'>,
  levels: readonly Uint8Array[],
  generated: boolean,
): void {
  const { sampleType } = textureFormats[texture.format];
  if (sampleType === 'depth' || texture.sampleCount > 1)
    check.fail('a depth or multisampled texture takes no contents. Draw to it.');
  if (generated && texture.mipLevelCount > 1 && sampleType !== 'float') {
    check.fail(
      `${texture.format} cannot be filtered, so its mips cannot be generated. Give a list with every level.`,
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

export function describeSampler(check: Checker, descriptor: SamplerDescriptor): Fields<'sampler'> {
  const address = (field: 'addressModeU' | 'addressModeV' | 'addressModeW') =>
    check.choice(field, descriptor[field] ?? 'clamp-to-edge', 'addressMode');
  const filter = (field: 'magFilter' | 'minFilter' | 'mipmapFilter') =>
    check.choice(field, descriptor[field] ?? 'nearest', 'filter');
  const lodMinClamp = check.number('lodMinClamp', descriptor.lodMinClamp ?? 0, 0);
  return {
    addressModeU: address('addressModeU'),
    addressModeV: address('addressModeV'),
    addressModeW: address('addressModeW'),
    magFilter: filter('magFilter'),
    minFilter: filter('minFilter'),
    mipmapFilter: filter('mipmapFilter'),
    lodMinClamp,
    lodMaxClamp: check.number('lodMaxClamp', descriptor.lodMaxClamp ?? 32, lodMinClamp),
    compare: descriptor.compare === undefined ? null : check.choice('compare', descriptor.compare, 'compare'),
    maxAnisotropy: check.integer('maxAnisotropy', descriptor.maxAnisotropy ?? 1, 1, 16),
  };
}

export function describeQuerySet(check: Checker, { count }: QuerySetDescriptor): Fields<'querySet'> {
  const { device, limits } = rhiContext();
  if (device.info.timestampPeriod === 0)
    check.fail('this device has no timestamps. Check device.info.timestampPeriod first.', 'RP_UNSUPPORTED');
  return { count: check.size('count', count, limits.maxQueries) };
}
