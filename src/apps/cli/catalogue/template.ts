// The output of a catalogue, such as out/{model}-{angle}.png. It is parsed once, so a value is never read as a field.
import { sep } from 'node:path';
import { quote } from '../../../core.js';
import { badOutput } from '../formats.js';
import { FRAME_DIGITS, splitAtFrames } from '../sequence.js';
import { avoidDevices } from './safe-name.js';

const FIELDS = ['model', 'variant', 'angle', 'frame'] as const;
export type Field = (typeof FIELDS)[number];

/** `digits` is for a frame's number. */
type Part = string | { readonly field: Field; readonly digits: number };

export interface Template {
  readonly text: string;
  /** The folders before the first field, with a separator at the end. It may be empty. */
  readonly folder: string;
  /** The most bytes that a model's or a variant's name may have. */
  readonly room: number;
  has(field: Field): boolean;
  /** The path within `folder`. */
  fill(values: Record<Exclude<Field, 'frame'>, string> & { frame: number }): string;
}

/** Nearly every file system's limit. */
const MAX_NAME_BYTES = 255;
/** Enough for an angle or a frame's number. */
const SHORT_FIELD_BYTES = 16;
/** Enough for a tag and a few letters. */
const LEAST_ROOM = 16;
const SEPARATOR = sep === '/' ? '/' : /[\\/]/;

function parseName(name: string, isFile: boolean, text: string): Part[] {
  return name.split(/(\{\{|\}\}|\{[^{}]*\})/).flatMap((piece, index, pieces): Part[] => {
    if (index % 2 === 0) {
      // %d is a field only in the file's own name.
      const isNumbered = isFile && pieces.some((other) => splitAtFrames(other));
      const parts = (isNumbered && splitAtFrames(piece)) || [
        isNumbered ? piece.replaceAll('%%', '%') : piece,
      ];
      return parts.map((part) => (typeof part === 'string' ? part : { field: 'frame', digits: part }));
    }
    if (piece === '{{' || piece === '}}') return [piece[0]];
    const field = FIELDS.find((known) => piece.toLowerCase() === `{${known}}`);
    if (field) return [{ field, digits: FRAME_DIGITS }];
    throw badOutput(
      text,
      `has the unknown field ${quote(piece)}. Use {model}, {variant}, {angle} or {frame}, and {{ or }} for a brace`,
    );
  });
}

function roomIn(parts: readonly Part[]): number {
  // One byte is kept for `avoidDevices`.
  let [free, names] = [MAX_NAME_BYTES - 1, 0];
  for (const part of parts) {
    if (typeof part === 'string') free -= Buffer.byteLength(part);
    else if (part.field === 'model' || part.field === 'variant') names++;
    else free -= Math.max(SHORT_FIELD_BYTES, part.digits);
  }
  return names === 0 ? MAX_NAME_BYTES : Math.floor(free / names);
}

export function parseTemplate(text: string): Template {
  const names = text
    .split(SEPARATOR)
    .map((name, index, all) => parseName(name, index === all.length - 1, text));
  const hasField = (parts: readonly Part[]) => parts.some((part) => typeof part !== 'string');
  const folders = names.splice(0, names.some(hasField) ? names.findIndex(hasField) : names.length - 1);
  if (names.some((parts) => parts.join('') === '..')) {
    throw badOutput(text, 'has ".." after a field, so its pictures would share a folder. Take it out');
  }
  const room = Math.min(...names.map(roomIn));
  if (room < LEAST_ROOM) throw badOutput(text, 'leaves no room for names. Shorten it');
  return {
    text,
    folder: folders.map((parts) => parts.join('') + sep).join(''),
    room,
    has: (field) => names.flat().some((part) => typeof part !== 'string' && part.field === field),
    fill(values) {
      const textOf = (part: Part) => {
        if (typeof part === 'string') return part;
        return part.field === 'frame' ? String(values.frame).padStart(part.digits, '0') : values[part.field];
      };
      return names.map((parts) => avoidDevices(parts.map(textOf).join(''))).join(sep);
    },
  };
}
