// Output names with a frame's number in them, such as f%04d.png.
import { basename } from 'node:path';

/**
 * Matches `%%`, or a field for the number, such as `%04d` or `%d`. A field with no leading zero must not run on into a
 * word, so 50%discount.png and my%20dog.png are plain names.
 */
const FIELD = /%%|%(0\d{1,2})d|%(\d{0,2})d(?![\p{Script=Latin}\d])/gu;

export interface Sequence {
  readonly frames: number;
  pathOf(frame: number): string;
  /** The frame whose file has this name, on a file system that may ignore case and how accents are stored. */
  frameNamed(name: string): number | undefined;
}

/** Undefined when the file's name has no field for a number. The folders in the path are never searched for one. */
export function sequenceOf(path: string, frames: number): Sequence | undefined {
  const name = basename(path);
  if (!name.match(FIELD)?.some((field) => field !== '%%')) return undefined;
  const folder = path.slice(0, path.lastIndexOf(name));
  const fill = (numberOf: (width: number) => string) =>
    name.replace(FIELD, (field, padded, plain) => (field === '%%' ? '%' : numberOf(Number(padded ?? plain))));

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
