// One clip layer of one instance: the clips that it mixes, and how that mix is applied to the layers below.
import { NONE, OWN_START } from '../kernels/constants.js';
import { Fade, Layer, LayerClip } from '../kernels/layouts.js';
import type { Records } from '../records.js';
import { type NodeSet, writeNodeSet } from './node-sets.js';

/** A program that starts a cross-fade in every frame would otherwise keep every clip that it ever played. */
const MOST_LEFT_OVER = 8;

/** A weight as a function of the scene's time. */
export class Weight {
  from: number;
  to: number;
  start = 0;
  seconds = 0;

  constructor(value: number) {
    this.from = this.to = value;
  }

  /** As the kernels work it out. */
  at(time: number): number {
    const { from, to, start, seconds } = this;
    const elapsed = Math.round((time - start) * 1e6) / 1e6;
    return seconds === 0 || elapsed >= seconds ? to : from + (to - from) * Math.max(elapsed / seconds, 0);
  }

  fadeTo(value: number, now: number, seconds: number): this {
    this.from = this.at(now);
    this.to = value;
    this.start = now;
    this.seconds = this.from === value ? 0 : seconds;
    return this;
  }

  write({ doubles }: Records, at: number): void {
    doubles[(at + Fade.from) / 2] = this.from;
    doubles[(at + Fade.to) / 2] = this.to;
    doubles[(at + Fade.start) / 2] = this.start;
    doubles[(at + Fade.seconds) / 2] = this.seconds;
  }
}

/** A clip stands at `origin + speed * scene time`. */
export interface PlayingClip {
  readonly clip: number;
  origin: number;
  speed: number;
  loops: boolean;
  readonly weight: Weight;
  /** Whether `play` has replaced it, so that it can go once it has faded out. */
  isLeaving: boolean;
}

/** The checked arguments of `blend`. What is undefined keeps its value. */
export interface BlendChange {
  readonly clip: number;
  readonly layer: number;
  readonly fade: number;
  readonly loop: boolean | undefined;
  weight: number | undefined;
  time: number | undefined;
  speed: number | undefined;
}

export interface Reference {
  readonly clip: number;
  readonly time: number;
}

export const START_OF_EACH_CLIP: Reference = { clip: OWN_START, time: 0 };

/** The checked arguments of `setClipLayer`. */
export interface LayerChange {
  readonly layer: number;
  readonly fade: number;
  weight: number | undefined;
  readonly mask: NodeSet | null | undefined;
  readonly additive: boolean | undefined;
  readonly reference: Reference | undefined;
}

export class ClipLayer {
  readonly number: number;
  readonly weight = new Weight(1);
  clips: PlayingClip[] = [];
  private mask: NodeSet | undefined;
  private isAdditive = false;
  private reference = START_OF_EACH_CLIP;

  constructor(number: number) {
    this.number = number;
  }

  /** Whether its options are those that it started with. */
  get isPlain(): boolean {
    const { weight, mask, isAdditive, reference } = this;
    return (
      weight.to === 1 && weight.seconds === 0 && !mask && !isAdditive && reference === START_OF_EACH_CLIP
    );
  }

  get followsClock(): boolean {
    return (
      this.weight.seconds > 0 || this.clips.some(({ speed, weight }) => speed !== 0 || weight.seconds > 0)
    );
  }

  set({ weight, fade, mask, additive, reference }: LayerChange, now: number): void {
    if (weight !== undefined) this.weight.fadeTo(weight, now, fade);
    if (mask !== undefined) this.mask = mask ?? undefined;
    this.isAdditive = additive ?? this.isAdditive;
    this.reference = reference ?? this.reference;
  }

  /** Returns the clip, which has a weight of 0. */
  add(clip: number, origin: number, speed: number, loops: boolean): PlayingClip {
    const playing = { clip, origin, speed, loops, weight: new Weight(0), isLeaving: false };
    if (clip !== NONE) this.clips.push(playing);
    return playing;
  }

  /** Fades every clip out from the weight that it has now. */
  leave(now: number, fade: number): void {
    for (const { weight } of this.clips) weight.fadeTo(0, now, fade);
    this.clips = this.clips.filter(({ weight }) => weight.seconds > 0);
    const leftOver = this.clips.filter(({ isLeaving }) => isLeaving);
    if (leftOver.length > MOST_LEFT_OVER) {
      // The heaviest takes the weight of the lightest, or the layers below would show through.
      const [heaviest, ...others] = leftOver.sort((a, b) => b.weight.from - a.weight.from);
      for (const lightest of others.slice(MOST_LEFT_OVER - 1)) {
        heaviest.weight.from += lightest.weight.from;
        this.clips.splice(this.clips.indexOf(lightest), 1);
      }
    }
    for (const playing of this.clips) playing.isLeaving = true;
  }

  blend({ clip, weight, fade, time, speed, loop }: BlendChange, now: number): void {
    const hasLeft = (each: PlayingClip): boolean => each.isLeaving && each.weight.at(now) === 0;
    if (this.clips.some(hasLeft)) this.clips = this.clips.filter((each) => !hasLeft(each));
    const found = this.clips.findLast((each) => each.clip === clip);
    const playing = found ?? this.add(clip, -now, 1, true);
    if (time !== undefined || (speed !== undefined && speed !== playing.speed)) {
      const position = time ?? playing.origin + playing.speed * now;
      playing.speed = speed ?? playing.speed;
      playing.origin = position - playing.speed * now;
    }
    playing.loops = loop ?? playing.loops;
    if (weight !== undefined || !found || found.isLeaving) playing.weight.fadeTo(weight ?? 1, now, fade);
    playing.isLeaving = false;
  }

  seek(time: number, now: number): void {
    this.clips = this.clips.filter(({ isLeaving }) => !isLeaving);
    for (const playing of this.clips) {
      playing.origin = time - playing.speed * now;
      playing.weight.seconds = 0;
    }
  }

  write(out: Records, maskOf?: (mask: NodeSet) => NodeSet): void {
    const { clips, reference } = this;
    const at = out.extend(Layer.length + clips.length * LayerClip.length);
    const clipsEnd = out.length;
    const mask = writeNodeSet(out, this.mask && maskOf ? maskOf(this.mask) : this.mask, at);
    const { words, floats, doubles } = out;
    this.weight.write(out, at + Layer.weight);
    words[at + Layer.clipsEnd] = 4 * (clipsEnd - at);
    words[at + Layer.mask] = mask;
    words[at + Layer.next] = 4 * (out.length - at);
    words[at + Layer.isAdditive] = Number(this.isAdditive);
    words[at + Layer.referenceClip] = reference.clip;
    floats[at + Layer.referenceTime] = reference.time;
    let to = at + Layer.length;
    for (const { clip, origin, speed, loops, weight } of clips) {
      weight.write(out, to + LayerClip.weight);
      doubles[(to + LayerClip.origin) / 2] = origin;
      doubles[(to + LayerClip.speed) / 2] = speed;
      words[to + LayerClip.clip] = clip;
      words[to + LayerClip.loops] = Number(loops);
      to += LayerClip.length;
    }
  }
}
