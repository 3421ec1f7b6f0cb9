// The render thread's side of clips: real mixers, whose playheads the page sets.
import * as three from 'three';
import { Playhead, type Reflected, type Track } from '../protocol.js';

const TRACKS: Record<string, new (...args: never[]) => three.KeyframeTrack> = {
  bool: three.BooleanKeyframeTrack,
  color: three.ColorKeyframeTrack,
  number: three.NumberKeyframeTrack,
  quaternion: three.QuaternionKeyframeTrack,
  string: three.StringKeyframeTrack,
  vector: three.VectorKeyframeTrack,
};

export function buildClip(name: string, duration: number, tracks: Track[]): three.AnimationClip {
  const built = tracks.map(({ kind, name, times, values, interpolation }) =>
    Reflect.construct(TRACKS[kind], [name, times, values, interpolation]),
  );
  return new three.AnimationClip(name, duration, built);
}

export class Clips {
  readonly #mixers = new Map<three.Object3D, { mixer: three.AnimationMixer; actions: number }>();
  readonly #playheads = new Map<three.AnimationAction, Float64Array>();

  start(
    mixerRoot: three.Object3D,
    root: three.Object3D,
    clip: three.AnimationClip,
    blendMode: three.AnimationBlendMode,
  ): three.AnimationAction {
    const playing = this.#mixers.get(mixerRoot) ?? { mixer: new three.AnimationMixer(mixerRoot), actions: 0 };
    this.#mixers.set(mixerRoot, playing);
    playing.actions++;
    // Two of the page's mixers may play one clip on one root, and each needs an action of its own here.
    const own = new three.AnimationClip(clip.name, clip.duration, clip.tracks);
    const action = playing.mixer.clipAction(own, root, blendMode).play();
    this.#playheads.set(action, new Float64Array(Playhead.length));
    return action;
  }

  stop(action: three.AnimationAction): void {
    const mixer = action.stop().getMixer();
    const root = mixer.getRoot() as three.Object3D;
    mixer.uncacheClip(action.getClip());
    this.#playheads.delete(action);
    const playing = this.#mixers.get(root);
    if (playing !== undefined && --playing.actions === 0) this.#mixers.delete(root);
  }

  setPlayhead(action: three.AnimationAction, stream: Float64Array, at: number): void {
    const playhead = this.#playheads.get(action) as Float64Array;
    for (let i = 0; i < Playhead.length; i++) playhead[i] = stream[at + i];
  }

  get areMoving(): boolean {
    for (const playhead of this.#playheads.values()) if (playhead[Playhead.speed] !== 0) return true;
    return false;
  }

  /** Poses every root as it will be `seconds` after the playheads that the page last sent. */
  pose(seconds: number): void {
    for (const [action, playhead] of this.#playheads) {
      const internals = action as Reflected;
      action.enabled = true;
      action.paused = false;
      action.time = playhead[Playhead.time];
      action.weight = playhead[Playhead.weight];
      action.timeScale = playhead[Playhead.speed];
      action.loop = playhead[Playhead.loop] as three.AnimationActionLoopStyles;
      action.repetitions = playhead[Playhead.repetitions];
      action.clampWhenFinished = playhead[Playhead.clamps] === 1;
      internals._loopCount = playhead[Playhead.loops];
      internals._interpolantSettings.endingStart = playhead[Playhead.start];
      internals._interpolantSettings.endingEnd = playhead[Playhead.end];
    }
    for (const { mixer } of this.#mixers.values()) mixer.update(seconds);
  }
}
