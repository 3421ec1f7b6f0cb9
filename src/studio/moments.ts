// What changes from one frame to the next.
import type { CheckedOptions } from './options.js';

export interface Moment {
  /** In seconds. */
  readonly time: number;
  /** How far a turntable has gone, in degrees. */
  readonly turn: number;
}

/** A model on a turntable keeps still unless a clip is asked for, so that the last frame leads into the first. */
export function keepsStill({ turntable, animation }: CheckedOptions): boolean {
  return turntable !== undefined && animation === undefined;
}

/** Even a lone picture with a `time` may be a part of a sequence, whose camera must match that of the other parts. */
export function isInSequence({ time, frames }: CheckedOptions): boolean {
  return time !== undefined || frames > 1;
}

export function momentOf(options: CheckedOptions, frame: number): Moment {
  const { time = 0, fps, turntable } = options;
  return {
    time: keepsStill(options) ? time : time + frame / fps,
    turn: turntable === undefined ? 0 : (360 * frame) / turntable,
  };
}
