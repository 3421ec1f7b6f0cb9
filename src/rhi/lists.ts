// The RHI lists and encoders that user code records into. Every call checks its arguments, and throws at once if they
// are wrong. record/ implements them.
import type { Block } from '../memory/blocks.js';
import type { Address } from '../memory/views.js';
import type { TaskEvent } from '../tasks/events.js';
import type {
  BindGroupHandle,
  BufferHandle,
  Choice,
  ComputePassDescriptor,
  ComputePipelineHandle,
  QuerySetHandle,
  RenderBundleHandle,
  RenderPassDescriptor,
  RenderPipelineHandle,
  RhiListHandle,
  TexelLayout,
  TextureHandle,
  TextureRegion,
} from './descriptors.js';
import type { Readback } from './readback.js';

/** The arrays that `beginUpload` can fill. */
export type UploadArray =
  Float32Array | Uint32Array | Int32Array | Uint16Array | Int16Array | Uint8Array | Int8Array;

/**
 * Where the GPU reads an indirect command's arguments in place of the buffer that it names, which is checked and counts as
 * used all the same. It is for arguments that a shader has copied and validated.
 */
export interface IndirectCopy {
  readonly buffer: BufferHandle;
  readonly offset: number;
}

/** State and draws: what a render pass, and each range of a draw loop, can record. The methods are WebGPU's. */
export interface DrawEncoder {
  /** The pipeline's formats and sample count must be those of the pass's attachments. */
  setPipeline(pipeline: RenderPipelineHandle): void;
  /** `dynamicOffsets` are in binding order, and are copied. A group with just one may take it as a number. Null unbinds. */
  setBindGroup(
    index: number,
    group: BindGroupHandle | null,
    dynamicOffsets?: number | ArrayLike<number>,
  ): void;
  /** Binds the buffer that the pipeline's `vertex.buffers[slot]` describes: `size` bytes from `offset`, by default all. */
  setVertexBuffer(slot: number, buffer: BufferHandle | null, offset?: number, size?: number): void;
  /** Binds the indices for indexed draws: `size` bytes from `offset`, by default all. */
  setIndexBuffer(buffer: BufferHandle, format: Choice<'indexFormat'>, offset?: number, size?: number): void;
  /** In pixels from the top left. By default the whole attachment, with depths from 0 to 1. It may reach outside. */
  setViewport(
    x: number,
    y: number,
    width: number,
    height: number,
    minDepth?: number,
    maxDepth?: number,
  ): void;
  /** Discards fragments outside this rectangle of pixels. By default the whole attachment. */
  setScissorRect(x: number, y: number, width: number, height: number): void;
  /** The red, green, blue and alpha of the blend factor 'constant'. By default zeros. */
  setBlendConstant(color: ArrayLike<number>): void;
  /** The value for stencil tests and replacement, from 0 to 255. By default 0. */
  setStencilReference(reference: number): void;
  /** Draws vertices in order. Throws if it would read past the end of a vertex buffer. */
  draw(vertexCount: number, instanceCount?: number, firstVertex?: number, firstInstance?: number): void;
  /** Draws by the index buffer. The values of the indices are not checked. */
  drawIndexed(
    indexCount: number,
    instanceCount?: number,
    firstIndex?: number,
    baseVertex?: number,
    firstInstance?: number,
  ): void;
  /** Takes the four arguments of `draw` from the buffer, as 32-bit integers. Needs INDIRECT. */
  drawIndirect(buffer: BufferHandle, offset?: number, copy?: IndirectCopy): void;
  /** Takes the five arguments of `drawIndexed` from the buffer, as 32-bit integers. Needs INDIRECT. */
  drawIndexedIndirect(buffer: BufferHandle, offset?: number, copy?: IndirectCopy): void;
  /** Marks this point for graphics debuggers. */
  insertDebugMarker(label: string): void;
}

/** What a render bundle can record. It takes the viewport, scissor, blend constant and stencil reference from its pass. */
export type BundleEncoder = Omit<
  DrawEncoder,
  'setViewport' | 'setScissorRect' | 'setBlendConstant' | 'setStencilReference'
>;

/**
 * A render pass that is open.
 *
 * @example
 * const pass = list.beginRenderPass({ colorAttachments: [{ texture: target, clearValue: [0, 0, 0, 1] }] });
 * pass.setPipeline(pipeline);
 * pass.draw(3);
 * pass.end();
 */
export interface RenderPassEncoder extends DrawEncoder {
  /**
   * Runs `loop` over `count` items, at this place in the pass and in their order. Ranges of at least `grain` items
   * are recorded by nested tasks, so the call does not wait, and whatever the loop reads must stay as it is until
   * this body ends. Fewer items are recorded here. Each range starts with the pass's viewport and scissor and with
   * nothing bound, and nothing is bound after the call.
   */
  drawParallel<Args>(loop: DrawLoop<Args>, count: number, args: Args, options?: { grain?: number }): void;
  /** Replays bundles in order. Each starts with nothing bound, and nothing is bound after the call. */
  executeBundles(bundles: readonly RenderBundleHandle[]): void;
  /**
   * Starts a query of the pass's `occlusionQuerySet`. It becomes 0 if no sample passes the depth and stencil tests before
   * `endOcclusionQuery`, and otherwise some other number. A pass can write each query once.
   */
  beginOcclusionQuery(index: number): void;
  /** Ends the query that is open. */
  endOcclusionQuery(): void;
  /** Ends the pass. End it before the body returns, or it is discarded. */
  end(): void;
}

/**
 * A compute pass that is open.
 *
 * @example
 * const pass = list.beginComputePass({ label: 'Simulate' });
 * pass.setPipeline(pipeline);
 * pass.setBindGroup(0, particles);
 * pass.dispatchWorkgroups(Math.ceil(count / 64));
 * pass.end();
 */
export interface ComputePassEncoder {
  /** Sets the pipeline for later dispatches. */
  setPipeline(pipeline: ComputePipelineHandle): void;
  /** As in a render pass. */
  setBindGroup(
    index: number,
    group: BindGroupHandle | null,
    dynamicOffsets?: number | ArrayLike<number>,
  ): void;
  /** Runs x by y by z workgroups, which see all that earlier dispatches wrote. */
  dispatchWorkgroups(x: number, y?: number, z?: number): void;
  /** Takes the three counts from the buffer, as 32-bit integers. Needs INDIRECT. */
  dispatchWorkgroupsIndirect(buffer: BufferHandle, offset?: number, copy?: IndirectCopy): void;
  /** Ends the pass. End it before the body returns, or it is discarded. */
  end(): void;
}

/**
 * A list without graphics commands. Commands take effect in list order, uploads included, and barriers are worked
 * out for you. Buffer offsets and sizes are bytes, in multiples of 4. While a pass is open, only the pass records.
 */
export interface ComputeList {
  /** Opens a compute pass. The list takes no other command until the pass ends. */
  beginComputePass(descriptor?: ComputePassDescriptor): ComputePassEncoder;

  /** Writes `data` to the buffer at this point in the list. `data` is copied at once. Needs COPY_DST. */
  writeBuffer(buffer: BufferHandle, offset: number, data: ArrayBufferView): void;
  /** Writes texels to the region. `data` is copied at once. Needs COPY_DST. */
  writeTexture(texture: TextureHandle, data: ArrayBufferView, region?: TexelLayout): void;
  /**
   * A `writeBuffer` at this point in the list, whose data you fill in afterwards through `heap.view(block)`, on any
   * thread. The block belongs to the list: do not free it. It starts as zeros, unless `cleared` is false, which is
   * faster when you will fill all of it.
   *
   * @example
   * const block = list.beginUpload(vertices, 0, Float32Array, 3);
   * heap.view(block).set([1, 2, 3]);
   * list.endUpload(block);
   */
  beginUpload<Data extends UploadArray>(
    buffer: BufferHandle,
    offset: number,
    type: { new (length: number): Data; readonly BYTES_PER_ELEMENT: number },
    length: number,
    options?: { cleared?: boolean },
  ): Block<Data>;
  /** Says that the block is filled, or will be once `after` is done. */
  endUpload(block: Block<UploadArray>, after?: TaskEvent): void;

  /** Zeroes a range, by default the whole buffer. Needs COPY_DST. */
  clearBuffer(buffer: BufferHandle, offset?: number, size?: number): void;
  /**
   * Copies between two different buffers. Like every copy, it needs COPY_SRC on the source and COPY_DST on the target.
   */
  copyBufferToBuffer(
    source: BufferHandle,
    sourceOffset: number,
    target: BufferHandle,
    targetOffset: number,
    size: number,
  ): void;
  /** Fills the region from the texels at `offset` in the buffer. */
  copyBufferToTexture(
    source: BufferHandle,
    offset: number,
    target: TextureHandle,
    region?: TexelLayout,
  ): void;
  /** Writes the region's texels at `offset` in the buffer. */
  copyTextureToBuffer(
    source: TextureHandle,
    target: BufferHandle,
    offset: number,
    region?: TexelLayout,
  ): void;
  /** Copies a region, unscaled, between textures of one sample count, whose formats differ at most in sRGB. */
  copyTextureToTexture(
    source: TextureHandle,
    target: TextureHandle,
    sourceRegion?: TextureRegion,
    targetPlace?: Omit<TextureRegion, 'size'>,
  ): void;

  /** Writes the GPU's time at this point in the list to one query. */
  writeTimestamp(querySet: QuerySetHandle, index: number): void;
  /**
   * Copies queries to a buffer with QUERY_RESOLVE, as 64 bits each. `device.info.timestampPeriod` is a timestamp's unit.
   */
  resolveQuerySet(
    querySet: QuerySetHandle,
    first: number,
    count: number,
    target: BufferHandle,
    offset: number,
  ): void;
  /** Names the commands up to the matching `popDebugGroup`, for graphics debuggers. */
  pushDebugGroup(label: string): void;
  /** Ends the latest debug group. */
  popDebugGroup(): void;
  /** Marks this point for graphics debuggers. */
  insertDebugMarker(label: string): void;

  /** Forbids further recording. Only for lists from `device.createList`: the runtime finishes its own. */
  finish(): void;
}

/**
 * An RHI list with every kind of command. A command with `needs: 'rhi'` gets one, and `device.createList` makes one.
 */
export interface RhiList extends ComputeList {
  /** Opens a render pass. The list takes no other command until the pass ends. */
  beginRenderPass(descriptor: RenderPassDescriptor): RenderPassEncoder;
  /** Fills every other level from level 0. Needs COPY_SRC and COPY_DST. */
  generateMipmaps(texture: TextureHandle): void;
}

/** An RHI list from `device.openList`. It ends with `finish` or `discard`. */
export interface OpenList extends RhiList {
  /**
   * Lets `record` add commands to the list while a pass is open. They run before the whole of a render pass, or before a
   * compute pass's next dispatch.
   */
  interrupt(record: () => void): void;
  /** Drops the list, with all that is recorded or open in it, as `device.discardList` does. */
  discard(): void;
}

/**
 * The render thread's own RHI list, which can also submit, read back and present. A command gets it by `needs:
 * 'immediate'`.
 */
export interface ImmediateList extends RhiList {
  /** Submits this list's commands so far, and then `lists` in order. They need not be finished yet. */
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
  /**
   * For a body that has caught an error and goes on: reports `error` as if the body had thrown it, and discards the
   * pass that is open, if one is.
   */
  discardPass(error: unknown): void;
  /**
   * Reads a range, by default the whole buffer. Return the result from a command that `returns: t.uint8Array`. Needs
   * COPY_SRC.
   */
  readBuffer(buffer: BufferHandle, offset?: number, size?: number): Readback;
  /** Like `readBuffer`, for texels. They come tightly packed. */
  readTexture(texture: TextureHandle, region?: TextureRegion): Readback;
  /**
   * Submits, and frees the resource's memory once the GPU is done with it, even if bind groups or lists still keep it.
   * From here on it counts as failed, so work that uses it is skipped. Release it as usual.
   */
  evict(resource: BufferHandle | TextureHandle): void;
  /** Shows `texture` on a window's `surface`, scaled to fit, and submits. Needs COPY_SRC. */
  present(texture: TextureHandle, surface: number): void;
}

/** Records the draws for a range of items, on any thread. `defineDrawLoop` makes one, and `drawParallel` runs it. */
export interface DrawLoop<Args> {
  /** Names the loop in errors and traces. */
  readonly name: string;
  /** Not for users. Records all the items on this thread. */
  runHere(draws: DrawEncoder, args: Args, count: number): void;
  /** Not for users. Starts the task that records one range. */
  launch(args: Args, range: DrawRange): TaskEvent;
}

/** Not for users. The items of a `drawParallel` that one task records. */
export interface DrawRange {
  /** The range's own RHI list. */
  readonly list: number;
  /** The pass's description, in the memory of the pass's list. */
  readonly pass: Address;
  /** The viewport, scissor, blend constant and stencil reference that it inherits. */
  readonly dynamic: readonly (readonly number[])[];
  readonly begin: number;
  readonly end: number;
}

/** What the task of each kind of pass records into, and what the pass is launched with. */
export interface PassKinds {
  render: { encoder: Omit<RenderPassEncoder, 'end'>; descriptor: RenderPassDescriptor };
  /** `async` puts the pass in a compute list. */
  compute: {
    encoder: Omit<ComputePassEncoder, 'end'>;
    descriptor: ComputePassDescriptor & { async?: boolean };
  };
  copy: { encoder: Omit<RhiList, 'finish'>; descriptor: { label?: string } };
}

/** Records one whole pass on any thread. `definePassTask` makes one, for `launchPass` or a pass of a render graph. */
export interface PassTask<Kind extends keyof PassKinds, Args> {
  /** Names the task in errors and traces, and is the default label of a compute or copy pass. */
  readonly name: string;
  /** 'render', 'compute' or 'copy'. */
  readonly kind: Kind;
  /** Not for users. Returns the pass's list, and the event of its being finished. */
  readonly launch: (
    args: Args,
    descriptor: PassKinds[Kind]['descriptor'],
  ) => [list: number, finished: TaskEvent];
}
