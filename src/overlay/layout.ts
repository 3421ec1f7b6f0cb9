// Breaks a text into lines, and measures them.
import type { TextLayout, TextSize } from './api.js';
import { checkLength, refuse } from './checks.js';
import { checkFont, type LoadedFont, type ShapedLine } from './font.js';

export interface LaidText {
  readonly font: LoadedFont;
  readonly size: number;
  /** From one baseline to the next, in pixels. */
  readonly step: number;
  readonly lines: readonly ShapedLine[];
  readonly box: TextSize;
}

/** `most` is in ems. */
function wrap(font: LoadedFont, paragraph: string, most: number): ShapedLine[] {
  const whole = font.shape(paragraph);
  if (whole.width <= most) return [whole];
  const lines: ShapedLine[] = [];
  let line = '';
  // Each word has the spaces before it, which a break drops.
  for (const word of paragraph.match(/ *[^ ]+/g) ?? []) {
    if (line === '' || font.shape(line + word).width <= most) line += word;
    else {
      lines.push(font.shape(line));
      line = word.replace(/^ +/, '');
    }
  }
  return [...lines, font.shape(line)];
}

export function layOut(text: string, options: TextLayout, overlayFont: LoadedFont): LaidText {
  if (typeof text !== 'string') refuse('text', text, 'a string');
  const font = options.font === undefined ? overlayFont : checkFont(options.font);
  const { size = 16, lineHeight = font.lineHeight, maxWidth = Infinity } = options;
  checkLength('size', size);
  checkLength('lineHeight', lineHeight);
  if (maxWidth !== Infinity) checkLength('maxWidth', maxWidth);
  // With a little to spare, so that a text fits the width that it was measured to have.
  const most = (maxWidth + 1e-6) / size;
  const paragraphs = text.replaceAll('\t', ' ').split(/\r\n?|\n/);
  const lines = paragraphs.flatMap((paragraph) => wrap(font, paragraph, most));
  const step = lineHeight * size;
  const box = {
    width: lines.reduce((widest, { width }) => Math.max(widest, width), 0) * size,
    height: lines.length * step,
    // As in CSS, the room that a line has to spare is shared between its top and its bottom.
    baseline: (step + (font.ascent - font.descent) * size) / 2,
    lines: lines.length,
  };
  return { font, size, step, lines, box };
}
