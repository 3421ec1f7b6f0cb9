import { type Address, i32 } from '../../memory/views.js';
import { Access, Queue, WRITES } from '../driver/driver.js';
import { Use } from '../record/list-row.js';
import { conflicts } from '../record/usage-scope.js';
import type { Poison } from './poison.js';
import { BarrierWords } from './translation.js';
import type { WordBuffer } from './word-buffer.js';

/** A value on each queue's timeline. */
export type TimelineValues = [graphics: number, compute: number, transfer: number];

const NO_POISON: readonly Poison[] = [];

/**
 * The executor's state tracking for one resource: how it was last used, and when. Barriers come from this. A texture
 * has a `TrackedTexture`.
 *
 * A frame may touch ten thousand buffers, and planning then mostly waits for memory. So all of a buffer's state is in
 * small integers of this one object, with no array to follow.
 */
export class TrackedResource {
  readonly handle: number;
  /** Why it could not be created, or that it was evicted, as from `serializeCause`. */
  failure: string | null;
  /** The bytes of a buffer, the queries of a set, or the slices of all of a texture's levels. */
  readonly extent: number;
  /** The parts whose contents are wrong because of failed work. */
  poison = NO_POISON;
  /** The ids of the step and of the barrier group that last used it. */
  step = 0;
  group = 0;
  /** A bundle's array of `Use`. */
  usesStart: Address = 0;
  usesEnd: Address = 0;
  /** The timeline value of the last use on each queue. */
  private usedOnGraphics = 0;
  private usedOnCompute = 0;
  private usedOnTransfer = 0;
  /** The queue and timeline value of the last write or barrier. */
  private changedOn = 0;
  private changedAt = 0;
  /** The mask of its accesses as it is now, and as this step needs it. */
  private access: number;
  private wanted: number = Access.none;
  private wantedStart = 0;
  private wantedEnd = 0;
  /**
   * What copies have written since its last barrier lies within these bytes, and also within the parts that have a bit
   * in `writtenParts`. The bytes suit a large buffer that is filled in order, and the parts a small one in any order.
   */
  private writtenStart = 0;
  private writtenEnd: number;
  private writtenParts = ~0;

  constructor(handle: number, failure: string | null, access: number, extent: number) {
    this.handle = handle;
    this.failure = failure;
    this.access = access;
    this.extent = extent;
    this.writtenEnd = extent;
  }

  /** The timeline value of the last use on each queue. */
  get usedAt(): TimelineValues {
    return [this.usedOnGraphics, this.usedOnCompute, this.usedOnTransfer];
  }

  noteUse(queue: number, value: number): void {
    if (queue === Queue.graphics) this.usedOnGraphics = Math.max(this.usedOnGraphics, value);
    else if (queue === Queue.compute) this.usedOnCompute = Math.max(this.usedOnCompute, value);
    else this.usedOnTransfer = Math.max(this.usedOnTransfer, value);
  }

  /** Notes a write or barrier, and raises `waits` to every earlier use. */
  noteChange(queue: Queue, value: number, waits: TimelineValues): void {
    waits[Queue.graphics] = Math.max(waits[Queue.graphics], this.usedOnGraphics);
    waits[Queue.compute] = Math.max(waits[Queue.compute], this.usedOnCompute);
    waits[Queue.transfer] = Math.max(waits[Queue.transfer], this.usedOnTransfer);
    this.changedOn = queue;
    this.changedAt = value;
    this.noteUse(queue, value);
  }

  /** Notes a read, and raises `waits` to the last change. */
  noteRead(queue: Queue, value: number, waits: TimelineValues): void {
    waits[this.changedOn] = Math.max(waits[this.changedOn], this.changedAt);
    this.noteUse(queue, value);
  }

  /** Forgets the accesses of the step before. */
  beginStep(step: number): this {
    this.step = step;
    this.wanted = Access.none;
    return this;
  }

  /** Adds one of the step's uses. */
  want(use: Address): void {
    const access = i32[use + Use.access];
    if (access === Access.none) return;
    const start = i32[use + Use.start];
    const end = start + i32[use + Use.count];
    const isFirst = this.wanted === Access.none;
    this.wanted |= access;
    this.wantedStart = isFirst ? start : Math.min(this.wantedStart, start);
    this.wantedEnd = isFirst ? end : Math.max(this.wantedEnd, end);
  }

  /** The step's accesses that exclude each other, or 0. Only uses from different ranges or bundles of a pass can. */
  conflict(): number {
    return conflicts(this.wanted) ? this.wanted : 0;
  }

  writes(): boolean {
    return isWrite(this.wanted);
  }

  /** Moves to the accesses that the step needs, and appends the barriers for that. */
  transition(barriers: WordBuffer): void {
    const { access: before, wanted, wantedStart, wantedEnd } = this;
    if (wanted === Access.none) return;
    const readsOnly = !isWrite(before | wanted);
    if (readsOnly && (before & wanted) === wanted) return;
    const parts = partsOf(wantedStart, wantedEnd, this.extent);
    const apart =
      wantedEnd <= this.writtenStart || wantedStart >= this.writtenEnd || (parts & this.writtenParts) === 0;
    if (before === Access.copyTarget && wanted === before && apart) {
      this.writtenStart = Math.min(this.writtenStart, wantedStart);
      this.writtenEnd = Math.max(this.writtenEnd, wantedEnd);
      this.writtenParts |= parts;
      return;
    }
    this.writtenStart = wantedStart;
    this.writtenEnd = wantedEnd;
    this.writtenParts = parts;
    // Reads accumulate, so that a buffer read in two ways by turns needs no more barriers.
    this.access = readsOnly ? before | wanted : wanted;
    this.append(barriers, before, this.access, 0, 0, 0, 0);
  }

  protected append(
    barriers: WordBuffer,
    before: number,
    after: number,
    level: number,
    levels: number,
    layer: number,
    layers: number,
  ): void {
    const at = barriers.extend(BarrierWords.words);
    const { data } = barriers;
    data[at + BarrierWords.resource] = this.handle;
    data[at + BarrierWords.isTexture] = Number(levels > 0);
    data[at + BarrierWords.before] = before;
    data[at + BarrierWords.after] = after;
    data[at + BarrierWords.baseMipLevel] = level;
    data[at + BarrierWords.mipLevelCount] = levels;
    data[at + BarrierWords.baseArrayLayer] = layer;
    data[at + BarrierWords.arrayLayerCount] = layers;
  }
}

/** Cuts `extent` into at most 32 parts, whose size is a power of two, and sets a bit for each that the range touches. */
function partsOf(start: number, end: number, extent: number): number {
  const shift = 32 - Math.clz32((extent - 1) >> 5);
  return (~0 << (start >> shift)) & (~0 >>> (31 - ((end - 1) >> shift)));
}

export function isWrite(accesses: number): boolean {
  return (accesses & WRITES) !== 0;
}
