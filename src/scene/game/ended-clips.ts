// Finds the instances that are animated but no longer move: their fades are over, and their clips have run out.
// The clock may go back, so this is only ever a note about a span of time.
import type { ModelClip } from '../../model/index.js';
import { Loops, NONE } from '../kernels/constants.js';
import { InstancePlay } from '../kernels/layouts.js';
import type { Records } from '../records.js';
import { Bitset } from './bitset.js';
import type { ClipLayer } from './clip-layer.js';
import type { InstanceExtras } from './instance-extras.js';

/** In seconds. The kernels round times, so they may see an end a little late. */
const MARGIN = 1e-3;

const endOfFade = (start: number, seconds: number): number =>
  seconds > 0 ? start + seconds + MARGIN : -Infinity;

export class EndedClips {
  /** Those that stand still from `since` on. No other does before `until`. */
  readonly slots = new Bitset();
  private since = -Infinity;
  private until = Infinity;
  private readonly plays: Records;
  private readonly extras: ReadonlyMap<number, InstanceExtras>;
  /** For each clip, the times of its first and last keys. */
  private readonly firstKeys: number[];
  private readonly lastKeys: number[];

  constructor(plays: Records, extras: ReadonlyMap<number, InstanceExtras>, clips: readonly ModelClip[]) {
    this.plays = plays;
    this.extras = extras;
    this.firstKeys = clips.map(({ channels }) =>
      channels.reduce((first, { times }) => Math.min(first, times[0]), Infinity),
    );
    this.lastKeys = clips.map(({ channels }) =>
      channels.reduce((last, { times }) => Math.max(last, times[times.length - 1]), -Infinity),
    );
  }

  /** Call it when an animated slot's record has changed. */
  restart(slot: number): void {
    this.slots.delete(slot);
    this.until = Math.min(this.until, this.endOf(slot));
  }

  /** Those of `animated` that stand still from `time` on. It goes through them only when that may have changed. */
  at(time: number, animated: Bitset, limit: number): Bitset {
    const { slots } = this;
    if (time >= this.since && time < this.until) return slots;
    slots.clear();
    this.since = -Infinity;
    this.until = Infinity;
    animated.forEachRun(0, limit, (first, last) => {
      for (let slot = first; slot < last; slot++) {
        const end = this.endOf(slot);
        if (end <= time) {
          slots.add(slot);
          this.since = Math.max(this.since, end);
        } else if (end < this.until) this.until = end;
      }
    });
    return slots;
  }

  /** The scene's time from which a slot's pose stays the same. */
  private endOf(slot: number): number {
    const { words, doubles } = this.plays;
    const at = slot * InstancePlay.length;
    let end = Math.max(
      endOfFade(doubles[(at + InstancePlay.fadeStart) >> 1], doubles[(at + InstancePlay.fadeLength) >> 1]),
      this.endOfClip(
        words[at + InstancePlay.clip],
        doubles[(at + InstancePlay.origin) >> 1],
        doubles[(at + InstancePlay.speed) >> 1],
        (words[at + InstancePlay.flags] & Loops.clip) !== 0,
      ),
    );
    if (this.extras.size === 0) return end;
    for (const layer of this.extras.get(slot)?.layers ?? []) end = Math.max(end, this.endOfLayer(layer));
    return end;
  }

  private endOfLayer(layer: ClipLayer): number {
    let end = endOfFade(layer.weight.start, layer.weight.seconds);
    if (layer.weight.to === 0) return end;
    for (const { clip, origin, speed, loops, weight } of layer.clips) {
      end = Math.max(end, endOfFade(weight.start, weight.seconds));
      if (weight.to > 0) end = Math.max(end, this.endOfClip(clip, origin, speed, loops));
    }
    return end;
  }

  private endOfClip(clip: number, origin: number, speed: number, loops: boolean): number {
    // It may drive only what another list is about: properties and not nodes, say.
    if (clip === NONE || speed === 0 || this.lastKeys[clip] === -Infinity) return -Infinity;
    if (loops) return Infinity;
    const key = speed > 0 ? this.lastKeys[clip] + MARGIN : this.firstKeys[clip] - MARGIN;
    return (key - origin) / speed;
  }
}
