import type { Picture } from '../../scene/index.js';

export type AnimationFormat = 'webp' | 'gif' | 'mp4';

export interface AnimationOptions {
  readonly format: AnimationFormat;
  readonly width: number;
  readonly height: number;
  /** One frame makes a still picture. */
  readonly frames: number;
  readonly fps: number;
  /** Of WebP and MP4, from 1 to 100. */
  readonly quality: number;
  readonly isTransparent: boolean;
}

export interface AnimationPlan {
  /** Whether the frame's pixels are needed. */
  wants(frame: number): boolean;
  /** A notice for the user, when frames that they may expect are left out. */
  readonly note?: string;
  /** Makes or replaces the file at `path`, whose name does not matter. Call it before drawing: it may need a program. */
  open(path: string): Promise<AnimationWriter>;
}

export interface AnimationWriter {
  /**
   * Takes the next wanted frame, and resolves when its pixels are no longer needed. Several calls may be in flight, and
   * their order is that of the frames.
   */
  add(picture: Picture): Promise<void>;
  /** Waits for the frames, and resolves when the file is complete and closed. */
  finish(): Promise<void>;
  /** Stops, and resolves when nothing writes to the file any more. It never rejects, and leaves the file to the caller. */
  abort(): Promise<void>;
}
