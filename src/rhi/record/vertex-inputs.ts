import { RenderpipeError } from '../../base/errors.js';
import { type Address, i32 } from '../../memory/views.js';
import { BufferUsage, fixedLimits } from '../descriptors.js';
import { Access } from '../driver/driver.js';
import { header, Op, wordsOf } from '../driver/stream.js';
import { vertexFormats } from '../formats.js';
import { requireRange, requireUsage, show } from '../resources/checker.js';
import { lookUp } from '../resources/lifetime.js';
import type { Resource } from '../resources/resource.js';
import type { UsageScope } from './usage-scope.js';

const SLOTS = fixedLimits.maxVertexBuffers;
/** The index buffer is kept after the vertex buffers, in the same arrays. */
const INDEX = SLOTS;
const COMMAND_WORDS = wordsOf(Op.setVertexBuffer);
const SET_VERTEX_BUFFER = header(Op.setVertexBuffer, COMMAND_WORDS);
const SET_INDEX_BUFFER = header(Op.setIndexBuffer, COMMAND_WORDS);
const UNLIMITED = 2 ** 30 - 1;

export const MAX_INPUT_WORDS = (SLOTS + 1) * COMMAND_WORDS;

interface VertexStride {
  readonly stride: number;
  /** The bytes that one element's attributes span. The last element needs only these, and not a whole stride. */
  readonly reach: number;
  readonly perInstance: boolean;
}

/** Null for a slot that the pipeline leaves out. */
type Strides = (VertexStride | null)[];

const strides = new WeakMap<Resource, Strides>();

function stridesOf(pipeline: Resource<'renderPipeline'>): Strides {
  let known = strides.get(pipeline);
  if (known === undefined) {
    known = pipeline.description.vertex.buffers.map(
      (buffer) =>
        buffer && {
          stride: buffer.arrayStride,
          reach: Math.max(
            0,
            ...buffer.attributes.map(({ offset, format }) => offset + vertexFormats[format]),
          ),
          perInstance: buffer.stepMode === 'instance',
        },
    );
    strides.set(pipeline, known);
  }
  return known;
}

/** The vertex and index buffers of a pass, and how far a draw may read in them. */
export class VertexInputs {
  vertexLimit = 0;
  instanceLimit = 0;
  /** -1 with no index buffer that the pipeline can use. */
  indexLimit = -1;
  private readonly buffers: (Resource<'buffer'> | null)[] = new Array(SLOTS + 1).fill(null);
  private readonly offsets: number[] = new Array(SLOTS + 1).fill(0);
  /** The bytes that draws may read from each offset on, or undefined for the rest of the buffer. */
  private readonly sizes: (number | undefined)[] = new Array(SLOTS + 1).fill(undefined);
  private bytesPerIndex = 0;
  private changed = 0;
  private pipeline: Resource | null = null;
  private strides: Strides = [];

  /** Returns whether anything changed. */
  setVertexBuffer(
    slot: number,
    handle: number | null,
    offset: number,
    size: number | undefined,
    scope: UsageScope,
  ): boolean {
    if ((slot | 0) !== slot || slot < 0 || slot >= SLOTS) {
      throw new RenderpipeError(
        'RP_OUT_OF_BOUNDS',
        `a vertex buffer cannot have the slot ${show(slot)}. Use 0 to ${SLOTS - 1}.`,
      );
    }
    if (handle === null && (offset !== 0 || size))
      throw new RenderpipeError(
        'RP_OUT_OF_BOUNDS',
        'no buffer was given, but a range of one. Leave that out.',
      );
    if (handle === null) this.buffers[slot] = null;
    else if (this.isBound(slot, handle, offset, size)) return false;
    else this.bind(slot, handle, offset, size, 4, scope);
    return true;
  }

  setIndexBuffer(
    handle: number,
    format: string,
    offset: number,
    size: number | undefined,
    scope: UsageScope,
  ): boolean {
    const bytes = format === 'uint16' ? 2 : format === 'uint32' ? 4 : 0;
    if (bytes === 0)
      throw new RenderpipeError(
        'RP_BAD_ARGUMENT',
        `indices cannot have the format ${show(format)}. Use uint16 or uint32.`,
      );
    if (bytes === this.bytesPerIndex && this.isBound(INDEX, handle, offset, size)) return false;
    this.bind(INDEX, handle, offset, size, bytes, scope);
    this.bytesPerIndex = bytes;
    return true;
  }

  /** Checks that the pipeline has its buffers, and works out the limits. */
  match(pipeline: Resource<'renderPipeline'>): void {
    if (pipeline !== this.pipeline) this.strides = stridesOf(pipeline);
    this.pipeline = pipeline;
    this.vertexLimit = UNLIMITED;
    this.instanceLimit = UNLIMITED;
    const { primitive, limits } = pipeline.description;
    const fits =
      primitive.stripIndexFormat === null
        ? limits === null || (primitive.topology !== 'line-strip' && primitive.topology !== 'triangle-strip')
        : (primitive.stripIndexFormat === 'uint16') === (this.bytesPerIndex === 2);
    this.indexLimit =
      fits && this.buffers[INDEX] !== null ? (this.bytesIn(INDEX) / this.bytesPerIndex) | 0 : -1;
    for (let slot = 0; slot < this.strides.length; slot++) {
      const stride = this.strides[slot];
      if (stride === null) continue;
      if (this.buffers[slot] === null) {
        throw new RenderpipeError(
          'RP_UNBOUND',
          `${pipeline} reads a vertex buffer at slot ${slot}, and none is set. Call setVertexBuffer first.`,
        );
      }
      const elements = this.elementsIn(slot);
      if (stride.perInstance) this.instanceLimit = Math.min(this.instanceLimit, elements);
      else this.vertexLimit = Math.min(this.vertexLimit, elements);
    }
  }

  /** Writes what has changed, and returns the address after it. */
  write(start: Address): Address {
    const words = i32;
    let at = start;
    for (let pending = this.changed, slot = 0; pending !== 0; pending >>= 1, slot++) {
      const buffer = this.buffers[slot];
      if ((pending & 1) === 0 || buffer === null) continue;
      words[at] = slot === INDEX ? SET_INDEX_BUFFER : SET_VERTEX_BUFFER;
      words[at + 1] = slot === INDEX ? buffer.handle : slot;
      words[at + 2] = slot === INDEX ? this.bytesPerIndex : buffer.handle;
      // Vulkan cannot bind at the very end of a buffer, where no draw can read anyway.
      words[at + 3] = this.offsets[slot] === buffer.size ? 0 : this.offsets[slot];
      at += COMMAND_WORDS;
    }
    this.changed = 0;
    return at;
  }

  rewriteAll(): void {
    this.changed = (2 << INDEX) - 1;
  }

  clear(): void {
    this.buffers.fill(null);
    this.indexLimit = -1;
  }

  /** Explains a draw that reads up to these counts, one of which is past its limit. */
  overrun(vertices: number, instances: number, indices: number): RenderpipeError {
    const past = (slot: number, wanted: number, has: number, things: string) =>
      new RenderpipeError(
        'RP_OUT_OF_BOUNDS',
        `a draw reads ${wanted} ${things}, but ${this.buffers[slot]} holds ${has}. Draw fewer, or bind a larger buffer.`,
      );
    for (const [slot, stride] of this.strides.entries()) {
      if (stride === null) continue;
      const { perInstance } = stride;
      const wanted = perInstance ? instances : vertices;
      if (wanted > this.elementsIn(slot))
        return past(slot, wanted, this.elementsIn(slot), perInstance ? 'instances' : 'vertices');
    }
    if (indices < 0)
      return new RenderpipeError(
        'RP_OUT_OF_BOUNDS',
        `a draw with ${this.pipeline} goes past element ${UNLIMITED}. Draw fewer.`,
      );
    if (this.indexLimit >= 0) return past(INDEX, indices, this.indexLimit, 'indices');
    if (this.buffers[INDEX] !== null)
      return new RenderpipeError(
        'RP_INCOMPATIBLE',
        `the indices in ${this.buffers[INDEX]} do not have the stripIndexFormat of ${this.pipeline}. Change one to match.`,
      );
    return new RenderpipeError(
      'RP_UNBOUND',
      `an indexed draw with ${this.pipeline} has no index buffer. Call setIndexBuffer first.`,
    );
  }

  private isBound(slot: number, handle: number, offset: number, size: number | undefined): boolean {
    const bound = this.buffers[slot];
    return (
      bound !== null && bound.handle === handle && this.offsets[slot] === offset && this.sizes[slot] === size
    );
  }

  private bind(
    slot: number,
    handle: number,
    offset: number,
    size: number | undefined,
    alignment: number,
    scope: UsageScope,
  ): void {
    const buffer = lookUp(handle, 'buffer');
    requireUsage(buffer, slot === INDEX ? BufferUsage.INDEX : BufferUsage.VERTEX);
    requireRange(buffer, offset, size ?? 0, alignment, 1);
    scope.useBuffer(buffer, slot === INDEX ? Access.index : Access.vertex);
    this.buffers[slot] = buffer;
    this.offsets[slot] = offset | 0;
    this.sizes[slot] = size;
    this.changed |= 1 << slot;
  }

  private bytesIn(slot: number): number {
    return this.sizes[slot] ?? (this.buffers[slot] as Resource<'buffer'>).size - this.offsets[slot];
  }

  private elementsIn(slot: number): number {
    const { stride, reach } = this.strides[slot] as VertexStride;
    const spare = this.bytesIn(slot) - reach;
    return spare < 0 ? 0 : stride === 0 ? UNLIMITED : ((spare / stride) | 0) + 1;
  }
}
