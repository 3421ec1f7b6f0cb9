import type {
  BindGroupDescriptor,
  BindGroupHandle,
  BindGroupLayoutDescriptor,
  BindGroupLayoutHandle,
  BufferDescriptor,
  BufferHandle,
  ComputePipelineDescriptor,
  ComputePipelineHandle,
  DeviceInfo,
  DeviceLimits,
  fixedLimits,
  QuerySetDescriptor,
  QuerySetHandle,
  RenderPipelineDescriptor,
  RenderPipelineHandle,
  ResourceHandle,
  RhiListHandle,
  SamplerDescriptor,
  SamplerHandle,
  ShaderDescriptor,
  ShaderHandle,
  TextureDescriptor,
  TextureHandle,
} from './descriptors.js';
import type { ComputeList, RhiList } from './lists.js';

/** 'submitted' is to the GPU, and 'done' is when the GPU has finished. */
export type RhiListStatus = 'recording' | 'finished' | 'submitted' | 'done';

/**
 * The GPU, from any thread. Creation checks the descriptor and returns a handle with one reference, which any list
 * may use at once. The object is built later; if that fails, the error is reported, work that uses it is skipped, and
 * a readback that depends on such work rejects.
 */
export interface Device {
  readonly info: DeviceInfo;
  readonly limits: DeviceLimits & typeof fixedLimits;

  createBuffer(descriptor: BufferDescriptor): BufferHandle;
  createTexture(descriptor: TextureDescriptor): TextureHandle;
  createSampler(descriptor?: SamplerDescriptor): SamplerHandle;
  createShader(descriptor: ShaderDescriptor): ShaderHandle;
  createBindGroupLayout(descriptor: BindGroupLayoutDescriptor): BindGroupLayoutHandle;
  createBindGroup(descriptor: BindGroupDescriptor): BindGroupHandle;
  createRenderPipeline(descriptor: RenderPipelineDescriptor): RenderPipelineHandle;
  createComputePipeline(descriptor: ComputePipelineDescriptor): ComputePipelineHandle;
  createQuerySet(descriptor: QuerySetDescriptor): QuerySetHandle;

  retain(resource: ResourceHandle): void;
  /**
   * Takes effect after the commands that this thread has enqueued so far. Lists, bind groups and pipelines keep what
   * they use, so release as soon as you have no more use yourself.
   */
  release(resource: ResourceHandle): void;
  /** False once the resource's deletion has been processed. */
  isLive(resource: ResourceHandle): boolean;
  /** True once it is known that the object could not be built. Release it, and try again with a new one. */
  hasFailed(resource: ResourceHandle): boolean;
  /** Runs `scope` with a lifetime hold: a handle that is released meanwhile stays usable until it ends. */
  hold<Result>(scope: () => Result): Result;

  /** A list to record on any thread, and to submit once through the immediate list. Send it as `t.rhiList`. */
  createList(descriptor?: { label?: string }): RhiListHandle;
  /** The same without graphics commands. It runs on the device's compute queue, where there is one. */
  createComputeList(descriptor?: { label?: string }): RhiListHandle;
  /** Lends the list to `recorder`, and then finishes it unless `keepOpen`. A throw finishes it too. */
  record(list: RhiListHandle, recorder: (list: RhiList) => void, options?: { keepOpen?: boolean }): void;
  recordCompute(
    list: RhiListHandle,
    recorder: (list: ComputeList) => void,
    options?: { keepOpen?: boolean },
  ): void;
  listStatus(list: RhiListHandle): RhiListStatus;
}
