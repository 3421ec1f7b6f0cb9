// The RHI (render hardware interface): a GPU API in the shape of WebGPU, which any thread may call. This file is its
// public part. Work passes through its folders in this order:
//
//   resources/  Any thread checks a descriptor and gets a handle at once. Also reference counts and deletion.
//   wgsl/       What the RHI reads in a shader's source: entry points, overrides, bindings and line marks.
//   record/     Any thread checks commands and writes them to an RHI list, as words in shared memory.
//   execute/    The RHI thread takes lists in submit order, works out barriers, has them translated and submits them.
//   driver/     What a back end implements. driver/commands.ts is the table of commands, and says how to add one.
//
// host.ts is what the runtime calls, and driver-host.ts implements it. In these folders, "list" means an RHI list.
export { descriptorKeys } from './descriptor-keys.js';
export {
  type BindGroupDescriptor,
  type BindGroupEntry,
  type BindGroupHandle,
  type BindGroupLayoutHandle,
  type BufferDescriptor,
  type BufferHandle,
  BufferUsage,
  type ColorAttachment,
  type ComputePassDescriptor,
  type ComputePipelineHandle,
  type DepthStencilAttachment,
  type DeviceInfo,
  type DeviceLimits,
  type DeviceProfile,
  type QuerySetDescriptor,
  type QuerySetHandle,
  type RenderBundleDescriptor,
  type RenderBundleHandle,
  type RenderPassDescriptor,
  type RenderPipelineHandle,
  type ResourceHandle,
  type RhiListHandle,
  type SamplerDescriptor,
  type SamplerHandle,
  type ShaderHandle,
  ShaderStage,
  type TexelLayout,
  type TextureDescriptor,
  type TextureHandle,
  type TextureRegion,
  TextureUsage,
} from './descriptors.js';
export { device } from './device.js';
export type { Device, RhiListStatus } from './device-api.js';
export { defineDrawLoop } from './draw-loop.js';
export type { FeatureName } from './features.js';
export { type FormatTraits, type TextureFormat, textureFormats, type VertexFormat } from './formats.js';
export type { Backend } from './host.js';
export type {
  BundleEncoder,
  ComputeList,
  ComputePassEncoder,
  DrawEncoder,
  DrawLoop,
  ImmediateList,
  IndirectCopy,
  OpenList,
  PassTask,
  RenderPassEncoder,
  RhiList,
} from './lists.js';
export { definePassTask } from './pass-task.js';
export type {
  BindGroupLayoutDescriptor,
  BindGroupLayoutEntry,
  ColorTarget,
  ComputePipelineDescriptor,
  PipelineLayout,
  ProgrammableStage,
  RenderPipelineDescriptor,
  ShaderDescriptor,
  VertexBufferLayout,
} from './pipeline-descriptors.js';
export type { Readback } from './readback.js';
