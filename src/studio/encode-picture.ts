import { extname } from 'node:path';
import type { Picture } from '../scene/index.js';

export type PictureFormat = 'png' | 'jpeg' | 'webp';

const FORMATS = new Map<string, PictureFormat>([
  ['.png', 'png'],
  ['.jpg', 'jpeg'],
  ['.jpeg', 'jpeg'],
  ['.webp', 'webp'],
]);

/** The most pixels that each format's encoder takes on a side. */
export const MAX_SIDE: Record<PictureFormat, number> = { png: 100_000_000, jpeg: 65_500, webp: 16_383 };

/** The default quality of JPEG, WebP and MP4, out of 100. */
export const QUALITY = 90;

/** The format that a file name's extension stands for, in any letter case. */
export function formatOf(path: string): PictureFormat | undefined {
  return FORMATS.get(extname(path).toLowerCase());
}

async function open({ width, height, pixels }: Picture): Promise<import('sharp').Sharp> {
  // Loaded here, because every thread of a one-file program imports this module, and only one of them saves.
  const { default: sharp } = await import('sharp');
  return sharp(pixels, { raw: { width, height, channels: 4 }, limitInputPixels: false });
}

export async function encodePicture(
  picture: Picture,
  format: PictureFormat,
  quality = QUALITY,
): Promise<Buffer> {
  // A quality would make the PNG encoder use a palette.
  return (await open(picture)).toFormat(format, format === 'png' ? {} : { quality }).toBuffer();
}

/** Shrinks a supersampled picture, in linear light and weighted by alpha. */
export async function scaleDown(picture: Picture, factor = 1): Promise<Picture> {
  if (factor === 1) return picture;
  const [width, height] = [picture.width / factor, picture.height / factor];
  const image = (await open(picture)).pipelineColourspace('scrgb').resize(width, height, { kernel: 'cubic' });
  return { width, height, pixels: await image.toColourspace('srgb').raw().toBuffer() };
}
