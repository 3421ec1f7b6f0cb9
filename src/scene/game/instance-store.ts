// The game thread's instances of one model. Each has a *slot*, and there two records in the form that the kernels read.
// Changing one only writes its record and marks its slot (benchmarks: page-meshes, page-many).
import type { ModelClip } from '../../model/index.js';
import type { BakedRig } from '../animation/bake.js';
import { DEFAULT_LAYERS, LAYER_SHIFT, Loops, NONE, RowFlag } from '../kernels/constants.js';
import { InstancePlace, InstancePlay } from '../kernels/layouts.js';
import { Records } from '../records.js';
import { Bitset } from './bitset.js';
import { EndedClips } from './ended-clips.js';
import type { ExtrasMemory } from './extras-memory.js';
import { InstanceExtras } from './instance-extras.js';

type Numbers = ArrayLike<number>;

/** How far rounding to floats can take a unit quaternion's squared length from 1. */
const UNIT_TOLERANCE = 2 ** -23;

/** The stores of one scene that have something to send. */
export interface StoreSets {
  readonly changed: Set<InstanceStore>;
  /** Those with an instance whose pose follows the clock. */
  readonly animated: Set<InstanceStore>;
  readonly memory: ExtrasMemory;
}

export class InstanceStore {
  readonly places = new Records();
  readonly plays = new Records();
  readonly live = new Bitset();
  readonly animated = new Bitset();
  readonly extras = new Map<number, InstanceExtras>();
  /** The slots that are not shown, and those of them that were hidden themselves and not only with a parent. */
  readonly hidden = new Bitset();
  readonly turnedOff = new Bitset();
  /** The slots whose place, whose play, and whose extras have changed since they were sent. */
  readonly moved = new Bitset();
  readonly played = new Bitset();
  readonly extended = new Bitset();
  /** Goes up when a slot is freed, which is how an instance knows that it was removed. */
  generations = new Uint32Array(0);
  count = 0;
  /** Past the last slot in use. */
  end = 0;
  /** Whether an instance has come or gone since the last send. */
  isReshaped = false;
  /** Goes up whenever a slot's play or extras change. */
  revision = 0;

  private readonly sets: StoreSets;
  private readonly ended: EndedClips;
  private isChanged = false;
  private animatedCount = 0;
  private firstFree = 0;

  constructor(sets: StoreSets, clips: readonly ModelClip[]) {
    this.sets = sets;
    this.ended = new EndedClips(this.plays, this.extras, clips);
  }

  /** Returns the slot of a new instance, at the origin and at rest. The lowest is taken, to keep pages full. */
  add(): number {
    const slot = this.live.nextGap(this.firstFree, this.end);
    if (slot === this.generations.length) this.grow();
    this.firstFree = slot + 1;
    this.end = Math.max(this.end, slot + 1);
    this.count++;
    this.isReshaped = true;
    this.live.add(slot);
    const [place, play] = [this.move(slot, 1), this.replay(slot)];
    const { floats } = this.places;
    const { words } = this.plays;
    for (let i = 0; i < InstancePlace.length; i++) floats[place + i] = i < InstancePlace.rotation + 3 ? 0 : 1;
    for (let i = 0; i < InstancePlay.length; i++) words[play + i] = 0;
    words[play + InstancePlay.clip] = NONE;
    words[play + InstancePlay.flags] = RowFlag.live | RowFlag.castsShadows | (DEFAULT_LAYERS << LAYER_SHIFT);
    return slot;
  }

  remove(slot: number): void {
    this.plays.words[this.replay(slot) + InstancePlay.flags] = 0;
    this.setAnimated(slot, false);
    this.live.delete(slot);
    this.hidden.delete(slot);
    this.turnedOff.delete(slot);
    if (this.extras.size > 0) this.dropExtras(slot);
    this.generations[slot]++;
    this.count--;
    this.isReshaped = true;
    this.firstFree = Math.min(this.firstFree, slot);
    while (this.end > 0 && !this.live.has(this.end - 1)) this.end--;
  }

  /** This and the next two set `count` neighbouring slots, from the values that start at `first`. */
  setPositions(slot: number, count: number, values: Numbers, first: number): void {
    const { doubles } = this.places;
    let at = (this.move(slot, count) + InstancePlace.position) >> 1;
    for (let from = first; from < first + count * 3; from += 3, at += InstancePlace.length >> 1) {
      doubles[at] = values[from];
      doubles[at + 1] = values[from + 1];
      doubles[at + 2] = values[from + 2];
    }
  }

  setRotations(slot: number, count: number, values: Numbers, first: number): void {
    const { floats } = this.places;
    let at = this.move(slot, count) + InstancePlace.rotation;
    for (let from = first; from < first + count * 4; from += 4, at += InstancePlace.length) {
      const x = values[from];
      const y = values[from + 1];
      const z = values[from + 2];
      const w = values[from + 3];
      const squared = x * x + y * y + z * z + w * w;
      let scale = 1;
      // Most come normalised to the precision of a float. Math.hypot is slow, but never leaves the range of a double.
      if (!(Math.abs(squared - 1) < UNIT_TOLERANCE))
        scale = 1 / (squared > 1e-300 && squared < 1e300 ? Math.sqrt(squared) : Math.hypot(x, y, z, w));
      floats[at] = x * scale;
      floats[at + 1] = y * scale;
      floats[at + 2] = z * scale;
      floats[at + 3] = w * scale;
    }
  }

  setVectors(slot: number, count: number, field: 'scale' | 'tint', values: Numbers, first: number): void {
    const { floats } = this.places;
    let at = this.move(slot, count) + InstancePlace[field];
    for (let from = first; from < first + count * 3; from += 3, at += InstancePlace.length) {
      floats[at] = values[from];
      floats[at + 1] = values[from + 1];
      floats[at + 2] = values[from + 2];
    }
  }

  setCastsShadows(slot: number, casts: boolean): void {
    this.setFlags(slot, RowFlag.castsShadows, casts ? RowFlag.castsShadows : 0);
  }

  setLayers(slot: number, mask: number): void {
    this.setFlags(slot, -1 << LAYER_SHIFT, mask << LAYER_SHIFT);
  }

  layersOf(slot: number): number {
    return this.plays.words[slot * InstancePlay.length + InstancePlay.flags] >>> LAYER_SHIFT;
  }

  setShown(slot: number, isShown: boolean): void {
    if (isShown) this.hidden.delete(slot);
    else this.hidden.add(slot);
    this.setFlags(slot, RowFlag.live, isShown ? RowFlag.live : 0);
  }

  /** `now` is the scene's time, at which the clip stands at `time`. */
  play(
    slot: number,
    clip: number,
    now: number,
    time: number,
    speed: number,
    loops: boolean,
    fade: number,
  ): void {
    const at = this.replay(slot);
    const { words, doubles } = this.plays;
    doubles[(at + InstancePlay.oldOrigin) >> 1] = doubles[(at + InstancePlay.origin) >> 1];
    doubles[(at + InstancePlay.oldSpeed) >> 1] = doubles[(at + InstancePlay.speed) >> 1];
    doubles[(at + InstancePlay.origin) >> 1] = time - speed * now;
    doubles[(at + InstancePlay.speed) >> 1] = speed;
    doubles[(at + InstancePlay.fadeStart) >> 1] = now;
    doubles[(at + InstancePlay.fadeLength) >> 1] = fade;
    words[at + InstancePlay.oldClip] = words[at + InstancePlay.clip];
    words[at + InstancePlay.clip] = clip;
    const flags = words[at + InstancePlay.flags];
    const looping = (flags & Loops.clip ? Loops.oldClip : 0) | (loops ? Loops.clip : 0);
    words[at + InstancePlay.flags] = (flags & ~(Loops.clip | Loops.oldClip)) | looping;
    if (this.extras.size > 0) this.review(slot);
    else this.setAnimated(slot, fade > 0 || (clip !== NONE && speed !== 0));
  }

  seek(slot: number, now: number, time: number): void {
    const at = this.replay(slot);
    const { doubles } = this.plays;
    doubles[(at + InstancePlay.origin) >> 1] = time - doubles[(at + InstancePlay.speed) >> 1] * now;
    doubles[(at + InstancePlay.fadeLength) >> 1] = 0;
    this.review(slot);
  }

  /** Returns a slot's extras, to be changed. Call `review` afterwards. */
  extend(slot: number): InstanceExtras {
    let extras = this.extras.get(slot);
    if (extras === undefined) {
      extras = new InstanceExtras();
      this.extras.set(slot, extras);
    }
    this.extended.add(slot);
    this.replay(slot);
    return extras;
  }

  /** Notes whether a slot that has changed follows the clock, and drops its extras if they have emptied. */
  review(slot: number): void {
    const { words, doubles } = this.plays;
    const at = slot * InstancePlay.length;
    const extras = this.extras.size > 0 ? this.extras.get(slot) : undefined;
    if (extras?.isEmpty) this.dropExtras(slot);
    const isAnimated =
      doubles[(at + InstancePlay.fadeLength) >> 1] > 0 ||
      (words[at + InstancePlay.clip] !== NONE && doubles[(at + InstancePlay.speed) >> 1] !== 0) ||
      (extras?.layers.some((layer) => layer.followsClock) ?? false);
    this.setAnimated(slot, isAnimated);
  }

  /** Has the extras that changed sent, and tells their records where they lie. */
  addExtras(rig: BakedRig): void {
    const { extended, end } = this;
    for (let slot = extended.next(0, end); slot < end; slot = extended.next(slot + 1, end)) {
      const extras = this.extras.get(slot) as InstanceExtras;
      this.sets.memory.add(extras, rig);
      this.plays.words[slot * InstancePlay.length + InstancePlay.extras] = 4 * extras.first;
    }
  }

  /** The animated slots whose pose is the same at all times from this one on. */
  endedBy(time: number): Bitset {
    return this.ended.at(time, this.animated, this.end);
  }

  /** Has all of its instances placed again. */
  moveAll(): void {
    this.moved.addAll(this.live);
    this.markChanged();
  }

  /** Has all of its instances sent again. */
  markAll(): void {
    this.moved.addAll(this.live);
    this.played.addAll(this.live);
    for (const slot of this.extras.keys()) this.extended.add(slot);
    this.isReshaped = true;
    this.markChanged();
  }

  markSent(): void {
    this.moved.clear();
    this.played.clear();
    this.extended.clear();
    this.isChanged = false;
    this.sets.changed.delete(this);
  }

  /** Takes it out of its scene. */
  abandon(): void {
    this.sets.changed.delete(this);
    this.sets.animated.delete(this);
    for (const { first, capacity } of this.extras.values()) this.sets.memory.giveBack(first, capacity);
    this.extras.clear();
    for (let slot = 0; slot < this.end; slot++) this.generations[slot]++;
    this.count = 0;
  }

  /** These two mark a record as changed, and return its first word. */
  private move(slot: number, count: number): number {
    if (count === 1) this.moved.add(slot);
    else this.moved.addRun(slot, slot + count);
    if (!this.isChanged) this.markChanged();
    return slot * InstancePlace.length;
  }

  private replay(slot: number): number {
    this.played.add(slot);
    this.revision++;
    if (!this.isChanged) this.markChanged();
    return slot * InstancePlay.length;
  }

  private dropExtras(slot: number): void {
    const extras = this.extras.get(slot);
    if (extras === undefined) return;
    this.sets.memory.giveBack(extras.first, extras.capacity);
    this.extras.delete(slot);
    this.extended.delete(slot);
    this.plays.words[this.replay(slot) + InstancePlay.extras] = 0;
  }

  private setFlags(slot: number, mask: number, bits: number): void {
    const { words } = this.plays;
    const flags = words[slot * InstancePlay.length + InstancePlay.flags];
    if ((flags & mask) !== bits) words[this.replay(slot) + InstancePlay.flags] = (flags & ~mask) | bits;
  }

  private markChanged(): void {
    this.isChanged = true;
    this.sets.changed.add(this);
  }

  private setAnimated(slot: number, isAnimated: boolean): void {
    if (isAnimated) this.ended.restart(slot);
    if (this.animated.has(slot) === isAnimated) return;
    this.animatedCount += isAnimated ? 1 : -1;
    if (isAnimated) this.animated.add(slot);
    else this.animated.delete(slot);
    if (this.animatedCount > 0) this.sets.animated.add(this);
    else this.sets.animated.delete(this);
  }

  private grow(): void {
    const added = Math.max(this.generations.length, 1);
    const larger = new Uint32Array(this.generations.length + added);
    larger.set(this.generations);
    this.generations = larger;
    this.places.extend(added * InstancePlace.length);
    this.plays.extend(added * InstancePlay.length);
    for (const set of [
      this.live,
      this.animated,
      this.hidden,
      this.turnedOff,
      this.moved,
      this.played,
      this.extended,
      this.ended.slots,
    ])
      set.grow(larger.length);
  }
}
