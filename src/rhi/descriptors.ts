// What resources and passes are made from. Names, values and defaults are WebGPU's unless a comment says otherwise.
// Shaders, layouts and pipelines are in pipeline-descriptors.ts.
import type { Handle } from '../memory/handles.js';
import type { FeatureName } from './features.js';
import { aspects, type TextureFormat } from './formats.js';

/** A buffer, from `device.createBuffer`. Its argument type is `t.buffer`. */
export type BufferHandle = Handle<'buffer'>;
/** A texture, from `device.createTexture`. Its argument type is `t.texture`. */
export type TextureHandle = Handle<'texture'>;
/** A sampler, from `device.createSampler`. Its argument type is `t.sampler`. */
export type SamplerHandle = Handle<'sampler'>;
/** A shader module, from `device.createShader`. Its argument type is `t.shader`. */
export type ShaderHandle = Handle<'shader'>;
/** A bind group layout, from `device.createBindGroupLayout`. Its argument type is `t.bindGroupLayout`. */
export type BindGroupLayoutHandle = Handle<'bindGroupLayout'>;
/** A bind group, from `device.createBindGroup`. Its argument type is `t.bindGroup`. */
export type BindGroupHandle = Handle<'bindGroup'>;
/** A render pipeline, from `device.createRenderPipeline`. Its argument type is `t.renderPipeline`. */
export type RenderPipelineHandle = Handle<'renderPipeline'>;
/** A compute pipeline, from `device.createComputePipeline`. Its argument type is `t.computePipeline`. */
export type ComputePipelineHandle = Handle<'computePipeline'>;
/** A query set, from `device.createQuerySet`. Its argument type is `t.querySet`. */
export type QuerySetHandle = Handle<'querySet'>;
/** A render bundle, from `device.createRenderBundle`. Its argument type is `t.renderBundle`. */
export type RenderBundleHandle = Handle<'renderBundle'>;
/** An RHI list, from `device.createList` or `device.createComputeList`. Its argument type is `t.rhiList`. */
export type RhiListHandle = Handle<'rhiList'>;
/** Any handle that `device.retain` and `device.release` count. */
export type ResourceHandle =
  | BufferHandle
  | TextureHandle
  | SamplerHandle
  | ShaderHandle
  | BindGroupLayoutHandle
  | BindGroupHandle
  | RenderPipelineHandle
  | ComputePipelineHandle
  | QuerySetHandle
  | RenderBundleHandle;

/** What a buffer may be used for, as WebGPU's `GPUBufferUsage`. Combine the flags with `|`. */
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
/** What a texture may be used for, as WebGPU's `GPUTextureUsage`. Combine the flags with `|`. */
export const TextureUsage = {
  COPY_SRC: 0x1,
  COPY_DST: 0x2,
  TEXTURE_BINDING: 0x4,
  STORAGE_BINDING: 0x8,
  RENDER_ATTACHMENT: 0x10,
} as const;
/** The stages that can see a binding, as WebGPU's `GPUShaderStage`. Combine the flags with `|`. */
export const ShaderStage = { VERTEX: 0x1, FRAGMENT: 0x2, COMPUTE: 0x4 } as const;

/** The values of each enumeration in the descriptors. */
export const choices = {
  addressMode: ['clamp-to-edge', 'repeat', 'mirror-repeat'],
  filter: ['nearest', 'linear'],
  compare: ['never', 'less', 'equal', 'less-equal', 'greater', 'not-equal', 'greater-equal', 'always'],
  dimension: ['1d', '2d', '3d'],
  viewDimension: ['1d', '2d', '2d-array', 'cube', 'cube-array', '3d'],
  aspect: aspects,
  queryType: ['timestamp', 'occlusion'],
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

/** What every resource's descriptor may have. */
export interface ResourceDescriptor {
  /** Names the resource in errors, logs and graphics debuggers. */
  label?: string;
  /** Lets the resource be deleted even while holds exist. */
  ignoreHolds?: boolean;
}

/** For `device.createBuffer`. */
export interface BufferDescriptor extends ResourceDescriptor {
  /** Bytes, rounded up to a multiple of 4. By default, the size of `contents`. */
  size?: number;
  /** `BufferUsage` flags. */
  usage: number;
  /** Copied at once, and needs no COPY_DST. Whatever it does not cover starts as zero. */
  contents?: ArrayBufferView;
}

/** For `device.createTexture`. */
export interface TextureDescriptor extends ResourceDescriptor {
  /** Width, height, and layers or depth. A cube is a square 2D texture with 6 layers. */
  size: readonly [width: number, height?: number, depthOrArrayLayers?: number];
  dimension?: Choice<'dimension'>;
  format: TextureFormat;
  /** The other formats that bind groups and attachments may view it in: `format` with or without `-srgb`. */
  viewFormats?: readonly TextureFormat[];
  /** `TextureUsage` flags. */
  usage: number;
  /** 'full' goes down to 1x1. */
  mipLevelCount?: number | 'full';
  sampleCount?: 1 | 4;
  /**
   * Tightly packed texels or blocks, layer after layer. They are copied at once, and need no COPY_DST. One typed array is level
   * 0, and the other levels are generated from it. An array of them gives every level. By default, zeros.
   */
  contents?: ArrayBufferView | readonly ArrayBufferView[];
}

/** For `device.createSampler`. Its fields and defaults are WebGPU's. */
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

/**
 * The buffer, sampler or texture at one binding. There are no view objects: an entry names its levels and layers, and
 * the layout gives the dimension.
 */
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
  /** The texture's own format, or one of its `viewFormats`. */
  format?: TextureFormat;
  /** Of a format with both depth and stencil, 'all' binds the depth. */
  aspect?: Choice<'aspect'>;
  /** If given, it must be the layout's `viewDimension`. */
  dimension?: Choice<'viewDimension'>;
}

/** For `device.createBindGroup`. It has one entry for each of the layout's. */
export interface BindGroupDescriptor<Buffer = BufferHandle, Texture = TextureHandle>
  extends ResourceDescriptor {
  layout: BindGroupLayoutHandle;
  entries: readonly BindGroupEntry<Buffer, Texture>[];
}

/** For `device.createQuerySet`. */
export interface QuerySetDescriptor extends ResourceDescriptor {
  /** By default 'timestamp'. */
  type?: Choice<'queryType'>;
  count: number;
}

/** For `device.createRenderBundle`: the attachments of the passes that the bundle can be executed in. */
export interface RenderBundleDescriptor extends ResourceDescriptor {
  colorFormats?: readonly (TextureFormat | null)[];
  depthStencilFormat?: TextureFormat;
  sampleCount?: 1 | 4;
  /** Promises not to write the depth, as a pass with read-only depth demands. */
  depthReadOnly?: boolean;
  /** Likewise for the stencil. */
  stencilReadOnly?: boolean;
}

/** One level and layer of a texture, or one slice of a 3D texture, for a render pass to draw to. */
export interface ColorAttachment<Texture = TextureHandle> {
  texture: Texture;
  mipLevel?: number;
  arrayLayer?: number;
  /** Needed for a 3D texture, and only for that. */
  depthSlice?: number;
  /** The format that `texture` and `resolveTarget` are viewed in. By default that of `texture`. */
  format?: TextureFormat;
  /** Receives the samples of a multisampled `texture`, averaged. */
  resolveTarget?: Texture;
  resolveMipLevel?: number;
  resolveArrayLayer?: number;
  /** By default 'clear' when there is a `clearValue`, and otherwise 'load'. */
  loadOp?: Choice<'loadOp'>;
  /** By default 'store'. After 'discard' the contents are zeros on WebGPU, and undefined on Vulkan. */
  storeOp?: Choice<'storeOp'>;
  clearValue?: ArrayLike<number>;
}

/** A render pass's depth and stencil buffer. The fields of an aspect that the format lacks have no effect. */
export interface DepthStencilAttachment<Texture = TextureHandle> {
  texture: Texture;
  mipLevel?: number;
  arrayLayer?: number;
  /** By default 'clear' when there is a `depthClearValue`, and otherwise 'load'. */
  depthLoadOp?: Choice<'loadOp'>;
  depthStoreOp?: Choice<'storeOp'>;
  depthClearValue?: number;
  /** Tests without writing, so the pass may also sample the depth. */
  depthReadOnly?: boolean;
  /** By default as the depth. For 'stencil8', 'clear' when there is a `stencilClearValue`. */
  stencilLoadOp?: Choice<'loadOp'>;
  /** By default as the depth. */
  stencilStoreOp?: Choice<'storeOp'>;
  stencilClearValue?: number;
  /** By default as the depth, unless there is a `stencilLoadOp` or `stencilStoreOp`. */
  stencilReadOnly?: boolean;
}

/** For `beginComputePass`. */
export interface ComputePassDescriptor {
  label?: string;
  /** If the pass cannot run, what it would have written stays as it was, and is not poisoned. Not in WebGPU. */
  optional?: boolean;
}

/** For `beginRenderPass`. It needs at least one attachment, and all must have the same size and sample count. */
export interface RenderPassDescriptor<Texture = TextureHandle> extends ComputePassDescriptor {
  /** `null` leaves a `@location` without an attachment. */
  colorAttachments?: readonly (ColorAttachment<Texture> | null)[];
  depthStencilAttachment?: DepthStencilAttachment<Texture>;
  /** Where `beginOcclusionQuery` writes. */
  occlusionQuerySet?: QuerySetHandle;
}

/** Part of one level of a texture. By default all of level 0, every layer. */
export interface TextureRegion {
  mipLevel?: number;
  /** x, y, and first layer or slice. In a compressed format, at the corner of a block. */
  origin?: readonly [number, number?, number?];
  /** Width, height, and layers or slices, in texels that make whole blocks. By default, all that lies past `origin`. */
  size?: readonly [number, number?, number?];
  /** Memory and buffers hold one aspect, so a format with both depth and stencil needs this. */
  aspect?: Choice<'aspect'>;
}

/** A region, and how its texels lie in memory or in a buffer. By default they are tightly packed. */
export interface TexelLayout extends TextureRegion {
  /** From one row of texels or blocks to the next. Any multiple of their size will do. */
  bytesPerRow?: number;
  /** Such rows from one layer or slice to the next. */
  rowsPerImage?: number;
}

/** Which back end and GPU a runtime uses. */
export interface DeviceInfo {
  readonly backend: string;
  readonly name: string;
  readonly type: 'discrete' | 'integrated' | 'software' | 'other';
  /** Nanoseconds in one tick of a timestamp, or 0 where the device has no timestamps. */
  readonly timestampPeriod: number;
}

/** What a pipeline's shaders may use. They are checked when the pipeline is built. */
export interface ShaderLimits {
  readonly maxSampledTexturesPerShaderStage: number;
  readonly maxSamplersPerShaderStage: number;
  readonly maxStorageBuffersPerShaderStage: number;
  readonly maxStorageTexturesPerShaderStage: number;
  readonly maxUniformBuffersPerShaderStage: number;
  readonly maxInterStageShaderVariables: number;
  readonly maxComputeWorkgroupStorageSize: number;
  readonly maxComputeInvocationsPerWorkgroup: number;
  readonly maxComputeWorkgroupSizeX: number;
  readonly maxComputeWorkgroupSizeY: number;
  readonly maxComputeWorkgroupSizeZ: number;
}

/** The limits that differ between devices, by WebGPU's names. Sizes and alignments of buffers are bytes. */
export interface DeviceLimits extends ShaderLimits {
  readonly maxTextureDimension1D: number;
  readonly maxTextureDimension2D: number;
  readonly maxTextureDimension3D: number;
  readonly maxTextureArrayLayers: number;
  readonly maxBufferSize: number;
  readonly maxUniformBufferBindingSize: number;
  readonly maxStorageBufferBindingSize: number;
  readonly minUniformBufferOffsetAlignment: number;
  readonly minStorageBufferOffsetAlignment: number;
  readonly maxComputeWorkgroupsPerDimension: number;
  readonly maxColorAttachments: number;
  readonly maxColorAttachmentBytesPerSample: number;
}

/** For `device.restrict`: a lesser device. */
export interface DeviceProfile {
  /** By default none. */
  readonly features?: readonly FeatureName[];
  /** Those that are left out, or that are better than the device's, stay the device's. */
  readonly limits?: Partial<DeviceLimits>;
}

/** The same on every device, so that a program which runs on one runs on all. */
export const fixedLimits = {
  maxBindGroups: 4,
  maxBindingsPerBindGroup: 1000,
  maxDynamicUniformBuffersPerPipelineLayout: 8,
  maxDynamicStorageBuffersPerPipelineLayout: 4,
  maxVertexBuffers: 8,
  maxVertexAttributes: 16,
  maxVertexBufferArrayStride: 2048,
  maxQueries: 4096,
} as const;
