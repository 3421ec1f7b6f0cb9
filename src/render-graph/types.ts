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
  readonly kind: 'texture';
  readonly label: string;
}

export interface GraphBuffer {
  readonly kind: 'buffer';
  readonly label: string;
}

export type GraphResource = GraphTexture | GraphBuffer;

/** The resources that a pass declared. */
export interface PassResources {
  texture(texture: GraphTexture): TextureHandle;
  buffer(buffer: GraphBuffer): BufferHandle;
  /** A bind group that may name the graph's resources. The graph owns it, and keeps it for the next run. */
  bindGroup(
    descriptor: BindGroupDescriptor<GraphBuffer | BufferHandle, GraphTexture | TextureHandle>,
  ): BindGroupHandle;
}

export interface PassDeclaration {
  label: string;
  reads?: readonly GraphResource[];
  /** A write may be partial, so the passes that wrote before it are kept with it. */
  writes?: readonly GraphResource[];
  /** Keeps the pass although nothing uses what it writes: for a readback or a present. */
  sideEffect?: boolean;
}

/** In place of `record`: a worker records the whole pass, alongside the passes after it. */
export interface TaskDeclaration<Kind extends 'render' | 'compute' | 'copy', Args> {
  task?: PassTask<Kind, Args>;
  /** Gives the task's arguments. It is called during the run, and only if the pass is kept. */
  args?(resources: PassResources): NoInfer<Args>;
}

/** Attachments need no declaring. One that nothing reads afterwards is discarded unless it has a `storeOp`. */
export interface GraphRenderPass<Args = unknown>
  extends PassDeclaration,
    TaskDeclaration<'render', Args>,
    Omit<RenderPassDescriptor<GraphTexture>, 'label'> {
  /** The graph begins and ends the pass. What `drawParallel` hands to workers is recorded alongside later passes. */
  record?(pass: RenderPassEncoder, resources: PassResources): void;
}

export interface GraphComputePass<Args = unknown> extends PassDeclaration, TaskDeclaration<'compute', Args> {
  /** Puts the pass in a compute list, so that it can overlap graphics work on a queue of its own. */
  async?: boolean;
  record?(pass: ComputePassEncoder, resources: PassResources): void;
}

/** Copies and uploads, and with `record` also readbacks and presents. */
export interface GraphListPass<Args = unknown> extends PassDeclaration, TaskDeclaration<'copy', Args> {
  record?(list: ImmediateList, resources: PassResources): void;
}

/** Declares one run. Passes run in the order added; one whose results nothing needs is culled. */
export interface GraphBuilder {
  /** A transient: its memory is reused within the run and between runs, so a pass must write it before any reads it. */
  createTexture(descriptor: Omit<TextureDescriptor, 'contents' | 'ignoreHolds'>): GraphTexture;
  createBuffer(descriptor: Pick<BufferDescriptor, 'label' | 'usage'> & { size: number }): GraphBuffer;
  /** A resource that outlives the run. Passes that write one are never culled. */
  importTexture(texture: TextureHandle, label?: string): GraphTexture;
  importBuffer(buffer: BufferHandle, label?: string): GraphBuffer;
  addRenderPass<Args>(pass: GraphRenderPass<Args>): void;
  addComputePass<Args>(pass: GraphComputePass<Args>): void;
  addPass<Args>(pass: GraphListPass<Args>): void;
}

export interface GraphReport {
  /** Labels of the passes, in order. */
  readonly recorded: readonly string[];
  readonly culled: readonly string[];
  /** The transients that recorded passes used, and the RHI resources that served them. */
  readonly transients: number;
  readonly allocations: number;
}
