import type {
  BindGroupDescriptor,
  BindGroupHandle,
  BufferDescriptor,
  BufferHandle,
  ComputePassEncoder,
  ImmediateList,
  PassTask,
  RenderPassDescriptor,
  RenderPassEncoder,
  TextureDescriptor,
  TextureHandle,
} from '../core.js';

/** A texture of one run of a graph. It has a handle only while a pass that declares it is recorded. */
export interface GraphTexture {
  /** Tells it from a buffer. */
  readonly kind: 'texture';
  /** Its name in errors. */
  readonly label: string;
}

/** A buffer of one run of a graph. It has a handle only while a pass that declares it is recorded. */
export interface GraphBuffer {
  /** Tells it from a texture. */
  readonly kind: 'buffer';
  /** Its name in errors. */
  readonly label: string;
}

/** What a pass can read or write. */
export type GraphResource = GraphTexture | GraphBuffer;

/** Gives a pass the RHI handles of the resources that it declared. Asking for any other throws `RP_BAD_GRAPH`. */
export interface PassResources {
  /** The handle of a texture among the pass's reads, writes or attachments. */
  texture(texture: GraphTexture): TextureHandle;
  /** The handle of a buffer among the pass's reads or writes. */
  buffer(buffer: GraphBuffer): BufferHandle;
  /** A bind group that may name the graph's resources. The graph owns it, and keeps it for the next run. */
  bindGroup(
    descriptor: BindGroupDescriptor<GraphBuffer | BufferHandle, GraphTexture | TextureHandle>,
  ): BindGroupHandle;
}

/** What every kind of pass declares. */
export interface PassDeclaration {
  /** Its name in errors, traces and the report. */
  label: string;
  /** The resources that it reads. An earlier pass must have written each transient among them. */
  reads?: readonly GraphResource[];
  /** The resources that it writes. A write may be partial, so keeping this pass also keeps the earlier writers. */
  writes?: readonly GraphResource[];
  /** Keeps the pass although nothing uses what it writes: for a readback or a present. */
  sideEffect?: boolean;
}

/** In place of `record`: a worker records the whole pass, alongside the passes after it. */
export interface TaskDeclaration<Kind extends 'render' | 'compute' | 'copy', Args> {
  /** A task from `definePassTask`, of the same kind as the pass. */
  task?: PassTask<Kind, Args>;
  /** Gives the task's arguments. It is called during the run, and only if the pass is kept. */
  args?(resources: PassResources): NoInfer<Args>;
}

/**
 * A render pass. Its attachments count as reads and writes without being listed. A transient one that no later pass
 * needs is discarded, unless it has a `storeOp`.
 */
export interface GraphRenderPass<Args = unknown>
  extends PassDeclaration,
    TaskDeclaration<'render', Args>,
    Omit<RenderPassDescriptor<GraphTexture>, 'label'> {
  /**
   * Records the draws. The graph begins and ends the pass. What `drawParallel` gives to workers is recorded alongside
   * later passes.
   */
  record?(pass: RenderPassEncoder, resources: PassResources): void;
}

/** A compute pass. It needs a `record` or a `task`. */
export interface GraphComputePass<Args = unknown> extends PassDeclaration, TaskDeclaration<'compute', Args> {
  /** Puts the pass in a compute list, so that it can overlap graphics work on a queue of its own. */
  async?: boolean;
  /** If the pass fails, what it writes stays as it was. A throw in `record` or `args` is reported, and the run goes on. */
  optional?: boolean;
  /** Records the dispatches. The graph begins and ends the pass. */
  record?(pass: ComputePassEncoder, resources: PassResources): void;
}

/** Work outside any render or compute pass: copies and uploads, and with `record` also readbacks and presents. */
export interface GraphListPass<Args = unknown> extends PassDeclaration, TaskDeclaration<'copy', Args> {
  /** Records straight onto the immediate list. */
  record?(immediate: ImmediateList, resources: PassResources): void;
}

/**
 * Declares the resources and passes of one run. Passes run in the order added, and one whose results nothing needs is
 * culled.
 *
 * @example
 * graph.run(immediate, (builder) => {
 *   const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING;
 *   const lit = builder.createTexture({ label: 'Lit', size: [width, height], format: 'rgba16float', usage });
 *   builder.addRenderPass({ label: 'Base', colorAttachments: [{ texture: lit, clearValue: [1, 0, 0, 1] }] });
 *   builder.addRenderPass({
 *     label: 'Tone map',
 *     reads: [lit],
 *     colorAttachments: [{ texture: builder.importTexture(output), loadOp: 'clear' }],
 *     record(pass, resources) {
 *       pass.setPipeline(toneMap);
 *       pass.setBindGroup(0, resources.bindGroup({ layout, entries: [{ binding: 0, texture: lit }] }));
 *       pass.draw(3);
 *     },
 *   });
 * });
 */
export interface GraphBuilder {
  /**
   * Declares a transient texture. Its memory is reused within and between runs, so a pass must write it before any
   * reads it.
   */
  createTexture(descriptor: Omit<TextureDescriptor, 'contents' | 'ignoreHolds'>): GraphTexture;
  /** Declares a transient buffer, under the same rule. */
  createBuffer(descriptor: Pick<BufferDescriptor, 'label' | 'usage'> & { size: number }): GraphBuffer;
  /** Brings in a texture that outlives the run. A pass that writes it is never culled. */
  importTexture(texture: TextureHandle, label?: string): GraphTexture;
  /** Brings in a buffer that outlives the run. A pass that writes it is never culled. */
  importBuffer(buffer: BufferHandle, label?: string): GraphBuffer;
  /** Adds a pass that draws into attachments. */
  addRenderPass<Args>(pass: GraphRenderPass<Args>): void;
  /** Adds a pass of compute dispatches. */
  addComputePass<Args>(pass: GraphComputePass<Args>): void;
  /** Adds a pass of copies, uploads, readbacks or presents. */
  addPass<Args>(pass: GraphListPass<Args>): void;
}

/** What one run did. */
export interface GraphReport {
  /** The labels of the passes that were recorded, in order. */
  readonly recorded: readonly string[];
  /** The labels of the passes that nothing needed. */
  readonly culled: readonly string[];
  /** How many transients the recorded passes used. */
  readonly transients: number;
  /** How many RHI resources served those transients. */
  readonly allocations: number;
}
