// Turns a drawing's calls into shapes. Each call checks all of its arguments before it adds any.
import { RenderpipeError } from '../core.js';
import type { Texture } from '../scene/index.js';
import type { Color, ImageOptions, Pen, RectOptions, TextOptions, TextSize } from './api.js';
import type { AtlasGlyph, GlyphAtlas } from './atlas.js';
import {
  BLACK,
  checkColor,
  checkLength,
  checkNumbers,
  checkPlacement,
  checkShadow,
  checkStroke,
  imageKeys,
  rectKeys,
  refuse,
  textKeys,
  WHITE,
} from './checks.js';
import type { LoadedFont } from './font.js';
import { layOut } from './layout.js';
import { BATCH_WORDS, IMAGE_SLOTS, Kind } from './shapes.js';
import type { Vectors } from './vectors.js';

const SHARES = { left: 0, center: 0.5, right: 1, top: 0, middle: 0.5, bottom: 1 } as const;
const WHOLE_IMAGE = [0, 0, 0, 0] as const;

interface PlacedGlyph {
  readonly glyph: AtlasGlyph;
  readonly x: number;
  readonly y: number;
}

export class ShapePen implements Pen {
  readonly batches: number[] = [];
  /** By slot. */
  readonly images: Texture[] = [];
  isOpen = true;

  private readonly shapes: Vectors;
  private readonly atlas: GlyphAtlas;
  private readonly font: LoadedFont;

  constructor(shapes: Vectors, atlas: GlyphAtlas, font: LoadedFont) {
    this.shapes = shapes;
    this.atlas = atlas;
    this.font = font;
  }

  rect(options: RectOptions): void {
    this.checkOpen();
    rectKeys.check(options, 'rect()');
    const { x = 0, y = 0, opacity = 1, width, height, radius = 0, color = WHITE, border } = options;
    checkBox(x, y, opacity, width, height, radius);
    checkColor('color', color);
    checkStroke('border', border);
    this.begin(Kind.rect, 0, x, y, x + width, y + height);
    this.pushColor(color, opacity);
    this.shapes.push(radius, border?.width ?? 0, 0, 0);
    this.pushColor(border?.color ?? BLACK, opacity);
  }

  image(texture: Texture, options: ImageOptions = {}): void {
    this.checkOpen();
    if (typeof texture?.update !== 'function')
      refuse('an image', texture, "a texture from `scene.addTexture`, or a view's");
    imageKeys.check(options, 'image()');
    const { x = 0, y = 0, opacity = 1, radius = 0, tint = WHITE, source } = options;
    if (source !== undefined) checkSource(source, texture);
    const [across, down] = source ? [source[2], source[3]] : [texture.width, texture.height];
    if (options.height !== undefined) checkLength('height', options.height);
    const { width = ((options.height ?? down) * across) / down, height = (width * down) / across } = options;
    checkBox(x, y, opacity, width, height, radius);
    checkColor('tint', tint);
    this.begin(Kind.image, this.slotOf(texture), x, y, x + width, y + height);
    this.pushColor(tint, opacity);
    this.shapes.push(radius, 0, 0, 0);
    const texels = source ?? WHOLE_IMAGE;
    this.shapes.push(texels[0], texels[1], texels[2], texels[3]);
  }

  text(text: string, options: TextOptions = {}): TextSize {
    this.checkOpen();
    textKeys.check(options, 'text()');
    const { x = 0, y = 0, opacity = 1, color = WHITE, outline, shadow } = options;
    const { align = 'left', verticalAlign = 'top' } = options;
    checkPlacement(x, y, opacity);
    checkColor('color', color);
    checkStroke('outline', outline);
    checkShadow(shadow);
    const { font, size, step, lines, box } = layOut(text, options, this.font);
    if (size === 0) return box;

    const first = verticalAlign === 'baseline' ? y : y + box.baseline - box.height * SHARES[verticalAlign];
    const placed: PlacedGlyph[] = [];
    for (const [index, line] of lines.entries()) {
      const left = x - line.width * size * SHARES[align];
      // On a whole pixel, the feet of the letters are sharp.
      const baseline = Math.round(first + index * step);
      for (const shaped of line.glyphs) {
        const glyph = this.atlas.glyph(font, shaped.id, size);
        if (glyph.length > 0)
          placed.push({ glyph, x: left + shaped.x * size, y: baseline + shaped.y * size });
      }
    }

    // Layer by layer, so that no letter's outline covers its neighbour.
    const grow = outline?.width ?? 0;
    if (shadow) this.addGlyphs(placed, size, grow, shadow.color ?? BLACK, opacity, shadow.offset);
    if (grow > 0) this.addGlyphs(placed, size, grow, outline?.color ?? BLACK, opacity);
    this.addGlyphs(placed, size, 0, color, opacity);
    return box;
  }

  private addGlyphs(
    placed: readonly PlacedGlyph[],
    size: number,
    grow: number,
    color: Color,
    opacity: number,
    offset: readonly [number, number] = [0, 0],
  ): void {
    for (const each of placed) {
      const { bounds, at } = each.glyph;
      const x = each.x + offset[0];
      const y = each.y + offset[1];
      const left = x + bounds[0] * size - grow;
      const top = y + bounds[1] * size - grow;
      this.begin(Kind.glyph, 0, left, top, x + bounds[2] * size + grow, y + bounds[3] * size + grow);
      this.pushColor(color, opacity);
      this.shapes.push(x, y, size, grow);
      this.shapes.push(at, 0, 0, 0);
    }
  }

  private begin(kind: number, slot: number, left: number, top: number, right: number, bottom: number): void {
    const { batches } = this;
    const last = batches.length - BATCH_WORDS;
    if (last >= 0 && batches[last] === kind && batches[last + 1] === slot) batches[last + 2]++;
    else batches.push(kind, slot, 1);
    this.shapes.push(left, top, right, bottom);
  }

  private pushColor(color: Color, opacity: number): void {
    const alpha = (color[3] ?? 1) * opacity;
    this.shapes.push(color[0] * alpha, color[1] * alpha, color[2] * alpha, alpha);
  }

  private slotOf(texture: Texture): number {
    const slot = this.images.indexOf(texture);
    if (slot >= 0) return slot;
    if (this.images.length < IMAGE_SLOTS.length) return this.images.push(texture) - 1;
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `a drawing can show ${IMAGE_SLOTS.length} different textures. Put small images in one and use \`source\`, or add a second overlay.`,
    );
  }

  private checkOpen(): void {
    if (this.isOpen) return;
    throw new RenderpipeError(
      'RP_BAD_SCOPE',
      'this pen was used after its `overlay.draw` returned. Draw inside that function, and do not await there.',
    );
  }
}

function checkBox(
  x: number,
  y: number,
  opacity: number,
  width: number,
  height: number,
  radius: number,
): void {
  checkPlacement(x, y, opacity);
  checkLength('width', width);
  checkLength('height', height);
  checkLength('radius', radius);
}

function checkSource(source: NonNullable<ImageOptions['source']>, texture: Texture): void {
  checkNumbers('source', source, 4);
  const [x, y, width, height] = source;
  if (x < 0 || y < 0 || width <= 0 || height <= 0 || x + width > texture.width || y + height > texture.height)
    refuse(
      'source',
      source,
      `x, y, width and height within the texture's ${texture.width} by ${texture.height}`,
    );
}
