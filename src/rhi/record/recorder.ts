// The commands of an RHI list outside its passes. Each checks its arguments, adds what it reads and writes to a
// `UsageScope`, and appends a step. driver/commands.ts says how to add one.

import { RenderpipeError } from '../../base/errors.js';
import { type Block, createBlock, heap } from '../../memory/blocks.js';
import { allocate, allocateZeroed } from '../../memory/heap.js';
import type { ArrayKind } from '../../memory/typed-views.js';
import { type Address, i32, u8 } from '../../memory/views.js';
import { NO_EVENT, requireEvent, type TaskEvent } from '../../tasks/events.js';
import { computePassKeys, targetPlaceKeys, uploadKeys } from '../descriptor-keys.js';
import {
  BufferUsage,
  type ComputePassDescriptor,
  type RenderPassDescriptor,
  type TexelLayout,
  type TextureRegion,
  TextureUsage,
} from '../descriptors.js';
import { Access } from '../driver/driver.js';
import { Op } from '../driver/stream.js';
import type { ComputeList, ComputePassEncoder, RenderPassEncoder, RhiList, UploadArray } from '../lists.js';
import { bytesOf, Checker, requireRange, requireUsage, show } from '../resources/checker.js';
import { isScalable } from '../resources/format-checks.js';
import { lookUp } from '../resources/lifetime.js';
import type { Resource } from '../resources/resource.js';
import { oneLevel, sliceCount } from '../resources/slices.js';
import { describePass, passName } from './attachments.js';
import { ComputePass } from './compute-pass.js';
import {
  ALL_TEXELS,
  allocateInList,
  freeWithList,
  List,
  ListKind,
  listName,
  Needs,
  Step,
  setEvent,
} from './list-row.js';
import { BYTES_PER_WEIGHT, type ListWriter } from './list-writer.js';
import { checkQueries } from './queries.js';
import { checkTextureCopy, PaddedRegion, Region } from './regions.js';
import { RenderPass } from './render-pass.js';
import type { UsageScope } from './usage-scope.js';

export class ComputeRecorder<Writer extends ListWriter = ListWriter> implements ComputeList {
  readonly writer: Writer;

  constructor(writer: Writer) {
    this.writer = writer;
  }

  beginComputePass(descriptor?: ComputePassDescriptor): ComputePassEncoder {
    this.writer.open();
    const label = String(descriptor?.label ?? '');
    const problem = descriptor === undefined ? undefined : computePassKeys.problemWith(descriptor);
    if (problem !== undefined) new Checker(passName(label)).fail(problem);
    const pass = new ComputePass(this.writer, label, descriptor?.optional ?? false);
    this.writer.pass = pass;
    return pass;
  }

  writeBuffer(handle: number, offset: number, data: ArrayBufferView): void {
    const scope = this.begin(handle, offset, data?.byteLength);
    const bytes = bytesOf(data, lookUp(handle, 'buffer'));
    this.useBuffer(scope, handle, Access.copyTarget, offset, bytes.length);
    if (bytes.length === 0) return;
    this.addCopyWeight(
      this.writer.command(Needs.transfer, Op.writeBuffer, handle, offset, bytes.length, this.copy(bytes)),
      bytes.length,
    );
    this.writer.ended();
  }

  writeTexture(texture: number, data: ArrayBufferView, where?: TexelLayout): void {
    const scope = this.begin(texture, where);
    const region = new PaddedRegion(texture, TextureUsage.COPY_DST, where);
    region.requireWritable();
    const bytes = region.pack(bytesOf(data, region.texture));
    if (this.skips(region)) return;
    region.use(scope, Access.copyTarget);
    this.addCopyWeight(
      this.writer.command(Needs.graphics, Op.writeTexture, ...region.fields, this.copy(bytes)),
      bytes.length,
    );
    this.writer.ended();
  }

  beginUpload<Data extends UploadArray>(
    handle: number,
    offset: number,
    type: { new (length: number): Data; readonly BYTES_PER_ELEMENT: number },
    length: number,
    options?: { cleared?: boolean },
  ): Block<Data> {
    if (options !== undefined) uploadKeys.check(options, 'beginUpload()');
    const { writer } = this;
    const bytes = length * type?.BYTES_PER_ELEMENT;
    const buffer = this.useBuffer(
      this.begin(handle, offset, bytes),
      handle,
      Access.copyTarget,
      offset,
      bytes,
    );
    const block = this.uploadBlock(type, length, options?.cleared ?? true) as Block<Data>;
    const data = heap.view(block).byteOffset / 4;
    const step = writer.command(Needs.transfer, Op.writeBuffer, handle, offset, bytes, data);
    i32[step + Step.discarded] = Number(bytes === 0);
    this.addCopyWeight(step, bytes);
    writer.uploads.set(block, { step, buffer });
    return block;
  }

  endUpload(block: Block<UploadArray>, after: TaskEvent = NO_EVENT): void {
    const { writer } = this;
    const upload = writer.uploads.get(block);
    if (upload === undefined) {
      throw new RenderpipeError(
        'RP_RHI_LIST_STATE',
        `${show(block)} is not an open upload of ${listName(writer.open())}. End each block from beginUpload once.`,
      );
    }
    requireEvent(after, 'endUpload()');
    writer.uploads.delete(block);
    setEvent(upload.step + Step.after, after);
    writer.ended();
  }

  clearBuffer(handle: number, offset = 0, size = lookUp(handle, 'buffer').description.size - offset): void {
    this.useBuffer(this.begin(handle, offset, size), handle, Access.copyTarget, offset, size);
    if (size > 0) this.emit(Needs.transfer, Op.clearBuffer, handle, offset, size);
  }

  copyBufferToBuffer(
    source: number,
    sourceOffset: number,
    target: number,
    targetOffset: number,
    size: number,
  ): void {
    const scope = this.begin(target, targetOffset, size);
    this.useBuffer(scope, source, Access.copySource, sourceOffset, size);
    this.useBuffer(scope, target, Access.copyTarget, targetOffset, size);
    if (size > 0)
      this.emit(Needs.transfer, Op.copyBufferToBuffer, source, sourceOffset, target, targetOffset, size);
  }

  copyBufferToTexture(source: number, offset: number, target: number, where?: TexelLayout): void {
    const scope = this.begin(target, where);
    const region = new PaddedRegion(target, TextureUsage.COPY_DST, where);
    region.requireWritable();
    region.use(scope, Access.copyTarget);
    this.useTexels(scope, source, Access.copySource, offset, region);
    if (this.skips(region)) return;
    this.emit(
      Needs.graphics,
      Op.copyBufferToTexture,
      ...region.fields,
      source,
      offset,
      region.bytesPerRow,
      region.rowsPerImage,
    );
  }

  copyTextureToBuffer(source: number, target: number, offset: number, where?: TexelLayout): void {
    const scope = this.begin(target, offset);
    const region = new PaddedRegion(source, TextureUsage.COPY_SRC, where);
    region.use(scope, Access.copySource);
    this.useTexels(scope, target, Access.copyTarget, offset, region);
    if (this.skips(region)) return;
    this.emit(
      Needs.graphics,
      Op.copyTextureToBuffer,
      ...region.fields,
      target,
      offset,
      region.bytesPerRow,
      region.rowsPerImage,
    );
  }

  copyTextureToTexture(
    source: number,
    target: number,
    sourceRegion?: TextureRegion,
    targetPlace?: TextureRegion,
  ): void {
    const scope = this.begin(target, targetPlace);
    const from = new Region(source, TextureUsage.COPY_SRC, sourceRegion);
    if (targetPlace !== undefined) from.check.keys("the copy's target", targetPlace, targetPlaceKeys, from);
    const to = new Region(target, TextureUsage.COPY_DST, {
      mipLevel: targetPlace?.mipLevel,
      origin: targetPlace?.origin,
      aspect: targetPlace?.aspect,
      size: from.size,
    });
    checkTextureCopy(from, to);
    if (this.skips(from)) return;
    from.use(scope, Access.copySource);
    to.use(scope, Access.copyTarget);
    this.emit(Needs.graphics, Op.copyTextureToTexture, ...from.fields, target, to.mipLevel, ...to.origin);
  }

  writeTimestamp(querySet: number, index: number): void {
    const scope = this.begin();
    const queries = checkQueries(querySet, index, 1);
    if (queries.description.type !== 'timestamp')
      throw new RenderpipeError(
        'RP_WRONG_USAGE',
        `${queries} holds occlusion queries. Give a set of the type "timestamp".`,
      );
    scope.keep(queries);
    this.emit(Needs.graphics, Op.writeTimestamp, querySet, index);
  }

  resolveQuerySet(querySet: number, first: number, count: number, target: number, offset: number): void {
    const scope = this.begin();
    const queries = checkQueries(querySet, first, count);
    if (queries.description.type === 'timestamp') scope.keep(queries);
    else scope.useQueries(queries, Access.copySource, first, count);
    const buffer = lookUp(target, 'buffer');
    requireUsage(buffer, BufferUsage.QUERY_RESOLVE);
    requireRange(buffer, offset, count * 8, 8);
    scope.useBuffer(buffer, Access.copyTarget, offset, count * 8);
    this.emit(Needs.graphics, Op.resolveQuerySet, querySet, first, count, target, offset);
  }

  pushDebugGroup(label: string): void {
    this.writer.open();
    this.writer.debug(Op.pushDebugGroup, label, 1);
  }

  popDebugGroup(): void {
    const row = this.writer.open();
    if (i32[row + List.debugDepth] === 0) {
      throw new RenderpipeError(
        'RP_RHI_LIST_STATE',
        `${listName(row)} has no debug group to pop. Pop once for each push.`,
      );
    }
    this.writer.debug(Op.popDebugGroup, '', -1);
    this.writer.ended();
  }

  insertDebugMarker(label: string): void {
    this.writer.open();
    this.writer.debug(Op.insertDebugMarker, label, 0);
    this.writer.ended();
  }

  finish(): void {
    const { writer } = this;
    const row = writer.open();
    if (i32[row + List.kind] > ListKind.compute) {
      throw new RenderpipeError(
        'RP_RHI_LIST_STATE',
        `${listName(row)} belongs to the runtime, which finishes it. Leave it as it is.`,
      );
    }
    const unclosed = writer.unclosed();
    if (unclosed !== null) throw writer.leftOpen(unclosed);
    writer.closeAll();
    writer.release(true);
  }

  /**
   * Starts a command, and returns the scope for its uses. The arguments say what it is to write, and are noted before
   * any check, so that a refused command poisons its target.
   */
  protected begin(target = 0, where?: number | TextureRegion, size?: number): UsageScope {
    const { pendingWrite } = this.writer;
    this.writer.open();
    pendingWrite.target = size === 0 ? 0 : target;
    pendingWrite.where = where;
    pendingWrite.size = size;
    return this.writer.scope();
  }

  /**
   * Ends a command: appends it as a step. `needs` is a `Needs`, and `fields` are those of its row in the command table.
   */
  protected emit(needs: number, op: number, ...fields: number[]): void {
    this.writer.command(needs, op, ...fields);
    this.writer.ended();
  }

  /** Checks a buffer as the source or target of a copy, and adds that use to the scope. */
  protected useBuffer(
    scope: UsageScope,
    handle: number,
    access: number,
    offset: number,
    size: number,
    alignment = 4,
    sizeAlignment = 4,
  ): Resource {
    const buffer = lookUp(handle, 'buffer');
    requireUsage(buffer, access === Access.copySource ? BufferUsage.COPY_SRC : BufferUsage.COPY_DST);
    requireRange(buffer, offset, size, alignment, sizeAlignment);
    scope.useBuffer(buffer, access, offset, size);
    return buffer;
  }

  private useTexels(
    scope: UsageScope,
    buffer: number,
    access: number,
    offset: number,
    region: PaddedRegion,
  ): void {
    this.useBuffer(scope, buffer, access, offset, region.span, region.alignmentInBuffer(), 1);
  }

  /** Ends a command that has no texels to copy, and returns whether this is one. */
  private skips(region: Region): boolean {
    if (region.isEmpty) this.writer.pendingWrite.target = 0;
    return region.isEmpty;
  }

  private copy(bytes: Uint8Array): Address {
    try {
      const data = allocateInList(this.writer.row, Math.ceil(bytes.length / 4));
      u8.set(bytes, data * 4);
      return data;
    } catch (error) {
      throw this.writer.noteOutOfMemory(error);
    }
  }

  private uploadBlock(type: unknown, length: number, isCleared: boolean): Block {
    let block: Block | undefined;
    try {
      block = createBlock((type as ArrayKind)?.name, length, isCleared ? allocateZeroed : allocate);
      freeWithList(this.writer.row, block, true);
      return block;
    } catch (error) {
      if (block !== undefined) heap.free(block);
      throw this.writer.noteOutOfMemory(error);
    }
  }

  protected addCopyWeight(step: Address, bytes: number): void {
    i32[step + Step.weight] += bytes / BYTES_PER_WEIGHT;
  }
}

export class Recorder<Writer extends ListWriter = ListWriter>
  extends ComputeRecorder<Writer>
  implements RhiList
{
  beginRenderPass(descriptor: RenderPassDescriptor): RenderPassEncoder {
    this.writer.open();
    const pass = new RenderPass(this.writer, describePass(descriptor));
    this.writer.pass = pass;
    return pass;
  }

  generateMipmaps(handle: number): void {
    this.writer.open();
    const { texture, check } = new Region(handle, TextureUsage.COPY_SRC);
    const { format, mipLevelCount } = texture.description;
    const slices = sliceCount(texture.description);
    requireUsage(texture, TextureUsage.COPY_DST);
    if (!isScalable(format)) {
      check.fail(
        `${format} cannot be filtered and drawn to, so its mips cannot be generated. Write each level.`,
        'RP_WRONG_USAGE',
      );
    }
    for (let level = 1; level < mipLevelCount; level++) {
      const scope = this.begin();
      scope.useTexture(texture, Access.copySource, oneLevel(level - 1, 0, slices));
      scope.useTexture(texture, Access.copyTarget, oneLevel(level, 0, slices), ALL_TEXELS);
      this.writer.command(Needs.graphics, Op.downsample, handle, level);
    }
    this.writer.ended();
  }
}
