// Finds the instances that are animated but no longer move: their fade is over, and their clip has run out.
// The clock may go back, so this is only ever a note about a span of time.
import type { ModelClip } from '../../model/index.js';
import { Loops, NONE } from '../kernels/constants.js';
import { InstancePlay } from '../kernels/layouts.js';
import type { Records } from '../records.js';
import { Bitset } from './bitset.js';

/** In seconds. The kernels round times, so they may see an end a little late. */
const MARGIN = 1e-3;

export class EndedClips {
  /** Those that stand still from `since` on. No other does before `until`. */
  readonly slots = new Bitset();
  private since = -Infinity;
  private until = Infinity;
  private readonly plays: Records;
  /** For each clip, the times of its first and last keys. */
  private readonly firstKeys: number[];
  private readonly lastKeys: number[];

  constructor(plays: Records, clips: readonly ModelClip[]) {
    this.plays = plays;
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
    const clip = words[at + InstancePlay.clip];
    const speed = doubles[(at + InstancePlay.speed) >> 1];
    const fade = doubles[(at + InstancePlay.fadeLength) >> 1];
    const fadeEnd = fade > 0 ? doubles[(at + InstancePlay.fadeStart) >> 1] + fade + MARGIN : -Infinity;
    if (clip === NONE || speed === 0) return fadeEnd;
    if (words[at + InstancePlay.loops] & Loops.clip) return Infinity;
    const key = speed > 0 ? this.lastKeys[clip] + MARGIN : this.firstKeys[clip] - MARGIN;
    return Math.max(fadeEnd, (key - doubles[(at + InstancePlay.origin) >> 1]) / speed);
  }
}
