// What a call's frames are encoded as: one picture, or an animation.
import { type AnimationPlan, planAnimation } from './animation/index.js';
import type { OutputFormat } from './api.js';
import { MAX_SIDE, type PictureFormat, QUALITY } from './encode-picture.js';
import { badOption, type CheckedOptions } from './options.js';

export const MEDIA_TYPES: Readonly<Record<OutputFormat, string>> = {
  png: 'image/png',
  jpeg: 'image/jpeg',
  webp: 'image/webp',
  gif: 'image/gif',
  mp4: 'video/mp4',
};

export type Encoding =
  | { readonly still: PictureFormat; readonly frame: number }
  | { readonly animation: AnimationPlan; readonly first: number; readonly count: number };

/** Throws for what the format cannot hold. It loads no encoder. */
export function planEncoding(options: CheckedOptions): Encoding {
  const { format, size, frame, fps, quality = QUALITY } = options;
  const [first, count] = frame === undefined ? [0, options.frames] : [frame, 1];
  const isTransparent = options.background === 'transparent';
  if (format === 'gif' || format === 'mp4' || (format === 'webp' && count > 1)) {
    const animation = planAnimation({ format, ...size, frames: count, fps, quality, isTransparent });
    return { animation, first, count };
  }
  if (count > 1)
    throw badOption(
      `a ${format} holds one frame. Set \`format\` to webp, gif or mp4, or pick one with \`frame\`.`,
    );
  if (format === 'jpeg' && isTransparent)
    throw badOption('a jpeg cannot hold a transparent `background`. Use png or webp.');
  if (Math.max(size.width, size.height) > MAX_SIDE[format])
    throw badOption(`the \`size\` of a ${format} cannot be over ${MAX_SIDE[format]}. Use png.`);
  return { still: format, frame: first };
}
