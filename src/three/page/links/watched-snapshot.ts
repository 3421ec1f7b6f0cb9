import type { Reflected } from '../../protocol.js';
import type { Link } from './link.js';
import { type PropertySet, Snapshot } from './snapshot.js';
import { isWatchable, SHADER_OPTIONS, type Watch, watchOf, watchProperty, watchValue } from './watch.js';

/** What lives for a frame or two, such as the material of a bake, is not worth watching. */
const FRAMES_BEFORE_WATCHING = 2;

/**
 * A snapshot that compares only the properties which have announced a change, and those which cannot: getters, textures,
 * uniforms, arrays, and a colour that is shared.
 */
export class WatchedSnapshot {
  readonly #link: Link;
  readonly #snapshot: Snapshot;
  /** Properties that are not sent, but whose changes the link must hear of. */
  readonly #signals: readonly string[];
  readonly #firstFrame: number;
  #watch: Watch | undefined;
  #values: Reflected = {};
  /** The watch's clock at the last comparison, or -1 if every property is due. */
  #comparedAt = -1;
  /** The indices of the keys that are compared every time. */
  #polled: number[] = [];
  /** Those of them that are not even watched for a new value. */
  #unwatched: number[] = [];
  #hasUnwatchedSignal = false;
  /** The index of the key that changed last. */
  #lastIndex = 0;
  /** If that has a colour: it and its channels, so that one which keeps changing is sent without a comparison. */
  #lastColor: object | undefined;
  #lastChannels: Reflected = {};

  constructor(link: Link, properties: PropertySet, signals: readonly string[]) {
    this.#link = link;
    this.#snapshot = new Snapshot(properties);
    this.#signals = signals;
    this.#firstFrame = link.links.frameNumber;
  }

  /** False only if no property has been set since the last comparison. */
  get mayBeSet(): boolean {
    return this.#watch?.clock !== this.#comparedAt || this.#hasUnwatchedSignal;
  }

  /** False only if no signal has been. */
  get mayBeSignalled(): boolean {
    const watch = this.#watch;
    if (watch === undefined || this.#hasUnwatchedSignal || watch.othersChangedAt > this.#comparedAt)
      return true;
    return watch.clock !== this.#comparedAt && this.#signals.includes(watch.lastKey as string);
  }

  get watch(): Watch | undefined {
    return this.#watch;
  }

  /** The watch, if that alone says whether anything has changed. */
  get soleWatch(): Watch | undefined {
    return this.#polled.length === 0 && !this.#hasUnwatchedSignal ? this.#watch : undefined;
  }

  setKeys(keys: readonly string[]): void {
    const old = this.#snapshot.keys;
    this.#snapshot.setKeys(keys);
    if (this.#snapshot.keys !== old) this.#comparedAt = -1;
  }

  sendChanges(): void {
    const link = this.#link;
    const snapshot = this.#snapshot;
    const watch = this.#watch ?? this.#startWatching();
    if (watch === undefined) {
      snapshot.sendChanges(link);
      return;
    }
    const { keys } = snapshot;
    if (this.#comparedAt < 0) this.#watchAll();
    else if (watch.clock !== this.#comparedAt) {
      if (watch.othersChangedAt > this.#comparedAt) {
        for (const [key, time] of watch.others ?? [])
          if (time > this.#comparedAt) this.#compareChanged(keys.indexOf(key));
      }
      if (watch.lastKey !== keys[this.#lastIndex]) {
        this.#lastIndex = keys.indexOf(watch.lastKey as string);
        this.#lastColor = undefined;
      }
      this.#compareChanged(this.#lastIndex);
    }
    for (const index of this.#polled) {
      const source = this.#unwatched.includes(index) ? link.object : this.#values;
      snapshot.compareOne(index, source[keys[index]], link);
    }
    this.#comparedAt = watch.clock;
    snapshot.sendCompared(link);
  }

  #startWatching(): Watch | undefined {
    const { links, object } = this.#link;
    if (links.frameNumber - this.#firstFrame < FRAMES_BEFORE_WATCHING || links.watchesLeft === 0)
      return undefined;
    if (!isWatchable(object)) return undefined;
    links.watchesLeft--;
    ({ watch: this.#watch, values: this.#values } = watchOf(object));
    return this.#watch;
  }

  #watchAll(): void {
    const { object } = this.#link;
    this.#hasUnwatchedSignal = this.#signals.filter((key) => !watchProperty(object, key)).length > 0;
    this.#lastColor = undefined;
    this.#polled = [];
    this.#unwatched = [];
    this.#snapshot.keys.forEach((key, index) => {
      if (watchProperty(object, key)) this.#compareChanged(index);
      else this.#unwatched.push(index);
    });
    this.#polled.push(...this.#unwatched);
  }

  #compareChanged(index: number): void {
    if (index < 0) return;
    const key = this.#snapshot.keys[index];
    const value = this.#values[key];
    const isLast = index === this.#lastIndex;
    if (isLast && this.#lastColor !== undefined && value === this.#lastColor) {
      const { r, g, b } = this.#lastChannels;
      this.#snapshot.forget(index);
      this.#link.set(key, { items: [r, g, b] });
      return;
    }
    const announces =
      typeof value !== 'object' ||
      value === null ||
      SHADER_OPTIONS.has(key) ||
      watchValue(value, this.#watch as Watch, key);
    if (isLast) this.#lastColor = announces && value?.isColor ? value : undefined;
    if (isLast && this.#lastColor !== undefined) this.#lastChannels = watchOf(value).values;
    const at = this.#polled.indexOf(index);
    if (announces) this.#snapshot.compareOne(index, value, this.#link);
    if (announces && at >= 0) this.#polled.splice(at, 1);
    else if (!announces && at < 0) this.#polled.push(index);
  }
}
