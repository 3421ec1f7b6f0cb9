// The lists and encoders that user code records into. Every call checks its arguments and throws at once.
import type { Block } from '../memory/blocks.js';
import type { Address } from '../memory/views.js';
import type { TaskEvent } from '../tasks/graph.js';
import type {
  BindGroupHandle,
  BufferHandle,
  Choice,
  ComputePipelineHandle,
  QuerySetHandle,
  RenderPassDescriptor,
  RenderPipelineHandle,
  RhiListHandle,
  TextureHandle,
  TextureRegion,
} from './descriptors.js';
import type { Readback } from './readback.js';

export type UploadArray =
  Float32Array | Uint32Array | Int32Array | Uint16Array | Int16Array | Uint8Array | Int8Array;

/** State and draws: what a render pass and each chunk of one can record. */
export interface DrawEncoder {
  setPipeline(pipeline: RenderPipelineHandle): void;
  /** `dynamicOffsets` are in binding order, and are copied. A group with just one may take it as a number. */
  setBindGroup(index: number, group: BindGroupHandle, dynamicOffsets?: number | ArrayLike<number>): void;
  setVertexBuffer(slot: number, buffer: BufferHandle, offset?: number): void;
  setIndexBuffer(buffer: BufferHandle, format: Choice<'indexFormat'>, offset?: number): void;
  setViewport(
    x: number,
    y: number,
    width: number,
    height: number,
    minDepth?: number,
    maxDepth?: number,
  ): void;
  setScissorRect(x: number, y: number, width: number, height: number): void;
  setBlendConstant(color: ArrayLike<number>): void;
  setStencilReference(reference: number): void;
  draw(vertexCount: number, instanceCount?: number, firstVertex?: number, firstInstance?: number): void;
  drawIndexed(
    indexCount: number,
    instanceCount?: number,
    firstIndex?: number,
    baseVertex?: number,
    firstInstance?: number,
  ): void;
  drawIndirect(buffer: BufferHandle, offset?: number): void;
  drawIndexedIndirect(buffer: BufferHandle, offset?: number): void;
  insertDebugMarker(label: string): void;
}

export interface RenderPassEncoder extends DrawEncoder {
  /**
   * Runs `loop` over `count` items, at this place in the pass and in their order. Ranges of at least `grain` items
   * are recorded by nested tasks, so the call does not wait, and whatever the loop reads must stay as it is until
   * this body ends. Fewer items are recorded here. Each range starts with the pass's viewport and scissor and with
   * nothing bound, and nothing is bound after the call.
   */
  drawParallel<Args>(loop: DrawLoop<Args>, count: number, args: Args, options?: { grain?: number }): void;
  end(): void;
}

export interface ComputePassEncoder {
  setPipeline(pipeline: ComputePipelineHandle): void;
  setBindGroup(index: number, group: BindGroupHandle, dynamicOffsets?: number | ArrayLike<number>): void;
  /** Sees all that earlier dispatches wrote. */
  dispatchWorkgroups(x: number, y?: number, z?: number): void;
  dispatchWorkgroupsIndirect(buffer: BufferHandle, offset?: number): void;
  end(): void;
}

/**
 * A list without graphics commands. Commands take effect in list order, uploads included, and barriers are worked
 * out for you. Buffer offsets and sizes are bytes, in multiples of 4. While a pass is open, only the pass records.
 */
export interface ComputeList {
  beginComputePass(descriptor?: { label?: string }): ComputePassEncoder;

  /** Copies `data` at once. */
  writeBuffer(buffer: BufferHandle, offset: number, data: ArrayBufferView): void;
  /** Copies `data`, which is tightly packed, at once. */
  writeTexture(texture: TextureHandle, data: ArrayBufferView, region?: TextureRegion): void;
  /**
   * A `writeBuffer` at this place, whose data you fill in afterwards through `heap.view(block)`, on any thread.
   * The block starts as zeros, and belongs to the list: do not free it.
   */
  beginUpload<Data extends UploadArray>(
    buffer: BufferHandle,
    offset: number,
    type: { new (length: number): Data; readonly BYTES_PER_ELEMENT: number },
    length: number,
  ): Block<Data>;
  /** Says that the block is filled, or will be once `after` is done. */
  endUpload(block: Block<UploadArray>, after?: TaskEvent): void;

  clearBuffer(buffer: BufferHandle, offset?: number, size?: number): void;
  copyBufferToBuffer(
    source: BufferHandle,
    sourceOffset: number,
    target: BufferHandle,
    targetOffset: number,
    size: number,
  ): void;
  /** Texels in a buffer are tightly packed. */
  copyBufferToTexture(
    source: BufferHandle,
    offset: number,
    target: TextureHandle,
    region?: TextureRegion,
  ): void;
  copyTextureToBuffer(
    source: TextureHandle,
    target: BufferHandle,
    offset: number,
    region?: TextureRegion,
  ): void;
  copyTextureToTexture(
    source: TextureHandle,
    target: TextureHandle,
    sourceRegion?: TextureRegion,
    targetPlace?: Omit<TextureRegion, 'size'>,
  ): void;

  writeTimestamp(querySet: QuerySetHandle, index: number): void;
  /** Writes each timestamp as 64 bits of ticks. */
  resolveQuerySet(
    querySet: QuerySetHandle,
    first: number,
    count: number,
    target: BufferHandle,
    offset: number,
  ): void;
  pushDebugGroup(label: string): void;
  popDebugGroup(): void;
  insertDebugMarker(label: string): void;

  /** Forbids further recording. Only for lists from `device.createList`: the runtime finishes its own. */
  finish(): void;
}

/** An ordinary list: a pipe's, or one from `device.createList`. */
export interface RhiList extends ComputeList {
  beginRenderPass(descriptor: RenderPassDescriptor): RenderPassEncoder;
  /** Fills every other level from level 0. Needs COPY_SRC and COPY_DST. */
  generateMipmaps(texture: TextureHandle): void;
}

/** The render thread's list. */
export interface ImmediateList extends RhiList {
  /** Submits what this list holds so far, and then `lists` in order. They need not be finished yet. */
  submit(lists?: readonly RhiListHandle[]): void;
  /**
   * Submits a whole pass at this place, which a nested task records into a list of its own. The call does not wait,
   * so whatever the task reads must stay as it is until this body ends.
   */
  launchPass<Kind extends keyof PassKinds, Args>(
    task: PassTask<Kind, Args>,
    args: NoInfer<Args>,
    descriptor?: PassKinds[Kind]['descriptor'],
  ): void;
  /** Return the result from a command that `returns: t.uint8Array`. Needs COPY_SRC. */
  readBuffer(buffer: BufferHandle, offset?: number, size?: number): Readback;
  /** The same for texels, which come tightly packed. */
  readTexture(texture: TextureHandle, region?: TextureRegion): Readback;
  /** Shows `texture` on a window's `surface`, scaled to fit, and submits. Needs COPY_SRC. */
  present(texture: TextureHandle, surface: number): void;
}

/** Records the draws for a range of items, on any thread. Run it with a pass's `drawParallel`. */
export interface DrawLoop<Args> {
  readonly name: string;
  /** Not for users. */
  runHere(draws: DrawEncoder, args: Args, count: number): void;
  /** Not for users. */
  launch(args: Args, range: DrawRange): TaskEvent;
}

export interface DrawRange {
  readonly list: number;
  /** The pass's description, which the pass's own list keeps. */
  readonly pass: Address;
  readonly dynamic: readonly (readonly number[])[];
  readonly begin: number;
  readonly end: number;
}

/** What the task of each kind of pass records into, and what the pass is launched with. */
export interface PassKinds {
  render: { encoder: Omit<RenderPassEncoder, 'end'>; descriptor: RenderPassDescriptor };
  /** `async` puts the pass in a compute list. */
  compute: { encoder: Omit<ComputePassEncoder, 'end'>; descriptor: { label?: string; async?: boolean } };
  copy: { encoder: Omit<RhiList, 'finish'>; descriptor: { label?: string } };
}

/** Records one whole pass on any thread. Give it to a pass of a render graph, or to `launchPass`. */
export interface PassTask<Kind extends keyof PassKinds, Args> {
  readonly name: string;
  readonly kind: Kind;
  /** Not for users. Returns the pass's list, and the event of its being finished. */
  readonly launch: (
    args: Args,
    descriptor: PassKinds[Kind]['descriptor'],
  ) => [list: number, finished: TaskEvent];
}
