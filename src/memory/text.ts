// Text is kept as a length and UTF-16 code units, so that every JavaScript string survives unchanged.
import { type Address, i32, u16 } from './views.js';

const UNITS_FOR_EACH_CALL = 8192;

export function textWords(length: number): number {
  return 1 + ((length + 1) >> 1);
}

/** Returns the address after the text. */
export function writeText(at: Address, text: string): Address {
  i32[at] = text.length;
  const first = (at + 1) * 2;
  for (let unit = 0; unit < text.length; unit++) u16[first + unit] = text.charCodeAt(unit);
  return at + textWords(text.length);
}

export function loadText(at: Address): string {
  const first = (at + 1) * 2;
  const end = first + i32[at];
  let text = '';
  for (let from = first; from < end; from += UNITS_FOR_EACH_CALL) {
    text += Reflect.apply(
      String.fromCharCode,
      null,
      u16.subarray(from, Math.min(from + UNITS_FOR_EACH_CALL, end)),
    );
  }
  return text;
}
