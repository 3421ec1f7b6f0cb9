// Output names with a frame's number in them, such as f%04d.png.
import { basename } from 'node:path';

/**
 * Matches `%%`, or a field for the number: `{frame}`, `%04d` or `%d`. A field with no leading zero must not run on into
 * a word, so 50%discount.png and my%20dog.png are plain names.
 */
const FIELD = /%%|%(0\d{1,2})d|%(\d{0,2})d(?![\p{Script=Latin}\d])|\{(?:frame|Frame|FRAME)\}/gu;

/** The least digits of `{frame}`. They do not follow the count of frames, so a longer run keeps a shorter one's names. */
export const FRAME_DIGITS = 4;

export interface Sequence {
  readonly frames: number;
  pathOf(frame: number): string;
  /** The frame whose file has this name, on a file system that may ignore case and how accents are stored. */
  frameNamed(name: string): number | undefined;
}

/** A file's name as its texts, with the least digits of each number between them. Undefined when it has no number. */
export function splitAtFrames(name: string): (string | number)[] | undefined {
  const parts: (string | number)[] = [];
  let end = 0;
  for (const { 0: field, 1: padded, 2: plain, index } of name.matchAll(FIELD)) {
    parts.push(name.slice(end, index), field === '%%' ? '%' : Number(padded ?? plain ?? FRAME_DIGITS));
    end = index + field.length;
  }
  return parts.some((part) => typeof part === 'number') ? [...parts, name.slice(end)] : undefined;
}

/** Undefined when the file's name has no field for a number. The folders in the path are never searched for one. */
export function sequenceOf(path: string, frames: number): Sequence | undefined {
  const name = basename(path);
  const parts = splitAtFrames(name);
  if (!parts) return undefined;
  const folder = path.slice(0, path.lastIndexOf(name));
  const fill = (numberOf: (width: number) => string) =>
    parts.map((part) => (typeof part === 'string' ? part : numberOf(part))).join('');

  // No file's name contains a slash, so one can stand for the number.
  const texts = fill(() => '/')
    .normalize()
    .split('/')
    .map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  const pattern = new RegExp(`^${texts[0]}0*(\\d+)${texts.slice(1).join('0*\\1(?:)')}$`, 'iu');
  return {
    frames,
    pathOf: (frame) => folder + fill((width) => String(frame).padStart(width, '0')),
    frameNamed(other) {
      const frame = Number(other.normalize().match(pattern)?.[1]);
      return frame < frames ? frame : undefined;
    },
  };
}
