// Finds the values that a model's instances have of some properties. It samples only those whose values may have changed,
// and neighbours in one call of a kernel.
import { heap } from '../../../core.js';
import type { Model } from '../../../model/index.js';
import type { BakedRig } from '../../animation/bake.js';
import { nodesUsing, type Target } from '../../animation/properties.js';
import { bakeProperties, type Property } from '../../animation/property-rig.js';
import { Loops, NONE, RigArray } from '../../kernels/constants.js';
import { addressOf, kernels } from '../../kernels/kernels.js';
import { InstancePlay } from '../../kernels/layouts.js';
import { Bitset } from '../bitset.js';
import { EndedClips } from '../ended-clips.js';
import type { InstanceStore } from '../instance-store.js';
import { hasNode, type NodeSet, nodeSetOf } from '../node-sets.js';

/** The instance's properties lie one after another from `at` on. It must send no command, since it has the thread's scratch. */
export type Visit = (slot: number, values: Float32Array, at: number) => void;

/** The records and values of one call take about this many words, so that they stay in the cache. */
const CALL_WORDS = 4096;

export class PropertySampler {
  /** The values with no clip playing. Call `restart` after changing them. */
  readonly rest: Float32Array;
  private readonly store: InstanceStore;
  private readonly rig: BakedRig;
  private readonly ended: EndedClips;
  private readonly due = new Bitset();
  /** A property is in a layer's mask if any node that shows it is. */
  private readonly maskOf: (nodes: NodeSet) => NodeSet;
  private time = Number.NaN;
  private revision = NONE;

  constructor(model: Model, store: InstanceStore, kind: Target, properties: readonly Property[]) {
    const { rig, clips } = bakeProperties(model, kind, properties);
    const { weights, transforms } = rig.layout;
    const pack = heap.view(rig.pack);
    const first = pack.byteOffset / 4 + pack[RigArray.image * 2];
    this.rest = kernels().floats.subarray(first + weights, first + transforms);
    this.store = store;
    this.rig = rig;
    this.ended = new EndedClips(store.plays, store.extras, clips);
    const users = nodesUsing(model, kind);
    const masks = new WeakMap<NodeSet, NodeSet>();
    this.maskOf = (nodes) => {
      if (!masks.has(nodes)) {
        const isIn = ({ index }: Property) => users.get(index)?.some((node) => hasNode(nodes, node));
        masks.set(
          nodes,
          nodeSetOf(properties.length, (place) => isIn(properties[place]) === true),
        );
      }
      return masks.get(nodes) as NodeSet;
    };
  }

  /** Has the next update visit every instance. */
  restart(): void {
    this.time = Number.NaN;
  }

  /** Visits the instances that may have changed since the last update. Those of `paused` do not follow the clock. */
  update(time: number, visit: Visit, paused?: Bitset): void {
    const { store, due, ended, time: last } = this;
    if (time === last && store.revision === this.revision) return;
    const { live, animated, played, end, generations } = store;
    for (const set of [due, ended.slots]) set.grow(generations.length);
    due.clear();
    // If this throws, the next call starts afresh.
    this.restart();
    played.forEachRun(0, end, (first, stop) => {
      for (let slot = first; slot < stop; slot++) if (animated.has(slot)) ended.restart(slot);
    });
    if (Number.isNaN(last)) due.addAll(live);
    else if (time !== last) {
      due.addAll(animated);
      if (paused) due.deleteAll(paused);
      due.deleteAll(ended.at(Math.min(time, last), animated, end));
    }
    due.addAll(played);
    due.keepShared(live);
    due.forEachRun(0, end, (first, stop) => this.sample(first, stop, time, visit));
    this.time = time;
    this.revision = store.revision;
  }

  /** Visits the instances from `first` up to `end`. */
  sample(first: number, end: number, time: number, visit: Visit): void {
    const { extras, plays } = this.store;
    const most = Math.ceil(CALL_WORDS / (InstancePlay.length + this.rest.length));
    const layersOf = (slot: number) => (extras.size > 0 && extras.get(slot)?.layers.length) || 0;
    for (let slot = first, count = 1; slot < end; slot += count, count = 1) {
      const layers = layersOf(slot) > 0 ? extras.get(slot)?.writeLayers(this.maskOf).used : undefined;
      while (!layers && count < most && slot + count < end && layersOf(slot + count) === 0) count++;
      const records = plays.words.subarray(slot * InstancePlay.length, (slot + count) * InstancePlay.length);
      this.run(records, layers, time, slot, visit);
    }
  }

  /** The values at a time of one clip that loops. */
  sampleClip(clip: number, time: number): Float32Array {
    const record = new Int32Array(InstancePlay.length);
    new Float64Array(record.buffer)[InstancePlay.origin / 2] = time;
    record[InstancePlay.clip] = clip;
    record[InstancePlay.flags] = Loops.clip;
    const sampled = new Float32Array(this.rest.length);
    this.run(record, undefined, 0, 0, (_, values, at) =>
      sampled.set(values.subarray(at, at + sampled.length)),
    );
    return sampled;
  }

  release(): void {
    heap.free(this.rig.pack);
  }

  private run(
    records: Int32Array,
    layers: Int32Array | undefined,
    time: number,
    slot: number,
    visit: Visit,
  ): void {
    const { rig, rest } = this;
    const { words, floats, run } = kernels();
    const count = records.length / InstancePlay.length;
    const length = rig.layout.length + records.length + count * rest.length + (layers?.length ?? 0);
    kernels().withScratch(length * 4, (scratch) => {
      const plays = scratch / 4 + rig.layout.length;
      const out = plays + records.length;
      const extras = out + count * rest.length;
      words.set(records, plays);
      if (layers) words.set(layers, extras);
      run.sampleWeights(
        addressOf(rig.pack),
        scratch,
        plays * 4,
        count,
        layers ? extras * 4 : 0,
        time,
        out * 4,
      );
      for (let i = 0; i < count; i++) visit(slot + i, floats, out + i * rest.length);
    });
  }
}
