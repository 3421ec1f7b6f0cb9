// The table of the RHI's commands. Opcodes, encoding and decoding (stream.ts), the null back end's log and the Vulkan
// accelerator's C structs all follow from it. To add a command:
//
// 1. Table. Add its row to `commandTable`, and its method to `CommandSink` with the fields in the same order.
// 2. API. Declare the user's method in rhi/lists.ts.
// 3. Check and record. Implement that method in rhi/record/: recorder.ts outside passes, draws.ts in a render pass,
//    compute-pass.ts in a compute pass. It checks its arguments, tells the `UsageScope` what it reads and writes, and
//    writes the command. Barriers and lifetimes follow from those uses. `clearBuffer` is a short example.
// 4. Translate. Add the method to each back end: backends/vulkan/recording/encoder.ts and backends/webgpu/encoder.ts,
//    or the draw-encoder.ts beside each for a command inside a pass. The null back end needs nothing.
//
// Once the row is there, the compiler asks for the `CommandSink` method and then for step 4. A command that comes with
// every draw also deserves a fast path: a branch in `replay` (stream.ts), and a case in
// backends/vulkan/accelerator/translate.c.
import type { Address } from '../../memory/views.js';

export type CommandName = keyof CommandSink;
/** How a field's one word is read. `resource` is a handle; `data` and `text` are addresses in the shared heap. */
export type FieldType = 'u32' | 'i32' | 'f32' | 'resource' | 'data' | 'text';

const region = {
  texture: 'resource',
  mipLevel: 'u32',
  x: 'u32',
  y: 'u32',
  layer: 'u32',
  width: 'u32',
  height: 'u32',
  layers: 'u32',
  aspect: 'u32',
} as const;
const rowLayout = { bytesPerRow: 'u32', rowsPerImage: 'u32' } as const;
const bufferOffset = { buffer: 'resource', offset: 'u32' } as const;

/** Each command's fields, in the order of their words. */
export const commandTable: Record<CommandName, Record<string, FieldType>> = {
  setRenderPipeline: { pipeline: 'resource' },
  setComputePipeline: { pipeline: 'resource' },
  // The dynamic offsets fill the rest of the command.
  setBindGroup: { index: 'u32', group: 'resource' },
  setVertexBuffer: { slot: 'u32', ...bufferOffset },
  setIndexBuffer: { buffer: 'resource', bytesPerIndex: 'u32', offset: 'u32' },
  setViewport: { x: 'f32', y: 'f32', width: 'f32', height: 'f32', minDepth: 'f32', maxDepth: 'f32' },
  setScissorRect: { x: 'u32', y: 'u32', width: 'u32', height: 'u32' },
  setBlendConstant: { red: 'f32', green: 'f32', blue: 'f32', alpha: 'f32' },
  setStencilReference: { reference: 'u32' },
  draw: { vertexCount: 'u32', instanceCount: 'u32', firstVertex: 'u32', firstInstance: 'u32' },
  drawIndexed: {
    indexCount: 'u32',
    instanceCount: 'u32',
    firstIndex: 'u32',
    baseVertex: 'i32',
    firstInstance: 'u32',
  },
  drawIndirect: bufferOffset,
  drawIndexedIndirect: bufferOffset,
  executeBundle: { bundle: 'resource' },
  beginOcclusionQuery: { querySet: 'resource', index: 'u32' },
  endOcclusionQuery: { querySet: 'resource', index: 'u32' },
  dispatch: { x: 'u32', y: 'u32', z: 'u32' },
  dispatchIndirect: bufferOffset,
  writeBuffer: { ...bufferOffset, size: 'u32', data: 'data' },
  writeTexture: { ...region, data: 'data' },
  readBuffer: { ...bufferOffset, size: 'u32', target: 'data' },
  readTexture: { ...region, target: 'data' },
  clearBuffer: { ...bufferOffset, size: 'u32' },
  clearTexture: { texture: 'resource' },
  copyBufferToBuffer: {
    source: 'resource',
    sourceOffset: 'u32',
    target: 'resource',
    targetOffset: 'u32',
    size: 'u32',
  },
  copyBufferToTexture: { ...region, ...bufferOffset, ...rowLayout },
  copyTextureToBuffer: { ...region, ...bufferOffset, ...rowLayout },
  copyTextureToTexture: {
    ...region,
    target: 'resource',
    targetMipLevel: 'u32',
    targetX: 'u32',
    targetY: 'u32',
    targetLayer: 'u32',
  },
  downsample: { texture: 'resource', mipLevel: 'u32' },
  clearOcclusionQueries: { querySet: 'resource' },
  writeTimestamp: { querySet: 'resource', index: 'u32' },
  resolveQuerySet: { querySet: 'resource', first: 'u32', count: 'u32', ...bufferOffset },
  pushDebugGroup: { text: 'text' },
  popDebugGroup: {},
  insertDebugMarker: { text: 'text' },
};

/**
 * Part of one level of a texture: the fields with which each command that copies texels begins. It is whole blocks,
 * which may reach past the level's edge. The layers of a 3D texture are its slices. `aspect` is an index into
 * `choices.aspect`, and is 'all' only for colour and in a copy between textures.
 */
export type RegionFields = [
  texture: number,
  mipLevel: number,
  x: number,
  y: number,
  layer: number,
  width: number,
  height: number,
  layers: number,
  aspect: number,
];

/** Where a region's texels lie in a buffer. Rows are of blocks. */
export type BufferTexelFields = [buffer: number, offset: number, bytesPerRow: number, rowsPerImage: number];

/**
 * What a back end does for each command. Arguments were checked when they were recorded, every resource named has
 * been created, and the barriers are in place. Resources are handles; offsets and sizes are bytes; `data`, `target`
 * and `text` are addresses; texels in memory are tightly packed.
 *
 * Each stream of draws or of one dispatch sets all the state that it needs, viewport, scissor, blend constant and
 * stencil reference included. `setBindGroup` always follows the pipeline whose layout it is for, and is repeated when
 * a change of layout disturbs it.
 */
export interface CommandSink {
  setRenderPipeline(pipeline: number): void;
  setComputePipeline(pipeline: number): void;
  /** The dynamic offsets are the `offsetCount` words from `u32[offsets]` on. */
  setBindGroup(index: number, group: number, offsetCount: number, offsets: Address): void;
  setVertexBuffer(slot: number, buffer: number, offset: number): void;
  setIndexBuffer(buffer: number, bytesPerIndex: number, offset: number): void;
  /** As in WebGPU: the origin is top left, and +Y in clip space is up. */
  setViewport(x: number, y: number, width: number, height: number, minDepth: number, maxDepth: number): void;
  setScissorRect(x: number, y: number, width: number, height: number): void;
  setBlendConstant(red: number, green: number, blue: number, alpha: number): void;
  setStencilReference(reference: number): void;
  draw(vertexCount: number, instanceCount: number, firstVertex: number, firstInstance: number): void;
  drawIndexed(
    indexCount: number,
    instanceCount: number,
    firstIndex: number,
    baseVertex: number,
    firstInstance: number,
  ): void;
  drawIndirect(buffer: number, offset: number): void;
  drawIndexedIndirect(buffer: number, offset: number): void;
  /** Replays the bundle's stream. Its pipeline, groups and buffers need not stay bound, nor those from before it. */
  executeBundle(bundle: number): void;
  beginOcclusionQuery(querySet: number, index: number): void;
  endOcclusionQuery(querySet: number, index: number): void;
  dispatch(x: number, y: number, z: number): void;
  dispatchIndirect(buffer: number, offset: number): void;

  /** `data` may be freed as soon as the command buffer has been submitted. */
  writeBuffer(buffer: number, offset: number, size: number, data: Address): void;
  writeTexture(...fields: [...RegionFields, data: Address]): void;
  /** The bytes must be at `target` when `Driver.retire` returns for this command buffer. */
  readBuffer(buffer: number, offset: number, size: number, target: Address): void;
  readTexture(...fields: [...RegionFields, target: Address]): void;
  clearBuffer(buffer: number, offset: number, size: number): void;
  /** Zeroes all of a new texture of any format, as a copy target. */
  clearTexture(texture: number): void;
  copyBufferToBuffer(
    source: number,
    sourceOffset: number,
    target: number,
    targetOffset: number,
    size: number,
  ): void;
  copyBufferToTexture(...fields: [...RegionFields, ...BufferTexelFields]): void;
  copyTextureToBuffer(...fields: [...RegionFields, ...BufferTexelFields]): void;
  copyTextureToTexture(
    ...fields: [
      ...RegionFields,
      target: number,
      targetMipLevel: number,
      targetX: number,
      targetY: number,
      targetLayer: number,
    ]
  ): void;
  /** Fills every layer of `mipLevel`, a copy target, by filtering the level before it, a copy source. */
  downsample(texture: number, mipLevel: number): void;
  /** Gives each query of a new set the result 0. */
  clearOcclusionQueries(querySet: number): void;
  /** May overwrite an earlier value. Each query is written once at creation, so none is ever unavailable. */
  writeTimestamp(querySet: number, index: number): void;
  resolveQuerySet(querySet: number, first: number, count: number, buffer: number, offset: number): void;
  /** A group may end in a later primary of the same queue. `text` is for `loadText`. */
  pushDebugGroup(text: Address): void;
  popDebugGroup(): void;
  insertDebugMarker(text: Address): void;
}
