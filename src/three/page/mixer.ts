// Clips on the render thread. The page's mixer plays copies with no tracks: that costs next to nothing, and keeps
// time, fades and events exactly as they were. The render thread is sent each playhead, and poses the mirror.
import {
  type AnimationAction,
  type AnimationBlendMode,
  AnimationClip,
  AnimationMixer,
  InterpolateDiscrete,
  InterpolateLinear,
  InterpolateSmooth,
  type Object3D,
} from 'three';
import { quote } from '../../runtime/index.js';
import { Entry, Playhead, type Reflected, type Track } from '../protocol.js';
import { Link } from './link.js';
import { type Shape, Snapshot } from './snapshot.js';
import type { Tracker } from './tracker.js';

const INTERPOLATIONS: unknown[] = [InterpolateDiscrete, InterpolateLinear, InterpolateSmooth];
const ACTION: Shape = { keys: ['loop', 'repetitions', 'clampWhenFinished'] };

const hollowClips = new WeakMap<AnimationClip, AnimationClip>();

export class ClipLink extends Link {
  readonly users = new Set<number>();

  constructor(tracker: Tracker, clip: AnimationClip) {
    const tracks = clip.tracks.map(
      (track): Track => ({
        kind: track.ValueTypeName,
        name: track.name,
        times: track.times,
        values: track.values,
        interpolation: track.getInterpolation(),
      }),
    );
    super(tracker, clip, 'AnimationClip', [clip.name, clip.duration, tracks]);
  }

  protected scan(): void {}
}

/** An action, for as long as it is scheduled. */
class ActionLink extends Link {
  readonly #clip: ClipLink;
  readonly #snapshot = new Snapshot(ACTION);
  readonly #playhead: number[] = Array.from({ length: Playhead.length }, () => Number.NaN);
  #hasChanged = false;

  constructor(tracker: Tracker, action: AnimationAction, mixerRoot: Link) {
    const clip = tracker.linkOf(action.getClip()) as ClipLink;
    const root = tracker.linkOf(action.getRoot()) as Link;
    super(tracker, action, 'AnimationAction', [mixerRoot.id, root.id, clip.id, action.blendMode]);
    this.#clip = clip;
    clip.users.add(this.id);
  }

  #note(field: number, value: number): void {
    if (this.#playhead[field] !== value) this.#hasChanged = true;
    this.#playhead[field] = value;
  }

  protected scan(): void {
    const { object: action } = this;
    this.sendChanges(this.#snapshot);
    // A mixer that the application has stopped updating must not move by itself.
    const isMoving = action.time !== this.#playhead[Playhead.time];
    this.#note(Playhead.speed, isMoving ? action.getEffectiveTimeScale() * action.getMixer().timeScale : 0);
    this.#note(Playhead.time, action.time);
    this.#note(Playhead.weight, action.getEffectiveWeight());
    this.#note(Playhead.loops, action._loopCount);
    this.#note(Playhead.start, action._interpolantSettings.endingStart);
    this.#note(Playhead.end, action._interpolantSettings.endingEnd);
    if (this.#hasChanged) this.tracker.outbox.write(this.id, Entry.playhead, this.#playhead, Playhead.length);
    this.#hasChanged = false;
  }

  override release(): void {
    super.release();
    this.#clip.users.delete(this.id);
    if (this.#clip.users.size === 0) this.#clip.release();
  }
}

type Root = Parameters<AnimationMixer['clipAction']>[1];

export class ThreadedMixer extends AnimationMixer {
  readonly #tracker: Tracker;
  /** The actions that play on the render thread, each with its link while it is scheduled. */
  readonly #actions: { action: AnimationAction; link?: ActionLink }[] = [];

  constructor(root: Object3D, tracker: Tracker) {
    super(root);
    this.#tracker = tracker;
  }

  #resolve(clip: AnimationClip | string, root: Root): AnimationClip | null {
    return typeof clip === 'string'
      ? AnimationClip.findByName((root ?? this.getRoot()) as Object3D, clip)
      : clip;
  }

  override clipAction(
    given: AnimationClip | string,
    root?: Root,
    blendMode?: AnimationBlendMode,
  ): AnimationAction {
    const clip = this.#resolve(given, root);
    if (clip === null) return super.clipAction(given as AnimationClip, root, blendMode);
    const isGroup = (root as Reflected | undefined)?.isAnimationObjectGroup;
    if (isGroup || !clip.tracks.every((track) => INTERPOLATIONS.includes(track.getInterpolation()))) {
      this.#tracker.warnOnce(
        clip,
        `clip ${quote(clip.name)} plays on the page, because it has ` +
          `${isGroup ? 'a group for its root' : 'a cubic spline or custom interpolation'}. ` +
          'To move it to the render thread, give it one root and linear tracks.',
      );
      return super.clipAction(clip, root, blendMode);
    }
    const hollow = hollowClips.get(clip) ?? new AnimationClip(clip.name, clip.duration, [], clip.blendMode);
    hollowClips.set(clip, hollow);
    // The mixer finds actions by this, so existingAction and the uncache methods take the real clip.
    Object.assign(hollow, { uuid: clip.uuid });
    const action = super.clipAction(hollow, root, blendMode);
    if (!this.#actions.some((known) => known.action === action)) {
      action.getClip = () => clip;
      this.#actions.push({ action });
    }
    return action;
  }

  scan(root: Link): void {
    for (const entry of this.#actions) {
      if (entry.action.isScheduled()) {
        entry.link ??= new ActionLink(this.#tracker, entry.action, root);
        entry.link.visit();
      } else if (entry.link !== undefined) {
        entry.link.release();
        entry.link = undefined;
      }
    }
  }

  releaseLinks(): void {
    for (const entry of this.#actions) {
      entry.link?.release();
      entry.link = undefined;
    }
  }
}
