// The keys that each descriptor may have, so that a misspelt one is refused. WebGPU's keys that have no effect here are
// refused with advice, unless their value states what happens anyway, as `dimension: '2d'` does.
import { KnownKeys, type UnsupportedKey } from '../base/keys.js';
import {
  type BindGroupDescriptor,
  type BindGroupEntry,
  type BindGroupLayoutDescriptor,
  type BindGroupLayoutEntry,
  type BlendComponent,
  type BufferDescriptor,
  type ColorAttachment,
  type ColorTarget,
  type ComputePipelineDescriptor,
  choices,
  type DepthStencilAttachment,
  type ProgrammableStage,
  type QuerySetDescriptor,
  type RenderPassDescriptor,
  type RenderPipelineDescriptor,
  type SamplerDescriptor,
  type ShaderDescriptor,
  type StencilFace,
  type TextureDescriptor,
  type TextureRegion,
  type VertexBufferLayout,
} from './descriptors.js';

type Part<Descriptor, Key extends keyof Descriptor> = NonNullable<Descriptor[Key]>;

/** A key that may stay only with one of these values. */
function unless(allowed: readonly unknown[], advice: string): UnsupportedKey<unknown> {
  return { advice, allows: (value) => allowed.includes(value) };
}

/** A key that only helps WebGPU to prepare, and changes no result. */
const HINT: UnsupportedKey<unknown> = { advice: '', allows: () => true };

const resource = { label: true, ignoreHolds: 'flag' } as const;
const stage = { module: true, entryPoint: true } as const;
const subresource = { texture: true, mipLevel: true, arrayLayer: true } as const;

const constants: UnsupportedKey<unknown> = {
  advice: 'There are no pipeline constants. Put the values in the shader or in a uniform buffer.',
  allows: (value) => typeof value === 'object' && Object.keys(value ?? {}).length === 0,
};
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
    { label: true, colorAttachments: true, depthStencilAttachment: true },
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

export const shaderKeys = new KnownKeys<ShaderDescriptor>(
  { ...resource, wgsl: true, spirv: true },
  { code: { advice: 'Give the source as wgsl.' }, compilationHints: HINT },
);

export const querySetKeys = new KnownKeys<QuerySetDescriptor>(
  { ...resource, count: true },
  { type: unless(['timestamp'], 'Every query set holds timestamps. Count fragments in a storage buffer.') },
);

export const layoutKeys = {
  layout: new KnownKeys<BindGroupLayoutDescriptor>({ ...resource, entries: true }),
  entry: new KnownKeys<BindGroupLayoutEntry>(
    { binding: true, visibility: true, buffer: true, sampler: true, texture: true, storageTexture: true },
    { externalTexture: { advice: 'Write each video frame to a texture, and bind that.' } },
  ),
  buffer: new KnownKeys<Part<BindGroupLayoutEntry, 'buffer'>>(
    { type: true, hasDynamicOffset: 'flag' },
    { minBindingSize: unless([0], "Leave it out, and give the bind group's entry a size.") },
  ),
  sampler: new KnownKeys<Part<BindGroupLayoutEntry, 'sampler'>>({ type: true }),
  texture: new KnownKeys<Part<BindGroupLayoutEntry, 'texture'>>({
    sampleType: true,
    viewDimension: true,
    multisampled: 'flag',
  }),
  storageTexture: new KnownKeys<Part<BindGroupLayoutEntry, 'storageTexture'>>({
    format: true,
    access: true,
    viewDimension: true,
  }),
};

export const pipelineKeys = {
  computePipeline: new KnownKeys<ComputePipelineDescriptor>({ ...resource, layout: true, compute: true }),
  renderPipeline: new KnownKeys<RenderPipelineDescriptor>({
    ...resource,
    layout: true,
    vertex: true,
    fragment: true,
    primitive: true,
    depthStencil: true,
    multisample: true,
  }),
  compute: new KnownKeys<ProgrammableStage>(stage, { constants }),
  vertex: new KnownKeys<RenderPipelineDescriptor['vertex']>({ ...stage, buffers: true }, { constants }),
  fragment: new KnownKeys<Part<RenderPipelineDescriptor, 'fragment'>>(
    { ...stage, targets: true },
    { constants },
  ),
  vertexBuffer: new KnownKeys<VertexBufferLayout>({ arrayStride: true, stepMode: true, attributes: true }),
  attribute: new KnownKeys<VertexBufferLayout['attributes'][number]>({
    shaderLocation: true,
    offset: true,
    format: true,
  }),
  target: new KnownKeys<ColorTarget>({ format: true, blend: true, writeMask: true }),
  blend: new KnownKeys<Part<ColorTarget, 'blend'>>({ color: true, alpha: true }),
  blendComponent: new KnownKeys<BlendComponent>({ operation: true, srcFactor: true, dstFactor: true }),
  primitive: new KnownKeys<Part<RenderPipelineDescriptor, 'primitive'>>(
    { topology: true, frontFace: true, cullMode: true },
    {
      stripIndexFormat: unless(
        choices.indexFormat,
        'Strips take the format of setIndexBuffer. Leave it out.',
      ),
      unclippedDepth: unless([false], 'Depth is always clipped. Clamp it in the vertex shader.'),
    },
  ),
  depthStencil: new KnownKeys<Part<RenderPipelineDescriptor, 'depthStencil'>>({
    format: true,
    depthWriteEnabled: 'flag',
    depthCompare: true,
    depthBias: true,
    depthBiasSlopeScale: true,
    depthBiasClamp: true,
    stencilFront: true,
    stencilBack: true,
    stencilReadMask: true,
    stencilWriteMask: true,
  }),
  stencilFace: new KnownKeys<StencilFace>({ compare: true, failOp: true, depthFailOp: true, passOp: true }),
  multisample: new KnownKeys<Part<RenderPipelineDescriptor, 'multisample'>>(
    { count: true, alphaToCoverageEnabled: 'flag' },
    {
      mask: {
        advice: 'Every sample is written. Return @builtin(sample_mask) from the fragment shader.',
        allows: (mask, { count = 1 }) =>
          Number.isInteger(mask) && (~(mask as number) & ((1 << count) - 1)) === 0,
      },
    },
  ),
};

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
export const computePassKeys = new KnownKeys<{ label?: string }>({ label: true }, { timestampWrites });

export const uploadKeys = new KnownKeys<{ cleared?: boolean }>({ cleared: 'flag' });
