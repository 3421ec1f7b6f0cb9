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
import { Entry, Playhead, type Reflected, type Track } from '../../protocol.js';
import { Link, type LinkTable } from './link.js';

const INTERPOLATIONS: unknown[] = [InterpolateDiscrete, InterpolateLinear, InterpolateSmooth];

const tracklessClips = new WeakMap<AnimationClip, AnimationClip>();
const onRenderThread = new WeakSet<AnimationAction>();

/** A clip is sent once, and released with its last action. */
export class ClipLink extends Link {
  /** The ids of the actions that play it. */
  readonly users = new Set<number>();

  constructor(links: LinkTable, clip: AnimationClip) {
    const tracks = clip.tracks.map(
      (track): Track => ({
        kind: track.ValueTypeName,
        name: track.name,
        times: track.times,
        values: track.values,
        interpolation: track.getInterpolation(),
      }),
    );
    super(links, clip, { kind: 'AnimationClip', args: [clip.name, clip.duration, tracks] });
  }

  scan(): void {}
}

/** An action, for as long as it is scheduled. */
class ActionLink extends Link {
  readonly #clip: ClipLink;
  readonly #root: Link;
  readonly #playhead: number[] = Array.from({ length: Playhead.length }, () => Number.NaN);
  #hasChanged = false;

  constructor(links: LinkTable, action: AnimationAction, mixerRoot: Link) {
    const clip = links.linkOf(action.getClip()) as ClipLink;
    const root = links.linkOf(action.getRoot()) as Link;
    super(links, action, {
      kind: 'AnimationAction',
      args: [mixerRoot.id, root.id, clip.id, action.blendMode],
    });
    this.#clip = clip;
    this.#root = root;
    clip.users.add(this.id);
  }

  /** True once its root has left the scene. If the root returns, it has a new id, so the action needs a new link. */
  get isStale(): boolean {
    return this.#root.isReleased;
  }

  #note(field: number, value: number): void {
    if (this.#playhead[field] !== value) this.#hasChanged = true;
    this.#playhead[field] = value;
  }

  scan(): void {
    const { object: action } = this;
    const mixer: ThreadedMixer = action.getMixer();
    // A mixer that the application has stopped updating must not move by itself.
    const isMoving = mixer.advancedInFrame === this.links.frameNumber && action.isRunning();
    this.#note(Playhead.speed, isMoving ? action.getEffectiveTimeScale() * mixer.timeScale : 0);
    this.#note(Playhead.loop, action.loop);
    this.#note(Playhead.repetitions, action.repetitions);
    this.#note(Playhead.clamps, action.clampWhenFinished ? 1 : 0);
    this.#note(Playhead.time, action.time);
    this.#note(Playhead.weight, action.getEffectiveWeight());
    this.#note(Playhead.loops, action._loopCount);
    this.#note(Playhead.start, action._interpolantSettings.endingStart);
    this.#note(Playhead.end, action._interpolantSettings.endingEnd);
    if (this.#hasChanged) this.links.outbox.write(this.id, Entry.playhead, this.#playhead, Playhead.length);
    this.#hasChanged = false;
  }

  override release(): void {
    super.release();
    this.#clip.users.delete(this.id);
    if (this.#clip.users.size === 0) this.#clip.release();
  }
}

type Root = Parameters<AnimationMixer['clipAction']>[1];

/** What `createMixer` returns. */
export class ThreadedMixer extends AnimationMixer {
  readonly #links: LinkTable;
  /** The frame number when `update` was last given a time other than 0. */
  advancedInFrame = -1;
  /** The scheduled actions that play on the render thread. */
  #actionLinks: ActionLink[] = [];

  constructor(root: Object3D, links: LinkTable) {
    super(root);
    this.#links = links;
  }

  override update(seconds: number): AnimationMixer {
    if (seconds !== 0) this.advancedInFrame = this.#links.frameNumber;
    return super.update(seconds);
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
      this.#links.warnOnce(
        clip,
        `clip ${JSON.stringify(clip.name)} plays on the page, because it has ` +
          `${isGroup ? 'a group for its root' : 'a cubic spline or custom interpolation'}. ` +
          'To move it to the render thread, give it one root and linear tracks.',
      );
      return super.clipAction(clip, root, blendMode);
    }
    const trackless =
      tracklessClips.get(clip) ?? new AnimationClip(clip.name, clip.duration, [], clip.blendMode);
    tracklessClips.set(clip, trackless);
    // The mixer finds actions by this, so existingAction and the uncache methods take the real clip.
    Object.assign(trackless, { uuid: clip.uuid, duration: clip.duration, blendMode: clip.blendMode });
    const action = super.clipAction(trackless, root, blendMode);
    if (!onRenderThread.has(action)) action.getClip = () => clip;
    onRenderThread.add(action);
    return action;
  }

  scan(root: Link): void {
    const { _actions: actions, _nActiveActions: scheduled } = this as Reflected;
    let isSame = scheduled === this.#actionLinks.length;
    for (let i = 0; isSame && i < scheduled; i++)
      isSame = this.#actionLinks[i].object === actions[i] && !this.#actionLinks[i].isStale;
    if (!isSame) this.#relink(actions.slice(0, scheduled), root);
    for (const link of this.#actionLinks) link.scan();
  }

  #relink(scheduled: AnimationAction[], root: Link): void {
    const links = this.#links;
    for (const link of this.#actionLinks) if (link.isStale) link.release();
    const actions = scheduled
      .filter((action) => onRenderThread.has(action))
      .map((action) => (links.existing(action) as ActionLink) ?? new ActionLink(links, action, root));
    for (const link of this.#actionLinks) if (!actions.includes(link)) link.release();
    this.#actionLinks = actions;
  }

  releaseLinks(): void {
    for (const link of this.#actionLinks.splice(0)) link.release();
  }
}
