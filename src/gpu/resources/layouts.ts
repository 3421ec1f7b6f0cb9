// Bind group layouts, and pipeline layouts, which to the RHI are arrays of those.
import type { BindGroupLayoutEntry, BindGroupLayoutHandle } from '../../core.js';
import { refuse } from '../errors.js';
import {
  type Converted,
  dictionary,
  flag,
  instance,
  label,
  nullable,
  oneOf,
  optional,
  sequence,
  text,
  u32,
  u64,
} from '../idl/convert.js';
import { GPUShaderStage, viewDimension } from '../idl/enums.js';
import type { Limits } from '../limits.js';
import type { Owner } from '../owner.js';
import { GPUObjectBase, STATE, State } from '../state.js';

const layoutEntry = dictionary({
  binding: u32,
  visibility: u32,
  buffer: optional(
    dictionary({
      type: optional(oneOf('uniform', 'storage', 'read-only-storage'), 'uniform'),
      hasDynamicOffset: optional(flag),
      minBindingSize: optional(u64),
    }),
  ),
  sampler: optional(dictionary({ type: optional(oneOf('filtering', 'non-filtering', 'comparison')) })),
  texture: optional(
    dictionary({
      sampleType: optional(oneOf('float', 'unfilterable-float', 'depth', 'sint', 'uint'), 'float'),
      viewDimension: optional(viewDimension, '2d'),
      multisampled: optional(flag),
    }),
  ),
  storageTexture: optional(
    dictionary({
      access: optional(oneOf('write-only', 'read-only', 'read-write')),
      format: text,
      viewDimension: optional(viewDimension),
    }),
  ),
  externalTexture: optional(dictionary({})),
});

const layoutDescriptor = dictionary({ label, entries: sequence(layoutEntry) });

type Entry = Converted<typeof layoutEntry>;

export class LayoutState extends State<BindGroupLayoutHandle> {
  /** Unknown for an automatic layout. */
  entries: readonly Entry[] | undefined;
}

export class GPUBindGroupLayout extends GPUObjectBase<LayoutState> {}

const pipelineLayoutDescriptor = dictionary({
  label,
  bindGroupLayouts: sequence(nullable(instance(GPUBindGroupLayout))),
  immediateSize: optional(u32, 0),
});

const PER_STAGE = {
  maxUniformBuffersPerShaderStage: ({ buffer }: Entry) => buffer?.type === 'uniform',
  maxStorageBuffersPerShaderStage: ({ buffer }: Entry) => buffer?.type.endsWith('storage'),
  maxSamplersPerShaderStage: ({ sampler }: Entry) => sampler,
  maxSampledTexturesPerShaderStage: ({ texture }: Entry) => texture,
  maxStorageTexturesPerShaderStage: ({ storageTexture }: Entry) => storageTexture,
};

/** The RHI counts bindings for a pipeline, and WebGPU already for each layout. */
function checkCounts(entries: readonly Entry[], limits: Limits): void {
  const within = (name: string, counted: readonly Entry[]): void => {
    const limit = limits[name as keyof Limits];
    if (counted.length > limit) refuse(`${counted.length} bindings are past the ${limit} of ${name}.`);
  };
  for (const [name, counts] of Object.entries(PER_STAGE)) {
    const ofKind = entries.filter(counts);
    for (const stage of Object.values(GPUShaderStage))
      within(
        name,
        ofKind.filter(({ visibility }) => visibility & stage),
      );
  }
  const dynamic = entries.filter(({ buffer }) => buffer?.hasDynamicOffset);
  within(
    'maxDynamicUniformBuffersPerPipelineLayout',
    dynamic.filter(PER_STAGE.maxUniformBuffersPerShaderStage),
  );
  within(
    'maxDynamicStorageBuffersPerPipelineLayout',
    dynamic.filter(PER_STAGE.maxStorageBuffersPerShaderStage),
  );
}

/** See wgsl.ts. An entry of two kinds stays as it is, for the RHI to refuse. */
function withoutExternalTexture(entry: Entry): Entry {
  if (entry.externalTexture === undefined || entry.texture !== undefined) return entry;
  const texture = { sampleType: 'float', viewDimension: '2d', multisampled: false } as const;
  return { ...entry, texture, externalTexture: undefined };
}

function checkEntry({ binding, texture, storageTexture: storage }: Entry): void {
  if (texture?.multisampled && (texture.sampleType === 'float' || texture.viewDimension !== '2d'))
    refuse(`binding ${binding} is multisampled, so it must be 2d, with a sampleType other than "float".`);
  if (storage?.access === 'read-write' && !storage.format.startsWith('r32'))
    refuse(`${storage.format} cannot be read-write storage. Use r32float, r32uint or r32sint.`);
}

export function createBindGroupLayout(owner: Owner, descriptor: unknown): GPUBindGroupLayout {
  const { label, entries: given } = layoutDescriptor(descriptor, 'the descriptor');
  const entries = given.map(withoutExternalTexture);
  for (const { storageTexture } of entries) if (storageTexture) owner.traitsOf(storageTexture.format);
  const state = new LayoutState(owner, 'bind group layout', label);
  const layout = new GPUBindGroupLayout(state);
  state.entries = entries;
  state.build(layout, 'createBindGroupLayout()', (rhi) => {
    entries.forEach(checkEntry);
    checkCounts(entries, owner.limits);
    return rhi.createBindGroupLayout({ label, entries: entries as BindGroupLayoutEntry[] });
  });
  return layout;
}

export class PipelineLayoutState extends State {
  /** The objects, which it keeps from being collected. */
  groups: readonly (GPUBindGroupLayout | null)[] = [];
}

export class GPUPipelineLayout extends GPUObjectBase<PipelineLayoutState> {}

export function createPipelineLayout(owner: Owner, descriptor: unknown): GPUPipelineLayout {
  const {
    label,
    bindGroupLayouts: groups,
    immediateSize,
  } = pipelineLayoutDescriptor(descriptor, 'the descriptor');
  const state = new PipelineLayoutState(owner, 'pipeline layout', label);
  state.groups = groups;
  state.check('createPipelineLayout()', () => {
    const { maxBindGroups } = owner.limits;
    if (groups.length > maxBindGroups)
      refuse(`${groups.length} layouts are past the ${maxBindGroups} of maxBindGroups.`);
    if (immediateSize > 0)
      refuse('there is no immediate data, as maxImmediateSize is 0. Use a uniform buffer.');
    const entries = groups.flatMap((group) => {
      if (group === null) return [];
      const layout = group[STATE];
      layout.requireValid(owner);
      return layout.entries ?? refuse(`${layout} is automatic, and fits only its own pipeline.`);
    });
    checkCounts(entries, owner.limits);
  });
  return new GPUPipelineLayout(state);
}
