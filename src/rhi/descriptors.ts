// What resources and passes are made from. Names, values and defaults are WebGPU's unless a comment says otherwise.
import type { Handle } from '../memory/handles.js';
import type { SampleType, TextureFormat, VertexFormat } from './formats.js';

export type BufferHandle = Handle<'buffer'>;
export type TextureHandle = Handle<'texture'>;
export type SamplerHandle = Handle<'sampler'>;
export type ShaderHandle = Handle<'shader'>;
export type BindGroupLayoutHandle = Handle<'bindGroupLayout'>;
export type BindGroupHandle = Handle<'bindGroup'>;
export type RenderPipelineHandle = Handle<'renderPipeline'>;
export type ComputePipelineHandle = Handle<'computePipeline'>;
export type QuerySetHandle = Handle<'querySet'>;
export type RhiListHandle = Handle<'rhiList'>;
export type ResourceHandle =
  | BufferHandle
  | TextureHandle
  | SamplerHandle
  | ShaderHandle
  | BindGroupLayoutHandle
  | BindGroupHandle
  | RenderPipelineHandle
  | ComputePipelineHandle
  | QuerySetHandle;

export const BufferUsage = {
  COPY_SRC: 0x4,
  COPY_DST: 0x8,
  INDEX: 0x10,
  VERTEX: 0x20,
  UNIFORM: 0x40,
  STORAGE: 0x80,
  INDIRECT: 0x100,
  QUERY_RESOLVE: 0x200,
} as const;
export const TextureUsage = {
  COPY_SRC: 0x1,
  COPY_DST: 0x2,
  TEXTURE_BINDING: 0x4,
  STORAGE_BINDING: 0x8,
  RENDER_ATTACHMENT: 0x10,
} as const;
export const ShaderStage = { VERTEX: 0x1, FRAGMENT: 0x2, COMPUTE: 0x4 } as const;

export const choices = {
  addressMode: ['clamp-to-edge', 'repeat', 'mirror-repeat'],
  filter: ['nearest', 'linear'],
  compare: ['never', 'less', 'equal', 'less-equal', 'greater', 'not-equal', 'greater-equal', 'always'],
  viewDimension: ['2d', '2d-array', 'cube'],
  topology: ['point-list', 'line-list', 'line-strip', 'triangle-list', 'triangle-strip'],
  indexFormat: ['uint16', 'uint32'],
  blendOperation: ['add', 'subtract', 'reverse-subtract', 'min', 'max'],
  blendFactor: [
    'zero',
    'one',
    'src',
    'one-minus-src',
    'src-alpha',
    'one-minus-src-alpha',
    'dst',
    'one-minus-dst',
    'dst-alpha',
    'one-minus-dst-alpha',
    'src-alpha-saturated',
    'constant',
    'one-minus-constant',
  ],
  stencilOperation: [
    'keep',
    'zero',
    'replace',
    'invert',
    'increment-clamp',
    'decrement-clamp',
    'increment-wrap',
    'decrement-wrap',
  ],
  loadOp: ['load', 'clear'],
  storeOp: ['store', 'discard'],
} as const;

export type Choice<Name extends keyof typeof choices> = (typeof choices)[Name][number];

export interface ResourceDescriptor {
  /** Names the resource in errors, logs and graphics debuggers. */
  label?: string;
  /** Lets the resource be deleted while lifetime holds exist. */
  ignoreHolds?: boolean;
}

export interface BufferDescriptor extends ResourceDescriptor {
  /** Bytes, rounded up to a multiple of 4. By default, the size of `contents`. */
  size?: number;
  /** `BufferUsage` flags. */
  usage: number;
  /** Copied at once, and needs no COPY_DST. Whatever it does not cover starts as zero. */
  contents?: ArrayBufferView;
}

export interface TextureDescriptor extends ResourceDescriptor {
  /** Width, height and layers. A cube is a square texture with 6 layers. */
  size: readonly [width: number, height: number, layers?: number];
  format: TextureFormat;
  /** `TextureUsage` flags. */
  usage: number;
  /** 'full' goes down to 1x1. */
  mipLevelCount?: number | 'full';
  sampleCount?: 1 | 4;
  /**
   * Tightly packed texels, layer after layer; copied at once, and needs no COPY_DST. One array is level 0, and the
   * other levels are generated from it. A list gives every level. Without it the texture starts as zero.
   */
  contents?: ArrayBufferView | readonly ArrayBufferView[];
}

export interface SamplerDescriptor extends ResourceDescriptor {
  addressModeU?: Choice<'addressMode'>;
  addressModeV?: Choice<'addressMode'>;
  addressModeW?: Choice<'addressMode'>;
  magFilter?: Choice<'filter'>;
  minFilter?: Choice<'filter'>;
  mipmapFilter?: Choice<'filter'>;
  lodMinClamp?: number;
  lodMaxClamp?: number;
  compare?: Choice<'compare'>;
  maxAnisotropy?: number;
}

/** Give either form or both; a back end takes the one that suits it. */
export interface ShaderDescriptor extends ResourceDescriptor {
  wgsl?: string;
  spirv?: Uint32Array;
}

/** Has exactly one of `buffer`, `sampler`, `texture` and `storageTexture`. */
export interface BindGroupLayoutEntry {
  binding: number;
  /** `ShaderStage` flags. */
  visibility: number;
  buffer?: { type?: 'uniform' | 'storage' | 'read-only-storage'; hasDynamicOffset?: boolean };
  sampler?: { type?: 'filtering' | 'non-filtering' | 'comparison' };
  texture?: { sampleType?: SampleType; viewDimension?: Choice<'viewDimension'>; multisampled?: boolean };
  storageTexture?: {
    format: TextureFormat;
    access?: 'write-only' | 'read-only' | 'read-write';
    viewDimension?: '2d' | '2d-array';
  };
}

export interface BindGroupLayoutDescriptor extends ResourceDescriptor {
  entries: readonly BindGroupLayoutEntry[];
}

/** There are no view objects: an entry names its levels and layers, and the layout gives the dimension. */
export interface BindGroupEntry<Buffer = BufferHandle, Texture = TextureHandle> {
  binding: number;
  buffer?: Buffer;
  offset?: number;
  /** By default, the rest of the buffer. With a dynamic offset, give the size of one item. */
  size?: number;
  sampler?: SamplerHandle;
  texture?: Texture;
  baseMipLevel?: number;
  mipLevelCount?: number;
  baseArrayLayer?: number;
  arrayLayerCount?: number;
}

export interface BindGroupDescriptor<Buffer = BufferHandle, Texture = TextureHandle>
  extends ResourceDescriptor {
  layout: BindGroupLayoutHandle;
  entries: readonly BindGroupEntry<Buffer, Texture>[];
}

export interface ProgrammableStage {
  module: ShaderHandle;
  entryPoint: string;
}

export interface VertexBufferLayout {
  arrayStride: number;
  stepMode?: 'vertex' | 'instance';
  attributes: readonly { shaderLocation: number; offset: number; format: VertexFormat }[];
}

export interface BlendComponent {
  operation?: Choice<'blendOperation'>;
  srcFactor?: Choice<'blendFactor'>;
  dstFactor?: Choice<'blendFactor'>;
}

export interface ColorTarget {
  format: TextureFormat;
  blend?: { color: BlendComponent; alpha: BlendComponent };
  /** Bits 0 to 3 are red, green, blue and alpha. */
  writeMask?: number;
}

export interface StencilFace {
  compare?: Choice<'compare'>;
  failOp?: Choice<'stencilOperation'>;
  depthFailOp?: Choice<'stencilOperation'>;
  passOp?: Choice<'stencilOperation'>;
}

export interface RenderPipelineDescriptor extends ResourceDescriptor {
  /** One layout for each group. A bind group fits when it was made with the very same layout. */
  layout: readonly BindGroupLayoutHandle[];
  vertex: ProgrammableStage & { buffers?: readonly VertexBufferLayout[] };
  fragment?: ProgrammableStage & { targets: readonly ColorTarget[] };
  /** Strips restart at the largest index. */
  primitive?: {
    topology?: Choice<'topology'>;
    frontFace?: 'ccw' | 'cw';
    cullMode?: 'none' | 'front' | 'back';
  };
  depthStencil?: {
    format: TextureFormat;
    depthWriteEnabled?: boolean;
    depthCompare?: Choice<'compare'>;
    depthBias?: number;
    depthBiasSlopeScale?: number;
    depthBiasClamp?: number;
    stencilFront?: StencilFace;
    stencilBack?: StencilFace;
    stencilReadMask?: number;
    stencilWriteMask?: number;
  };
  multisample?: { count?: 1 | 4; alphaToCoverageEnabled?: boolean };
}

export interface ComputePipelineDescriptor extends ResourceDescriptor {
  layout: readonly BindGroupLayoutHandle[];
  compute: ProgrammableStage;
}

/** A set of timestamps. */
export interface QuerySetDescriptor extends ResourceDescriptor {
  count: number;
}

export interface ColorAttachment<Texture = TextureHandle> {
  texture: Texture;
  mipLevel?: number;
  arrayLayer?: number;
  /** Receives the samples of a multisampled `texture`, averaged, in its first level and layer. */
  resolveTarget?: Texture;
  /** By default 'clear' when there is a `clearValue`, and otherwise 'load'. */
  loadOp?: Choice<'loadOp'>;
  storeOp?: Choice<'storeOp'>;
  clearValue?: ArrayLike<number>;
}

/** The stencil, where there is one, is loaded, cleared and stored with the depth. */
export interface DepthStencilAttachment<Texture = TextureHandle> {
  texture: Texture;
  mipLevel?: number;
  arrayLayer?: number;
  /** By default 'clear' when there is a `depthClearValue`, and otherwise 'load'. */
  depthLoadOp?: Choice<'loadOp'>;
  depthStoreOp?: Choice<'storeOp'>;
  depthClearValue?: number;
  stencilClearValue?: number;
  /** Tests without writing, so the pass may also sample the texture. */
  depthReadOnly?: boolean;
}

export interface RenderPassDescriptor<Texture = TextureHandle> {
  label?: string;
  colorAttachments?: readonly ColorAttachment<Texture>[];
  depthStencilAttachment?: DepthStencilAttachment<Texture>;
}

/** Part of one level of a texture. By default all of level 0, every layer. */
export interface TextureRegion {
  mipLevel?: number;
  /** x, y and first layer. */
  origin?: readonly [number, number, number?];
  /** Width, height and layers. By default, all that lies past `origin`. */
  size?: readonly [number, number, number?];
}

export interface DeviceInfo {
  readonly backend: string;
  readonly name: string;
  readonly type: 'discrete' | 'integrated' | 'software' | 'other';
  /** Nanoseconds in one tick of a timestamp, or 0 where the device has no timestamps. */
  readonly timestampPeriod: number;
}

export interface DeviceLimits {
  readonly maxTextureDimension2D: number;
  readonly maxTextureArrayLayers: number;
  readonly maxBufferSize: number;
  readonly maxUniformBufferBindingSize: number;
  readonly maxStorageBufferBindingSize: number;
  readonly minUniformBufferOffsetAlignment: number;
  readonly minStorageBufferOffsetAlignment: number;
  readonly maxComputeWorkgroupsPerDimension: number;
}

/** The same on every device, so that a program which runs on one runs on all. */
export const fixedLimits = {
  maxBindGroups: 4,
  maxBindingsPerBindGroup: 32,
  maxDynamicUniformBuffersPerPipelineLayout: 8,
  maxDynamicStorageBuffersPerPipelineLayout: 4,
  maxVertexBuffers: 8,
  maxVertexAttributes: 16,
  maxVertexBufferArrayStride: 2048,
  maxColorAttachments: 4,
  maxQueries: 4096,
} as const;
