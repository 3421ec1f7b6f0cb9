import { type Address, i32 } from '../../memory/views.js';
import { Access } from '../driver/driver.js';
import { Use } from '../record/list-row.js';
import { conflicts } from '../record/usage-scope.js';
import { aspectCount, sliceCount } from '../resources/slices.js';
import { describe } from '../resources/table.js';
import { isWrite, TrackedResource } from './tracked-resource.js';
import type { WordBuffer } from './word-buffer.js';

/** A texture has a mask of accesses for each level and layer. */
export class TrackedTexture extends TrackedResource {
  /** Those of level 0, as in resources/slices.ts. */
  readonly slices: number;
  /** Whether each level has half the slices of the one before. */
  readonly isVolume: boolean;
  private readonly layers: number;
  /** The masks as they are now. */
  private readonly states: number[];
  /** The masks as this step needs them. With both depth and stencil, the stencil's follow the depth's. */
  private readonly wantedStates: number[];

  constructor(handle: number, failure: string | null, access: number) {
    const description = describe(handle, 'texture');
    super(handle, failure, access, description.mipLevelCount * sliceCount(description));
    this.slices = sliceCount(description);
    this.isVolume = description.dimension === '3d';
    this.layers = description.layers;
    this.states = new Array(description.mipLevelCount * this.layers).fill(access);
    this.wantedStates = new Array(this.states.length * aspectCount(description)).fill(Access.none);
  }

  override beginStep(step: number): this {
    for (let index = 0; index < this.wantedStates.length; index++) this.wantedStates[index] = Access.none;
    return super.beginStep(step);
  }

  override want(use: Address): void {
    const access = i32[use + Use.access];
    const start = i32[use + Use.start];
    const end = start + i32[use + Use.count];
    // The slices of a 3D level share its one layer.
    const firstSlice = this.isVolume ? 0 : i32[use + Use.firstSlice];
    const endSlice = this.isVolume ? 1 : firstSlice + i32[use + Use.sliceCount];
    const { layers, states, wantedStates: wanted } = this;
    for (let level = start; level < end; level++) {
      for (let slice = firstSlice; slice < endSlice; slice++)
        wanted[level * layers + (slice < layers ? slice : states.length + slice - layers)] |= access;
    }
  }

  override conflict(): number {
    return this.wantedStates.find(conflicts) ?? 0;
  }

  override writes(): boolean {
    return this.wantedStates.some(isWrite);
  }

  /** One barrier for each run of layers that change alike, or for each run of whole levels that do. */
  override transition(barriers: WordBuffer): void {
    const { states, wantedStates: wanted, layers } = this;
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
}
