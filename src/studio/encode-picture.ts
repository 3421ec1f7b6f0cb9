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

/** The quality of JPEG and WebP, out of 100. */
export const QUALITY = 90;

/** The format that a file name's extension stands for, in any letter case. */
export function formatOf(path: string): PictureFormat | undefined {
  return FORMATS.get(extname(path).toLowerCase());
}

export async function encodePicture(
  { width, height, pixels }: Picture,
  format: PictureFormat,
): Promise<Buffer> {
  // Loaded here, because every thread of a one-file program imports this module, and only one of them saves.
  const { default: sharp } = await import('sharp');
  const image = sharp(pixels, { raw: { width, height, channels: 4 }, limitInputPixels: false });
  // A quality would make the PNG encoder use a palette.
  return image.toFormat(format, format === 'png' ? {} : { quality: QUALITY }).toBuffer();
}
