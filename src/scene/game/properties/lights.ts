// Plays the clips' channels of the lights that a model carries.
import type { Model } from '../../../model/index.js';
import { animatedMembers, LIGHT_MEMBERS, nodesUsing } from '../../animation/properties.js';
import { NONE } from '../../kernels/constants.js';
import { LightValues } from '../../render/carried-lights.js';
import type { InstanceStore } from '../instance-store.js';
import type { SlotRecords } from '../slot-records.js';
import { PropertySampler } from './sampler.js';

export class LightAnimation {
  /** For each of the model's lights: where its `LightValues` start among an instance's, or NONE. */
  readonly starts: Int32Array;
  private readonly store: InstanceStore;
  private readonly records: SlotRecords;
  private readonly sampler: PropertySampler;

  /** `recordsOf` makes the instances' records, of that many words. */
  constructor(model: Model, store: InstanceStore, recordsOf: (words: number) => SlotRecords) {
    const carried = nodesUsing(model, 'lights');
    const animated = [...animatedMembers(model, 'lights').keys()].filter((index) => carried.has(index));
    const members = Object.keys(LIGHT_MEMBERS) as (keyof typeof LIGHT_MEMBERS)[];
    const properties = animated.flatMap((index) =>
      members.map((name) => {
        const value = model.lights[index][name];
        return { index, name, rest: typeof value === 'number' ? [value] : [...value] };
      }),
    );
    this.starts = new Int32Array(model.lights.length).fill(NONE);
    for (const [place, index] of animated.entries()) this.starts[index] = place * LightValues.length;
    this.store = store;
    this.records = recordsOf(animated.length * LightValues.length);
    this.sampler = new PropertySampler(model, store, 'lights', properties);
  }

  /** Call it for each render, before the library sends its changes. */
  update(time: number): void {
    this.sampler.update(time, this.write, this.store.hidden);
  }

  release(): void {
    this.records.release();
    this.sampler.release();
  }

  private readonly write = (slot: number, values: Float32Array, from: number): void => {
    const { records } = this;
    const at = records.change(slot);
    for (let i = 0; i < records.width; i++) records.floats[at + i] = values[from + i];
  };
}
