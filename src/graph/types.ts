import type {
  BindGroupDescriptor,
  BindGroupHandle,
  BufferDescriptor,
  BufferHandle,
  ComputePassEncoder,
  ImmediateList,
  RenderPassDescriptor,
  RenderPassEncoder,
  TextureDescriptor,
  TextureHandle,
} from '../runtime/index.js';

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

/** Attachments need no declaring. One that nothing reads afterwards is discarded unless it has a `storeOp`. */
export interface GraphRenderPass extends PassDeclaration, Omit<RenderPassDescriptor<GraphTexture>, 'label'> {
  /** The graph begins and ends the pass. What `drawParallel` hands to workers is recorded alongside later passes. */
  record?(pass: RenderPassEncoder, resources: PassResources): void;
}

export interface GraphComputePass extends PassDeclaration {
  /** Puts the pass in a compute list, so that it can overlap graphics work on a queue of its own. */
  async?: boolean;
  record(pass: ComputePassEncoder, resources: PassResources): void;
}

/** Copies, uploads, readbacks and presents. */
export interface GraphListPass extends PassDeclaration {
  record(list: ImmediateList, resources: PassResources): void;
}

/** Declares one run. Passes run in the order added; one whose results nothing needs is culled. */
export interface GraphBuilder {
  /** A transient: its memory is reused within the run and between runs, so a pass must write it before any reads it. */
  createTexture(descriptor: Omit<TextureDescriptor, 'contents' | 'ignoreHolds'>): GraphTexture;
  createBuffer(descriptor: Pick<BufferDescriptor, 'label' | 'usage'> & { size: number }): GraphBuffer;
  /** A resource that outlives the run. Passes that write one are never culled. */
  importTexture(texture: TextureHandle, label?: string): GraphTexture;
  importBuffer(buffer: BufferHandle, label?: string): GraphBuffer;
  addRenderPass(pass: GraphRenderPass): void;
  addComputePass(pass: GraphComputePass): void;
  addPass(pass: GraphListPass): void;
}

export interface GraphReport {
  /** Labels of the passes, in order. */
  readonly recorded: readonly string[];
  readonly culled: readonly string[];
  /** The transients that recorded passes used, and the RHI resources that served them. */
  readonly transients: number;
  readonly allocations: number;
}
