// The hot path of recording (benchmark: draws-c). Setting state only notes it. A draw then checks and writes the state
// that has changed. That drops redundant binds, and lets a new stream begin between any two draws.
import { RenderpipeError } from '../../base/errors.js';
import { type Address, i32 } from '../../memory/views.js';
import type { PassDescription, PassLayout } from '../driver/descriptions.js';
import type { RenderPipelineDescription } from '../driver/pipeline-descriptions.js';
import { encode, header, Op, wordsOf } from '../driver/stream.js';
import type { DrawEncoder, IndirectCopy } from '../lists.js';
import { show } from '../resources/checker.js';
import { lookUp } from '../resources/lifetime.js';
import { type Resource, signatureOf } from '../resources/resource.js';
import { passName, useAttachments } from './attachments.js';
import { BoundGroups, MAX_GROUP_WORDS } from './bound-groups.js';
import { DynamicState, MAX_DYNAMIC_WORDS } from './dynamic-state.js';
import { useIndirect } from './indirect.js';
import {
  allocateInList,
  appendStep,
  Needs,
  Part,
  reserveInList,
  Step,
  StepKind,
  storeTextInList,
} from './list-row.js';
import { UsageScope } from './usage-scope.js';
import { MAX_INPUT_WORDS, VertexInputs } from './vertex-inputs.js';

const DRAW = header(Op.draw, wordsOf(Op.draw));
const DRAW_INDEXED = header(Op.drawIndexed, wordsOf(Op.drawIndexed));
const SET_PIPELINE = header(Op.setRenderPipeline, wordsOf(Op.setRenderPipeline));
const EXECUTE_BUNDLE = header(Op.executeBundle, wordsOf(Op.executeBundle));
const JUMP_WORDS = 2;
/** Room for a draw with all of its state, and for the jump or end after it. */
const ROOM =
  MAX_GROUP_WORDS +
  MAX_INPUT_WORDS +
  MAX_DYNAMIC_WORDS +
  wordsOf(Op.setRenderPipeline) +
  wordsOf(Op.drawIndexed) +
  JUMP_WORDS;
const FIRST_BLOCK_WORDS = 256;
const MAX_BLOCK_WORDS = 16_000;

/** A cache of empty scopes whose arrays have already grown, so that a pass makes less garbage. */
const spareScopes: UsageScope[] = [];

/** A stream of draws, or the list of a range that will have one. */
interface RecordedPart {
  stream: Address;
  draws: number;
  rangeList: number;
}

/**
 * Records the draws of a render pass, of one range of it, or of a bundle. It starts a new stream every `drawsPerPart` draws, so that
 * the planner can split the pass over secondary command buffers.
 */
export class DrawRecorder<Dynamic extends DynamicState | null = DynamicState> implements DrawEncoder {
  readonly name: string;
  protected readonly scope = spareScopes.pop() ?? new UsageScope();
  protected readonly parts: RecordedPart[] = [];
  /** Null in a bundle. */
  readonly dynamic: Dynamic;
  private readonly row: Address;
  private readonly layout: PassLayout;
  private readonly signature: string;
  private readonly drawsPerPart: number;
  private readonly groups = new BoundGroups();
  private readonly inputs = new VertexInputs();
  private pipeline: Resource<'renderPipeline'> | null = null;
  private writtenPipeline = 0;
  /** Whether all state but the bind groups' dynamic offsets has been checked and written. */
  private stateIsFlushed = false;
  private closed = false;
  /** The open stream, or 0, and its draws. */
  private stream: Address = 0;
  private draws = 0;
  private cursor: Address = 0;
  /** At any cursor below this, the block has `ROOM` words left. */
  private limit: Address = 0;
  private blockWords = FIRST_BLOCK_WORDS;

  constructor(row: Address, name: string, layout: PassLayout, dynamic: Dynamic, drawsPerPart: number) {
    this.row = row;
    this.name = name;
    this.layout = layout;
    this.dynamic = dynamic;
    this.drawsPerPart = drawsPerPart;
    this.signature = signatureOf(layout.colors, layout.depthStencil, layout.sampleCount);
  }

  setPipeline(handle: number): void {
    this.requireOpen();
    if (this.pipeline !== null && this.pipeline.handle === handle) return;
    const pipeline = lookUp(handle, 'renderPipeline');
    const { depthReadOnly, stencilReadOnly } = this.layout;
    this.requireSignature(pipeline);
    if (depthReadOnly && pipeline.description.depthStencil?.depthWriteEnabled)
      throw this.incompatible(`has read-only depth, but ${pipeline} writes to it. Turn its depth writes off`);
    if (stencilReadOnly && writesStencil(pipeline.description))
      throw this.incompatible(
        `has a read-only stencil, but ${pipeline} writes to it. Turn its stencil writes off`,
      );
    this.scope.keep(pipeline);
    this.pipeline = pipeline;
    this.stateIsFlushed = false;
  }

  setBindGroup(index: number, group: number | null, dynamicOffsets?: number | ArrayLike<number>): void {
    if (this.groups.trySetOffset(index, group, dynamicOffsets)) return;
    this.requireOpen();
    if (this.groups.set(index, group, dynamicOffsets, this.scope)) this.stateIsFlushed = false;
  }

  setVertexBuffer(slot: number, buffer: number | null, offset = 0, size?: number): void {
    this.requireOpen();
    if (this.inputs.setVertexBuffer(slot, buffer, offset, size, this.scope)) this.stateIsFlushed = false;
  }

  setIndexBuffer(buffer: number, format: string, offset = 0, size?: number): void {
    this.requireOpen();
    if (this.inputs.setIndexBuffer(buffer, format, offset, size, this.scope)) this.stateIsFlushed = false;
  }

  setViewport(x: number, y: number, width: number, height: number, minDepth = 0, maxDepth = 1): void {
    this.changeDynamic().setViewport(x, y, width, height, minDepth, maxDepth);
  }

  setScissorRect(x: number, y: number, width: number, height: number): void {
    this.changeDynamic().setScissorRect(x, y, width, height);
  }

  setBlendConstant(color: ArrayLike<number>): void {
    this.changeDynamic().setBlendConstant(color);
  }

  setStencilReference(reference: number): void {
    this.changeDynamic().setStencilReference(reference);
  }

  draw(vertexCount: number, instanceCount = 1, firstVertex = 0, firstInstance = 0): void {
    const at = this.beginDraw();
    const { inputs } = this;
    if (!areCounts(vertexCount, instanceCount, firstVertex, firstInstance))
      throw this.badCounts(vertexCount, instanceCount, firstVertex, firstInstance);
    if (
      firstVertex + vertexCount > inputs.vertexLimit ||
      firstInstance + instanceCount > inputs.instanceLimit
    ) {
      throw inputs.overrun(firstVertex + vertexCount, firstInstance + instanceCount, -1);
    }
    const words = i32;
    words[at] = DRAW;
    words[at + 1] = vertexCount;
    words[at + 2] = instanceCount;
    words[at + 3] = firstVertex;
    words[at + 4] = firstInstance;
    this.endDraw(at + 5);
  }

  drawIndexed(
    indexCount: number,
    instanceCount = 1,
    firstIndex = 0,
    baseVertex = 0,
    firstInstance = 0,
  ): void {
    const at = this.beginDraw();
    const { inputs } = this;
    if (!areCounts(indexCount, instanceCount, firstIndex, firstInstance) || (baseVertex | 0) !== baseVertex) {
      throw this.badCounts(indexCount, instanceCount, firstIndex, baseVertex, firstInstance);
    }
    if (firstIndex + indexCount > inputs.indexLimit || firstInstance + instanceCount > inputs.instanceLimit) {
      throw inputs.overrun(0, firstInstance + instanceCount, firstIndex + indexCount);
    }
    const words = i32;
    words[at] = DRAW_INDEXED;
    words[at + 1] = indexCount;
    words[at + 2] = instanceCount;
    words[at + 3] = firstIndex;
    words[at + 4] = baseVertex;
    words[at + 5] = firstInstance;
    this.endDraw(at + 6);
  }

  drawIndirect(buffer: number, offset = 0, copy?: IndirectCopy): void {
    this.drawFrom(Op.drawIndirect, buffer, offset, 16, copy);
  }

  drawIndexedIndirect(buffer: number, offset = 0, copy?: IndirectCopy): void {
    this.drawFrom(Op.drawIndexedIndirect, buffer, offset, 20, copy);
  }

  insertDebugMarker(label: string): void {
    this.requireOpen();
    this.append(Op.insertDebugMarker, storeTextInList(this.row, String(label)));
  }

  /** Appends all that was recorded to the list as one step, and forbids further recording. */
  commit(): Address {
    this.endPart();
    this.closed = true;
    this.unbindAll();
    const { row, parts } = this;
    // Even with a full heap there must be a step, or nothing would poison the attachments.
    reserveInList(row, Step.words + parts.length * Part.words + 1 + this.scope.words);
    const step = appendStep(row, StepKind.pass, Needs.graphics);
    i32[step + Step.parts] = allocateInList(row, parts.length * Part.words);
    i32[step + Step.partCount] = parts.length;
    parts.forEach(({ stream, draws, rangeList }, index) => {
      const part = i32[step + Step.parts] + index * Part.words;
      i32[part + Part.stream] = stream;
      i32[part + Part.draws] = draws;
      i32[part + Part.rangeList] = rangeList;
      i32[step + Step.weight] += draws;
    });
    this.scope.commit(row, step);
    spareScopes.push(this.scope);
    return step;
  }

  protected requireOpen(): void {
    if (this.closed)
      throw new RenderpipeError(
        'RP_RHI_LIST_STATE',
        `${this.name} has ended, and takes no more commands. Begin another.`,
      );
  }

  /** Writes a command that is no draw, and needs no state. */
  protected append(op: number, ...fields: number[]): void {
    this.makeRoom();
    this.cursor = encode(this.cursor, op, fields);
  }

  protected requireSignature(resource: Resource): void {
    if (resource.signature === this.signature) return;
    throw this.incompatible(
      `has ${this.signature}, but ${resource} draws to ${resource.signature}. Create one for these attachments`,
    );
  }

  /** The pass keeps only the bundle. The planner finds the rest of the uses there. Call `unbindAll` too. */
  protected appendBundle(bundle: Resource<'renderBundle'>): void {
    this.scope.keep(bundle);
    this.makeRoom();
    const at = (this.dynamic as DynamicState).write(this.cursor);
    i32[at] = EXECUTE_BUNDLE;
    i32[at + 1] = bundle.handle;
    this.cursor = at + 2;
    this.writtenPipeline = 0;
    this.draws += bundle.description.draws;
    if (this.draws >= this.drawsPerPart) this.endPart();
  }

  protected unbindAll(): void {
    this.pipeline = null;
    this.groups.clear();
    this.inputs.clear();
    this.stateIsFlushed = false;
  }

  /** Ends the open stream. The next draw starts another, and writes all its state again. */
  protected endPart(): void {
    if (this.stream === 0) return;
    i32[this.cursor++] = header(Op.end, 1);
    this.parts.push({ stream: this.stream, draws: this.draws, rangeList: 0 });
    this.stream = 0;
    this.draws = 0;
    this.writtenPipeline = 0;
    this.groups.rewriteAll();
    this.inputs.rewriteAll();
    this.dynamic?.restore(this.dynamic.values);
    this.stateIsFlushed = false;
  }

  private drawFrom(op: number, handle: number, offset: number, bytes: number, copy?: IndirectCopy): void {
    const at = this.beginDraw();
    if (op === Op.drawIndexedIndirect && this.inputs.indexLimit < 0) throw this.inputs.overrun(0, 0, 0);
    useIndirect(this.scope, handle, offset, bytes);
    if (copy) useIndirect(this.scope, copy.buffer, copy.offset, bytes);
    i32[at] = header(op, 3);
    i32[at + 1] = copy ? copy.buffer : handle;
    i32[at + 2] = copy ? copy.offset : offset;
    this.endDraw(at + 3);
  }

  /** Writes the state that the draw lacks, and returns where the draw goes. */
  private beginDraw(): Address {
    if (!this.stateIsFlushed || this.cursor >= this.limit) this.flushState();
    this.cursor = this.groups.write(this.cursor);
    return this.cursor;
  }

  private endDraw(next: Address): void {
    this.cursor = next;
    if (++this.draws === this.drawsPerPart) this.endPart();
  }

  private flushState(): void {
    this.requireOpen();
    const { pipeline } = this;
    if (pipeline === null)
      throw new RenderpipeError(
        'RP_UNBOUND',
        `a draw in ${this.name} has no pipeline. Call setPipeline first.`,
      );
    this.groups.match(pipeline);
    this.inputs.match(pipeline);
    this.makeRoom();
    let at = this.cursor;
    if (this.writtenPipeline !== pipeline.handle) {
      this.writtenPipeline = pipeline.handle;
      i32[at++] = SET_PIPELINE;
      i32[at++] = pipeline.handle;
    }
    this.cursor = this.inputs.write(this.dynamic === null ? at : this.dynamic.write(at));
    this.stateIsFlushed = true;
  }

  private makeRoom(): void {
    if (this.cursor >= this.limit) {
      const block = allocateInList(this.row, this.blockWords);
      if (this.stream !== 0) {
        i32[this.cursor] = header(Op.jump, JUMP_WORDS);
        i32[this.cursor + 1] = block;
      }
      this.cursor = block;
      this.limit = block + this.blockWords - ROOM;
      this.blockWords = Math.min(this.blockWords * 4, MAX_BLOCK_WORDS);
    }
    if (this.stream === 0) this.stream = this.cursor;
  }

  private changeDynamic(): DynamicState {
    this.requireOpen();
    if (this.dynamic === null) {
      throw new RenderpipeError(
        'RP_WRONG_USAGE',
        `${this.name} cannot set the viewport, scissor, blend constant or stencil reference. Set them in the pass.`,
      );
    }
    this.stateIsFlushed = false;
    return this.dynamic;
  }

  protected incompatible(problem: string): RenderpipeError {
    return new RenderpipeError('RP_INCOMPATIBLE', `${this.name} ${problem}.`);
  }

  private badCounts(...counts: number[]): RenderpipeError {
    return new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `a draw with ${this.pipeline} cannot have the arguments ${counts.map(show).join(', ')}. Use whole numbers, and no negative counts.`,
    );
  }
}

/** Records a render pass, or one range of it. */
export class PassRecorder extends DrawRecorder {
  protected readonly pass: PassDescription;

  constructor(row: Address, pass: PassDescription, drawsPerPart: number) {
    super(row, passName(pass.label), pass, new DynamicState(pass), drawsPerPart);
    this.pass = pass;
    useAttachments(this.scope, pass);
  }

  commitPass(storedPass: Address): Address {
    const step = this.commit();
    i32[step + Step.pass] = storedPass;
    i32[step + Step.optionalSteps] = Number(this.pass.optional);
    return step;
  }
}

function writesStencil({ depthStencil, primitive }: RenderPipelineDescription): boolean {
  if (depthStencil === null || depthStencil.stencilWriteMask === 0) return false;
  const changes = ({ failOp, depthFailOp, passOp }: typeof depthStencil.stencilFront) =>
    failOp !== 'keep' || depthFailOp !== 'keep' || passOp !== 'keep';
  return (
    (primitive.cullMode !== 'front' && changes(depthStencil.stencilFront)) ||
    (primitive.cullMode !== 'back' && changes(depthStencil.stencilBack))
  );
}

function areCounts(a: number, b: number, c: number, d: number): boolean {
  return (a | 0) === a && (b | 0) === b && (c | 0) === c && (d | 0) === d && (a | b | c | d) >= 0;
}
