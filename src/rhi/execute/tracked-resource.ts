import { type Address, i32 } from '../../memory/views.js';
import { Access, WRITES } from '../driver/driver.js';
import { Use } from '../record/list-row.js';
import { conflicts } from '../record/usage-scope.js';
import type { Resource } from '../resources/resource.js';
import { aspectCount, sliceCount } from '../resources/slices.js';
import type { Poison } from './poison.js';
import { BarrierWords } from './translation.js';
import type { WordBuffer } from './word-buffer.js';

/** A value on each queue's timeline. */
export type TimelineValues = [graphics: number, compute: number, transfer: number];

/** The executor's state tracking for one resource: how it was last used, and when. Barriers come from this. */
export class TrackedResource {
  readonly resource: Resource;
  /** Why it could not be created, as from `serializeCause`. */
  readonly failure: string | null;
  /** The parts whose contents are wrong because of failed work. */
  poison: Poison[] = [];
  /** The bytes of a buffer, the queries of a set, or the slices of all of a texture's levels. */
  readonly extent: number = 0;
  /** The timeline value of the last use on each queue. */
  readonly usedAt: TimelineValues = [0, 0, 0];
  /** The queue and timeline value of the last write or barrier. */
  changedOn = 0;
  changedAt = 0;
  /** The ids of the step and of the barrier group that last used it. */
  step = 0;
  group = 0;
  /** 0 for anything but a texture. */
  readonly levels: number = 0;
  /** Those of level 0, as in resources/slices.ts. */
  readonly slices: number = 1;
  /** Whether each level has half the slices of the one before. */
  readonly isVolume: boolean = false;
  /** A bundle's array of `Use`. */
  readonly usesStart: Address = 0;
  readonly usesEnd: Address = 0;
  private readonly layers: number = 1;
  private readonly aspects: number = 1;
  /** Access masks for each level and layer, or one for a buffer, as they are now. */
  private readonly states: number[];
  /** The masks as this step needs them. With both depth and stencil, the stencil's follow the depth's. */
  private readonly wanted: number[];
  /** The bytes of a buffer that copies have written since its last barrier, and those that this step's will. */
  private writtenStart = 0;
  private writtenEnd = Infinity;
  private wantedStart = 0;
  private wantedEnd = 0;

  constructor(resource: Resource, failure: string | null, access: number) {
    const { description } = resource;
    this.resource = resource;
    this.failure = failure;
    if (description.kind === 'buffer') this.extent = description.size;
    if (description.kind === 'querySet') this.extent = description.count;
    if (description.kind === 'renderBundle') {
      this.usesStart = description.uses;
      this.usesEnd = description.uses + description.useCount * Use.words;
    }
    if (description.kind === 'texture') {
      this.levels = description.mipLevelCount;
      this.layers = description.layers;
      this.aspects = aspectCount(description);
      this.slices = sliceCount(description);
      this.isVolume = description.dimension === '3d';
      this.extent = this.levels * this.slices;
    }
    this.states = new Array(Math.max(1, this.levels * this.layers)).fill(access);
    this.wanted = new Array(this.states.length * this.aspects).fill(Access.none);
  }

  /** Forgets the accesses of the step before. */
  beginStep(step: number): this {
    this.step = step;
    for (let index = 0; index < this.wanted.length; index++) this.wanted[index] = Access.none;
    return this;
  }

  /** Adds one of the step's uses. */
  want(use: Address): void {
    const access = i32[use + Use.access];
    const start = i32[use + Use.start];
    const end = start + i32[use + Use.count];
    if (this.levels === 0) {
      if (access === Access.none) return;
      const isFirst = this.wanted[0] === Access.none;
      this.wanted[0] |= access;
      this.wantedStart = isFirst ? start : Math.min(this.wantedStart, start);
      this.wantedEnd = isFirst ? end : Math.max(this.wantedEnd, end);
      return;
    }
    // The slices of a 3D level share its one layer.
    const firstSlice = this.isVolume ? 0 : i32[use + Use.firstSlice];
    const endSlice = this.isVolume ? 1 : firstSlice + i32[use + Use.sliceCount];
    const { layers, states, wanted } = this;
    for (let level = start; level < end; level++) {
      for (let slice = firstSlice; slice < endSlice; slice++)
        wanted[level * layers + (slice < layers ? slice : states.length + slice - layers)] |= access;
    }
  }

  /** The step's accesses that exclude each other, or 0. Only uses from different ranges or bundles of a pass can. */
  conflict(): number {
    return this.wanted.find(conflicts) ?? 0;
  }

  writes(): boolean {
    return this.wanted.some(isWrite);
  }

  /** Moves to the accesses that the step needs, and appends the barriers for that. */
  transition(barriers: WordBuffer): void {
    if (this.levels > 0) this.transitionTexture(barriers);
    else if (this.wanted[0] !== Access.none) this.transitionBuffer(barriers);
  }

  private transitionBuffer(barriers: WordBuffer): void {
    const before = this.states[0];
    const wanted = this.wanted[0];
    const readsOnly = !isWrite(before | wanted);
    if (readsOnly && (before & wanted) === wanted) return;
    const apart = this.wantedEnd <= this.writtenStart || this.wantedStart >= this.writtenEnd;
    if (before === Access.copyTarget && wanted === before && apart) {
      this.writtenStart = Math.min(this.writtenStart, this.wantedStart);
      this.writtenEnd = Math.max(this.writtenEnd, this.wantedEnd);
      return;
    }
    this.writtenStart = this.wantedStart;
    this.writtenEnd = this.wantedEnd;
    // Reads accumulate, so that a buffer read in two ways by turns needs no more barriers.
    this.states[0] = readsOnly ? before | wanted : wanted;
    this.append(barriers, before, this.states[0], 0, 0, 0, 0);
  }

  /** One barrier for each run of layers that change alike, or for each run of whole levels that do. */
  private transitionTexture(barriers: WordBuffer): void {
    const { states, wanted, layers } = this;
    // Depth and stencil share a layout, so one barrier moves both.
    for (let index = states.length; index < wanted.length; index++)
      wanted[index - states.length] |= wanted[index];
    for (let index = 0, end = 1; index < states.length; index = end, end = index + 1) {
      const before = states[index];
      const after = wanted[index];
      if (after === Access.none || (after === before && !isWrite(after))) continue;
      while (end < states.length && states[end] === before && wanted[end] === after) end++;
      const level = Math.floor(index / layers);
      const layer = index % layers;
      const wholeLevels = layer === 0 ? Math.floor((end - index) / layers) : 0;
      end = wholeLevels > 0 ? index + wholeLevels * layers : Math.min(end, (level + 1) * layers);
      this.append(
        barriers,
        before,
        after,
        level,
        wholeLevels || 1,
        layer,
        wholeLevels > 0 ? layers : end - index,
      );
      states.fill(after, index, end);
    }
  }

  private append(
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
    data[at + BarrierWords.resource] = this.resource.handle;
    data[at + BarrierWords.isTexture] = Number(levels > 0);
    data[at + BarrierWords.before] = before;
    data[at + BarrierWords.after] = after;
    data[at + BarrierWords.baseMipLevel] = level;
    data[at + BarrierWords.mipLevelCount] = levels;
    data[at + BarrierWords.baseArrayLayer] = layer;
    data[at + BarrierWords.arrayLayerCount] = layers;
  }
}

function isWrite(accesses: number): boolean {
  return (accesses & WRITES) !== 0;
}
