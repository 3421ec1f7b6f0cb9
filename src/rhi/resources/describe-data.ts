// Checks the descriptors of buffers, samplers and query sets, and fills in their defaults.

import { rhiContext } from '../context.js';
import {
  type BufferDescriptor,
  BufferUsage,
  type QuerySetDescriptor,
  type SamplerDescriptor,
} from '../descriptors.js';
import type { DescriptionOf, ResourceKind } from '../driver/descriptions.js';
import type { Checker } from './checker.js';

export type Fields<Kind extends ResourceKind> = Omit<DescriptionOf<Kind>, 'kind' | 'label'>;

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

export function describeQuerySet(
  check: Checker,
  { type = 'timestamp', count }: QuerySetDescriptor,
): Fields<'querySet'> {
  const { features, limits } = rhiContext();
  if (type === 'timestamp' && !features.has('timestamp-query'))
    check.fail(
      'this device has no timestamps. Check device.features for "timestamp-query" first.',
      'RP_UNSUPPORTED',
    );
  return { type, count: check.size('count', count, limits.maxQueries) };
}
