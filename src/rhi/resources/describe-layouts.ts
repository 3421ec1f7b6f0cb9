// Checks the descriptors of bind group layouts, and fills in their defaults.
import { choices, fixedLimits, ShaderStage } from '../descriptors.js';
import type { LayoutEntry } from '../driver/pipeline-descriptions.js';
import { textureFormats } from '../formats.js';
import type { BindGroupLayoutDescriptor, BindGroupLayoutEntry } from '../pipeline-descriptors.js';
import { layoutKeys } from '../pipeline-keys.js';
import type { Checker } from './checker.js';
import type { Fields } from './describe-data.js';
import { checkFormat, requireCapability } from './format-checks.js';

const STORAGE_DIMENSIONS = choices.viewDimension.filter(
  (dimension): dimension is NonNullable<LayoutEntry['storageTexture']>['viewDimension'] =>
    !dimension.startsWith('cube'),
);

export function describeBindGroupLayout(
  check: Checker,
  descriptor: BindGroupLayoutDescriptor,
): Fields<'bindGroupLayout'> {
  const entries = check
    .objects('entries', descriptor.entries, fixedLimits.maxBindingsPerBindGroup, layoutKeys.entry)
    .map((entry) => describeLayoutEntry(check, entry))
    .sort((a, b) => a.binding - b.binding);
  check.distinct(
    'binding',
    entries.map(({ binding }) => binding),
  );
  return { entries };
}

export function describeLayoutEntry(check: Checker, entry: BindGroupLayoutEntry): LayoutEntry {
  const { buffer, sampler, texture, storageTexture: storage } = entry;
  const binding = check.integer('binding', entry.binding, 0, fixedLimits.maxBindingsPerBindGroup - 1);
  const field = (name: string) => `${name} of binding ${binding}`;
  if ([buffer, sampler, texture, storage].filter(Boolean).length !== 1) {
    check.fail(
      `binding ${binding} is not of one kind. Give it exactly one of buffer, sampler, texture and storageTexture.`,
    );
  }
  for (const kind of ['buffer', 'sampler', 'texture', 'storageTexture'] as const)
    if (entry[kind]) check.keys(field(kind), entry[kind], layoutKeys[kind]);
  const described: LayoutEntry = {
    binding,
    visibility: entry.visibility === 0 ? 0 : check.flags(field('visibility'), entry.visibility, ShaderStage),
    buffer: !buffer
      ? null
      : {
          type: check.oneOf(field('type'), buffer.type ?? 'uniform', [
            'uniform',
            'storage',
            'read-only-storage',
          ]),
          hasDynamicOffset: Boolean(buffer.hasDynamicOffset),
          minBindingSize: check.integer(
            field('minBindingSize'),
            buffer.minBindingSize ?? 0,
            0,
            Number.MAX_SAFE_INTEGER,
          ),
        },
    sampler: !sampler
      ? null
      : {
          type: check.oneOf(field('type'), sampler.type ?? 'filtering', [
            'filtering',
            'non-filtering',
            'comparison',
          ]),
        },
    texture: !texture
      ? null
      : {
          sampleType: check.oneOf(field('sampleType'), texture.sampleType ?? 'float', [
            'float',
            'unfilterable-float',
            'depth',
            'uint',
            'sint',
          ]),
          viewDimension: check.choice(field('viewDimension'), texture.viewDimension ?? '2d', 'viewDimension'),
          multisampled: Boolean(texture.multisampled),
        },
    storageTexture: !storage
      ? null
      : {
          format: checkFormat(check, field('format'), storage.format),
          access: check.oneOf(field('access'), storage.access ?? 'write-only', [
            'write-only',
            'read-only',
            'read-write',
          ]),
          viewDimension: check.oneOf(
            field('viewDimension'),
            storage.viewDimension ?? '2d',
            STORAGE_DIMENSIONS,
          ),
        },
  };
  // Samples are never filtered, and WebGPU refuses a layout that says they can be.
  if (described.texture?.multisampled && described.texture.sampleType === 'float')
    described.texture.sampleType = 'unfilterable-float';
  if (described.storageTexture) {
    const { format, access } = described.storageTexture;
    requireCapability(check, format, textureFormats[format].storage, 'a storage texture');
    if (format === 'bgra8unorm' && access !== 'write-only')
      check.fail(`${format} storage cannot be read. Make binding ${binding} write-only.`);
  }
  const writes = described.buffer?.type === 'storage' || (storage && storage.access !== 'read-only');
  if (writes && described.visibility & ShaderStage.VERTEX) {
    check.fail(
      `binding ${binding} is writable in the vertex stage. Make it read-only, or take VERTEX out of its visibility.`,
    );
  }
  return described;
}
