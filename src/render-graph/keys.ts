// The keys that passes and transients may have. The graph checks them itself, because the RHI never sees a pass that is
// culled, or the descriptor of a transient that the pool already has.
import { descriptorKeys, KnownKeys } from '../core.js';
import type { GraphBuilder, GraphComputePass, GraphListPass, GraphRenderPass } from './types.js';

const pass = {
  label: true,
  reads: true,
  writes: true,
  sideEffect: 'flag',
  task: true,
  args: true,
  record: true,
} as const;

export const passKeys = {
  render: new KnownKeys<GraphRenderPass, never>(
    {
      ...pass,
      optional: 'flag',
      colorAttachments: true,
      depthStencilAttachment: true,
      occlusionQuerySet: true,
    },
    descriptorKeys.renderPass.unsupported,
  ),
  compute: new KnownKeys<GraphComputePass, never>(
    { ...pass, optional: 'flag', async: 'flag' },
    { timestampWrites: descriptorKeys.renderPass.unsupported.timestampWrites },
  ),
  copy: new KnownKeys<GraphListPass>(pass, {
    optional: {
      advice: 'Only a render or compute pass can be optional.',
      allows: (value) => value === false,
    },
  }),
};

export type TransientTexture = Parameters<GraphBuilder['createTexture']>[0];
export type TransientBuffer = Parameters<GraphBuilder['createBuffer']>[0];

const ownResource = { advice: 'Transients share their memory. Create it with the device, and import it.' };
const notForTransients = { contents: ownResource, ignoreHolds: ownResource };

export const transientKeys = {
  texture: new KnownKeys<TransientTexture>(
    {
      label: true,
      size: true,
      dimension: true,
      format: true,
      viewFormats: true,
      usage: true,
      mipLevelCount: true,
      sampleCount: true,
    },
    { ...descriptorKeys.texture.unsupported, ...notForTransients },
  ),
  buffer: new KnownKeys<TransientBuffer>(
    { label: true, size: true, usage: true },
    { ...descriptorKeys.buffer.unsupported, ...notForTransients },
  ),
};
