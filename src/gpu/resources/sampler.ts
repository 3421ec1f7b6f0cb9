import type { SamplerHandle } from '../../core.js';
import { refuse } from '../errors.js';
import { type Convert, dictionary, float, label, oneOf, optional } from '../idl/convert.js';
import { compareFunction } from '../idl/enums.js';
import type { Owner } from '../owner.js';
import { GPUObjectBase, State } from '../state.js';

const MOST_ANISOTROPY = 16;

const addressMode = optional(oneOf('clamp-to-edge', 'repeat', 'mirror-repeat'));
const filter = optional(oneOf('nearest', 'linear'));
const anisotropy: Convert<number> = (value) => Math.min(Math.round(value as number) || 0, MOST_ANISOTROPY);

const samplerDescriptor = dictionary({
  label,
  addressModeU: addressMode,
  addressModeV: addressMode,
  addressModeW: addressMode,
  magFilter: filter,
  minFilter: filter,
  mipmapFilter: filter,
  lodMinClamp: optional(float),
  lodMaxClamp: optional(float),
  compare: optional(compareFunction),
  maxAnisotropy: optional(anisotropy, 1),
});

export class GPUSampler extends GPUObjectBase<State<SamplerHandle>> {}

export function createSampler(owner: Owner, descriptor: unknown): GPUSampler {
  const given = samplerDescriptor(descriptor, 'the descriptor');
  const state = new State<SamplerHandle>(owner, 'sampler', given.label);
  const sampler = new GPUSampler(state);
  state.build(sampler, 'createSampler()', (rhi) => {
    const isLinear = [given.magFilter, given.minFilter, given.mipmapFilter].every(
      (each) => each === 'linear',
    );
    if (given.maxAnisotropy > 1 && !isLinear)
      refuse('a maxAnisotropy above 1 needs all three filters to be "linear".');
    return rhi.createSampler(given);
  });
  return sampler;
}
