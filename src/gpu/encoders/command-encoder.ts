// A command encoder records straight into an RHI list, and its command buffer is that list.
import { refuse } from '../errors.js';
import { extent, labelled, optional, text, u32, u64 } from '../idl/convert.js';
import { GPUBufferUsage } from '../idl/enums.js';
import type { Owner } from '../owner.js';
import type { GPUBuffer } from '../resources/buffer.js';
import type { GPUQuerySet } from '../resources/query-set.js';
import { GPUObjectBase, STATE, State } from '../state.js';
import { GPUComputePassEncoder } from './compute-pass.js';
import { asBuffer } from './draws.js';
import { ListRecording } from './recording.js';
import { GPURenderPassEncoder } from './render-pass.js';
import { bufferInfo, layoutInBuffer, regionOf, textureInfo } from './texel-copies.js';
import { asQuerySet } from './timestamps.js';

const ENCODER = Symbol('encoder');
const RESOLVE_ALIGNMENT = 256;
const QUERY_BYTES = 8;

const optionalSize = optional(u64);

export class CommandBufferState extends State {
  /** Undefined if the encoder had been finished before. */
  recording: ListRecording | undefined;
}

export class GPUCommandBuffer extends GPUObjectBase<CommandBufferState> {
  /** Keeps the encoder from being collected, which would discard the list. */
  readonly [ENCODER]: object;

  constructor(state: CommandBufferState, encoder: object) {
    super(state);
    this[ENCODER] = encoder;
  }
}

export class GPUCommandEncoder extends GPUObjectBase<ListRecording> {
  constructor(owner: Owner, descriptor: unknown) {
    super(new ListRecording(owner, 'command encoder', labelled(descriptor, 'the descriptor').label));
    this[STATE].open(this);
  }

  beginRenderPass(descriptor: GPURenderPassDescriptor): GPURenderPassEncoder {
    return new GPURenderPassEncoder(this[STATE], descriptor);
  }

  beginComputePass(descriptor?: GPUComputePassDescriptor): GPUComputePassEncoder {
    return new GPUComputePassEncoder(this[STATE], descriptor);
  }

  /** Either `source, target, size?` or `source, sourceOffset, target, targetOffset, size?`. */
  copyBufferToBuffer(...given: unknown[]): void {
    const state = this[STATE];
    const args = given.length < 4 ? [given[0], 0, given[1], 0, given[2]] : given;
    const [source, sourceOffset] = [
      asBuffer(args[0], 'the source')[STATE],
      u64(args[1], 'the source offset'),
    ];
    const [target, targetOffset] = [
      asBuffer(args[2], 'the target')[STATE],
      u64(args[3], 'the target offset'),
    ];
    const size = optionalSize(args[4], 'the size') ?? source.bytesFrom(sourceOffset);
    state.command('copyBufferToBuffer()', (list) => {
      const [from, to] = [state.use(source), state.use(target)];
      source.requireUsage('COPY_SRC');
      target.requireUsage('COPY_DST');
      list.copyBufferToBuffer(
        from,
        sourceOffset,
        to,
        targetOffset,
        target.sizeOf(targetOffset, source.sizeOf(sourceOffset, size)),
      );
    });
  }

  copyBufferToTexture(
    givenSource: GPUTexelCopyBufferInfo,
    givenTarget: GPUTexelCopyTextureInfo,
    givenSize: GPUExtent3D,
  ): void {
    const state = this[STATE];
    const [source, target] = [bufferInfo(givenSource, 'the source'), textureInfo(givenTarget, 'the target')];
    const size = extent(givenSize, 'the size');
    state.command('copyBufferToTexture()', (list) => {
      const [from, to] = [state.use(source.buffer[STATE]), state.use(target.texture[STATE])];
      list.copyBufferToTexture(from, source.offset, to, layoutInBuffer(target, source, size, 'COPY_DST'));
    });
  }

  copyTextureToBuffer(
    givenSource: GPUTexelCopyTextureInfo,
    givenTarget: GPUTexelCopyBufferInfo,
    givenSize: GPUExtent3D,
  ): void {
    const state = this[STATE];
    const [source, target] = [textureInfo(givenSource, 'the source'), bufferInfo(givenTarget, 'the target')];
    const size = extent(givenSize, 'the size');
    state.command('copyTextureToBuffer()', (list) => {
      const [from, to] = [state.use(source.texture[STATE]), state.use(target.buffer[STATE])];
      list.copyTextureToBuffer(from, to, target.offset, layoutInBuffer(source, target, size, 'COPY_SRC'));
    });
  }

  copyTextureToTexture(
    givenSource: GPUTexelCopyTextureInfo,
    givenTarget: GPUTexelCopyTextureInfo,
    givenSize: GPUExtent3D,
  ): void {
    const state = this[STATE];
    const [source, target] = [textureInfo(givenSource, 'the source'), textureInfo(givenTarget, 'the target')];
    const size = extent(givenSize, 'the size');
    state.command('copyTextureToTexture()', (list) => {
      const [from, to] = [state.use(source.texture[STATE]), state.use(target.texture[STATE])];
      list.copyTextureToTexture(
        from,
        to,
        regionOf(source, size, 'COPY_SRC'),
        regionOf(target, size, 'COPY_DST'),
      );
    });
  }

  clearBuffer(givenBuffer: GPUBuffer, givenOffset = 0, givenSize?: number): void {
    const state = this[STATE];
    const [buffer, offset] = [asBuffer(givenBuffer, 'the buffer')[STATE], u64(givenOffset, 'the offset')];
    const size = optionalSize(givenSize, 'the size') ?? buffer.bytesFrom(offset);
    state.command('clearBuffer()', (list) => {
      const handle = state.use(buffer);
      buffer.requireUsage('COPY_DST');
      list.clearBuffer(handle, offset, buffer.sizeOf(offset, size));
    });
  }

  resolveQuerySet(
    givenSet: GPUQuerySet,
    givenFirst: number,
    givenCount: number,
    givenTarget: GPUBuffer,
    givenOffset: number,
  ): void {
    const state = this[STATE];
    const [queries, target] = [
      asQuerySet(givenSet, 'the query set')[STATE],
      asBuffer(givenTarget, 'the target')[STATE],
    ];
    const [first, count, offset] = [
      u32(givenFirst, 'the first query'),
      u32(givenCount, 'the count'),
      u64(givenOffset, 'the offset'),
    ];
    state.command('resolveQuerySet()', (list) => {
      const [from, to] = [state.use(queries), state.use(target)];
      queries.requireRange(first, Math.max(count, 1));
      if (offset % RESOLVE_ALIGNMENT !== 0)
        refuse(`the offset ${offset} is not a multiple of ${RESOLVE_ALIGNMENT}.`);
      target.sizeOf(offset, count * QUERY_BYTES);
      if (count > 0) list.resolveQuerySet(from, first, count, to, offset);
      else if (offset > target.size || (target.usage & GPUBufferUsage.QUERY_RESOLVE) === 0)
        refuse(`${target} cannot take queries at offset ${offset}.`);
    });
  }

  pushDebugGroup(given: string): void {
    const label = text(given, 'the label');
    this[STATE].command('pushDebugGroup()', (list) => list.pushDebugGroup(label));
  }

  popDebugGroup(): void {
    this[STATE].command('popDebugGroup()', (list) => list.popDebugGroup());
  }

  insertDebugMarker(given: string): void {
    const label = text(given, 'the label');
    this[STATE].command('insertDebugMarker()', (list) => list.insertDebugMarker(label));
  }

  finish(descriptor?: GPUCommandBufferDescriptor): GPUCommandBuffer {
    const recording = this[STATE];
    const state = new CommandBufferState(
      recording.owner,
      'command buffer',
      labelled(descriptor, 'the descriptor').label,
    );
    if (recording.finish()) state.recording = recording;
    return new GPUCommandBuffer(state, this);
  }
}
