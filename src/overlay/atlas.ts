// The glyphs that an overlay has drawn lately. It holds their edges and not their pixels, so an entry serves a range
// of sizes, and every position and width of outline.
//
// An entry is a run of vec4f: (top, height of a band, last band, 0); for each band (first edge, end of its edges, 0, 0),
// counted from the start of the entry; and then the edges.
import { boundsOf, type Edge, flatten, sortIntoBands } from './contours.js';
import type { LoadedFont } from './font.js';
import { Vectors } from './vectors.js';

/** Past 1 MiB, glyphs that are no longer drawn are dropped. */
const ROOM = 2 ** 20 / 16;
/** The most pixels between a curve and its chords. */
const TOLERANCE = 0.05;
/** The largest size that each level of detail is made for. The last serves all larger ones too. */
const LEVELS = [32, 128, 512, 2048, 8192];

export interface AtlasGlyph {
  /** Where its entry starts. */
  readonly at: number;
  /** Of its entry. It is 0 for a glyph with nothing to draw, such as a space. */
  readonly length: number;
  /** Left, top, right and bottom, in ems. */
  readonly bounds: Edge;
  /** The last drawing that used it. */
  drawing: number;
}

export class GlyphAtlas {
  vectors = new Vectors();
  /** Whether the render thread lacks some of it. */
  isChanged = false;

  private readonly fonts = new Map<LoadedFont, Map<number, AtlasGlyph>>();
  private drawing = 0;
  private used = 0;

  /** Entries move only here, so a drawing always finds room, and keeps what it was given. */
  beginDrawing(): void {
    if (this.vectors.count > Math.max(ROOM, 2 * this.used)) {
      this.vectors = new Vectors();
      this.fonts.clear();
      this.isChanged = true;
    }
    this.drawing++;
    this.used = 0;
  }

  glyph(font: LoadedFont, id: number, size: number): AtlasGlyph {
    let level = 0;
    while (size > LEVELS[level] && level < LEVELS.length - 1) level++;
    const key = id * LEVELS.length + level;
    const glyph = this.fonts.get(font)?.get(key) ?? this.add(font, id, level, key);
    if (glyph.drawing !== this.drawing) this.used += glyph.length;
    glyph.drawing = this.drawing;
    return glyph;
  }

  private add(font: LoadedFont, id: number, level: number, key: number): AtlasGlyph {
    const edges = flatten(font.pathOf(id), font.unitsPerEm, TOLERANCE / LEVELS[level]);
    const bounds = boundsOf(edges);
    const [, top, , bottom] = bounds;
    const at = this.vectors.count;
    if (bottom > top) this.write(edges, top, bottom, 16 << level);
    const glyph = { at, length: this.vectors.count - at, bounds, drawing: 0 };
    this.fonts.set(font, (this.fonts.get(font) ?? new Map()).set(key, glyph));
    return glyph;
  }

  private write(edges: readonly Edge[], top: number, bottom: number, bandCount: number): void {
    const { vectors } = this;
    const height = (bottom - top) / bandCount;
    const bands = sortIntoBands(edges, top, height, bandCount);
    vectors.push(top, height, bandCount - 1, 0);
    let first = 1 + bandCount;
    for (const { length } of bands) {
      vectors.push(first, first + length, 0, 0);
      first += length;
    }
    for (const edge of bands.flat()) vectors.push(...edge);
    this.isChanged = true;
  }
}
