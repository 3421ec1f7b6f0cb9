// The keys that each descriptor may have, so that a misspelt one is refused. WebGPU's keys that have no effect here are
// refused with advice, unless their value states what happens anyway, as `dimension: '2d'` does.
import { KnownKeys, type UnsupportedKey } from '../base/keys.js';
import {
  type BindGroupDescriptor,
  type BindGroupEntry,
  type BufferDescriptor,
  type ColorAttachment,
  type ComputePassDescriptor,
  choices,
  type DepthStencilAttachment,
  type QuerySetDescriptor,
  type RenderPassDescriptor,
  type SamplerDescriptor,
  type TextureDescriptor,
  type TextureRegion,
} from './descriptors.js';

/** A key that may stay only with one of these values. */
export function unless(allowed: readonly unknown[], advice: string): UnsupportedKey<unknown> {
  return { advice, allows: (value) => allowed.includes(value) };
}

/** A key that only helps WebGPU to prepare, and changes no result. */
export const HINT: UnsupportedKey<unknown> = { advice: '', allows: () => true };

export const resource = { label: true, ignoreHolds: 'flag' } as const;
const subresource = { texture: true, mipLevel: true, arrayLayer: true } as const;

const view = { advice: 'There are no views. Give texture, with mipLevel and arrayLayer.' };
const aspect = unless(['all'], 'A texture is always taken as a whole. Leave it out.');
const timestampWrites = { advice: "Call the list's writeTimestamp before and after the pass." };

export function depthLoadOpOf({ depthLoadOp, depthClearValue }: DepthStencilAttachment<unknown>) {
  return depthLoadOp ?? (depthClearValue === undefined ? 'load' : 'clear');
}

function sameAsDepth(
  key: keyof DepthStencilAttachment,
  inForce: (attachment: DepthStencilAttachment) => unknown,
): UnsupportedKey<DepthStencilAttachment> {
  return {
    advice: `The stencil is loaded, cleared and stored with the depth. Set ${key} to that, or leave it out.`,
    allows: (value, attachment) => value === inForce(attachment),
  };
}

/**
 * The known keys of the RHI's descriptors. A layer that takes such descriptors can check them at its own call, before
 * it passes them on.
 *
 * @example
 * descriptorKeys.buffer.check({ size: 16, usage: BufferUsage.UNIFORM }, 'createPool()');
 */
export const descriptorKeys = {
  buffer: new KnownKeys<BufferDescriptor>(
    { ...resource, size: true, usage: true, contents: true },
    { mappedAtCreation: unless([false], 'Buffers are never mapped. Give the data as contents.') },
  ),
  texture: new KnownKeys<TextureDescriptor>(
    {
      ...resource,
      size: true,
      format: true,
      usage: true,
      mipLevelCount: true,
      sampleCount: true,
      contents: true,
    },
    {
      dimension: unless(['2d'], 'Every texture is 2D. Use a height of 1 for a row, and layers for a volume.'),
      viewFormats: {
        advice: 'A texture has one format. Create it with the one that you need.',
        allows: (value, { format }) => Array.isArray(value) && value.every((other) => other === format),
      },
      textureBindingViewDimension: unless(choices.viewDimension, "The layout's viewDimension decides that."),
    },
  ),
  bindGroup: new KnownKeys<BindGroupDescriptor>({ ...resource, layout: true, entries: true }),
  bindGroupEntry: new KnownKeys<BindGroupEntry>(
    {
      binding: true,
      buffer: true,
      offset: true,
      size: true,
      sampler: true,
      texture: true,
      baseMipLevel: true,
      mipLevelCount: true,
      baseArrayLayer: true,
      arrayLayerCount: true,
    },
    {
      resource: { advice: 'Give the handle as buffer, sampler or texture.' },
      dimension: { advice: "The layout's viewDimension decides that. Leave it out." },
      aspect,
    },
  ),
  renderPass: new KnownKeys<RenderPassDescriptor>(
    { label: true, optional: 'flag', colorAttachments: true, depthStencilAttachment: true },
    {
      timestampWrites,
      occlusionQuerySet: { advice: 'There are no occlusion queries. Count fragments in a storage buffer.' },
      maxDrawCount: HINT,
    },
  ),
  colorAttachment: new KnownKeys<ColorAttachment>(
    {
      ...subresource,
      resolveTarget: true,
      loadOp: choices.loadOp,
      storeOp: choices.storeOp,
      clearValue: true,
    },
    { view, depthSlice: { advice: 'There are no 3D textures. Use arrayLayer.' } },
  ),
  depthStencilAttachment: new KnownKeys<DepthStencilAttachment>(
    {
      ...subresource,
      depthLoadOp: choices.loadOp,
      depthStoreOp: choices.storeOp,
      depthClearValue: true,
      stencilClearValue: true,
      depthReadOnly: 'flag',
    },
    {
      view,
      stencilLoadOp: sameAsDepth('depthLoadOp', depthLoadOpOf),
      stencilStoreOp: sameAsDepth('depthStoreOp', ({ depthStoreOp = 'store' }) => depthStoreOp),
      stencilReadOnly: sameAsDepth('depthReadOnly', ({ depthReadOnly = false }) => depthReadOnly),
    },
  ),
};

export const samplerKeys = new KnownKeys<SamplerDescriptor>({
  ...resource,
  addressModeU: true,
  addressModeV: true,
  addressModeW: true,
  magFilter: true,
  minFilter: true,
  mipmapFilter: true,
  lodMinClamp: true,
  lodMaxClamp: true,
  compare: true,
  maxAnisotropy: true,
});

export const querySetKeys = new KnownKeys<QuerySetDescriptor>(
  { ...resource, count: true },
  { type: unless(['timestamp'], 'Every query set holds timestamps. Count fragments in a storage buffer.') },
);

/** The size of a copy, against which keys such as `bytesPerRow` are checked. */
export interface CopyExtent {
  readonly size: readonly number[];
  readonly texelBytes: number;
}

const PACKED = 'Texels are always tightly packed. Pack them, and leave it out.';
const copyLayout: Record<string, UnsupportedKey<CopyExtent>> = {
  aspect,
  offset: unless([0], "Pass a buffer's offset as an argument of the call, or a subarray of the data."),
  bytesPerRow: { advice: PACKED, allows: (bytes, { size, texelBytes }) => bytes === size[0] * texelBytes },
  rowsPerImage: { advice: PACKED, allows: (rows, { size }) => rows === size[1] },
};

export const regionKeys = new KnownKeys<TextureRegion, CopyExtent>(
  { mipLevel: true, origin: true, size: true },
  copyLayout,
);

export const targetPlaceKeys = new KnownKeys<Omit<TextureRegion, 'size'>, CopyExtent>(
  { mipLevel: true, origin: true },
  {
    aspect,
    size: {
      advice: "A copy does not scale, and has the size of the source's region. Give the size there.",
      allows: (given, { size }) => size.every((side, axis) => side === ((given as number[])?.[axis] ?? 1)),
    },
  },
);

export const labelKeys = new KnownKeys<{ label?: string }>({ label: true });
export const computePassKeys = new KnownKeys<ComputePassDescriptor>(
  { label: true, optional: 'flag' },
  { timestampWrites },
);

export const uploadKeys = new KnownKeys<{ cleared?: boolean }>({ cleared: 'flag' });
