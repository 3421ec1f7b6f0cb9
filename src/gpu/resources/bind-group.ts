import type { BindGroupEntry, BindGroupHandle } from '../../core.js';
import { refuse } from '../errors.js';
import {
  type Convert,
  type Converted,
  dictionary,
  instance,
  label,
  optional,
  sequence,
  u32,
  u64,
} from '../idl/convert.js';
import { GPUTextureUsage } from '../idl/enums.js';
import type { Owner } from '../owner.js';
import { GPUObjectBase, STATE, State } from '../state.js';
import { GPUBuffer } from './buffer.js';
import { GPUBindGroupLayout, type LayoutState } from './layouts.js';
import { GPUSampler } from './sampler.js';
import { GPUTexture, GPUTextureView, ViewState, viewOf } from './texture.js';

const bufferBinding = dictionary({
  buffer: instance(GPUBuffer),
  offset: optional(u64, 0),
  size: optional(u64),
});

type Resource = GPUSampler | ViewState | Converted<typeof bufferBinding>;

const resource: Convert<Resource> = (value, name) => {
  if (value instanceof GPUSampler) return value;
  if (value instanceof GPUTextureView || value instanceof GPUTexture) return viewOf(value, name);
  return bufferBinding(value instanceof GPUBuffer ? { buffer: value } : value, name);
};

const groupDescriptor = dictionary({
  label,
  layout: instance(GPUBindGroupLayout),
  entries: sequence(dictionary({ binding: u32, resource })),
});

export class GPUBindGroup extends GPUObjectBase<State<BindGroupHandle>> {}

function viewEntry(group: State, layout: LayoutState, binding: number, view: ViewState): BindGroupEntry {
  const { texture, usage, part } = view;
  const handle = view.useIn(group);
  const expected = layout.entries?.find((entry) => entry.binding === binding);
  const isStorage =
    expected === undefined ? usage & GPUTextureUsage.STORAGE_BINDING : expected.storageTexture;
  texture.requireUsage(isStorage ? 'STORAGE_BINDING' : 'TEXTURE_BINDING', usage);
  if (part.aspect === 'all' && texture.traits.depth && texture.traits.stencil)
    refuse(`binding ${binding} has both depth and stencil. Give its view one aspect.`);
  return { binding, texture: handle, ...part };
}

export function createBindGroup(owner: Owner, descriptor: unknown): GPUBindGroup {
  const { label, layout, entries } = groupDescriptor(descriptor, 'the descriptor');
  const state = new State<BindGroupHandle>(owner, 'bind group', label);
  const group = new GPUBindGroup(state);
  state.build(group, 'createBindGroup()', (rhi) =>
    rhi.createBindGroup({
      label,
      layout: state.use(layout[STATE]),
      entries: entries.map(({ binding, resource }): BindGroupEntry => {
        if (resource instanceof GPUSampler) return { binding, sampler: state.use(resource[STATE]) };
        if (resource instanceof ViewState) return viewEntry(state, layout[STATE], binding, resource);
        const { buffer, offset, size } = resource;
        return {
          binding,
          buffer: state.use(buffer[STATE]),
          offset,
          size: buffer[STATE].sizeOf(offset, size),
        };
      }),
    }),
  );
  return group;
}
