// The keys that each descriptor may have, so that a misspelt one is refused. WebGPU's keys that have no effect here are
// refused with advice, unless their value states what happens anyway, as `mappedAtCreation: false` does.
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
  type RenderBundleDescriptor,
  type RenderPassDescriptor,
  type SamplerDescriptor,
  type TexelLayout,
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
const timestampWrites = { advice: "Call the list's writeTimestamp before and after the pass." };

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
      dimension: true,
      format: true,
      viewFormats: true,
      usage: true,
      mipLevelCount: true,
      sampleCount: true,
      contents: true,
    },
    {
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
      format: true,
      aspect: choices.aspect,
      dimension: choices.viewDimension,
    },
    { resource: { advice: 'Give the handle as buffer, sampler or texture.' } },
  ),
  renderPass: new KnownKeys<RenderPassDescriptor>(
    {
      label: true,
      optional: 'flag',
      colorAttachments: true,
      depthStencilAttachment: true,
      occlusionQuerySet: true,
    },
    { timestampWrites, maxDrawCount: HINT },
  ),
  colorAttachment: new KnownKeys<ColorAttachment>(
    {
      ...subresource,
      depthSlice: true,
      format: true,
      resolveTarget: true,
      resolveMipLevel: true,
      resolveArrayLayer: true,
      loadOp: choices.loadOp,
      storeOp: choices.storeOp,
      clearValue: true,
    },
    { view },
  ),
  depthStencilAttachment: new KnownKeys<DepthStencilAttachment>(
    {
      ...subresource,
      depthLoadOp: choices.loadOp,
      depthStoreOp: choices.storeOp,
      depthClearValue: true,
      depthReadOnly: 'flag',
      stencilLoadOp: choices.loadOp,
      stencilStoreOp: choices.storeOp,
      stencilClearValue: true,
      stencilReadOnly: 'flag',
    },
    { view },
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

export const querySetKeys = new KnownKeys<QuerySetDescriptor>({
  ...resource,
  type: choices.queryType,
  count: true,
});

export const renderBundleKeys = new KnownKeys<RenderBundleDescriptor>({
  ...resource,
  colorFormats: true,
  depthStencilFormat: true,
  sampleCount: true,
  depthReadOnly: 'flag',
  stencilReadOnly: 'flag',
});

/** The size of a copy, against which keys such as `bytesPerRow` are checked. */
export interface CopyExtent {
  readonly size: readonly number[];
  /** The bytes in a row of blocks, and the rows in one layer. */
  readonly rowBytes: number;
  readonly rows: number;
}

const place = { mipLevel: true, origin: true, aspect: choices.aspect } as const;
const offset = unless([0], "Pass a buffer's offset as an argument of the call, or a subarray of the data.");
const PACKED = 'Texels are tightly packed here. Leave it out.';

export const regionKeys = new KnownKeys<TextureRegion, CopyExtent>(
  { ...place, size: true },
  {
    offset,
    bytesPerRow: { advice: PACKED, allows: (bytes, { rowBytes }) => bytes === rowBytes },
    rowsPerImage: { advice: PACKED, allows: (given, { rows }) => given === rows },
  },
);

export const texelLayoutKeys = new KnownKeys<TexelLayout>(
  { ...place, size: true, bytesPerRow: true, rowsPerImage: true },
  { offset },
);

export const targetPlaceKeys = new KnownKeys<Omit<TextureRegion, 'size'>, CopyExtent>(place, {
  size: {
    advice: "A copy does not scale, and has the size of the source's region. Give the size there.",
    allows: (given, { size }) => size.every((side, axis) => side === ((given as number[])?.[axis] ?? 1)),
  },
});

export const labelKeys = new KnownKeys<{ label?: string }>({ label: true });
export const computePassKeys = new KnownKeys<ComputePassDescriptor>(
  { label: true, optional: 'flag' },
  { timestampWrites },
);

export const uploadKeys = new KnownKeys<{ cleared?: boolean }>({ cleared: 'flag' });
