// Which nodes of a model's instances are hidden. A node's flag is the program's setting, or else what the clips give, or
// else the model's. An instance has a set of its own only while one of the first two counts: see `hiddenNodesOf`.
import type { Model } from '../../../model/index.js';
import { animatedMembers } from '../../animation/properties.js';
import { NONE } from '../../kernels/constants.js';
import type { Hierarchy } from '../hierarchy.js';
import type { InstanceStore } from '../instance-store.js';
import { hiddenNodes, type NodeSet } from '../node-sets.js';
import { PropertySampler } from './sampler.js';

/** Flags are mixed as numbers, so one changes in the middle of a cross-fade. */
const isOn = (value: number): boolean => value >= 0.5;

export class NodeVisibility {
  private readonly model: Model;
  private readonly store: InstanceStore;
  private readonly hierarchy: Hierarchy;
  /** The nodes whose flags clips drive. */
  private readonly driven: readonly number[];
  private readonly sampler: PropertySampler | undefined;

  constructor(model: Model, store: InstanceStore, hierarchy: Hierarchy) {
    this.model = model;
    this.store = store;
    this.hierarchy = hierarchy;
    this.driven = [...animatedMembers(model, 'nodes').keys()];
    const properties = this.driven.map((index) => ({
      index,
      name: 'visible',
      rest: [Number(model.nodes[index].visible ?? true)],
    }));
    this.sampler = properties.length > 0 ? new PropertySampler(model, store, 'nodes', properties) : undefined;
  }

  get isAnimated(): boolean {
    return this.sampler !== undefined;
  }

  /** Whether the model or its clips can ever turn that node's own flag off. */
  mayHide(node: number): boolean {
    return this.model.nodes[node].visible === false || this.driven.includes(node);
  }

  /** Call it when an instance's flags have changed, before its extras are reviewed. */
  refresh(slot: number): void {
    const extras = this.store.extend(slot);
    const flags = new Map([...this.flagsOf(extras.clipFlags ?? []), ...(extras.nodes?.visibility ?? [])]);
    extras.hidden = flags.size > 0 ? hiddenNodes(this.model, flags) : undefined;
    this.hierarchy.refresh(this.store, slot);
  }

  /** Hidden instances follow the clock too, since their parents may show them in this very frame. */
  update(time: number): void {
    this.sampler?.update(time, this.write);
  }

  /** The nodes that are hidden at one time of a clip, or without a time during all of it. NONE is the rest pose. */
  hiddenIn(clip: number, time: number | undefined): NodeSet {
    const { model, sampler } = this;
    if (clip === NONE || sampler === undefined) return hiddenNodes(model);
    if (time !== undefined) return hiddenNodes(model, this.flagsOf(sampler.sampleClip(clip, time)));
    const flags = new Map<number, boolean>();
    for (const { target, index, interpolation, values } of model.clips[clip].properties ?? [])
      if (target === 'nodes') flags.set(index, interpolation === 'cubic' || values.some(isOn));
    return hiddenNodes(model, flags);
  }

  release(): void {
    this.sampler?.release();
  }

  private flagsOf(values: ArrayLike<number>): Map<number, boolean> {
    return new Map(this.driven.slice(0, values.length).map((node, place) => [node, isOn(values[place])]));
  }

  private readonly write = (slot: number, values: Float32Array, at: number): void => {
    const { store, driven } = this;
    const { rest } = this.sampler as PropertySampler;
    const old = store.extras.get(slot)?.clipFlags ?? rest;
    let [isChanged, isAtRest] = [false, true];
    for (let place = 0; place < driven.length; place++) {
      const flag = isOn(values[at + place]);
      isChanged ||= flag !== isOn(old[place]);
      isAtRest &&= flag === isOn(rest[place]);
    }
    if (!isChanged) return;
    store.extend(slot).clipFlags = isAtRest ? undefined : values.slice(at, at + driven.length);
    this.refresh(slot);
    store.review(slot);
  };
}
