// Animations as WebP, GIF and MP4. Each frame is encoded and written as it comes, so memory does not grow with length.
import { RenderpipeError } from '../../core.js';
import { MAX_SIDE } from '../encode-picture.js';
import type { AnimationFormat, AnimationOptions, AnimationPlan, AnimationWriter } from './api.js';
import type { Encoder, EncoderOptions } from './encoder.js';

export type { AnimationFormat, AnimationOptions, AnimationPlan, AnimationWriter } from './api.js';

interface Format {
  readonly name: string;
  readonly maxSide: number;
  /** A delay is a whole number of ticks. Browsers show a frame whose delay is under `min` for 100 ms. */
  readonly delays?: { readonly ticksPerSecond: number; readonly min: number; readonly max: number };
  open(path: string, options: EncoderOptions): Promise<Encoder>;
}

const FORMATS: Record<AnimationFormat, Format> = {
  webp: {
    name: 'WebP',
    maxSide: MAX_SIDE.webp,
    delays: { ticksPerSecond: 1000, min: 11, max: 2 ** 24 - 1 },
    open: async (path, options) => (await import('./webp.js')).openWebp(path, options),
  },
  gif: {
    name: 'GIF',
    maxSide: 65_535,
    delays: { ticksPerSecond: 100, min: 2, max: 2 ** 16 - 1 },
    open: async (path, options) => (await import('./gif.js')).openGif(path, options),
  },
  mp4: {
    name: 'MP4',
    maxSide: 16_384,
    open: async (path, options) => (await import('./mp4.js')).openMp4(path, options),
  },
};

/** The blocks of 16x16 pixels in a frame at H.264's highest level, 6.2. */
const MAX_MACROBLOCKS = 139_264;

const badArgument = (problem: string) => new RenderpipeError('RP_BAD_ARGUMENT', `${problem}.`);

function checkPicture({ format, width, height, isTransparent }: AnimationOptions): void {
  const { name, maxSide } = FORMATS[format];
  if (Math.max(width, height) > maxSide)
    throw badArgument(`${name} cannot be over ${maxSide} pixels wide or high. Use a smaller size`);
  if (format !== 'mp4') return;
  if (isTransparent) throw badArgument('MP4 cannot hold a transparent background. Use WebP, or a colour');
  if (Math.ceil(width / 16) * Math.ceil(height / 16) > MAX_MACROBLOCKS)
    throw badArgument('MP4 cannot have more pixels than 8192x4352. Use a smaller size');
}

/** Which frames are kept, and for how long each stays. */
function planTiming({ format, frames, fps }: AnimationOptions) {
  const { name, delays } = FORMATS[format];
  if (!delays || frames === 1) return { step: 1, kept: frames, delayOf: () => 0, note: undefined };
  const { ticksPerSecond, min, max } = delays;
  if (ticksPerSecond / fps > max)
    throw badArgument(
      `${name} shows a frame for ${Math.floor(max / ticksPerSecond)} s at most. Raise the fps`,
    );
  // Past the rate that can be played, the speed is kept by leaving frames out, evenly so that motion stays smooth.
  const step = Math.ceil((min * fps) / ticksPerSecond);
  const kept = Math.floor(frames / step);
  if (kept < 2)
    throw badArgument(`${name} needs ${2 * step} frames to move at ${fps} fps. Draw more, or lower the fps`);
  // Rounding each frame's start, not its length, keeps the total right.
  const startOf = (frame: number) =>
    Math.round((ticksPerSecond * (frame < kept ? frame * step : frames)) / fps);
  const rate = Math.floor(ticksPerSecond / min);
  return {
    step,
    kept,
    delayOf: (frame: number) => startOf(frame + 1) - startOf(frame),
    note:
      step > 1
        ? `${name} plays at most ${rate} frames a second, so the animation holds 1 frame in ${step}, at the right speed.`
        : undefined,
  };
}

/** A frame too many, too few or of another size would make a broken file with no error. */
function checked(encoder: Encoder, { width, height, frames }: EncoderOptions): AnimationWriter {
  let added = 0;
  return {
    async add(picture) {
      if (added === frames || picture.width !== width || picture.pixels.length !== 4 * width * height)
        throw badArgument(`the animation takes ${frames} frames of ${width}x${height}, and no other`);
      await encoder.add(picture, added++);
    },
    async finish() {
      try {
        if (added < frames) throw badArgument(`the animation has only ${added} of its ${frames} frames`);
        await encoder.finish();
      } catch (error) {
        await encoder.abort();
        throw error;
      }
    },
    abort: () => encoder.abort(),
  };
}

/** Throws `RP_BAD_ARGUMENT` for an animation that the format cannot hold. It loads no encoder, and writes nothing. */
export function planAnimation(options: AnimationOptions): AnimationPlan {
  checkPicture(options);
  const { step, kept, delayOf, note } = planTiming(options);
  const planned = { ...options, frames: kept, delayOf };
  return {
    wants: (frame) => frame % step === 0 && frame / step < kept,
    note,
    open: async (path) => checked(await FORMATS[options.format].open(path, planned), planned),
  };
}
