// The scene's clock, which the user can pause and move.

/** After a hidden tab or a stall, the animation goes on from where it was. */
const LONGEST_STEP_MS = 250;
/** Times are whole milliseconds, so that a short `--time` names the very pose that is shown. */
const TICK = 0.001;

/** How a scene moves. */
export interface Motion {
  /** Of its clip, in seconds, or 0 with none. */
  readonly duration: number;
  /** Whether something goes on past the end of the clip, such as another model's clip, or the demo. */
  readonly outlastsClip: boolean;
}

export class Playback {
  isPaused = false;
  #motion: Motion = { duration: 0, outlastsClip: false };
  #time = 0;
  #before: number | undefined;

  get motion(): Motion {
    return this.#motion;
  }

  get moves(): boolean {
    return this.#motion.duration > 0 || this.#motion.outlastsClip;
  }

  /** The scene's time, in seconds. */
  get time(): number {
    return Number(this.#time.toFixed(3));
  }

  /** Where the clip stands, in seconds. */
  get position(): number {
    const { duration } = this.#motion;
    return duration > 0 ? this.#time - duration * Math.floor(this.#time / duration) : 0;
  }

  set position(seconds: number) {
    // At its very end, a clip that loops shows its beginning.
    this.#time += Math.max(Math.min(seconds, this.#motion.duration - TICK), 0) - this.position;
  }

  start(motion: Motion, time: number): void {
    this.#motion = motion;
    this.#time = time;
  }

  /** `now` is in milliseconds. */
  advance(now: number): void {
    const stepMs = Math.min(now - (this.#before ?? now), LONGEST_STEP_MS);
    this.#before = now;
    if (this.isPaused || !this.moves) return;
    this.#time += stepMs / 1000;
    if (!this.#motion.outlastsClip) this.#time = this.position;
  }
}
