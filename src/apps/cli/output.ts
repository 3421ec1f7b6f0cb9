// What the name given to --output means: one picture, numbered pictures, or an animation.
import sharp from 'sharp';
import { quote, RenderpipeError } from '../../index.js';
import type { Picture } from '../../scene/index.js';
import {
  encodePicture,
  formatOf,
  MAX_SIDE,
  type PictureFormat,
  QUALITY,
} from '../../studio/encode-picture.js';
import { checkWritable, writeWhole } from './files.js';
import type { RenderFlags } from './flags.js';
import { type Sequence, sequenceOf } from './sequence.js';

export interface Output {
  /** Present when each frame has a file of its own. */
  readonly sequence?: Sequence;
  /** A notice for the user, when frames that they may expect are left out. */
  readonly note?: string;
  /** Whether the frame's pixels are needed. */
  wants(frame: number): boolean;
  take(frame: number, picture: Picture): Promise<void>;
  /** Call it once the run has succeeded. A single file is written only then, so that a failed run leaves the old one. */
  finish(): Promise<void>;
}

const FLAG = '--output';
const WEBP = {
  maxAnimationBytes: 2 ** 31,
  /** The most delays that sharp takes. */
  maxFrames: 1_000_000,
  /** Browsers show a frame of 10 ms or less for 100 ms, and libvips writes that in its place. */
  minDelayMs: 11,
};

function badOutput(path: string, cause: string): RenderpipeError {
  return new RenderpipeError('RP_BAD_FLAG', `${FLAG} ${quote(path)} ${cause}.`);
}

/** Checks that the output can be made and written, and writes nothing yet. */
export function openOutput(path: string, flags: RenderFlags): Output {
  const format = formatOf(path);
  const sequence = sequenceOf(path, flags.frames);
  checkWritable(FLAG, sequence?.pathOf(0) ?? path);

  if (!format) throw badOutput(path, 'has no known format. End the name in .png, .jpg or .webp');
  if (format === 'jpeg' && flags.background === 'transparent') {
    throw badOutput(path, 'cannot hold a transparent background. Use .png or .webp');
  }
  if (format === 'webp' && Math.max(flags.size.width, flags.size.height) > MAX_SIDE.webp) {
    throw badOutput(path, `cannot be over ${MAX_SIDE.webp} pixels wide or high. Use .png`);
  }
  if (sequence) return numbered(sequence, format);
  return format === 'webp' && flags.frames > 1
    ? animation(path, flags)
    : lastFrame(path, format, flags.frames);
}

function lastFrame(path: string, format: PictureFormat, frames: number): Output {
  let last: Picture;
  return {
    note:
      frames > 1 && path.includes('%')
        ? `${FLAG} ${quote(path)} has no frame number, so only the last frame is written. For all, put %04d in the file's name.`
        : undefined,
    wants: (frame) => frame === frames - 1,
    async take(_, picture) {
      last = picture;
    },
    finish: async () => writeWhole(FLAG, path, await encodePicture(last, format)),
  };
}

function numbered(sequence: Sequence, format: PictureFormat): Output {
  return {
    sequence,
    wants: () => true,
    take: async (frame, picture) =>
      writeWhole(FLAG, sequence.pathOf(frame), await encodePicture(picture, format)),
    async finish() {},
  };
}

function animation(path: string, { size: { width, height }, frames, fps }: RenderFlags): Output {
  // Past the rate that can be played, the speed is kept by leaving frames out, evenly so that motion stays smooth.
  const step = Math.ceil((WEBP.minDelayMs * fps) / 1000);
  const pages = Math.floor(frames / step);
  if (pages < 2) {
    throw badOutput(
      path,
      `needs ${2 * step} frames to move at ${fps} fps. Raise --frames, lower --fps, or put %04d in the name`,
    );
  }
  const frameBytes = 4 * width * height;
  const most = step * Math.min(Math.floor(WEBP.maxAnimationBytes / frameBytes), WEBP.maxFrames);
  if (frames > most) {
    throw badOutput(
      path,
      `can hold ${most} frames of this size. Lower --size or --frames, or put %04d in the name`,
    );
  }
  const strip = new Uint8Array(pages * frameBytes);
  // Delays are whole milliseconds. Rounding each page's start, not its length, keeps the total right.
  const startOf = (page: number) => Math.round((1000 * (page < pages ? page * step : frames)) / fps);
  const delay = Array.from({ length: pages }, (_, page) => startOf(page + 1) - startOf(page));
  return {
    note:
      step > 1
        ? `WebP plays at most 90 frames a second, so ${quote(path)} holds 1 frame in ${step}, at the right speed. For all, put %04d in the name.`
        : undefined,
    wants: (frame) => frame % step === 0 && frame / step < pages,
    take: async (frame, { pixels }) => strip.set(pixels, (frame / step) * frameBytes),
    async finish() {
      const raw = { width, height: pages * height, channels: 4, pageHeight: height } as const;
      const image = sharp(strip, { raw, limitInputPixels: false });
      writeWhole(FLAG, path, await image.webp({ quality: QUALITY, delay, loop: 0 }).toBuffer());
    },
  };
}
