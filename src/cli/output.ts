// What the name given to --output means: one picture, numbered pictures, or an animation.
import { basename, extname } from 'node:path';
import sharp from 'sharp';
import { quote, RenderpipeError } from '../base/errors.js';
import type { Picture } from '../scene/index.js';
import { checkWritable, writeWhole } from './files.js';
import type { RenderFlags } from './flags.js';

export interface Output {
  /** Whether the frame's pixels are needed. */
  wants(frame: number): boolean;
  take(frame: number, picture: Picture): Promise<void>;
  /** Writes what was held back until the run was known to have succeeded. */
  finish(): Promise<void>;
}

const FLAG = '--output';
const NUMBER = /%(?:0(\d))?d/;
const WEBP = { maxSide: 16_383, maxAnimationBytes: 2 ** 31 };
const QUALITY = 90;

type Format = 'png' | 'jpeg' | 'webp';
const FORMATS: Record<string, Format> = { '.png': 'png', '.jpg': 'jpeg', '.jpeg': 'jpeg', '.webp': 'webp' };

function badOutput(path: string, cause: string): RenderpipeError {
  return new RenderpipeError('RP_BAD_FLAG', `${FLAG} ${quote(path)} ${cause}.`);
}

/** Checks that the output can be made and written, and writes nothing yet. */
export function openOutput(path: string, flags: RenderFlags): Output {
  const format = FORMATS[extname(path).toLowerCase()];
  const name = basename(path);
  const pathOf = (frame: number) =>
    path.slice(0, path.lastIndexOf(name)) +
    name.replace(NUMBER, (_, digits = 0) => String(frame).padStart(Number(digits), '0'));
  const isNumbered = NUMBER.test(name);
  checkWritable(FLAG, isNumbered ? pathOf(0) : path);

  if (!format) throw badOutput(path, 'has no known format. End the name in .png, .jpg or .webp');
  if (format === 'jpeg' && flags.background === 'transparent') {
    throw badOutput(path, 'cannot hold a transparent background. Use .png or .webp');
  }
  if (format === 'webp' && Math.max(flags.size.width, flags.size.height) > WEBP.maxSide) {
    throw badOutput(path, `cannot be over ${WEBP.maxSide} pixels wide or high. Use .png`);
  }
  if (isNumbered) return numbered(pathOf, format);
  return format === 'webp' && flags.frames > 1
    ? animation(path, flags)
    : lastFrame(path, format, flags.frames);
}

function encode({ width, height, pixels }: Picture, format: Format): Promise<Buffer> {
  const image = sharp(pixels, { raw: { width, height, channels: 4 }, limitInputPixels: false });
  // A quality would make the PNG encoder use a palette.
  return image.toFormat(format, format === 'png' ? {} : { quality: QUALITY }).toBuffer();
}

function lastFrame(path: string, format: Format, frames: number): Output {
  let last: Picture;
  return {
    wants: (frame) => frame === frames - 1,
    async take(_, picture) {
      last = picture;
    },
    finish: async () => writeWhole(FLAG, path, await encode(last, format)),
  };
}

function numbered(pathOf: (frame: number) => string, format: Format): Output {
  return {
    wants: () => true,
    take: async (frame, picture) => writeWhole(FLAG, pathOf(frame), await encode(picture, format)),
    async finish() {},
  };
}

function animation(path: string, { size: { width, height }, frames, fps }: RenderFlags): Output {
  const frameBytes = 4 * width * height;
  const most = Math.floor(WEBP.maxAnimationBytes / frameBytes);
  if (frames > most) {
    throw badOutput(
      path,
      `can hold ${most} frames of this size. Lower --size or --frames, or put %04d in the name`,
    );
  }
  const strip = new Uint8Array(frames * frameBytes);
  // Delays are whole milliseconds. Rounding each frame's end, not its length, keeps the total right.
  const endOf = (frame: number) => Math.round((1000 * frame) / fps);
  const delay = Array.from({ length: frames }, (_, frame) => endOf(frame + 1) - endOf(frame));
  return {
    wants: () => true,
    take: async (frame, { pixels }) => strip.set(pixels, frame * frameBytes),
    async finish() {
      const raw = { width, height: frames * height, channels: 4, pageHeight: height } as const;
      const image = sharp(strip, { raw, limitInputPixels: false });
      writeWhole(FLAG, path, await image.webp({ quality: QUALITY, delay, loop: 0 }).toBuffer());
    },
  };
}
