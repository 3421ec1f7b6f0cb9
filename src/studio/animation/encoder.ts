import type { Picture } from '../../scene/index.js';
import type { AnimationOptions, AnimationWriter } from './api.js';

/** What an encoder is opened with. Its `frames` are only the wanted ones. */
export interface EncoderOptions extends AnimationOptions {
  /** How long the frame stays, in the format's own unit. */
  delayOf(frame: number): number;
}

/** A writer that is told each frame's number, and may rely on getting the frames that were planned. */
export interface Encoder extends Omit<AnimationWriter, 'add'> {
  add(picture: Picture, frame: number): Promise<void>;
}
