// Checks the descriptors of bind groups, and fills in their defaults.

import { rhiContext } from '../context.js';
import { descriptorKeys } from '../descriptor-keys.js';
import {
  type BindGroupDescriptor,
  type BindGroupEntry,
  BufferUsage,
  fixedLimits,
  TextureUsage,
} from '../descriptors.js';
import type { GroupEntry } from '../driver/descriptions.js';
import type { LayoutEntry } from '../driver/pipeline-descriptions.js';
import { type SampleType, textureFormats } from '../formats.js';
import { type Checker, requireRange, requireUsage } from './checker.js';
import type { Fields } from './describe-data.js';
import { checkAspect, checkViewFormat } from './format-checks.js';
import { lookUp } from './lifetime.js';

const CUBE_FACES = 6;

/** The kind of binding that each key of an entry is for. */
const PART_OF = Object.entries({
  buffer: 'buffer',
  offset: 'buffer',
  size: 'buffer',
  sampler: 'sampler',
  texture: 'texture',
  baseMipLevel: 'texture',
  mipLevelCount: 'texture',
  baseArrayLayer: 'texture',
  arrayLayerCount: 'texture',
  format: 'texture',
  aspect: 'texture',
  dimension: 'texture',
} satisfies Record<Exclude<keyof BindGroupEntry, 'binding'>, string>) as [keyof BindGroupEntry, string][];

export function describeBindGroup(check: Checker, descriptor: BindGroupDescriptor): Fields<'bindGroup'> {
  const layout = lookUp(descriptor.layout, 'bindGroupLayout');
  const given = check.objects(
    'entries',
    descriptor.entries,
    fixedLimits.maxBindingsPerBindGroup,
    descriptorKeys.bindGroupEntry,
  );
  const expected = layout.description.entries;
  const entries = expected.map((layoutEntry): GroupEntry => {
    const entry = given.find(({ binding }) => binding === layoutEntry.binding);
    const part = layoutEntry.buffer ? 'buffer' : layoutEntry.sampler ? 'sampler' : 'texture';
    if (entry?.[part] === undefined) {
      return check.fail(
        `${layout} has a ${part} at binding ${layoutEntry.binding}, but none was given. Add an entry with one.`,
        'RP_INCOMPATIBLE',
      );
    }
    for (const [key, keysPart] of PART_OF) {
      if (keysPart !== part && entry[key] !== undefined)
        check.fail(`binding ${layoutEntry.binding} is a ${part}, which takes no ${key}. Leave it out.`);
    }
    return {
      binding: layoutEntry.binding,
      buffer: part === 'buffer' ? bindBuffer(check, layoutEntry, entry) : null,
      sampler: part === 'sampler' ? bindSampler(check, layoutEntry, entry) : null,
      texture: part === 'texture' ? bindTexture(check, layoutEntry, entry) : null,
    };
  });
  if (given.length !== expected.length) {
    check.fail(
      `it has ${given.length} entries, and ${layout} has ${expected.length}. Give one for each binding.`,
      'RP_INCOMPATIBLE',
    );
  }
  return { layout: layout.handle, entries };
}

function bindBuffer(check: Checker, layoutEntry: LayoutEntry, entry: BindGroupEntry): GroupEntry['buffer'] {
  const { limits } = rhiContext();
  const buffer = lookUp(entry.buffer as number, 'buffer');
  const uniform = layoutEntry.buffer?.type === 'uniform';
  const { offset = 0, size = buffer.description.size - offset } = entry;
  requireUsage(buffer, uniform ? BufferUsage.UNIFORM : BufferUsage.STORAGE);
  requireRange(
    buffer,
    offset,
    size,
    uniform ? limits.minUniformBufferOffsetAlignment : limits.minStorageBufferOffsetAlignment,
    uniform ? 1 : 4,
  );
  check.size(
    `the bound size of ${buffer}`,
    size,
    uniform ? limits.maxUniformBufferBindingSize : limits.maxStorageBufferBindingSize,
  );
  const least = layoutEntry.buffer?.minBindingSize ?? 0;
  if (size < least) {
    check.fail(
      `${size} bytes of ${buffer} are bound, but binding ${layoutEntry.binding} takes at least ${least}. Bind more.`,
      'RP_INCOMPATIBLE',
    );
  }
  return { buffer: buffer.handle, offset, size };
}

function bindSampler(check: Checker, layoutEntry: LayoutEntry, entry: BindGroupEntry): number {
  const sampler = lookUp(entry.sampler as number, 'sampler');
  const { compare, magFilter, minFilter, mipmapFilter } = sampler.description;
  const type = compare
    ? 'comparison'
    : [magFilter, minFilter, mipmapFilter].includes('linear')
      ? 'filtering'
      : 'non-filtering';
  const expected = layoutEntry.sampler?.type;
  if (type !== expected && !(type === 'non-filtering' && expected === 'filtering')) {
    check.fail(
      `${sampler} is ${type}, but binding ${layoutEntry.binding} is ${expected}. Change one to match.`,
      'RP_INCOMPATIBLE',
    );
  }
  return sampler.handle;
}

function canBeSampledAs(own: SampleType, wanted: SampleType): boolean {
  if (own === wanted) return true;
  if (wanted === 'unfilterable-float') return own === 'float' || own === 'depth';
  return (
    wanted === 'float' && own === 'unfilterable-float' && rhiContext().features.has('float32-filterable')
  );
}

function bindTexture(check: Checker, layoutEntry: LayoutEntry, entry: BindGroupEntry): GroupEntry['texture'] {
  const texture = lookUp(entry.texture as number, 'texture');
  const { width, height, layers, mipLevelCount: levels, sampleCount } = texture.description;
  const { storageTexture: storage, texture: sampled } = layoutEntry;
  requireUsage(texture, storage ? TextureUsage.STORAGE_BINDING : TextureUsage.TEXTURE_BINDING);
  const mismatch = (has: string, wanted: string) =>
    check.fail(
      `${texture} has ${has}, but binding ${layoutEntry.binding} takes ${wanted}. Change one to match.`,
      'RP_INCOMPATIBLE',
    );
  const within = (field: keyof BindGroupEntry, initial: number, min: number, max: number) =>
    check.integer(`${field} of ${texture}`, entry[field] ?? initial, min, max, 'RP_OUT_OF_BOUNDS');

  const dimension = storage?.viewDimension ?? sampled?.viewDimension ?? '2d';
  if (texture.description.dimension !== (dimension === '1d' || dimension === '3d' ? dimension : '2d'))
    mismatch(`the dimension ${texture.description.dimension}`, dimension);
  if ((entry.dimension ?? dimension) !== dimension) mismatch(`a ${entry.dimension} view`, dimension);
  const givenAspect = checkAspect(check, texture, entry.aspect);
  const aspect =
    givenAspect === 'all' && textureFormats[texture.description.format].depth ? 'depth-only' : givenAspect;
  // WebGPU names the view of one aspect by that aspect's own format.
  const aspectFormat =
    aspect === 'stencil-only' ? 'stencil8' : texture.description.format.replace('-stencil8', '');
  const format = checkViewFormat(check, texture, entry.format === aspectFormat ? undefined : entry.format);
  const baseMipLevel = within('baseMipLevel', 0, 0, levels - 1);
  const maxLevels = storage ? 1 : levels - baseMipLevel;
  const baseArrayLayer = within('baseArrayLayer', 0, 0, layers - 1);
  const layersWanted = dimension.endsWith('array') ? 0 : dimension === 'cube' ? CUBE_FACES : 1;
  const arrayLayerCount = within(
    'arrayLayerCount',
    layersWanted || layers - baseArrayLayer,
    1,
    layers - baseArrayLayer,
  );
  if (layersWanted && arrayLayerCount !== layersWanted)
    mismatch(`${arrayLayerCount} layers bound`, `${layersWanted}`);
  if (dimension === 'cube-array' && arrayLayerCount % CUBE_FACES !== 0)
    mismatch(`${arrayLayerCount} layers bound`, `a multiple of ${CUBE_FACES}`);
  if (dimension.startsWith('cube') && width !== height)
    mismatch(`a size of ${width}x${height}`, 'a cube, which is square');
  if (storage && storage.format !== format) mismatch(`the format ${format}`, storage.format);
  if (sampled) {
    const sampleType = aspect === 'stencil-only' ? 'uint' : textureFormats[format].sampleType;
    if (!canBeSampledAs(sampleType, sampled.sampleType))
      mismatch(`${sampleType} samples`, sampled.sampleType);
    if (sampled.multisampled !== sampleCount > 1)
      mismatch(`${sampleCount}x samples`, sampled.multisampled ? '4x' : '1x');
  }
  return {
    texture: texture.handle,
    dimension,
    format,
    aspect,
    baseMipLevel,
    mipLevelCount: within('mipLevelCount', maxLevels, 1, maxLevels),
    baseArrayLayer,
    arrayLayerCount,
  };
}
