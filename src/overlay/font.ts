// Fonts, which fontkit parses and shapes. All lengths here are in ems, with y downwards.
import type { Font as FontFile, PathCommand } from 'fontkit';
import { printable, quote, RenderpipeError } from '../core.js';
import type { Font } from './api.js';
import { refuse } from './checks.js';

/** Shaping is most of what text costs, so lines are remembered, up to about twice this many characters. */
const REMEMBERED_CHARACTERS = 16_384;

export interface ShapedLine {
  readonly width: number;
  readonly glyphs: readonly { readonly id: number; readonly x: number; readonly y: number }[];
}

const reasonOf = (error: unknown): string =>
  printable(error instanceof Error ? error.message : String(error));

export class LoadedFont implements Font {
  readonly name: string;
  readonly ascent: number;
  readonly descent: number;
  readonly lineHeight: number;
  readonly unitsPerEm: number;

  private readonly file: FontFile;
  private recent = new Map<string, ShapedLine>();
  private older = new Map<string, ShapedLine>();
  private recentCharacters = 0;

  constructor(file: FontFile) {
    this.file = file;
    this.name = file.fullName ?? '';
    this.unitsPerEm = file.unitsPerEm;
    this.ascent = file.ascent / file.unitsPerEm;
    this.descent = -file.descent / file.unitsPerEm;
    this.lineHeight = this.ascent + this.descent + file.lineGap / file.unitsPerEm;
    if (!Number.isFinite(this.lineHeight)) throw new Error('it has no metrics');
    // Tables are parsed when they are first used, and a damaged one should show now.
    for (const glyph of file.layout('a').glyphs) glyph.path;
  }

  has(text: string): boolean {
    if (typeof text !== 'string') refuse('text', text, 'a string');
    return [...text].every((character) => this.file.hasGlyphForCodePoint(character.codePointAt(0) as number));
  }

  shape(text: string): ShapedLine {
    let line = this.recent.get(text);
    if (line !== undefined) return line;
    line = this.older.get(text) ?? this.read(() => this.shapeAnew(text));
    if (this.recentCharacters > REMEMBERED_CHARACTERS) {
      [this.older, this.recent] = [this.recent, new Map()];
      this.recentCharacters = 0;
    }
    this.recent.set(text, line);
    this.recentCharacters += text.length + 1;
    return line;
  }

  /** In the font's own units, with y upwards. */
  pathOf(glyph: number): readonly PathCommand[] {
    return this.read(() => this.file.getGlyph(glyph).path.commands);
  }

  private shapeAnew(text: string): ShapedLine {
    const { glyphs, positions } = this.file.layout(text);
    const { unitsPerEm } = this;
    let advance = 0;
    const placed = glyphs.map(({ id }, index) => {
      const { xAdvance, xOffset, yOffset } = positions[index];
      const x = (advance + xOffset) / unitsPerEm;
      advance += xAdvance;
      return { id, x, y: -yOffset / unitsPerEm };
    });
    return { width: advance / unitsPerEm, glyphs: placed };
  }

  private read<Result>(body: () => Result): Result {
    try {
      return body();
    } catch (error) {
      const problem = `the font ${quote(this.name)} cannot be read (${reasonOf(error)}). Use another copy or font.`;
      throw new RenderpipeError('RP_BAD_ARGUMENT', problem);
    }
  }
}

export function checkFont(font: unknown): LoadedFont {
  return font instanceof LoadedFont ? font : refuse('font', font, 'what `await loadFont(bytes)` returns');
}

/**
 * Reads a font from the bytes of a TTF, OTF, WOFF or WOFF2 file, which are copied. It needs no runtime.
 *
 * @example
 * const font = await loadFont(await readFile('NotoSansJP.otf'));
 * overlay.draw((pen) => pen.text('こんにちは', { font }));
 */
export async function loadFont(bytes: Uint8Array | ArrayBuffer): Promise<Font> {
  if (!(bytes instanceof Uint8Array || bytes instanceof ArrayBuffer))
    refuse('a font', bytes, "its file's bytes, in a Uint8Array or an ArrayBuffer");
  const copy = new Uint8Array(bytes instanceof ArrayBuffer ? bytes.slice(0) : bytes);
  // Every worker imports the overlay, and only the game thread needs the parser.
  const { create } = await import('fontkit');
  try {
    const file = create(copy);
    if ('fonts' in file) throw new Error('they are a collection of fonts');
    return new LoadedFont(file);
  } catch (error) {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `loadFont cannot read these bytes (${reasonOf(error)}). Give it a whole TTF, OTF, WOFF or WOFF2 file.`,
    );
  }
}

let defaultFont: Promise<Font> | undefined;

export async function loadDefaultFont(): Promise<Font> {
  const { defaultFontFile } = await import('#default-font');
  defaultFont ??= loadFont(Uint8Array.from(atob(defaultFontFile), (byte) => byte.charCodeAt(0)));
  return defaultFont;
}
