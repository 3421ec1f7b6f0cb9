import type { TaskEvent } from '../tasks/events.js';
import type {
  BindGroupDescriptor,
  BindGroupHandle,
  BindGroupLayoutHandle,
  BufferDescriptor,
  BufferHandle,
  ComputePipelineHandle,
  DeviceInfo,
  DeviceLimits,
  DeviceProfile,
  fixedLimits,
  QuerySetDescriptor,
  QuerySetHandle,
  RenderBundleDescriptor,
  RenderBundleHandle,
  RenderPipelineHandle,
  ResourceHandle,
  RhiListHandle,
  SamplerDescriptor,
  SamplerHandle,
  ShaderHandle,
  TextureDescriptor,
  TextureHandle,
} from './descriptors.js';
import type { FeatureName } from './features.js';
import type { BundleEncoder, ComputeList, OpenList, RhiList } from './lists.js';
import type {
  BindGroupLayoutDescriptor,
  ComputePipelineDescriptor,
  RenderPipelineDescriptor,
  ShaderDescriptor,
} from './pipeline-descriptors.js';

/** How far an RHI list has got: still open, closed to recording, submitted to the GPU, or finished by the GPU. */
export type RhiListStatus = 'recording' | 'finished' | 'submitted' | 'done';

/**
 * The GPU, from any thread. Creation checks the descriptor and returns a handle with one reference, which any list
 * may use at once. The object is built later; if that fails, the error is reported, work that uses it is skipped, and
 * a readback that depends on such work rejects.
 */
export interface Device {
  /** Which back end and GPU are in use. */
  readonly info: DeviceInfo;
  /** The optional features that this device has. All of them are turned on. */
  readonly features: ReadonlySet<FeatureName>;
  /** The largest sizes and counts, and the offset alignments, that this device allows. */
  readonly limits: DeviceLimits & typeof fixedLimits;
  /**
   * Has this thread's checks, and its `features` and `limits`, follow a lesser device. Pipelines that it creates must then
   * also fit their shaders as strictly as on WebGPU. Null ends that.
   *
   * @example
   * device.restrict({ limits: { maxTextureDimension2D: 4096 } });
   */
  restrict(profile: DeviceProfile | null): void;

  /** Creates a buffer, filled with its `contents` or with zeros. */
  createBuffer(descriptor: BufferDescriptor): BufferHandle;
  /**
   * Creates a texture, filled with its `contents` or with zeros.
   *
   * @example
   * const target = device.createTexture({
   *   size: [640, 480],
   *   format: 'rgba8unorm',
   *   usage: TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC,
   * });
   */
  createTexture(descriptor: TextureDescriptor): TextureHandle;
  /** Creates a sampler. By default it takes the nearest texel, and clamps to the edge. */
  createSampler(descriptor?: SamplerDescriptor): SamplerHandle;
  /** Creates a shader module from WGSL or SPIR-V. It compiles later, and an error in it is reported then. */
  createShader(descriptor: ShaderDescriptor): ShaderHandle;
  /** Declares the bindings of one `@group`, for bind groups and pipelines to share. */
  createBindGroupLayout(descriptor: BindGroupLayoutDescriptor): BindGroupLayoutHandle;
  /**
   * Binds resources to each entry of a layout, and keeps them alive.
   *
   * @example
   * const layout = device.createBindGroupLayout({
   *   entries: [{ binding: 0, visibility: ShaderStage.VERTEX, buffer: { type: 'uniform' } }],
   * });
   * const group = device.createBindGroup({ layout, entries: [{ binding: 0, buffer: uniforms }] });
   */
  createBindGroup(descriptor: BindGroupDescriptor): BindGroupHandle;
  /**
   * Creates a pipeline for passes whose attachments have these formats and this sample count.
   *
   * @example
   * const module = device.createShader({ wgsl });
   * const pipeline = device.createRenderPipeline({
   *   layout: [],
   *   vertex: { module, entryPoint: 'vertexMain' },
   *   fragment: { module, entryPoint: 'fragmentMain', targets: [{ format: 'rgba8unorm' }] },
   * });
   */
  createRenderPipeline(descriptor: RenderPipelineDescriptor): RenderPipelineHandle;
  /** Creates a pipeline for compute passes. */
  createComputePipeline(descriptor: ComputePipelineDescriptor): ComputePipelineHandle;
  /**
   * The layout of one of a pipeline's groups, at once. It adds no reference: the pipeline keeps the layout alive, as
   * does each bind group that is made with it.
   *
   * @example
   * const layout = device.getBindGroupLayout(pipeline, 0);
   * const group = device.createBindGroup({ layout, entries: [{ binding: 0, buffer: uniforms }] });
   */
  getBindGroupLayout(
    pipeline: RenderPipelineHandle | ComputePipelineHandle,
    index: number,
  ): BindGroupLayoutHandle;
  /** Creates a set of occlusion queries, or of timestamps, which need the feature 'timestamp-query'. */
  createQuerySet(descriptor: QuerySetDescriptor): QuerySetHandle;
  /**
   * Records draws once, for `executeBundles` to replay in any pass with these attachments. The bundle keeps alive what
   * it uses. `draws` is valid only during the call.
   *
   * @example
   * const bundle = device.createRenderBundle({ colorFormats: ['rgba8unorm'] }, (draws) => {
   *   draws.setPipeline(pipeline);
   *   draws.draw(3);
   * });
   */
  createRenderBundle(
    descriptor: RenderBundleDescriptor,
    record: (draws: BundleEncoder) => void,
  ): RenderBundleHandle;

  /** Adds a reference, which needs a `release` of its own. */
  retain(resource: ResourceHandle): void;
  /**
   * Drops a reference, after the commands that this thread has enqueued so far have run. RHI lists, bind groups and
   * pipelines keep what they use, so release a resource as soon as your own code is done with it.
   */
  release(resource: ResourceHandle): void;
  /** Whether the handle can still be used. A released resource stays live until its deletion is processed. */
  isLive(resource: ResourceHandle): boolean;
  /** True once it is known that the object could not be built. Release it, and try again with a new one. */
  hasFailed(resource: ResourceHandle): boolean;
  /** An event that is done when every resource created so far has been built, or has failed and been reported. */
  whenBuilt(): TaskEvent;
  /**
   * Runs `scope` with a hold, which defers deletions: a handle that is released meanwhile stays usable until it ends.
   */
  hold<Result>(scope: () => Result): Result;

  /**
   * Creates an RHI list to record on any thread, and to submit once through the immediate list. Send it as `t.rhiList`.
   *
   * @example
   * const handle = device.createList({ label: 'Reset counters' });
   * device.record(handle, (list) => list.clearBuffer(counters));
   * immediate.submit([handle]);
   */
  createList(descriptor?: { label?: string }): RhiListHandle;
  /** Creates an RHI list without graphics commands. It runs on the device's compute queue, where there is one. */
  createComputeList(descriptor?: { label?: string }): RhiListHandle;
  /**
   * Calls `recorder` with the list, which is valid only during that call. It then finishes the list, unless `keepOpen`
   * is set. A throw finishes it either way.
   */
  record(list: RhiListHandle, recorder: (list: RhiList) => void, options?: { keepOpen?: boolean }): void;
  /** Like `record`, without graphics commands. A list from `createComputeList` needs this one. */
  recordCompute(
    list: RhiListHandle,
    recorder: (list: ComputeList) => void,
    options?: { keepOpen?: boolean },
  ): void;
  /**
   * Like `record`, for code that cannot record inside one call. The list is this thread's until you finish or discard it.
   *
   * @example
   * const list = device.openList(handle);
   * list.clearBuffer(counters);
   * list.finish();
   */
  openList(list: RhiListHandle): OpenList;
  /** Frees a list in place of its submit. None of its commands run, and nothing is poisoned. */
  discardList(list: RhiListHandle): void;
  /** How far the list has got, without waiting. */
  listStatus(list: RhiListHandle): RhiListStatus;
}
