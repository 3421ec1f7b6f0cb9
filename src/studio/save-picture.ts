import { writeFile } from 'node:fs/promises';
import { getSystemErrorMap } from 'node:util';
import { quote, RenderpipeError } from '../core.js';
import type { Picture } from '../scene/index.js';
import { encodePicture, formatOf, MAX_SIDE, type PictureFormat } from './encode-picture.js';

const badArgument = (problem: string): RenderpipeError =>
  new RenderpipeError('RP_BAD_ARGUMENT', `savePicture() ${problem}.`);

function checkPicture(picture: Partial<Picture> | undefined, format: PictureFormat): void {
  const { width = 0, height = 0, pixels } = picture ?? {};
  if (!(pixels instanceof Uint8Array)) {
    throw badArgument(
      'needs { width, height, pixels }, with the pixels in a Uint8Array. Await a readback before you pass it',
    );
  }
  if (![width, height].every((side) => Number.isInteger(side) && side > 0))
    throw badArgument('needs a width and a height that are whole numbers above 0');
  const bytes = 4 * width * height;
  if (pixels.length !== bytes) {
    throw badArgument(
      `was given ${pixels.length} bytes, but ${width}x${height} pixels of 8-bit RGBA take ${bytes}. ` +
        "Check the size, and the texture's format",
    );
  }
  if (Math.max(width, height) > MAX_SIDE[format])
    throw badArgument(
      `cannot write a ${format} over ${MAX_SIDE[format]} pixels wide or high. Use a smaller size`,
    );
}

function causeOf({ code, errno = 0, message }: NodeJS.ErrnoException): string {
  if (code === 'ENOENT') return 'its folder does not exist. Make the folder first';
  return `${getSystemErrorMap().get(errno)?.[1] ?? message}. Choose another path`;
}

/**
 * Writes a picture to a `.png`, `.jpg` or `.webp` file, replacing any that is there. It takes what `scene.readPixels()`
 * gives, or the readback of an `rgba8unorm` or `rgba8unorm-srgb` texture with its size. It needs no runtime.
 *
 * It rejects with `RP_BAD_ARGUMENT` for another extension or a size that does not match the pixels, and with
 * `RP_FILE_UNWRITABLE` when the file cannot be written.
 *
 * @example
 * await savePicture('red.png', { width: 1, height: 1, pixels: Uint8Array.of(255, 0, 0, 255) });
 */
export async function savePicture(path: string, picture: Picture): Promise<void> {
  if (typeof path !== 'string') throw badArgument("takes the file's path first, as a string");
  const format = formatOf(path);
  if (!format) throw badArgument(`knows no format for ${quote(path)}. End the name in .png, .jpg or .webp`);
  checkPicture(picture, format);
  const encoded = await encodePicture(picture, format);
  try {
    await writeFile(path, encoded);
  } catch (cause) {
    const message = `${quote(path)} cannot be written: ${causeOf(cause as NodeJS.ErrnoException)}.`;
    throw new RenderpipeError('RP_FILE_UNWRITABLE', message, { cause });
  }
}
